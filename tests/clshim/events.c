/* Callbacks, profiling, and calls from several threads. */
#include <pthread.h>

#include "tests/clshim/commands.h"

static void CL_CALLBACK note_status(cl_event event, cl_int status, void *slot)
{
	(void)event;
	atomic_store((atomic_int *)slot, status);
}

static void each_callback_comes_at_its_status(void **state)
{
	(void)state;
	static atomic_int seen[CL_QUEUED];
	struct gate *gates = cl_test_svm(2 * sizeof(*gates));
	cl_event user = user_event();
	cl_event earlier = launch_wait_at(cl.queue, &gates[0], AFTER(user));
	cl_event event = launch_wait_at(cl.queue, &gates[1], NOW);
	for (cl_int status = CL_COMPLETE; status < CL_QUEUED; status++) {
		seen[status] = CL_QUEUED;
		assert_cl(clSetEventCallback(event, status, note_status, &seen[status]));
	}
	RELEASE(earlier, event);
	assert_int_equal(seen[CL_SUBMITTED], CL_QUEUED);
	assert_cl(clSetUserEventStatus(user, CL_COMPLETE));
	assert_eventually(seen[CL_SUBMITTED] == CL_SUBMITTED);
	assert_int_equal(seen[CL_RUNNING], CL_QUEUED);
	gates[0].open = 1;
	assert_eventually(seen[CL_RUNNING] == CL_RUNNING);
	assert_int_equal(seen[CL_COMPLETE], CL_QUEUED);
	gates[1].open = 1;
	assert_eventually(seen[CL_COMPLETE] == CL_COMPLETE);
	RELEASE(user);
}

static void a_late_callback_still_comes(void **state)
{
	(void)state;
	atomic_int seen = CL_QUEUED;
	cl_event user = user_event();
	assert_cl(clSetUserEventStatus(user, -7));
	assert_cl(clSetEventCallback(user, CL_COMPLETE, note_status, &seen));
	assert_int_equal(seen, -7);
	RELEASE(user);
}

struct relay {
	cl_uint *value, read_back;
	cl_event done;
};

static void CL_CALLBACK launch_and_read(cl_event event, cl_int status, void *data)
{
	(void)status;
	struct relay *relay = data;
	cl_event step = launch_step(cl.queue, relay->value, 5, AFTER(event));
	clEnqueueSVMMemcpy(cl.queue, CL_TRUE, &relay->read_back, relay->value, sizeof(cl_uint), 0, NULL, NULL);
	clFinish(cl.queue);
	clReleaseEvent(step);
	clSetUserEventStatus(relay->done, CL_COMPLETE);
}

static void a_callback_may_enqueue_and_wait(void **state)
{
	(void)state;
	struct relay relay = { .value = cl_test_svm(sizeof(cl_uint)), .done = user_event() };
	cl_event start = user_event();
	cl_event first = launch_step(cl.queue, relay.value, 2, AFTER(start));
	assert_cl(clSetEventCallback(first, CL_COMPLETE, launch_and_read, &relay));
	assert_cl(clSetUserEventStatus(start, CL_COMPLETE));
	assert_cl(clWaitForEvents(1, &relay.done));
	assert_int_equal(relay.read_back, expected_step(2, 5));
	RELEASE(start, first, relay.done);
}

static void *finish_queue(void *outcome)
{
	atomic_store((atomic_int *)outcome, clFinish(cl.queue));
	return NULL;
}

static void a_thread_in_finish_blocks_no_other(void **state)
{
	(void)state;
	struct gate *gate = cl_test_svm(sizeof(*gate));
	atomic_int *slots = cl_test_svm(2 * sizeof(*slots));
	cl_event running = launch_wait_at(cl.queue, gate, NOW);
	atomic_int outcome = CL_QUEUED;
	pthread_t thread;
	assert_int_equal(pthread_create(&thread, NULL, finish_queue, &outcome), 0);
	assert_eventually(gate->arrived);
	sleep_ns(2 * NS_PER_MS);

	cl_event behind = launch_stamp(cl.queue, &slots[0], NOW);
	cl_command_queue other = cl_test_queue(0);
	cl_event beside = launch_stamp(other, &slots[1], NOW);
	assert_cl(clFinish(other));
	assert_true(slots[1]);
	assert_int_equal(outcome, CL_QUEUED);
	gate->open = 1;
	pthread_join(thread, NULL);
	assert_cl(outcome);
	assert_cl(clFinish(cl.queue));
	RELEASE(running, behind, beside);
}

