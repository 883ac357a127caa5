/* tandem waits, aimed at this very process while it is blocked in known ways. */
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tests/support/hsa.h"
#include "tests/support/opencl.h"
#include "tests/support/process.h"

static const char source[] =
        "kernel void spin(global atomic_int *stop)\n"
        "{\n"
        "	while (!atomic_load_explicit(stop, memory_order_acquire, memory_scope_all_svm_devices))\n"
        "		;\n"
        "}\n";

static struct process tool;

static void ask(pid_t pid)
{
	char text[16];
	snprintf(text, sizeof(text), "%d", pid);
	process_run(&tool, COMMAND("bin/tandem", "waits", text));
}

static PRINTF_LIKE(1, 2) void assert_answer_comes(const char *format, ...)
{
	char wanted[512];
	va_list arguments;
	va_start(arguments, format);
	vsnprintf(wanted, sizeof(wanted), format, arguments);
	va_end(arguments);
	uint64_t deadline_ns = deadline_after_ns(TEST_TIMEOUT_NS);
	do
		ask(getpid());
	while (!strstr(tool.output, wanted) && clock_now_ns() < deadline_ns);
	assert_exit_status(&tool, 0);
	assert_contains(tool.output, wanted);
}

struct blocked {
	pthread_t thread;
	_Atomic pid_t id;
	cl_command_queue queue; /* it waits for this, or else for the signal */
	hsa_signal_t signal;
};

static void *block(void *argument)
{
	struct blocked *blocked = argument;
	pthread_setname_np(pthread_self(), "stuck\033[2J");
	blocked->id = gettid();
	if (blocked->queue)
		clFinish(blocked->queue);
	else
		fixture_wait(blocked->signal);
	return NULL;
}

static void start_blocking(struct blocked *blocked)
{
	assert_int_equal(pthread_create(&blocked->thread, NULL, block, blocked), 0);
	assert_eventually(blocked->id);
}

static void it_follows_a_wait_through_opencl_queues(void **state)
{
	(void)state;
	cl_kernel kernel = cl_test_kernel(cl_test_program(source, "-cl-std=CL2.0"), "spin");
	atomic_int *stop = cl_test_svm(sizeof(*stop));
	cl_test_set_svm(kernel, 0, stop);
	cl_event spinning, marker, gate = clCreateUserEvent(cl.context, NULL);
	assert_cl(clEnqueueNDRangeKernel(cl.queue, kernel, 1, NULL, &(size_t){ 1 }, NULL, 0, NULL, &spinning));
	struct blocked blocked = { .queue = cl_test_queue(0) };
	assert_cl(clEnqueueMarkerWithWaitList(blocked.queue, 2, ((cl_event[]){ spinning, gate }), &marker));
	start_blocking(&blocked);

	assert_answer_comes("Thread %d (stuck?[2J) waits for marker (event %p) of OpenCL queue %p.\n", blocked.id,
	                    (void *)marker, (void *)blocked.queue);
	assert_answer_comes("    marker (event %p) waits for kernel 'spin' (event %p) of OpenCL queue %p and for user "
	                    "event %p, which has not been set.\n",
	                    (void *)marker, (void *)spinning, (void *)cl.queue, (void *)gate);
	assert_answer_comes("    kernel 'spin' (event %p) is with the device, on HSA queue ", (void *)spinning);
	assert_answer_comes("It is at packet 0, kernel 'spin'.\n");
	assert_null(strstr(tool.output, "tandem-cl-"));

	*stop = 1;
	assert_answer_comes("    marker (event %p) waits for user event %p,", (void *)marker, (void *)gate);
	assert_cl(clSetUserEventStatus(gate, CL_COMPLETE));
	pthread_join(blocked.thread, NULL);
	ask(getpid());
	assert_null(strstr(tool.output, "Thread"));
	assert_cl(clReleaseEvent(spinning));
	assert_cl(clReleaseEvent(marker));
	assert_cl(clReleaseEvent(gate));
}

static void it_follows_a_wait_through_hsa_queues(void **state)
{
	(void)state;
	struct test_queue queue;
	queue_open(&queue, fixture.agent);
	hsa_signal_t gate = fixture_signal(3);
	struct blocked blocked = { .signal = fixture_signal(1) };
	hsa_barrier_and_packet_t barrier = packet_barrier(HSA_PACKET_TYPE_BARRIER_AND, blocked.signal);
	barrier.dep_signal[1] = gate;
	queue_submit(queue.handle, &barrier);
	start_blocking(&blocked);

	assert_answer_comes(
	        "Thread %d (stuck?[2J) sleeps, and waits for\n    signal %#lx to fall below 1. It is 1, and "
	        "packet 0 of HSA queue %lu completes it.\n",
	        blocked.id, blocked.signal.handle, queue.handle->id);
	assert_answer_comes("has 1 unfinished. It is at packet 0, a barrier, which waits for\n"
	                    "    signal %#lx to be 0. It is 3, and no packet completes it",
	                    gate.handle);
	hsa_signal_store_screlease(gate, 0);
	pthread_join(blocked.thread, NULL);
	assert_answer_comes(" is idle.\n");

	hsa_queue_add_write_index_relaxed(queue.handle, 1);
	assert_answer_comes("It is at packet 1, whose slot was reserved, but whose header has not been written.\n");
	assert_ok(hsa_queue_inactivate(queue.handle));
	assert_answer_comes("has ended: the application inactivated the queue.\n");
}

static void only_a_process_with_a_runtime_of_its_own_answers(void **state)
{
	ask(getpid());
	assert_exit_status(&tool, 1);
	assert_contains(tool.errors, "does not use Tandem");

	fixture_open(state);
	struct test_queue queue;
	queue_open(&queue, fixture.agent);
	assert_answer_comes("Process %d (", getpid());
	pid_t child = fork();
	if (!child)
		_exit(raise(SIGSTOP));
	waitpid(child, NULL, WUNTRACED);
	ask(child);
	kill(child, SIGKILL);
	waitpid(child, NULL, 0);
	assert_contains(tool.errors, "does not use Tandem");
	ask(child);
	assert_contains(tool.errors, "there is no process");

	fixture_close(state);
	ask(getpid());
	assert_contains(tool.errors, "does not use Tandem");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(only_a_process_with_a_runtime_of_its_own_answers),
		cmocka_unit_test_setup_teardown(it_follows_a_wait_through_hsa_queues, fixture_open, fixture_close),
		cmocka_unit_test_setup_teardown(it_follows_a_wait_through_opencl_queues, cl_test_setup,
		                                cl_test_teardown),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
