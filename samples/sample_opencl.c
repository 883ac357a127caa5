#include "samples/sample_opencl.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void sample_check(cl_int error, const char *call)
{
	if (error != CL_SUCCESS)
		sample_fail("%.*s failed with %s", (int)strcspn(call, "("), call, opencl_error_name(error));
}

cl_device_id sample_find_device(enum sample_device wanted)
{
	static const cl_device_type types[] = {
		[SAMPLE_DEVICE_ANY] = CL_DEVICE_TYPE_DEFAULT,
		[SAMPLE_DEVICE_CPU] = CL_DEVICE_TYPE_CPU,
		[SAMPLE_DEVICE_GPU] = CL_DEVICE_TYPE_GPU,
	};
	if (!getenv("OCL_ICD_VENDORS"))
		opencl_select_tandem();
	cl_device_id device = opencl_find_device(NULL, types[wanted]);
	if (!device)
		sample_fail_without_device(wanted);

	cl_device_type type;
	char name[OPENCL_NAME_BYTES];
	CHECK(clGetDeviceInfo(device, CL_DEVICE_TYPE, sizeof(type), &type, NULL));
	sample_announce_device(type & CL_DEVICE_TYPE_GPU, opencl_device_text(device, CL_DEVICE_NAME, name));
	return device;
}

static void CL_CALLBACK print_cause(const char *cause, const void *details, size_t detail_bytes, void *user)
{
	(void)details, (void)detail_bytes, (void)user;
	fprintf(stderr, "%s: %s\n", program_invocation_short_name, cause);
}

struct sample sample_open(cl_device_id device, const cl_context_properties *properties, const char *source,
                          const char *name)
{
	struct sample sample = { .device = device };
	cl_int error;
	sample.context = clCreateContext(properties, 1, &device, print_cause, NULL, &error);
	sample_check(error, "clCreateContext");
	sample.queue = clCreateCommandQueueWithProperties(sample.context, device, NULL, &error);
	sample_check(error, "clCreateCommandQueueWithProperties");
	sample.program = opencl_build(sample.context, device, source, "-cl-std=CL3.0");
	if (!sample.program)
		exit(sample_failure_status);
	sample.kernel = clCreateKernel(sample.program, name, &error);
	sample_check(error, "clCreateKernel");
	return sample;
}

void sample_close(struct sample *sample)
{
	clReleaseKernel(sample->kernel);
	clReleaseProgram(sample->program);
	clReleaseCommandQueue(sample->queue);
	clReleaseContext(sample->context);
}

void *sample_shared_memory(const struct sample *sample, size_t bytes)
{
	cl_svm_mem_flags flags = CL_MEM_READ_WRITE | CL_MEM_SVM_FINE_GRAIN_BUFFER | CL_MEM_SVM_ATOMICS;
	void *memory = clSVMAlloc(sample->context, flags, bytes, 0);
	if (!memory)
		sample_fail("cannot allocate %zu bytes of fine-grained shared memory", bytes);
	return memset(memory, 0, bytes);
}