enum {
	TRANSFER_THREADS = 4,
	TRANSFER_ROUNDS = 40,
	TRANSFER_WORDS = 8192 /* enough for the host's threads */
};

struct transfer_thread {
	pthread_t thread;
	cl_command_queue queue;
	cl_mem buffer;
	unsigned wrong_rounds;
	cl_uint words[TRANSFER_WORDS];
};

static void *fill_and_read(void *data)
{
	struct transfer_thread *own = data;
	for (cl_uint round = 1; round <= TRANSFER_ROUNDS; round++) {
		cl_event filled;
		clEnqueueFillBuffer(own->queue, own->buffer, &round, sizeof(round), 0, sizeof(own->words), 0, NULL,
		                    &filled);
		clEnqueueReadBuffer(own->queue, own->buffer, round % 2, 0, sizeof(own->words), own->words, 1, &filled,
		                    NULL);
		if (round % 2 == 0)
			clFinish(own->queue);
		clReleaseEvent(filled);
		own->wrong_rounds += own->words[0] != round || own->words[TRANSFER_WORDS - 1] != round;
	}
	return NULL;
}

static void threads_share_a_queue(void **state)
{
	(void)state;
	static struct transfer_thread threads[TRANSFER_THREADS];
	cl_command_queue queues[] = { cl.queue, out_of_order_queue() };
	for (size_t q = 0; q < ARRAY_SIZE(queues); q++) {
		for (size_t i = 0; i < TRANSFER_THREADS; i++) {
			threads[i].queue = queues[q];
			threads[i].buffer = cl_test_buffer(0, sizeof(threads[i].words), NULL);
			assert_int_equal(pthread_create(&threads[i].thread, NULL, fill_and_read, &threads[i]), 0);
		}
		for (size_t i = 0; i < TRANSFER_THREADS; i++) {
			pthread_join(threads[i].thread, NULL);
			assert_int_equal(threads[i].wrong_rounds, 0);
		}
	}
}

static cl_ulong time_of(cl_event event, cl_profiling_info what)
{
	cl_ulong time_ns;
	assert_cl(clGetEventProfilingInfo(event, what, sizeof(time_ns), &time_ns, NULL));
	return time_ns;
}

static cl_ulong host_time(void)
{
	cl_ulong time_ns;
	assert_cl(clGetHostTimer(cl.device, &time_ns));
	return time_ns;
}

static void profiling_brackets_what_the_host_saw(void **state)
{
	(void)state;
	const uint64_t pause_ns = 20 * NS_PER_MS, clock_error_ns = 2 * NS_PER_MS;
	cl_command_queue queue = cl_test_queue(CL_QUEUE_PROFILING_ENABLE);
	struct gate *gate = cl_test_svm(sizeof(*gate));
	cl_ulong before = host_time(), time_ns;
	cl_event event = launch_wait_at(queue, gate, NOW);
	cl_event next = marker(queue, NOW);
	assert_eventually(gate->arrived);
	cl_ulong arrived = host_time();
	assert_cl_error(clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_END, sizeof(time_ns), &time_ns, NULL),
	                CL_PROFILING_INFO_NOT_AVAILABLE);
	sleep_ns(pause_ns);
	gate->open = 1;
	assert_cl(clFinish(queue));

	assert_in_range(time_of(event, CL_PROFILING_COMMAND_QUEUED), before,
	                time_of(event, CL_PROFILING_COMMAND_SUBMIT));
	assert_in_range(time_of(event, CL_PROFILING_COMMAND_START), time_of(event, CL_PROFILING_COMMAND_SUBMIT),
	                arrived + clock_error_ns);
	assert_in_range(time_of(event, CL_PROFILING_COMMAND_END), arrived + pause_ns - clock_error_ns,
	                time_of(next, CL_PROFILING_COMMAND_START));
	assert_true(time_of(next, CL_PROFILING_COMMAND_END) <= host_time());
	RELEASE(event, next);
}

