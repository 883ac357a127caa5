/* A thread that waits for a brief dispatch runs it itself, and must be none the worse for that. */
#include <fenv.h>
#include <pthread.h>
#include <signal.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>
#include <xmmintrin.h>

#include "tests/runtime/kernel_fixture.h"
#include "tests/support/process.h"
#include "visits.cl.h"

#define FLUSH_TO_ZERO 0x8040

static struct words {
	_Atomic uint32_t arrivals, awaited, hold, depth;
	float numerator, quotient;
	uint32_t sum;
} *words;

static struct test_queue queue;
static _Thread_local unsigned stack_changes;

/* Only a visit gives the test's thread another stack for signals. The sanitizers call this as they start. */
__attribute__((no_sanitize("thread", "address"))) int sigaltstack(const stack_t *stack, stack_t *previous)
{
	stack_changes += stack != NULL;
	return (int)syscall(SYS_sigaltstack, stack, previous);
}

static hsa_kernel_dispatch_packet_t errand(void *target, uint32_t groups)
{
	return packet_dispatch(&(struct test_launch){ .kernel = "errand",
	                                              .arguments = ARGUMENTS(ADDRESS(words), ADDRESS(target)),
	                                              .grid = { groups },
	                                              .completion = fixture_signal(1) });
}

static hsa_signal_value_t run(const hsa_kernel_dispatch_packet_t *packet)
{
	hsa_signal_store_relaxed(packet->completion_signal, 1);
	queue_submit(queue.handle, packet);
	return fixture_wait(packet->completion_signal);
}

/* Returns once this thread has run a launch, and the queue's thread has gone to sleep. */
static void open_visited_queue(void)
{
	memset(words, 0, sizeof(*words));
	queue_open(&queue, fixture.cpu);
	hsa_kernel_dispatch_packet_t packet = errand(&words->sum, 1);
	uint64_t deadline_ns = deadline_after_ns(TEST_TIMEOUT_NS);
	for (stack_changes = 0; stack_changes < 4; sleep_ns(NS_PER_MS)) {
		assert_int_equal(run(&packet), 0);
		assert_true(clock_now_ns() < deadline_ns);
	}
	assert_int_equal(words->sum, words->arrivals);
	memset(words, 0, sizeof(*words));
	stack_changes = 0;
}

/* The queue's thread may get there first. So the trial is repeated until this one did. */
static void as_guest(void (*trial)(void))
{
	uint64_t deadline_ns = deadline_after_ns(TEST_TIMEOUT_NS);
	do {
		assert_true(clock_now_ns() < deadline_ns);
		open_visited_queue();
		trial();
		assert_ok(hsa_queue_destroy(queue.handle));
	} while (!stack_changes);
}

static void divide_in_a_strange_state(void)
{
	sigset_t blocked, before, after;
	sigemptyset(&blocked);
	sigaddset(&blocked, SIGUSR1);
	sigaddset(&blocked, SIGSEGV);
	stack_t stack_before, stack_after;
	sigaltstack(NULL, &stack_before);
	hsa_kernel_dispatch_packet_t packet = errand(&words->sum, 1);
	words->numerator = 0x1p-140F;

	pthread_sigmask(SIG_SETMASK, &blocked, &before);
	fesetround(FE_DOWNWARD);
	feclearexcept(FE_ALL_EXCEPT);
	feenableexcept(FE_INEXACT | FE_UNDERFLOW);
	unsigned mode = _mm_getcsr() | FLUSH_TO_ZERO;
	_mm_setcsr(mode);
	hsa_signal_value_t value = run(&packet);
	unsigned mode_after = _mm_getcsr();
	fesetenv(FE_DFL_ENV);
	pthread_sigmask(SIG_SETMASK, &before, &after);

	assert_int_equal(value, 0);
	assert_true(words->quotient == 171 * 0x1p-149F); /* 512 / 3, to the nearest */
	assert_int_equal(mode_after, mode);
	for (int number = 1; number < SIGRTMIN; number++)
		assert_int_equal(sigismember(&after, number), sigismember(&blocked, number));
	sigaltstack(NULL, &stack_after);
	assert_ptr_equal(stack_after.ss_sp, stack_before.ss_sp);
	assert_int_equal(stack_after.ss_flags, stack_before.ss_flags);
}

static void guest_and_kernel_keep_their_own_states(void **state)
{
	(void)state;
	as_guest(divide_in_a_strange_state);
}

static void fault_with_all_signals_blocked(void)
{
	sigset_t all, before;
	sigfillset(&all);
	hsa_kernel_dispatch_packet_t packet = errand((void *)UNMAPPED_ADDRESS, 1);
	pthread_sigmask(SIG_SETMASK, &all, &before);
	hsa_signal_value_t value = run(&packet);
	pthread_sigmask(SIG_SETMASK, &before, &all);
	assert_true(sigismember(&all, SIGSEGV));
	assert_int_equal(value, -HSA_STATUS_ERROR_MEMORY_FAULT);
	assert_contains(tandem_queue_error(queue.handle), "at address 0x3000");
}

static void overflow_the_stack(void)
{
	hsa_kernel_dispatch_packet_t packet = errand(&words->sum, 1);
	words->depth = UINT32_MAX;
	assert_int_equal(run(&packet), -HSA_STATUS_ERROR_MEMORY_FAULT);
	assert_contains(tandem_queue_error(queue.handle), "overflowed its stack");
}

