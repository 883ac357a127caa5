/* The smallest whole OpenCL program, whose start the benchmark times. */
#include "tools/bench/first_result.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "util/blob.h"
#include "util/clock.h"
#include "util/opencl.h"

#define ITEMS 256

static bool compute(cl_device_type type, uint32_t number)
{
	char source[256];
	snprintf(source, sizeof(source),
	         "kernel void fill(global uint *out) { uint i = get_global_id(0); out[i] = i * i + %uu; }", number);
	cl_device_id device = opencl_find_device(NULL, type);
	cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
	cl_command_queue queue = clCreateCommandQueueWithProperties(context, device, NULL, NULL);
	cl_kernel kernel = clCreateKernel(opencl_build(context, device, source, NULL), "fill", NULL);

	uint32_t values[ITEMS];
	size_t items = ITEMS;
	cl_mem buffer = clCreateBuffer(context, CL_MEM_WRITE_ONLY, sizeof(values), NULL, NULL);
	/* An earlier failure has left a NULL handle, which these refuse. */
	if (clSetKernelArg(kernel, 0, sizeof(cl_mem), &buffer) ||
	    clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &items, NULL, 0, NULL, NULL) ||
	    clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, sizeof(values), values, 0, NULL, NULL))
		return false;
	for (uint32_t i = 0; i < ITEMS; i++)
		if (values[i] != i * i + number)
			return false;
	return true;
}

static uint64_t resident_bytes(void)
{
	struct blob statm;
	if (blob_read_file("/proc/self/statm", &statm))
		return 0;
	const char *second_field = strchr(statm.data, ' ');
	uint64_t pages = second_field ? strtoull(second_field, NULL, 10) : 0;
	free(statm.data);
	return pages * (uint64_t)getpagesize();
}

int main(int argc, char **argv)
{
	if (argc != 3) {
		fputs("This is a part of 'tandem bench'.\n", stderr);
		return EXIT_FAILURE;
	}
	if (!compute(strcmp(argv[1], "gpu") ? CL_DEVICE_TYPE_CPU : CL_DEVICE_TYPE_GPU, strtoul(argv[2], NULL, 10)))
		return EXIT_FAILURE;
	struct first_result result = { .ready_ns = clock_now_ns() };
	result.resident_bytes = resident_bytes();
	_exit(blob_write_fd(STDOUT_FILENO, (struct blob){ &result, sizeof(result) }) ? EXIT_FAILURE : EXIT_SUCCESS);
}
