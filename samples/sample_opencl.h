/* The OpenCL set-up of the samples. A failure ends the program with a message. */
#pragma once

#include "samples/sample.h"
#include "util/opencl.h"

struct sample {
	cl_device_id device;
	cl_context context;
	cl_command_queue queue;
	cl_program program;
	cl_kernel kernel;
};

/* Names the device on standard error. The platform is Tandem, unless OCL_ICD_VENDORS chooses another. */
cl_device_id sample_find_device(enum sample_device wanted);

/* Builds `source` as OpenCL C 3.0 and creates the kernel `name`. `properties` are the context's, and may be NULL. */
struct sample sample_open(cl_device_id device, const cl_context_properties *properties, const char *source,
                          const char *name);
void sample_close(struct sample *sample);

/* Zeroed fine-grained memory, on which host and kernel may use atomics at the same time. Free it with clSVMFree(). */
void *sample_shared_memory(const struct sample *sample, size_t bytes);

void sample_check(cl_int error, const char *call);
#define CHECK(call) sample_check(call, #call)
