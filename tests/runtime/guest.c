/* Living in someone else's process: its forks, its exit, its signal handlers and its floating-point mode. Each case
 * runs in a child that was forked before the first hsa_init(), which shows that this works too. */
#include <fenv.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>
#include <xmmintrin.h>

#include "tests/runtime/kernel_fixture.h"

/* Returns the status as waitpid() gives it. */
static int run_in_child(void (*body)(void), void (*leave)(int status))
{
	pid_t child = fork();
	assert_int_not_equal(child, -1);
	if (!child) {
		setenv("CMOCKA_TEST_ABORT", "1", true);
		setrlimit(RLIMIT_CORE, &(struct rlimit){ 0 });
		alarm(TEST_TIMEOUT_NS / NS_PER_S);
		body();
		leave(0);
	}
	int status;
	assert_int_equal(waitpid(child, &status, 0), child);
	return status;
}

#define CHILD_TEST(body)                                                                                               \
	static void body(void);                                                                                        \
	static void test_##body(void **state)                                                                          \
	{                                                                                                              \
		(void)state;                                                                                           \
		assert_int_equal(run_in_child(body, exit), 0);                                                         \
	}                                                                                                              \
	static void body(void)

static struct test_queue queue;
static hsa_signal_t spinning;

static void use_the_parents_runtime(void)
{
	hsa_signal_t signal;
	assert_status(hsa_init(), HSA_STATUS_ERROR_NOT_INITIALIZED);
	assert_non_null(strstr(tandem_last_error(), "forked"));
	assert_status(hsa_signal_create(0, 0, NULL, &signal), HSA_STATUS_ERROR_NOT_INITIALIZED);
	assert_true(hsa_signal_wait_scacquire(spinning, HSA_SIGNAL_CONDITION_EQ, 0, UINT64_MAX,
	                                      HSA_WAIT_STATE_BLOCKED) < 0);
	hsa_signal_store_screlease(spinning, 77);
	for (int i = 0; i < 2; i++) /* a producer never has to wait for room */
		assert_int_equal(hsa_queue_add_write_index_relaxed(queue.handle, 1),
		                 hsa_queue_load_read_index_scacquire(queue.handle));
	assert_status(hsa_queue_destroy(queue.handle), HSA_STATUS_ERROR_NOT_INITIALIZED);
	assert_status(hsa_shut_down(), HSA_STATUS_ERROR_NOT_INITIALIZED);
}

CHILD_TEST(forked_child_gets_errors)
{
	open_with_kernels(NULL);
	_Atomic uint32_t *flags = new_flags();
	queue_open(&queue, fixture.agent);
	spinning = start_spinning(&queue, flags);
	assert_int_equal(run_in_child(use_the_parents_runtime, _exit), 0);
	flags[1] = 1;
	assert_int_equal(fixture_wait(spinning), 0);
	assert_int_equal(hsa_queue_load_write_index_relaxed(queue.handle), 1);
	assert_new_queue_works(fixture.agent);
	fixture_close(NULL);
}

CHILD_TEST(exit_does_not_wait_for_a_kernel)
{
	open_with_kernels(NULL);
	queue_open(&queue, fixture.agent);
	start_spinning(&queue, new_flags());
}

static volatile char *page;
static volatile sig_atomic_t first_handler_calls, second_handler_calls;
static struct sigaction before_second;

static void first_handler(int number, siginfo_t *info, void *context)
{
	(void)number, (void)context;
	first_handler_calls += info->si_addr == page;
	mprotect((void *)page, 1, PROT_READ | PROT_WRITE);
}

static void second_handler(int number, siginfo_t *info, void *context)
{
	second_handler_calls++;
	before_second.sa_sigaction(number, info, context);
}

static void fault_in_kernel_and_on_host(void)
{
	mprotect((void *)page, 1, PROT_NONE);
	queue_open(&queue, fixture.cpu);
	struct test_launch launch = { .kernel = "count", .arguments = ARGUMENTS(ADDRESS(page)), .agent = fixture.cpu };
	assert_int_equal(fixture_wait(queue_launch(&queue, launch)), -HSA_STATUS_ERROR_MEMORY_FAULT);
	assert_ok(hsa_queue_destroy(queue.handle));
	*page = 1;
}

