/* `check_benchmark SOURCE GROUPS` runs each kernel of that file once, under whatever checker it is started with. It
 * prints each one's seconds and a digest of its results, and then the most megabytes that the process had. */
#include <CL/cl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>

#include "util/blob.h"
#include "util/clock.h"

#define GROUP_ITEMS 256
#define MOST_KERNELS 8

static void need(cl_int error)
{
	if (!error)
		return;
	fprintf(stderr, "check_benchmark: OpenCL error %d\n", error);
	exit(EXIT_FAILURE);
}

static void time_kernel(cl_command_queue queue, cl_kernel kernel, const cl_mem buffers[2], cl_uint *words, size_t items)
{
	char name[32];
	size_t bytes = items * sizeof(*words);
	need(clGetKernelInfo(kernel, CL_KERNEL_FUNCTION_NAME, sizeof(name), name, NULL));
	for (cl_uint i = 0; i < 2; i++)
		need(clSetKernelArg(kernel, i, sizeof(cl_mem), (const void *)&buffers[i]));
	need(clEnqueueFillBuffer(queue, buffers[1], &(cl_uint){ 0 }, sizeof(cl_uint), 0, bytes, 0, NULL, NULL));
	need(clFinish(queue));
	uint64_t start_ns = clock_now_ns();
	need(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &items, &(size_t){ GROUP_ITEMS }, 0, NULL, NULL));
	need(clFinish(queue));
	double seconds = (double)(clock_now_ns() - start_ns) / NS_PER_S;
	need(clEnqueueReadBuffer(queue, buffers[1], CL_TRUE, 0, bytes, words, 0, NULL, NULL));
	cl_uint digest = 0;
	for (size_t i = 0; i < items; i++)
		digest = digest * 31 + words[i];
	printf("%s %.4f %08x\n", name, seconds, digest);
}

int main(int argc, char **argv)
{
	struct blob source;
	size_t items = argc == 3 ? strtoul(argv[2], NULL, 10) * GROUP_ITEMS : 0;
	if (!items || blob_read_file(argv[1], &source)) {
		fputs("Usage: check_benchmark SOURCE GROUPS\n", stderr);
		return EXIT_FAILURE;
	}
	cl_platform_id platform;
	cl_device_id device;
	need(clGetPlatformIDs(1, &platform, NULL));
	need(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL));
	cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
	cl_command_queue queue = clCreateCommandQueueWithProperties(context, device, NULL, NULL);
	cl_program program = clCreateProgramWithSource(context, 1, (const char **)&source.data, &source.size, NULL);
	need(clBuildProgram(program, 0, NULL, NULL, NULL, NULL));
	cl_kernel kernels[MOST_KERNELS];
	cl_uint count, *words = malloc(items * sizeof(*words));
	if (!words)
		abort();
	need(clCreateKernelsInProgram(program, MOST_KERNELS, kernels, &count));
	for (size_t i = 0; i < items; i++)
		words[i] = i * 7;
	cl_mem buffers[2];
	for (int i = 0; i < 2; i++)
		buffers[i] = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, items * sizeof(*words), words, NULL);
	for (cl_uint i = 0; i < count; i++)
		time_kernel(queue, kernels[i], buffers, words, items);
	struct rusage usage;
	getrusage(RUSAGE_SELF, &usage);
	printf("memory %ld -\n", usage.ru_maxrss / 1024);
	free(words);
	free(source.data);
	return EXIT_SUCCESS;
}
