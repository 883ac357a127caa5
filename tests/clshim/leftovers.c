/* What one context's kernels leave in local, private or global memory is not for another's to find. */
#include "tests/support/opencl.h"

#define SECRET 0x5ec2e7
#define ITEMS 4096
#define GROUP 4

/* Each either hides the secret, or counts how often it is there. Across the barrier `kept` is not on the stack. */
static const char source[] =
        "#define VISIT(array, count) for (int i = 0; i < count; i++) "
        "{ if (hides) array[i] = secret; else if (array[i] == secret) atomic_inc(found); }\n"
        "kernel void in_local(global int *found, int hides, int secret) {"
        " volatile local int shared[4096]; VISIT(shared, 4096) }\n"
        "kernel void on_stack(global int *found, int hides, int secret) {"
        " volatile int own[16384]; if (get_local_id(0) == 0) VISIT(own, 16384) }\n"
        "kernel void across_barrier(global int *found, int hides, int secret) {"
        " volatile int kept[64]; VISIT(kept, 64) barrier(CLK_LOCAL_MEM_FENCE); VISIT(kept, 64) }\n";

/* In a context of its own. Returns how often the secret was found. */
static cl_int run(const char *name, cl_int hides)
{
	cl_context context = clCreateContext(NULL, 1, &cl.device, NULL, NULL, NULL);
	cl_command_queue queue = clCreateCommandQueueWithProperties(context, cl.device, NULL, NULL);
	cl_program program = opencl_build(context, cl.device, source, NULL);
	cl_kernel kernel = clCreateKernel(program, name, NULL);
	cl_int found = 0;
	cl_mem buffer = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof(found), &found, NULL);
	cl_test_set(kernel, 0, cl_mem, buffer);
	cl_test_set(kernel, 1, cl_int, hides);
	cl_test_set(kernel, 2, cl_int, SECRET);
	assert_cl(
	        clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &(size_t){ ITEMS }, &(size_t){ GROUP }, 0, NULL, NULL));
	assert_cl(clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, sizeof(found), &found, 0, NULL, NULL));
	assert_cl(clReleaseMemObject(buffer));
	assert_cl(clReleaseKernel(kernel));
	assert_cl(clReleaseProgram(program));
	assert_cl(clReleaseCommandQueue(queue));
	assert_cl(clReleaseContext(context));
	return found;
}

static void another_context_finds_nothing(void **kernel)
{
	run(*kernel, true);
	assert_int_equal(run(*kernel, false), 0);
}

/* Returns the last word of a new buffer, which it then fills with the secret and releases. */
static cl_int look_into_new_buffer(cl_context context, size_t bytes)
{
	cl_command_queue queue = clCreateCommandQueueWithProperties(context, cl.device, NULL, NULL);
	cl_mem buffer = clCreateBuffer(context, CL_MEM_READ_WRITE, bytes, NULL, NULL);
	cl_int word, secret = SECRET;
	assert_cl(
	        clEnqueueReadBuffer(queue, buffer, CL_TRUE, bytes - sizeof(word), sizeof(word), &word, 0, NULL, NULL));
	assert_cl(clEnqueueFillBuffer(queue, buffer, &secret, sizeof(secret), 0, bytes, 0, NULL, NULL));
	assert_cl(clFinish(queue));
	assert_cl(clReleaseMemObject(buffer));
	assert_cl(clReleaseCommandQueue(queue));
	return word;
}

/* Each context may have the address of the last, and the fixture's lives beside them all. */
static void another_context_finds_nothing_in_a_new_buffer(void **state)
{
	(void)state;
	for (size_t bytes = 4096; bytes <= 4 << 20; bytes *= 4) {
		look_into_new_buffer(cl.context, bytes);
		for (int i = 0; i < 3; i++) {
			cl_context context = clCreateContext(NULL, 1, &cl.device, NULL, NULL, NULL);
			assert_int_equal(look_into_new_buffer(context, bytes), 0);
			assert_cl(clReleaseContext(context));
		}
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test_prestate(another_context_finds_nothing, "in_local"),
		cmocka_unit_test_prestate(another_context_finds_nothing, "on_stack"),
		cmocka_unit_test_prestate(another_context_finds_nothing, "across_barrier"),
		cmocka_unit_test(another_context_finds_nothing_in_a_new_buffer),
	};
	return cmocka_run_group_tests(tests, cl_test_setup, cl_test_teardown);
}
