/* What can be seen only from outside a process: its output, its log, its end, and a debugger's view. Each test runs
 * this program again, with the name of a scene. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tests/support/opencl.h"
#include "tests/support/process.h"
#include "whole_process.cl.h"

static const char *self;
static struct process process;

static void enqueue_say(const char *options, int count, bool ends)
{
	int *release = cl_test_svm(sizeof(*release));
	*release = ends;
	cl_kernel kernel = cl_test_kernel(cl_test_program(whole_process_cl, options), "say");
	cl_test_set_svm(kernel, 1, release);
	for (int number = 1; number <= count; number++) {
		cl_test_set(kernel, 0, int, number);
		assert_cl(clEnqueueNDRangeKernel(cl.queue, kernel, 1, NULL, &(size_t){ 1 }, NULL, 0, NULL, NULL));
	}
}

static void print_and_finish(const char *options, bool ends)
{
	enqueue_say(options, 3, ends);
	cl_int error = clFinish(cl.queue);
	printf("finished with %d\n%s", error, cl_test_failure_text());
}

static void use_in_child(void)
{
	enqueue_say(NULL, 1, true);
	assert_cl(clFinish(cl.queue));
	if (fork() == 0)
		_exit(clFinish(cl.queue) == CL_OUT_OF_RESOURCES ? EXIT_SUCCESS : EXIT_FAILURE);
	int status;
	assert_true(wait(&status) > 0 && status == 0);
	print_and_finish(NULL, true);
}

static int play(const char *scene)
{
	cl_test_setup(NULL);
	if (!strcmp(scene, "print"))
		print_and_finish(NULL, true);
	else if (!strcmp(scene, "debug"))
		print_and_finish("-g -cl-opt-disable", true);
	else if (!strcmp(scene, "hang"))
		print_and_finish(NULL, false);
	else if (!strcmp(scene, "leave"))
		enqueue_say(NULL, 2, false);
	else if (!strcmp(scene, "fork"))
		use_in_child();
	else
		clEnqueueFillBuffer(cl.queue, cl_test_buffer(0, 8, NULL), "abc", 3, 0, 6, 0, NULL, NULL);
	return EXIT_SUCCESS;
}

static void run_scene(const char *setting, const char *scene)
{
	process_run(&process, COMMAND("env", setting, self, scene));
	assert_exit_status(&process, EXIT_SUCCESS);
}

static void kernels_print_in_order_before_finish_returns(void **state)
{
	(void)state;
	run_scene("TANDEM_LOG=", "print");
	assert_string_equal(process.output, "number 1\nnumber 2\nnumber 3\nfinished with 0\n");
}

static void a_stopped_kernel_fails_and_its_output_appears(void **state)
{
	(void)state;
	run_scene("TANDEM_WATCHDOG_MS=500", "hang");
	assert_contains(process.output, "number 1\nfinished with -5\nthe launch of say failed: ");
}

static void a_process_can_leave_while_a_kernel_runs(void **state)
{
	(void)state;
	run_scene("TANDEM_LOG=", "leave");
	assert_string_equal(process.errors, "");
}

static void a_forked_child_gets_errors_and_the_parent_goes_on(void **state)
{
	(void)state;
	run_scene("TANDEM_LOG=", "fork");
	assert_contains(process.output, "number 3\nfinished with 0\n");
}

static void a_refusal_is_explained_only_on_request(void **state)
{
	(void)state;
	run_scene("TANDEM_LOG=error", "refuse");
	assert_contains(process.errors, "clEnqueueFillBuffer: CL_INVALID_VALUE: pattern_size is 3");
	run_scene("TANDEM_LOG=", "refuse");
	assert_string_equal(process.errors, "");
}

static void gdb_stops_in_a_kernel_and_shows_its_line(void **state)
{
	(void)state;
	if (cl.is_gpu)
		skip();
	process_run(&process, COMMAND("gdb", "-nx", "-batch", "-ex", "set breakpoint pending on", "-ex", "break say",
	                              "-ex", "run", "-ex", "break 6", "-ex", "continue", "-ex", "print number",
	                              "--args", self, "debug"));
	assert_contains(process.output, "6\t\twhile (!*release)");
	assert_contains(process.output, "$1 = 1");
}

int main(int argc, char **argv)
{
	if (argc > 1)
		return play(argv[1]);
	self = argv[0];
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(kernels_print_in_order_before_finish_returns),
		cmocka_unit_test(a_stopped_kernel_fails_and_its_output_appears),
		cmocka_unit_test(a_process_can_leave_while_a_kernel_runs),
		cmocka_unit_test(a_forked_child_gets_errors_and_the_parent_goes_on),
		cmocka_unit_test(a_refusal_is_explained_only_on_request),
		cmocka_unit_test(gdb_stops_in_a_kernel_and_shows_its_line),
	};
	return cmocka_run_group_tests(tests, cl_test_setup, cl_test_teardown);
}