static void fault_fails_only_the_queue(void **state)
{
	(void)state;
	as_guest(fault_with_all_signals_blocked);
	as_guest(overflow_the_stack);
}

static void use_12_megabytes_of_stack(void)
{
	hsa_kernel_dispatch_packet_t packet = errand(&words->sum, 1);
	words->depth = 3000;
	assert_int_equal(run(&packet), 0);
	assert_int_equal(words->sum, 3000 * 3001 / 2 + 1);
}

static void kernel_has_more_stack_than_its_guest(void **state)
{
	(void)state;
	as_guest(use_12_megabytes_of_stack);
}

static _Atomic uintptr_t handlers_frame;

static void let_go(int number)
{
	(void)number;
	handlers_frame = (uintptr_t)__builtin_frame_address(0); // NOLINT(bugprone-signal-handler): it calls nothing
	words->hold = 0;
}

static void *signal_once_it_runs(void *thread)
{
	assert_eventually(words->arrivals);
	pthread_kill(*(pthread_t *)thread, SIGUSR1);
	return NULL;
}

static void spin_until_a_handler_has_run(void)
{
	signal(SIGUSR1, let_go);
	*words = (struct words){ .hold = 1, .numerator = 6, .sum = 41 };
	hsa_kernel_dispatch_packet_t packet = errand(&words->sum, 1);
	pthread_t self = pthread_self(), sender;
	pthread_create(&sender, NULL, signal_once_it_runs, &self);
	hsa_signal_value_t value = run(&packet);
	pthread_join(sender, NULL);
	assert_int_equal(value, 0);
	assert_true(words->sum == 42 && words->quotient == 2);
	assert_in_range((uintptr_t)__builtin_frame_address(0) - handlers_frame, 0, 1 << 20);
}

static void *end_wait_once_it_runs(void *signal)
{
	assert_eventually(words->arrivals);
	hsa_signal_store_screlease(*(hsa_signal_t *)signal, -5);
	return NULL;
}

static void spin_beyond_the_wait(void)
{
	words->hold = 1;
	hsa_kernel_dispatch_packet_t packet = errand(&words->sum, 1);
	pthread_t other;
	pthread_create(&other, NULL, end_wait_once_it_runs, &packet.completion_signal);
	hsa_signal_value_t value = run(&packet);
	pthread_join(other, NULL);
	assert_int_equal(value, -5);
}

static void spinning_kernel_does_not_keep_its_guest(void **state)
{
	(void)state;
	as_guest(spin_until_a_handler_has_run);
	as_guest(spin_beyond_the_wait);
}

static void *stop_once_it_runs(void *unused)
{
	assert_eventually(words->arrivals);
	hsa_queue_inactivate(queue.handle);
	return unused;
}

static void spin_until_stopped(void)
{
	words->hold = 1;
	hsa_kernel_dispatch_packet_t packet = errand(&words->sum, 1);
	pthread_t stopper;
	pthread_create(&stopper, NULL, stop_once_it_runs, NULL);
	hsa_signal_value_t value = run(&packet);
	pthread_join(stopper, NULL);
	assert_true(value < 0);
	assert_int_equal(words->sum, 0);
}

static void kernel_can_be_stopped_on_its_guest(void **state)
{
	(void)state;
	as_guest(spin_until_stopped);
}

static void let_groups_meet(void)
{
	uint32_t *unused = fixture_allocate(fixture.fine, sizeof(*unused));
	words->awaited = 4;
	hsa_kernel_dispatch_packet_t packet = errand(unused, words->awaited);
	assert_int_equal(run(&packet), 0);
	assert_int_equal(words->arrivals, 4);
}

static void groups_may_wait_for_each_other(void **state)
{
	(void)state;
	as_guest(let_groups_meet);
}

/* The launches are waited for in bursts, which lets the queue's thread move or doze if it shares a core. */
static void launch_that_nobody_waits_for_still_runs(void **state)
{
	(void)state;
	open_visited_queue();
	hsa_kernel_dispatch_packet_t packet = errand(&words->sum, 1);
	for (uint32_t launches = 1; launches <= 10000; launches++) {
		if (launches % 1000) {
			assert_int_equal(run(&packet), 0);
		} else {
			hsa_signal_store_relaxed(packet.completion_signal, 1);
			queue_submit(queue.handle, &packet);
			assert_eventually(!hsa_signal_load_scacquire(packet.completion_signal));
		}
		assert_int_equal(words->sum, launches);
	}
	assert_ok(hsa_queue_destroy(queue.handle));
}

static int open_with_errand(void **state)
{
	fixture_open(state);
	fixture_load(fixture.cpu, visits_cl);
	words = fixture_allocate(fixture.fine, sizeof(*words));
	return 0;
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(guest_and_kernel_keep_their_own_states),
		cmocka_unit_test(fault_fails_only_the_queue),
		cmocka_unit_test(kernel_has_more_stack_than_its_guest),
		cmocka_unit_test(spinning_kernel_does_not_keep_its_guest),
		cmocka_unit_test(kernel_can_be_stopped_on_its_guest),
		cmocka_unit_test(groups_may_wait_for_each_other),
		cmocka_unit_test(launch_that_nobody_waits_for_still_runs),
	};
	return cmocka_run_group_tests(tests, open_with_errand, fixture_close);
}
