/* A failure reaches all that waits for it and nothing else, and leaves the queue usable. */
#include <pthread.h>
#include <signal.h>
#include <string.h>

#include "tests/clshim/commands.h"
#include "tests/support/sim.h"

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

static cl_event trap_at_once(cl_command_queue queue)
{
	let_the_runtime_catch_faults();
	struct gate *gate = cl_test_svm(sizeof(*gate));
	gate->open = 1;
	return launch_trap_after(queue, gate, NOW);
}

static void a_queue_reports_what_another_queues_failure_cancelled(void **state)
{
	(void)state;
	cl_command_queue other = cl_test_queue(0);
	atomic_int *slot = cl_test_svm(sizeof(*slot));
	cl_event trap = trap_at_once(cl.queue), cancelled = launch_stamp(other, slot, AFTER(trap));
	assert_cl_error(clFinish(other), CL_OUT_OF_RESOURCES);
	assert_queue_works(other);
	assert_cl_error(clFinish(cl.queue), CL_OUT_OF_RESOURCES);

	cl_event late = launch_stamp(other, slot, AFTER(trap)); /* although the trap is reported by now */
	assert_cl_error(blocking_copy(other), FAILED_WAIT);
	assert_queue_works(other);
	assert_int_equal(*slot, 0);
	RELEASE(trap, cancelled, late);
}

static void only_a_status_that_is_read_reports_a_failure(void **state)
{
	(void)state;
	cl_command_queue queue = cl_test_queue(CL_QUEUE_PROFILING_ENABLE);
	static atomic_bool ended;
	cl_event trap = trap_at_once(queue);
	assert_cl(clSetEventCallback(trap, CL_COMPLETE, note_end, &ended));
	assert_eventually(ended);
	cl_ulong time;
	size_t size;
	assert_cl_error(clGetEventProfilingInfo(trap, CL_PROFILING_COMMAND_END, sizeof(time), &time, NULL),
	                CL_PROFILING_INFO_NOT_AVAILABLE);
	assert_cl(clGetEventInfo(trap, CL_EVENT_COMMAND_EXECUTION_STATUS, 0, NULL, &size));
	assert_cl_error(clFinish(queue), CL_OUT_OF_RESOURCES);
	RELEASE(trap);
}

static void one_failure_does_not_report_an_independent_one(void **state)
{
	(void)state;
	cl_command_queue queue = out_of_order_queue();
	trap_unnoticed(queue);
	cl_event later = trap_at_once(queue);
	assert_cl_error(clWaitForEvents(1, &later), FAILED_WAIT);
	assert_cl_error(clFinish(queue), CL_OUT_OF_RESOURCES);

	cl_event trap = trap_at_once(queue), cancelled = marker(queue, AFTER(trap));
	assert_cl_error(clWaitForEvents(1, &cancelled), FAILED_WAIT); /* this reports its own cause */
	assert_queue_works(queue);
	RELEASE(later, trap, cancelled);
}

struct finisher {
	pthread_t thread;
	cl_command_queue queue;
	_Atomic cl_int result; /* 1 until clFinish() has returned */
};

static void *finish(void *argument)
{
	struct finisher *finisher = argument;
	finisher->result = clFinish(finisher->queue);
	return NULL;
}

static atomic_bool is_away, may_return;

/* Gives up soon: ThreadSanitizer may deliver the signal late, while the thread holds a lock that the callback needs. */
static void stay_away(int number)
{
	(void)number;
	is_away = true;
	for (uint64_t deadline = deadline_after_ns(2 * NS_PER_S); !may_return && clock_now_ns() < deadline;)
		sleep_ns(NS_PER_MS);
}

static void CL_CALLBACK call_the_waiter_back(const char *text, const void *details, size_t size, void *unused)
{
	(void)text, (void)details, (void)size, (void)unused;
	may_return = true;
	sleep_ns(100 * NS_PER_MS);
}

