/* A failure reaches all that waits for it and nothing else, and leaves the queue usable. */
#include <signal.h>
#include <string.h>

#include "tests/clshim/commands.h"

#define FAILED_WAIT CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST

static const int fault_signals[] = { SIGSEGV, SIGILL };
static struct sigaction runtime_handlers[ARRAY_SIZE(fault_signals)];

/* cmocka sets handlers of its own for each test, and they pass nothing on. */
static void let_the_runtime_catch_faults(void)
{
	for (size_t i = 0; i < ARRAY_SIZE(fault_signals); i++)
		sigaction(fault_signals[i], &runtime_handlers[i], NULL);
}

static void assert_queue_works(cl_command_queue queue)
{
	atomic_int *slot = cl_test_svm(sizeof(*slot));
	cl_event event = launch_stamp(queue, slot, NOW);
	assert_cl(clFinish(queue));
	assert_true(*slot);
	RELEASE(event);
}

static void nothing_runs_behind_a_failed_user_event(void **state)
{
	(void)state;
	atomic_int *slots = cl_test_svm(4 * sizeof(*slots));
	cl_event user = user_event(), never_set = user_event();
	cl_event direct = launch_stamp(cl.queue, &slots[0], AFTER(user, never_set));
	cl_event next_in_queue = launch_stamp(cl.queue, &slots[1], NOW);
	cl_event in_other_queue = launch_stamp(cl_test_queue(0), &slots[2], AFTER(direct));
	assert_cl(clSetUserEventStatus(user, -1));
	cl_event late = launch_stamp(cl.queue, &slots[3], AFTER(user));

	cl_event failed[] = { direct, next_in_queue, in_other_queue, late };
	assert_cl_error(clWaitForEvents(ARRAY_SIZE(failed), failed), FAILED_WAIT);
	assert_cl_error(clEnqueueSVMMemcpy(cl.queue, CL_TRUE, slots, &(int){ 1 }, sizeof(int), 1, &user, NULL),
	                FAILED_WAIT);
	assert_queue_works(cl.queue);
	for (size_t i = 0; i < ARRAY_SIZE(failed); i++) {
		assert_int_equal(cl_test_status(failed[i]), FAILED_WAIT);
		assert_int_equal(slots[i], 0);
	}
	RELEASE(user, never_set, direct, next_in_queue, in_other_queue, late);
}

static void a_marker_outlasts_a_failure_until_all_is_done(void **state)
{
	(void)state;
	cl_command_queue queue = out_of_order_queue();
	struct gate *gate = cl_test_svm(sizeof(*gate));
	cl_event user = user_event();
	cl_event running = launch_wait_at(queue, gate, NOW);
	cl_event doomed = marker(queue, AFTER(user));
	cl_event all = marker(queue, NOW);
	assert_cl(clSetUserEventStatus(user, -1));
	assert_int_equal(cl_test_status(all), CL_QUEUED);
	gate->open = 1;
	assert_cl_error(clWaitForEvents(1, &all), FAILED_WAIT);
	assert_int_equal(cl_test_status(running), CL_COMPLETE);
	RELEASE(user, running, doomed, all);
}

static void a_trap_fails_its_event_and_names_the_kernel(void **state)
{
	(void)state;
	let_the_runtime_catch_faults();
	struct gate *gate = cl_test_svm(sizeof(*gate));
	atomic_int *slot = cl_test_svm(sizeof(*slot));
	unsigned failures_before = cl_test_failure_count();
	cl_event trap = launch_trap_after(cl.queue, gate, NOW);
	cl_event next = launch_stamp(cl.queue, slot, NOW);
	gate->open = 1;
	assert_cl_error(clFinish(cl.queue), CL_OUT_OF_RESOURCES);
	assert_int_equal(cl_test_failure_count(), failures_before + 1);
	assert_non_null(strstr(cl_test_failure_text(), "trap_after"));
	assert_int_equal(cl_test_status(trap), CL_OUT_OF_RESOURCES);
	assert_int_equal(cl_test_status(next), FAILED_WAIT);
	assert_queue_works(cl.queue);
	assert_int_equal(*slot, 0);
	RELEASE(trap, next);
}

static void CL_CALLBACK note_end(cl_event event, cl_int status, void *flag)
{
	(void)event;
	(void)status;
	atomic_store((atomic_bool *)flag, true);
}

/* Returns once a kernel of the queue has failed, with no call that reports it. */
static void trap_unnoticed(cl_command_queue queue)
{
	let_the_runtime_catch_faults();
	struct gate *gate = cl_test_svm(sizeof(*gate));
	gate->open = 1;
	static atomic_bool ended;
	ended = false;
	cl_event trap = launch_trap_after(queue, gate, NOW);
	assert_cl(clSetEventCallback(trap, CL_COMPLETE, note_end, &ended));
	assert_eventually(ended);
	RELEASE(trap);
}

