/* A kernel's need of local and private memory is reported truly, or its build is refused. */
#include "tests/support/opencl.h"
#include "tests/support/process.h"

#define USE(array) array "[out[0]] = 1; " array "[out[1]] = 2; out[2] = " array "[out[3]];"
#define KERNEL(body) "kernel void k(global long *out) { " body " }"

static void assert_refused(const char *source, const char *options, const char *cause)
{
	cl_program program = clCreateProgramWithSource(cl.context, 1, &source, NULL, NULL);
	assert_cl_error(clBuildProgram(program, 0, NULL, options, NULL, NULL), CL_BUILD_PROGRAM_FAILURE);
	assert_contains(cl_test_build_log(program), cause);
	assert_cl(clReleaseProgram(program));
}

static cl_long result_of(const char *source, const char *options)
{
	cl_long words[2] = { 0, 7 };
	cl_mem out = cl_test_buffer(CL_MEM_COPY_HOST_PTR, sizeof(words), words);
	cl_kernel kernel = cl_test_kernel(cl_test_program(source, options), "k");
	cl_test_set(kernel, 0, cl_mem, out);
	cl_test_run(kernel, 1, 1);
	cl_test_read(out, words, sizeof(words));
	return words[0];
}

static void recursion_works_or_is_refused(void **state)
{
	(void)state;
	static const char *const sources[] = {
		"int ways(int n) { return n < 2 ? 1 : ways(n - 1) + ways(n - 2); }" KERNEL("*out = ways(out[1]);"),
		"int ways(int n); int other(int n) { return ways(n - 1) + ways(n - 2); }"
		"int ways(int n) { return n < 2 ? 1 : other(n); }" KERNEL("*out = ways(out[1]);"),
	};
	for (size_t i = 0; i < ARRAY_SIZE(sources); i++) {
		const char *options = i ? "-cl-opt-disable" : "";
		if (cl.is_gpu)
			assert_refused(sources[i], options, "' is recursive");
		else
			assert_int_equal(result_of(sources[i], options), 21);
	}
}

static void recursion_that_becomes_a_loop_works(void **state)
{
	(void)state;
	const char *source =
	        "int gcd(int a, int b) { return b ? gcd(b, a % b) : a; }" KERNEL("*out = gcd(out[1] * 6, 70);");
	assert_int_equal(result_of(source, ""), 14);
}

static void sizes_past_32_bits_are_refused(void **state)
{
	(void)state;
	assert_refused(KERNEL("local char a[(1L << 32) + 16]; " USE("a")), "", "local");
	assert_refused(KERNEL("local char a[1L << 31], b[(1L << 31) + 16]; " USE("a") USE("b")), "", "local");
	assert_refused(KERNEL("char a[(1L << 32) + 16]; " USE("a")), "", "private");
	assert_refused("__attribute__((noinline)) void f(global long *out) { char b[1L << 31]; " USE("b") "}" KERNEL(
	                       "char a[(1L << 31) + 16]; " USE("a") "f(out); out[4] = a[out[5]];"),
	               "", "private");
}

static void assert_private_bytes(const char *source, const char *options, cl_ulong variables)
{
	enum {
		MOST_OTHER_BYTES = 1024
	};
	cl_kernel kernel = cl_test_kernel(cl_test_program(source, options), "k");
	cl_ulong bytes;
	assert_cl(clGetKernelWorkGroupInfo(kernel, cl.device, CL_KERNEL_PRIVATE_MEM_SIZE, sizeof(bytes), &bytes, NULL));
	assert_in_range(bytes, variables, variables + MOST_OTHER_BYTES);
}

static void private_memory_is_reported(void **state)
{
	(void)state;
	assert_private_bytes(KERNEL("int a[5000]; " USE("a")), "", 20000);
	assert_private_bytes(KERNEL("int a[5000]; " USE("a") "barrier(CLK_LOCAL_MEM_FENCE); *out = a[out[4]];"), "",
	                     20000);
	assert_private_bytes("__attribute__((noinline)) void f(global long *out) { int b[3000]; " USE("b") "}" KERNEL(
	                             "int a[5000]; " USE("a") "f(out); *out = a[out[4]];"),
	                     "-cl-opt-disable", 32000);
	if (cl.is_gpu)
		assert_refused(KERNEL("char a[1 << 26]; " USE("a")), "", "exceeds");
	else
		assert_private_bytes(KERNEL("char a[1 << 26]; " USE("a")), "", 1 << 26);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(recursion_works_or_is_refused),
		cmocka_unit_test(recursion_that_becomes_a_loop_works),
		cmocka_unit_test(sizes_past_32_bits_are_refused),
		cmocka_unit_test(private_memory_is_reported),
	};
	return cmocka_run_group_tests(tests, cl_test_setup, cl_test_teardown);
}