static void open_cpu_kernels(void)
{
	fixture_open(NULL);
	fixture_load(fixture.cpu, kernels_cl);
	page = mmap(NULL, 1, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
}

CHILD_TEST(handlers_get_the_hosts_faults_only)
{
	sigaction(SIGSEGV, &(struct sigaction){ .sa_sigaction = first_handler, .sa_flags = SA_SIGINFO }, NULL);
	open_cpu_kernels();
	fault_in_kernel_and_on_host();
	assert_int_equal(first_handler_calls, 1);

	sigaction(SIGSEGV, &(struct sigaction){ .sa_sigaction = second_handler, .sa_flags = SA_SIGINFO },
	          &before_second);
	fault_in_kernel_and_on_host();
	assert_int_equal(first_handler_calls, 2);
	assert_int_equal(second_handler_calls, 1);
	fixture_close(NULL);
}

static void end_process(int number)
{
	_exit(number);
}

/* The last launch comes straight after a stream of others, or after a wait for each. */
static void fault_after_late_handler(int number, const char *kernel, bool waits, int status)
{
	queue_open(&queue, fixture.cpu);
	struct test_launch launch = { .kernel = "count",
		                      .arguments = ARGUMENTS(ADDRESS(new_flags())),
		                      .agent = fixture.cpu };
	hsa_kernel_dispatch_packet_t good = packet_dispatch(&launch);
	launch.kernel = kernel;
	launch.arguments = ARGUMENTS(ADDRESS(page));
	launch.completion = fixture_signal(1);
	hsa_kernel_dispatch_packet_t bad = packet_dispatch(&launch);
	good.completion_signal = fixture_signal(0);
	for (int i = 0; i < 100; i++) {
		hsa_signal_add_relaxed(good.completion_signal, 1);
		queue_submit(queue.handle, &good);
		if (waits)
			assert_int_equal(fixture_wait(good.completion_signal), 0);
	}
	signal(number, end_process);
	queue_submit(queue.handle, &bad);
	assert_int_equal(fixture_wait(bad.completion_signal), -status);
	assert_ok(hsa_queue_destroy(queue.handle));
}

CHILD_TEST(handler_set_between_two_launches_gets_no_fault_of_a_kernel)
{
	open_cpu_kernels();
	for (int round = 0; round < 20; round++) {
		fault_after_late_handler(SIGSEGV, "count", round % 2, HSA_STATUS_ERROR_MEMORY_FAULT);
		fault_after_late_handler(SIGILL, "trap", round % 2, HSA_STATUS_ERROR_EXCEPTION);
	}
	fixture_close(NULL);
}

/* The kernel runs just long enough for the watchdog to have seen it. */
CHILD_TEST(watchdog_leaves_out_the_time_of_a_stop)
{
	setenv("TANDEM_WATCHDOG_MS", "800", true);
	open_with_kernels(NULL);
	_Atomic uint32_t *flags = new_flags();
	queue_open(&queue, fixture.agent);
	spinning = start_spinning(&queue, flags);
	sleep_ns(250 * NS_PER_MS);
	pid_t self = getpid(), waker = fork();
	if (!waker) {
		kill(self, SIGSTOP);
		sleep_ns(NS_PER_S);
		kill(self, SIGCONT);
		_exit(0);
	}
	assert_int_equal(waitpid(waker, NULL, 0), waker);
	sleep_ns(SETTLE_NS);
	flags[1] = 1;
	assert_int_equal(fixture_wait(spinning), 0);
	fixture_close(NULL);
}

static void crash_on_the_host(void)
{
	signal(SIGSEGV, SIG_DFL);
	open_cpu_kernels();
	fault_in_kernel_and_on_host();
}

static void test_hosts_own_fault_still_ends_the_process(void **state)
{
	(void)state;
	int status = run_in_child(crash_on_the_host, exit);
	assert_true(WIFSIGNALED(status));
	assert_int_equal(WTERMSIG(status), SIGSEGV);
}

CHILD_TEST(kernels_have_the_default_floating_point_mode)
{
	open_cpu_kernels();
	fesetround(FE_TOWARDZERO);
	feenableexcept(FE_DIVBYZERO);
	_MM_SET_FLUSH_ZERO_MODE(_MM_FLUSH_ZERO_ON);
	queue_open(&queue, fixture.cpu);
	fesetenv(FE_DFL_ENV);

	static const float cases[][2] = { { 1, 3 }, { 1, 0 }, { 0x1p-126F, 4 } };
	float *values = fixture_allocate(fixture.fine, 3 * sizeof(*values));
	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		memcpy(values, cases[i], sizeof(cases[i]));
		struct test_launch launch = { .kernel = "divide",
			                      .arguments = ARGUMENTS(ADDRESS(values)),
			                      .agent = fixture.cpu };
		assert_int_equal(fixture_wait(queue_launch(&queue, launch)), 0);
		assert_true(values[2] == values[0] / values[1]);
	}
	fixture_close(NULL);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(test_forked_child_gets_errors),
		cmocka_unit_test(test_exit_does_not_wait_for_a_kernel),
		cmocka_unit_test(test_handlers_get_the_hosts_faults_only),
		cmocka_unit_test(test_handler_set_between_two_launches_gets_no_fault_of_a_kernel),
		cmocka_unit_test(test_watchdog_leaves_out_the_time_of_a_stop),
		cmocka_unit_test(test_hosts_own_fault_still_ends_the_process),
		cmocka_unit_test(test_kernels_have_the_default_floating_point_mode),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
