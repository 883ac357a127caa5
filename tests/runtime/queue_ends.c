/* Who hears of a queue's end: signals that several share, handlers, and a program without a callback. */
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "tests/runtime/agent_helpers.h"
#include "tests/support/sim.h"

#define FAILED (-(hsa_signal_value_t)HSA_STATUS_ERROR_INCOMPATIBLE_ARGUMENTS)

static const hsa_signal_t none;

static void submit(hsa_queue_t *queue, hsa_signal_t dependency, hsa_signal_t completion)
{
	hsa_barrier_and_packet_t barrier = packet_barrier(HSA_PACKET_TYPE_BARRIER_AND, completion);
	barrier.dep_signal[0] = dependency;
	queue_submit(queue, &barrier);
}

/* A dispatch with no dimensions, which fails its queue once the returned gate is 0. */
static hsa_signal_t submit_failure(hsa_queue_t *queue, hsa_signal_t completion)
{
	hsa_signal_t gate = fixture_signal(1);
	sim_expect_error(RULE_PACKET);
	submit(queue, gate, none);
	queue_submit(queue, &(hsa_kernel_dispatch_packet_t){ .header = HSA_PACKET_TYPE_KERNEL_DISPATCH |
	                                                               1 << HSA_PACKET_HEADER_BARRIER,
	                                                     .completion_signal = completion });
	return gate;
}

static void a_signal_that_counts_two_queues_fails_with_either(void **state)
{
	(void)state;
	struct test_queue failing, other;
	queue_open(&failing, fixture.agent);
	queue_open(&other, fixture.agent);
	hsa_signal_t counter = fixture_signal(2), gate = submit_failure(failing.handle, counter);
	submit(other.handle, none, counter);
	assert_eventually(hsa_signal_load_scacquire(counter) == 1);
	hsa_signal_store_screlease(gate, 0);
	assert_int_equal(fixture_wait(counter), FAILED);
	assert_ok(hsa_queue_destroy(failing.handle));
	assert_ok(hsa_queue_destroy(other.handle));
}

static void a_counter_that_is_raised_meanwhile_still_fails(void **state)
{
	(void)state;
	struct test_queue queue;
	queue_open(&queue, fixture.agent);
	hsa_signal_t counter = fixture_signal(0);
	hsa_signal_add_screlease(counter, 1);
	hsa_signal_t gate = submit_failure(queue.handle, counter);
	hsa_signal_add_screlease(counter, 1);
	hsa_signal_store_screlease(gate, 0);
	assert_int_equal(fixture_wait(counter), FAILED);
	assert_ok(hsa_queue_destroy(queue.handle));
}

static void signals_in_a_new_use_are_left_alone(void **state)
{
	(void)state;
	struct test_queue queue, idle;
	queue_open(&queue, fixture.agent);
	hsa_signal_t raised = submit_barrier(&queue), written;
	assert_int_equal(fixture_wait(raised), 0);
	hsa_signal_add_screlease(raised, 1);
	hsa_signal_t failing = fixture_signal(1);
	hsa_signal_store_screlease(submit_failure(queue.handle, failing), 0);
	assert_int_equal(fixture_wait(failing), FAILED);
	assert_ok(hsa_queue_destroy(queue.handle));
	assert_int_equal(hsa_signal_load_scacquire(raised), 1);

	volatile hsa_signal_value_t *value;
	queue_open(&idle, fixture.agent);
	assert_ok(hsa_amd_signal_create(1, 0, NULL, HSA_AMD_SIGNAL_AMD_GPU_ONLY, &written));
	assert_ok(hsa_amd_signal_value_pointer(written, &value));
	submit(idle.handle, none, written);
	assert_int_equal(fixture_wait(written), 0);
	assert_eventually(hsa_queue_load_read_index_scacquire(idle.handle) == 1);
	__atomic_store_n(value, 1, __ATOMIC_RELAXED);
	assert_ok(hsa_queue_destroy(idle.handle));
	assert_int_equal(hsa_signal_load_scacquire(written), 1);
}

struct calls {
	atomic_int count;
	_Atomic hsa_signal_value_t value;
};

