/* Tandem's OpenCL driver and ROCr in one process. Whichever first needs the GPU has it, and listing is no need. */
#include <hsa/hsa.h>
#include <stdio.h>

#include "tests/support/opencl.h"
#include "tests/support/process.h"

#define ANSWER_BYTES 4096

static char notice[ANSWER_BYTES];

static void CL_CALLBACK take_notice(const char *text, const void *private_info, size_t size, void *data)
{
	(void)private_info, (void)size, (void)data;
	snprintf(notice, sizeof(notice), "%s", text);
}

static cl_device_id find_gpu(void)
{
	cl_device_id gpu;
	assert_cl(clGetDeviceIDs(opencl_find_platform("Tandem"), CL_DEVICE_TYPE_GPU, 1, &gpu, NULL));
	return gpu;
}

static cl_ulong number_of(cl_device_id device, cl_device_info name)
{
	cl_ulong number = 0;
	assert_cl(clGetDeviceInfo(device, name, sizeof(number), &number, NULL));
	return number;
}

static hsa_status_t count_usable_gpu(hsa_agent_t agent, void *count)
{
	hsa_device_type_t type;
	hsa_queue_t *queue;
	hsa_agent_get_info(agent, HSA_AGENT_INFO_DEVICE, &type);
	*(int *)count += type == HSA_DEVICE_TYPE_GPU && hsa_queue_create(agent, 64, HSA_QUEUE_TYPE_SINGLE, NULL, NULL,
	                                                                 0, 0, &queue) == HSA_STATUS_SUCCESS;
	return HSA_STATUS_SUCCESS;
}

static void listing_leaves_the_gpu_to_rocr_and_the_cpu_to_us(void **state)
{
	cl_device_id gpu = find_gpu(), chosen;
	char answer[ANSWER_BYTES];
	for (cl_device_info name = CL_DEVICE_TYPE; name <= CL_DEVICE_LATEST_CONFORMANCE_VERSION_PASSED; name++)
		clGetDeviceInfo(gpu, name, sizeof(answer), answer, NULL);
	assert_int_equal(number_of(gpu, CL_DEVICE_MAX_COMPUTE_UNITS), 8);
	assert_int_equal(number_of(gpu, CL_DEVICE_GLOBAL_MEM_CACHE_SIZE), 1 << 20);
	assert_int_equal(number_of(gpu, CL_DEVICE_LOCAL_MEM_SIZE), 1 << 16);
	assert_false(number_of(gpu, CL_DEVICE_SVM_CAPABILITIES) & CL_DEVICE_SVM_FINE_GRAIN_SYSTEM);

	int usable = 0;
	assert_int_equal(hsa_init(), HSA_STATUS_SUCCESS);
	hsa_iterate_agents(count_usable_gpu, &usable);
	assert_int_equal(usable, 1);

	cl_int error;
	assert_null(clCreateContext(NULL, 1, &gpu, take_notice, NULL, &error));
	assert_cl_error(error, CL_DEVICE_NOT_AVAILABLE);
	assert_contains(notice, "another HSA runtime");
	assert_false(number_of(gpu, CL_DEVICE_AVAILABLE));

	const cl_context_properties ours[] = { CL_CONTEXT_PLATFORM,
		                               (cl_context_properties)opencl_find_platform("Tandem"), 0 };
	cl_context context = clCreateContextFromType(ours, CL_DEVICE_TYPE_DEFAULT, NULL, NULL, &error);
	assert_cl(error);
	assert_cl(clGetContextInfo(context, CL_CONTEXT_DEVICES, sizeof(cl_device_id), (void *)&chosen, NULL));
	assert_int_equal(number_of(chosen, CL_DEVICE_TYPE), CL_DEVICE_TYPE_CPU);
	assert_cl(clReleaseContext(context));

	int value = 0;
	cl_test_setup(state);
	cl_mem out = cl_test_buffer(0, sizeof(value), NULL);
	cl_kernel kernel = cl_test_kernel(cl_test_program("kernel void k(global int *out) { *out = 7; }", NULL), "k");
	cl_test_set(kernel, 0, cl_mem, out);
	cl_test_run(kernel, 1, 0);
	cl_test_read(out, &value, sizeof(value));
	assert_int_equal(value, 7);
	cl_test_teardown(state);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(listing_leaves_the_gpu_to_rocr_and_the_cpu_to_us),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