static cl_int blocking_copy(cl_command_queue queue)
{
	int from = 1, to;
	return clEnqueueSVMMemcpy(queue, CL_TRUE, &to, &from, sizeof(to), 0, NULL, NULL);
}

static void a_read_after_an_unnoticed_trap_fails(void **state)
{
	(void)state;
	trap_unnoticed(cl.queue);
	assert_cl_error(blocking_copy(cl.queue), FAILED_WAIT);
	assert_queue_works(cl.queue);
}

static void a_marker_after_an_unnoticed_trap_fails(void **state)
{
	(void)state;
	cl_command_queue queue = out_of_order_queue();
	trap_unnoticed(queue);
	assert_cl(blocking_copy(queue)); /* it does not wait for the kernel */
	cl_event all = marker(queue, NOW);
	assert_cl_error(clWaitForEvents(1, &all), FAILED_WAIT);
	assert_queue_works(queue);
	RELEASE(all);
}

static void a_read_behind_a_barrier_after_an_unnoticed_trap_fails(void **state)
{
	(void)state;
	cl_command_queue queue = out_of_order_queue();
	trap_unnoticed(queue);
	assert_cl(clEnqueueBarrierWithWaitList(queue, 0, NULL, NULL));
	assert_cl_error(blocking_copy(queue), FAILED_WAIT);
	assert_queue_works(queue);
}

static void the_status_of_an_older_failure_does_not_report_a_trap(void **state)
{
	(void)state;
	cl_event user = user_event();
	assert_cl(clSetUserEventStatus(user, -1));
	cl_event older = marker(cl.queue, AFTER(user));
	trap_unnoticed(cl.queue);
	assert_int_equal(cl_test_status(older), FAILED_WAIT);
	assert_cl_error(clFinish(cl.queue), CL_OUT_OF_RESOURCES);
	RELEASE(user, older);
}

/* The second queue's ring has a running kernel, then a barrier packet that can never pass. */
static void a_trap_cancels_packets_on_other_rings(void **state)
{
	(void)state;
	let_the_runtime_catch_faults();
	cl_command_queue other = cl_test_queue(0);
	struct gate *gates = cl_test_svm(2 * sizeof(*gates));
	atomic_int *slots = cl_test_svm(2 * sizeof(*slots));
	cl_event trap = launch_trap_after(cl.queue, &gates[0], NOW);
	cl_event innocent = launch_wait_at(other, &gates[1], NOW);
	cl_event dependent = launch_stamp(other, &slots[0], AFTER(trap));
	cl_event after_it = launch_stamp(other, &slots[1], NOW);
	assert_int_equal(cl_test_status(after_it), CL_SUBMITTED);

	gates[0].open = 1;
	assert_cl_error(clWaitForEvents(1, &trap), FAILED_WAIT);
	assert_int_equal(cl_test_status(innocent), CL_RUNNING);
	gates[1].open = 1;
	assert_cl_error(clWaitForEvents(1, &after_it), FAILED_WAIT);
	assert_int_equal(cl_test_status(innocent), CL_COMPLETE);
	assert_int_equal(cl_test_status(dependent), FAILED_WAIT);
	assert_queue_works(other);
	assert_queue_works(cl.queue);
	assert_int_equal(slots[0] | slots[1], 0);
	RELEASE(trap, innocent, dependent, after_it);
}

/* Last, since a page fault ends all of the process's queues on a GPU. */
static void a_wild_pointer_fails_the_kernel_and_not_the_process(void **state)
{
	(void)state;
	let_the_runtime_catch_faults();
	cl_event wild = launch_step(cl.queue, (cl_uint *)(uintptr_t)0x1000, 1, NOW);
	assert_cl_error(clWaitForEvents(1, &wild), FAILED_WAIT);
	assert_int_equal(cl_test_status(wild), CL_OUT_OF_RESOURCES);
	assert_non_null(strstr(cl_test_failure_text(), "0x1000"));
	RELEASE(wild);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(nothing_runs_behind_a_failed_user_event),
		cmocka_unit_test(a_marker_outlasts_a_failure_until_all_is_done),
		cmocka_unit_test(a_trap_fails_its_event_and_names_the_kernel),
		cmocka_unit_test(a_read_after_an_unnoticed_trap_fails),
		cmocka_unit_test(a_marker_after_an_unnoticed_trap_fails),
		cmocka_unit_test(a_read_behind_a_barrier_after_an_unnoticed_trap_fails),
		cmocka_unit_test(the_status_of_an_older_failure_does_not_report_a_trap),
		cmocka_unit_test(a_trap_cancels_packets_on_other_rings),
		cmocka_unit_test(a_wild_pointer_fails_the_kernel_and_not_the_process),
	};
	commands_setup(NULL);
	assert_queue_works(cl.queue);
	for (size_t i = 0; i < ARRAY_SIZE(fault_signals); i++)
		sigaction(fault_signals[i], NULL, &runtime_handlers[i]);
	return cmocka_run_group_tests(tests, NULL, cl_test_teardown);
}
