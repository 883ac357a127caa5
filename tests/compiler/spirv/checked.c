/* Usage: checked MODULE KERNEL
 * Runs two groups of a kernel of a SPIR-V module, and then again from the program's binary. For check.sh. */
#include <CL/cl.h>
#include <stdlib.h>

#include "util/blob.h"

#define ITEMS 8

static cl_context context;
static cl_device_id device;

static cl_int run(cl_program program, const char *name)
{
	cl_int error = clBuildProgram(program, 0, NULL, NULL, NULL, NULL);
	cl_command_queue queue = clCreateCommandQueueWithProperties(context, device, NULL, NULL);
	cl_mem buffer = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, ITEMS * sizeof(int), (int[ITEMS]){ 0 }, NULL);
	cl_kernel kernel = clCreateKernel(program, name, NULL);
	error |= clSetKernelArg(kernel, 0, sizeof(cl_mem), (void *)&buffer);
	error |= clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &(size_t){ ITEMS }, &(size_t){ ITEMS / 2 }, 0, NULL,
	                                NULL);
	return error | clFinish(queue);
}

int main(int argc, char **argv)
{
	struct blob module;
	if (argc != 3 || blob_read_file(argv[1], &module))
		return EXIT_FAILURE;
	cl_platform_id platform;
	clGetPlatformIDs(1, &platform, NULL);
	clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL);
	context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
	cl_program program = clCreateProgramWithIL(context, module.data, module.size, NULL);
	free(module.data);
	if (run(program, argv[2]))
		return EXIT_FAILURE;

	static unsigned char binary[1 << 20];
	size_t size = 0;
	clGetProgramInfo(program, CL_PROGRAM_BINARY_SIZES, sizeof(size), &size, NULL);
	if (size > sizeof(binary))
		return EXIT_FAILURE;
	const unsigned char *binaries[] = { binary };
	clGetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof(binaries), (void *)binaries, NULL);
	program = clCreateProgramWithBinary(context, 1, &device, &size, binaries, NULL, NULL);
	return run(program, argv[2]) ? EXIT_FAILURE : EXIT_SUCCESS;
}