static bool note_and_stay(hsa_signal_value_t value, void *argument)
{
	struct calls *calls = argument;
	calls->value = value;
	calls->count++;
	return true;
}

static void a_handler_hears_of_a_failure_once(void **state)
{
	(void)state;
	static struct calls early, late;
	struct test_queue queue;
	queue_open(&queue, fixture.agent);
	hsa_signal_t done = fixture_signal(1), gate = submit_failure(queue.handle, done);
	assert_ok(hsa_amd_signal_async_handler(done, HSA_SIGNAL_CONDITION_EQ, 0, note_and_stay, &early));
	hsa_signal_store_screlease(gate, 0);
	assert_eventually(early.count);
	assert_ok(hsa_amd_signal_async_handler(done, HSA_SIGNAL_CONDITION_EQ, 0, note_and_stay, &late));
	assert_eventually(late.count);
	assert_true(early.count == 1 && early.value == FAILED && late.value == FAILED);
	assert_ok(hsa_queue_destroy(queue.handle));
}

static void a_queue_without_a_callback_names_its_failure(void **state)
{
	(void)state;
	hsa_queue_t *queue;
	assert_ok(hsa_queue_create(fixture.agent, 64, HSA_QUEUE_TYPE_MULTI, NULL, NULL, 0, 0, &queue));
	hsa_signal_t done = fixture_signal(1), gate = submit_failure(queue, done);
	int said = memfd_create("errors", 0), real_errors = fcntl(STDERR_FILENO, F_DUPFD_CLOEXEC, 0);
	assert_int_equal(dup2(said, STDERR_FILENO), STDERR_FILENO);
	hsa_signal_store_screlease(gate, 0);
	hsa_signal_wait_scacquire(done, HSA_SIGNAL_CONDITION_LT, 1, TEST_TIMEOUT_NS, HSA_WAIT_STATE_BLOCKED);
	dup2(real_errors, STDERR_FILENO);
	close(real_errors);
	char text[2048] = "";
	assert_true(pread(said, text, sizeof(text) - 1, 0) > 0);
	close(said);
	const char *ours = strstr(text, "tandem: HSA queue");
	assert_true(ours && strstr(ours, tandem_queue_error(queue)));
	assert_ok(hsa_queue_destroy(queue));
}

static atomic_bool is_in_handler;
static _Atomic hsa_status_t late_init = HSA_STATUS_ERROR;

static void init_during_the_shutdown(void *unused)
{
	(void)unused;
	is_in_handler = true;
	hsa_status_t status;
	uint64_t deadline_ns = deadline_after_ns(TEST_TIMEOUT_NS);
	while (!(status = hsa_init()) && !(status = hsa_shut_down()) && clock_now_ns() < deadline_ns)
		sleep_ns(20 * NS_PER_MS);
	late_init = status;
}

/* Last, since it closes the runtime. */
static void a_handler_that_opens_the_runtime_does_not_hold_up_its_end(void **state)
{
	assert_ok(hsa_amd_async_function(init_during_the_shutdown, NULL));
	assert_eventually(is_in_handler);
	sleep_ns(10 * NS_PER_MS);
	fixture_close(state);
	assert_eventually(late_init != HSA_STATUS_ERROR);
	if (late_init == HSA_STATUS_ERROR_RESOURCE_FREE) /* the handler's own reference was the last */
		assert_ok(hsa_shut_down());
	else
		assert_int_equal(late_init, HSA_STATUS_ERROR_NOT_INITIALIZED);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_signal_that_counts_two_queues_fails_with_either),
		cmocka_unit_test(a_counter_that_is_raised_meanwhile_still_fails),
		cmocka_unit_test(signals_in_a_new_use_are_left_alone),
		cmocka_unit_test(a_handler_hears_of_a_failure_once),
		cmocka_unit_test(a_queue_without_a_callback_names_its_failure),
		cmocka_unit_test(a_handler_that_opens_the_runtime_does_not_hold_up_its_end),
	};
	return cmocka_run_group_tests(tests, fixture_open, NULL);
}
