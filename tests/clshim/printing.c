/* printf loses nothing, shows a running kernel's lines, and keeps to its share of memory. */
#include <fcntl.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include "printing.cl.h"
#include "tests/clshim/commands.h"

static cl_program program;
static FILE *captured;
static int real_output;

static void start_capture(void)
{
	fflush(stdout);
	int file = memfd_create("output", 0);
	real_output = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0);
	assert_int_equal(dup2(file, STDOUT_FILENO), STDOUT_FILENO);
	captured = fdopen(file, "r");
}

static off_t captured_bytes(void)
{
	struct stat status;
	return fstat(fileno(captured), &status) ? -1 : status.st_size;
}

static void end_capture(void)
{
	dup2(real_output, STDOUT_FILENO);
	close(real_output);
	fseek(captured, 0, SEEK_SET);
}

static cl_int launch(cl_command_queue queue, cl_kernel kernel, size_t items, struct wait_list after)
{
	return clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &items, NULL, after.count,
	                              after.count ? after.events : NULL, NULL);
}

/* First, since it reads the peak of the process. */
static void many_queues_share_few_buffers(void **state)
{
	(void)state;
	enum {
		QUEUES = 200,
		MAX_GROWTH_KIB = 600 << 10
	};
	static cl_command_queue queues[QUEUES];
	cl_kernel kernel = cl_test_kernel(program, "count");
	cl_event gate = user_event();
	struct rusage before, after;
	getrusage(RUSAGE_SELF, &before);
	for (int i = 0; i < QUEUES; i++) {
		queues[i] = clCreateCommandQueueWithProperties(cl.context, cl.device, NULL, NULL);
		assert_cl(launch(queues[i], kernel, 1, AFTER(gate)));
	}
	start_capture();
	cl_int error = clSetUserEventStatus(gate, CL_COMPLETE);
	for (int i = 0; i < QUEUES; i++)
		error |= clFinish(queues[i]) | clReleaseCommandQueue(queues[i]);
	end_capture();
	assert_cl(error);
	assert_int_equal(captured_bytes(), QUEUES * strlen("0\n"));
	getrusage(RUSAGE_SELF, &after);
	assert_in_range(after.ru_maxrss - before.ru_maxrss, 0, MAX_GROWTH_KIB);
	fclose(captured);
	RELEASE(gate);
}

static void output_beyond_the_buffer_all_appears(void **state)
{
	(void)state;
	enum {
		LINES = 12000
	}; /* of 750 bytes in the buffer */
	cl_kernel kernel = cl_test_kernel(program, "count");
	start_capture();
	cl_int error = launch(cl.queue, kernel, LINES, NOW) | clFinish(cl.queue);
	end_capture();
	assert_cl(error);
	static bool seen[LINES];
	int count = 0;
	for (char line[16]; fgets(line, sizeof(line), captured); count++) {
		unsigned long number = strtoul(line, NULL, 10);
		assert_true(number < LINES && !seen[number]);
		seen[number] = true;
	}
	assert_int_equal(count, LINES);
	fclose(captured);
}

static void a_running_kernel_is_heard(void **state)
{
	(void)state;
	atomic_int *gate = cl_test_svm(sizeof(*gate));
	cl_kernel kernel = cl_test_kernel(program, "report_until");
	cl_test_set_svm(kernel, 0, gate);
	start_capture();
	cl_int error = launch(cl.queue, kernel, 1, NOW);
	for (uint64_t deadline = deadline_after_ns(TEST_TIMEOUT_NS); !captured_bytes() && clock_now_ns() < deadline;)
		sleep_ns(NS_PER_MS);
	off_t bytes_while_running = captured_bytes();
	*gate = 1;
	error |= clFinish(cl.queue);
	end_capture();
	assert_cl(error);
	assert_int_equal(bytes_while_running, strlen("running\n"));
	assert_int_equal(captured_bytes(), strlen("running\n"));
	fclose(captured);
}

static void a_call_that_can_never_fit_fails_the_launch(void **state)
{
	(void)state;
	if (cl.is_gpu)
		skip(); /* the model would take a minute to measure the string */
	size_t bytes;
	assert_cl(clGetDeviceInfo(cl.device, CL_DEVICE_PRINTF_BUFFER_SIZE, sizeof(bytes), &bytes, NULL));
	cl_kernel kernel = cl_test_kernel(program, "print_text");
	cl_test_set_svm(kernel, 0, memset(cl_test_svm(bytes + 1), 'x', bytes));
	assert_cl(launch(cl.queue, kernel, 1, NOW));
	assert_cl_error(clFinish(cl.queue), CL_OUT_OF_RESOURCES);
	assert_non_null(strstr(cl_test_failure_text(), "print_text lost output"));
}

static int set_up(void **state)
{
	commands_setup(state);
	program = cl_test_program(printing_cl, "-cl-std=CL2.0");
	return 0;
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(many_queues_share_few_buffers),
		cmocka_unit_test(output_beyond_the_buffer_all_appears),
		cmocka_unit_test(a_running_kernel_is_heard),
		cmocka_unit_test(a_call_that_can_never_fit_fails_the_launch),
	};
	return cmocka_run_group_tests(tests, set_up, cl_test_teardown);
}