/* A signal keeps one waiter off its futex while its command goes to a ring and comes back to the backlog. */
static void every_waiter_wakes_and_hears_of_the_failure(void **state)
{
	(void)state;
	let_the_runtime_catch_faults();
	cl_context context = clCreateContext(NULL, 1, &cl.device, call_the_waiter_back, NULL, NULL);
	cl_command_queue queue = clCreateCommandQueueWithProperties(context, cl.device, NULL, NULL);
	const char *source = "kernel void trap(void) { __builtin_trap(); }";
	cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
	assert_cl(clBuildProgram(program, 0, NULL, NULL, NULL, NULL));
	cl_kernel trap = clCreateKernel(program, "trap", NULL);
	cl_event gate = clCreateUserEvent(context, NULL);
	for (int i = 0; i < 2; i++)
		assert_cl(clEnqueueNDRangeKernel(queue, trap, 1, NULL, (size_t[]){ 1 }, NULL, 1, &gate, NULL));

	sigaction(SIGUSR1, &(struct sigaction){ .sa_handler = stay_away, .sa_flags = SA_RESTART }, NULL);
	struct finisher finishers[] = { { .queue = queue, .result = 1 }, { .queue = queue, .result = 1 } };
	for (size_t i = 0; i < ARRAY_SIZE(finishers); i++)
		assert_int_equal(pthread_create(&finishers[i].thread, NULL, finish, &finishers[i]), 0);
	sleep_ns(300 * NS_PER_MS);
	pthread_kill(finishers[0].thread, SIGUSR1);
	for (int i = 0; i < 200 && !is_away; i++) /* ThreadSanitizer holds the signal back */
		sleep_ns(NS_PER_MS);
	assert_cl(clSetUserEventStatus(gate, CL_COMPLETE));
	for (size_t i = 0; i < ARRAY_SIZE(finishers); i++) {
		assert_eventually(finishers[i].result != 1);
		assert_int_equal(finishers[i].result, CL_OUT_OF_RESOURCES);
		pthread_join(finishers[i].thread, NULL);
	}
	RELEASE(gate);
	assert_cl(clReleaseKernel(trap) | clReleaseProgram(program) | clReleaseCommandQueue(queue) |
	          clReleaseContext(context));
}

/* On a GPU they had not left its cache when their ring ended. */
static void results_from_before_a_trap_are_kept(void **state)
{
	(void)state;
	let_the_runtime_catch_faults();
	cl_uint value = 1, expected = 1;
	cl_mem buffer = cl_test_buffer(CL_MEM_COPY_HOST_PTR, sizeof(value), &value);
	struct gate *gate = cl_test_svm(sizeof(*gate));
	cl_kernel step = cl_test_kernel(commands_program, "step_with"),
	          trap = cl_test_kernel(commands_program, "trap_after");
	cl_test_set(step, 0, cl_mem, buffer);
	for (cl_uint i = 0; i < 5; i++) {
		cl_test_set(step, 1, cl_uint, i);
		assert_cl(clEnqueueNDRangeKernel(cl.queue, step, 1, NULL, (size_t[]){ 1 }, NULL, 0, NULL, NULL));
		expected = expected_step(expected, i);
	}
	cl_test_set_svm(trap, 0, &gate->open);
	cl_test_set_svm(trap, 1, &gate->arrived);
	assert_cl(clEnqueueNDRangeKernel(cl.queue, trap, 1, NULL, (size_t[]){ 1 }, NULL, 0, NULL, NULL));
	gate->open = 1;
	assert_cl_error(clFinish(cl.queue), CL_OUT_OF_RESOURCES);
	assert_non_null(strstr(cl_test_failure_text(), "trap_after"));
	cl_test_read(buffer, &value, sizeof(value));
	assert_int_equal(value, expected);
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
	assert_eventually(cl_test_status(after_it) == CL_SUBMITTED);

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
	sim_expect_error(RULE_PAGE_FAULT);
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
		cmocka_unit_test(a_queue_reports_what_another_queues_failure_cancelled),
		cmocka_unit_test(only_a_status_that_is_read_reports_a_failure),
		cmocka_unit_test(one_failure_does_not_report_an_independent_one),
		cmocka_unit_test(every_waiter_wakes_and_hears_of_the_failure),
		cmocka_unit_test(results_from_before_a_trap_are_kept),
		cmocka_unit_test(a_trap_cancels_packets_on_other_rings),
		cmocka_unit_test(a_wild_pointer_fails_the_kernel_and_not_the_process),
	};
	commands_setup(NULL);
	assert_queue_works(cl.queue);
	for (size_t i = 0; i < ARRAY_SIZE(fault_signals); i++)
		sigaction(fault_signals[i], NULL, &runtime_handlers[i]);
	return cmocka_run_group_tests(tests, NULL, cl_test_teardown);
}
