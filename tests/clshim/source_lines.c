/* What -g gives: the line of a fault, in the runtime's message and the virtual APU's, and variables in gdb. A page
 * fault is the end of a process's GPU, so each scene is a process. */
#include <stdio.h>

#include "source_lines.cl.h"
#include "tests/support/opencl.h"
#include "tests/support/process.h"
#include "tests/support/sim.h"
#include "util/config.h"

#define NOWHERE 0x1000
#define ITEMS 4

static const char *self;
static struct process process;

static int play(const char *name, const char *options)
{
	cl_test_setup(NULL);
	cl_kernel kernel = cl_test_kernel(cl_test_program(source_lines_cl, options), name);
	int values[ITEMS] = { 0 };
	cl_mem buffer = cl_test_buffer(CL_MEM_COPY_HOST_PTR, sizeof(values), values);
	cl_test_set(kernel, 0, cl_mem, buffer);
	if (!strcmp(name, "carry")) {
		cl_test_set(kernel, 1, cl_int, 10);
		assert_cl(clSetKernelArg(kernel, 2, 2 * sizeof(cl_int), (cl_int[]){ 7, 100 }));
	} else {
		cl_test_set(kernel, 1, cl_ulong, NOWHERE);
	}
	if (strstr(name, "stray"))
		sim_expect_error(RULE_PAGE_FAULT);
	size_t items = ITEMS;
	assert_cl(clEnqueueNDRangeKernel(cl.queue, kernel, 1, NULL, &items, &items, 0, NULL, NULL));
	if (clFinish(cl.queue) != CL_SUCCESS) {
		puts(cl_test_failure_text());
	} else {
		cl_test_read(buffer, values, sizeof(values));
		printf("results %d %d %d %d\n", values[0], values[1], values[2], values[3]);
	}
	cl_test_teardown(NULL);
	return 0;
}

static int marked_line(const char *name)
{
	char mark[64];
	snprintf(mark, sizeof(mark), "/* at %s */", name);
	const char *end = strstr(source_lines_cl, mark);
	assert_non_null(end);
	int line = 1;
	for (const char *at = source_lines_cl; at < end; at++)
		line += *at == '\n';
	return line;
}

static void assert_names_line(const char *text, const char *name)
{
	assert_contains(text, ".cl:");
	assert_int_equal(strtol(strstr(text, ".cl:") + strlen(".cl:"), NULL, 10), marked_line(name));
}

static void a_page_fault_names_its_line(void **state)
{
	static const char *const kernels[] = { "stray_store", "stray_load_in_a_function", "stray_atomic",
		                               "stray_vector" };
	const char *target = getenv("TEST_TARGET");
	bool wave_reports = target && strcmp(target, "gfx700") != 0 && strcmp(target, "gfx801") != 0;
	/* Older versions cannot be kept from joining stores into a clause, which has one line. */
	if (TANDEM_LLVM_VERSION < 21 && target && !strncmp(target, "gfx1", strlen("gfx1")))
		skip();
	for (size_t i = 0; i < ARRAY_SIZE(kernels); i++) {
		process_run(&process, COMMAND(self, kernels[i], *state));
		assert_exit_status(&process, 0);
		assert_contains(process.output, "memory fault");
		if (wave_reports)
			assert_names_line(process.output, kernels[i]);
		if (test_on_gpu())
			assert_names_line(process.errors, kernels[i]);
	}
}

static void a_trap_names_its_line(void **state)
{
	process_run(&process, COMMAND(self, "second_trap", *state));
	assert_names_line(process.output, "second_trap");
}

static void without_debug_information_there_is_no_line(void **state)
{
	(void)state;
	process_run(&process, COMMAND(self, "stray_store", ""));
	assert_contains(process.output, "memory fault");
	assert_null(strstr(process.output, ".cl:"));
	assert_null(strstr(process.errors, ".cl:"));
}

#define DO(command) "-ex", command

static void gdb_keeps_variables_across_barriers(void **state)
{
	if (test_on_gpu() || TANDEM_LLVM_VERSION == 21)
		skip();
	char in_loop[64], in_function[64];
	snprintf(in_loop, sizeof(in_loop), "tbreak %d if 4 * turn + id == 11", marked_line("loop"));
	snprintf(in_function, sizeof(in_function), "tbreak %d if given == 20", marked_line("function"));
	process_run(&process,
	            COMMAND("gdb", "-nx", "-batch", DO("set breakpoint pending on"), DO("tbreak carry"), DO("run"),
	                    DO(in_loop), DO("continue"), DO("print {mine, neighbour, scale, both.first}"),
	                    DO("print history"), DO("print latest - history"), DO("print tile"), DO(in_function),
	                    DO("continue"), DO("print doubled"), DO("up"), DO("print id"), DO("info locals"),
	                    DO("detach"), "--args", self, "carry", *state));
	if (strstr(process.errors, "ptrace: Operation not permitted"))
		skip();
	assert_contains(process.output, "scale=10, both=...)");
	assert_null(strstr(process.output, "error reading variable"));
	assert_null(strstr(process.output, "tile = <"));
	assert_contains(process.output, "$1 = {30, 1, 10, 7}");
	assert_contains(process.output, "$2 = {131, 101, 0}");
	assert_contains(process.output, "$3 = 2");
	assert_contains(process.output, "$4 = {1, 11, 21, 31}");
	assert_contains(process.output, "$5 = 40");
	assert_contains(process.output, "$6 = 2");
	assert_contains(process.output, "results 105 145 145 195");
}

#define WITH(test, options) { #test " " options, test, NULL, NULL, options }
#define BOTH_WAYS(test) WITH(test, "-g"), WITH(test, "-g -cl-opt-disable")

int main(int argc, char **argv)
{
	if (argc > 2)
		return play(argv[1], argv[2]);
	self = argv[0];
	const struct CMUnitTest tests[] = {
		BOTH_WAYS(a_page_fault_names_its_line),
		BOTH_WAYS(a_trap_names_its_line),
		cmocka_unit_test(without_debug_information_there_is_no_line),
		BOTH_WAYS(gdb_keeps_variables_across_barriers),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
