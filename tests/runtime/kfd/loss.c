/* A page fault, a reset or a kernel that cannot be preempted, as LOSS says, ends the process's use of the GPU and of
 * nothing else. */
#include <stdlib.h>
#include <string.h>

#include "tests/runtime/agent_helpers.h"
#include "tests/support/sim.h"

static _Atomic uint32_t event_reasons;
static _Atomic unsigned event_count;

static bool loss_is(const char *name)
{
	const char *loss = getenv("LOSS");
	return loss && strcmp(loss, name) == 0;
}

static hsa_status_t note_event(const hsa_amd_event_t *event, void *data)
{
	(void)data;
	if (event->memory_fault.agent.handle == fixture.agent.handle)
		event_reasons = event->memory_fault.fault_reason_mask;
	event_count++;
	return HSA_STATUS_SUCCESS;
}

/* The virtual APU brings about the other two losses by itself, at the first dispatch. */
static hsa_signal_t provoke(const struct test_queue *queue)
{
	_Atomic int *started = fixture_allocate(fixture.fine, sizeof(*started));
	hsa_signal_t done = queue_launch(queue, (struct test_launch){ .kernel = "spin", ARGUMENTS(ADDRESS(started)) });
	if (loss_is("hang")) {
		assert_eventually(*started);
		if (!can_stop_kernels())
			sim_expect_error(RULE_PREEMPTION);
		assert_status(hsa_queue_inactivate(queue->handle), HSA_STATUS_ERROR);
		assert_non_null(strstr(tandem_last_error(), "did not give up"));
	}
	return done;
}

/* The events that tell of a loss stay set, and a thread that went on waiting for them would never sleep. */
static void assert_idle(void)
{
	const uint64_t pause_ns = 300 * NS_PER_MS;
	uint64_t start_ns = clock_read_ns(CLOCK_PROCESS_CPUTIME_ID);
	sleep_ns(pause_ns);
	assert_in_range(clock_read_ns(CLOCK_PROCESS_CPUTIME_ID) - start_ns, 0, pause_ns / 15);
}

static void every_queue_hears_of_it_and_later_calls_fail(void **state)
{
	bool reset = !loss_is("page-fault");
	const char *cause = reset ? "reset" : "memory fault";
	uint32_t status = reset ? HSA_STATUS_ERROR_FATAL : HSA_STATUS_ERROR_MEMORY_FAULT;
	struct test_queue culprit, waiting, on_cpu;
	assert_ok(hsa_amd_register_system_event_handler(note_event, NULL));
	fixture_load(fixture.agent,
	             "kernel void spin(global atomic_int *started) { for (;;) atomic_store_explicit(started, 1, "
	             "memory_order_release, memory_scope_all_svm_devices); }");
	queue_open(&culprit, fixture.agent);
	queue_open(&waiting, fixture.agent);
	hsa_signal_t never = submit_barrier_on(&waiting, fixture_signal(1));

	assert_true(fixture_wait(provoke(&culprit)) < 0);
	assert_true(fixture_wait(never) < 0);
	assert_int_equal(waiting.status, status);
	assert_non_null(strstr(tandem_queue_error(waiting.handle), cause));
	assert_eventually(event_count == 1);
	assert_true(event_reasons &
	            (reset ? (uint32_t)HSA_AMD_MEMORY_FAULT_HANG : HSA_AMD_MEMORY_FAULT_PAGE_NOT_PRESENT));

	assert_idle();

	hsa_queue_t *late;
	assert_status(hsa_queue_create(fixture.agent, 64, HSA_QUEUE_TYPE_MULTI, NULL, NULL, 0, 0, &late), status);
	queue_open(&on_cpu, fixture.cpu);
	assert_int_equal(fixture_wait(submit_barrier(&on_cpu)), 0);

	const char *reason;
	fixture_close(state);
	assert_ok(hsa_init());
	assert_ok(hsa_system_get_info((hsa_system_info_t)TANDEM_SYSTEM_INFO_NO_GPU_REASON, &reason));
	assert_non_null(reason);
	assert_non_null(strstr(reason, cause));
}

/* The card is reset at the first dispatch and the APU at the second. */
static void the_cards_reset_is_not_the_apus(void **state)
{
	(void)state;
	struct test_queue queue;
	struct test_launch launch = { .kernel = "empty" };
	fixture_load(fixture.agent, "kernel void empty(void) {}");
	queue_open(&queue, fixture.agent);
	assert_int_equal(fixture_wait(queue_launch(&queue, launch)), 0);
	assert_idle();
	assert_int_equal(fixture_wait(submit_barrier(&queue)), 0);
	assert_int_equal(fixture_wait(queue_launch(&queue, launch)), -HSA_STATUS_ERROR_FATAL);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test_setup_teardown(every_queue_hears_of_it_and_later_calls_fail, fixture_open,
		                                fixture_close),
	};
	const struct CMUnitTest beside_a_card[] = {
		cmocka_unit_test_setup_teardown(the_cards_reset_is_not_the_apus, fixture_open, fixture_close),
	};
	if (loss_is("card"))
		return cmocka_run_group_tests(beside_a_card, NULL, NULL);
	return cmocka_run_group_tests(tests, NULL, NULL);
}