static void CL_CALLBACK note_freed(cl_mem mem, void *flag)
{
	(void)mem;
	atomic_store((atomic_int *)flag, 1);
}

static void released_objects_last_until_their_commands_end(void **state)
{
	(void)state;
	struct gate *gate = cl_test_svm(sizeof(*gate));
	cl_command_queue queue = clCreateCommandQueueWithProperties(cl.context, cl.device, NULL, NULL);
	cl_uint value = 77, read_back = 0;
	cl_mem buffer = clCreateBuffer(cl.context, CL_MEM_COPY_HOST_PTR, sizeof(value), &value, NULL);
	static atomic_int freed;
	assert_cl(clSetMemObjectDestructorCallback(buffer, note_freed, &freed));
	cl_event running = launch_wait_at(queue, gate, NOW);
	assert_cl(clEnqueueReadBuffer(queue, buffer, CL_FALSE, 0, sizeof(value), &read_back, 0, NULL, NULL));
	RELEASE(running);
	assert_cl(clReleaseMemObject(buffer));
	assert_cl(clReleaseCommandQueue(queue));
	assert_false(freed);
	gate->open = 1;
	assert_eventually(freed);
	assert_int_equal(read_back, value);
}

/* A kernel that is still to run uses `argument`, which is `buffer` or a part of it. Releases both. */
static void check_destructor_comes_by_itself(cl_mem buffer, cl_mem argument)
{
	static atomic_int freed;
	freed = 0;
	cl_kernel kernel = cl_test_kernel(commands_program, "step_with");
	cl_test_set(kernel, 0, cl_mem, argument);
	cl_test_set(kernel, 1, cl_uint, 1);
	struct gate *gate = cl_test_svm(sizeof(*gate));
	cl_event user = user_event();
	cl_event earlier = launch_wait_at(cl.queue, gate, AFTER(user));
	assert_cl(clEnqueueNDRangeKernel(cl.queue, kernel, 1, NULL, &(size_t){ 1 }, NULL, 0, NULL, NULL));
	assert_cl(clReleaseMemObject(argument));
	assert_cl(clSetMemObjectDestructorCallback(buffer, note_freed, &freed));
	assert_cl(clReleaseMemObject(buffer));
	assert_cl(clSetUserEventStatus(user, CL_COMPLETE));
	assert_false(freed);
	gate->open = 1;
	assert_eventually(freed);
	RELEASE(user, earlier);
}

static void a_destructor_callback_comes_with_no_further_call(void **state)
{
	(void)state;
	cl_mem buffer = clCreateBuffer(cl.context, 0, sizeof(cl_uint), NULL, NULL);
	assert_cl(clRetainMemObject(buffer));
	check_destructor_comes_by_itself(buffer, buffer);

	buffer = clCreateBuffer(cl.context, 0, sizeof(cl_uint), NULL, NULL);
	cl_buffer_region all = { 0, sizeof(cl_uint) };
	check_destructor_comes_by_itself(buffer,
	                                 clCreateSubBuffer(buffer, 0, CL_BUFFER_CREATE_TYPE_REGION, &all, NULL));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(each_callback_comes_at_its_status),
		cmocka_unit_test(a_late_callback_still_comes),
		cmocka_unit_test(a_callback_may_enqueue_and_wait),
		cmocka_unit_test(a_thread_in_finish_blocks_no_other),
		cmocka_unit_test(threads_share_a_queue),
		cmocka_unit_test(profiling_brackets_what_the_host_saw),
		cmocka_unit_test(released_objects_last_until_their_commands_end),
		cmocka_unit_test(a_destructor_callback_comes_with_no_further_call),
	};
	return cmocka_run_group_tests(tests, commands_setup, cl_test_teardown);
}
