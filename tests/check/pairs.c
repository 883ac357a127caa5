/* `pairs` lists the pairs, and `pairs NAME wrong|right` runs one. */
#include "tests/check/pairs.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define DEADLINE_SECONDS 100

bool wrong;
cl_context context;
cl_device_id device;
cl_command_queue queue;
cl_program program;
static const char *pair_name;

void expect(bool is_so)
{
	if (is_so || wrong)
		return;
	fprintf(stderr, "%s went wrong\n", pair_name);
	exit(EXIT_FAILURE);
}

void *new_svm(cl_svm_mem_flags flags)
{
	void *memory = clSVMAlloc(context, flags, ITEMS * sizeof(int), 0);
	expect(!clEnqueueSVMMemFill(queue, memory, &(int){ 0 }, sizeof(int), ITEMS * sizeof(int), 0, NULL, NULL));
	clFinish(queue);
	return memory;
}

cl_mem new_buffer(void)
{
	return clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, ITEMS * sizeof(int), (int[ITEMS]){ 0 }, NULL);
}

cl_command_queue new_queue(cl_command_queue_properties properties)
{
	return clCreateCommandQueueWithProperties(context, device,
	                                          (cl_queue_properties[]){ CL_QUEUE_PROPERTIES, properties, 0 }, NULL);
}

cl_kernel kernel_with_svm(const char *name, void *first, void *second)
{
	cl_kernel kernel = clCreateKernel(program, name ? name : pair_name, NULL);
	expect(!clSetKernelArgSVMPointer(kernel, 0, first));
	clSetKernelArgSVMPointer(kernel, 1, second);
	return kernel;
}

cl_kernel kernel_with_buffer(const char *name, cl_mem buffer)
{
	cl_kernel kernel = clCreateKernel(program, name ? name : pair_name, NULL);
	expect(!clSetKernelArg(kernel, 0, sizeof(buffer), (void *)&buffer));
	return kernel;
}

cl_event launch(cl_command_queue in, cl_kernel kernel, size_t items, size_t group_items)
{
	cl_event event = NULL;
	expect(!clEnqueueNDRangeKernel(in, kernel, 1, NULL, &items, &group_items, 0, NULL, &event));
	return event;
}

static void open_device(void)
{
	cl_platform_id platform;
	clGetPlatformIDs(1, &platform, NULL);
	clGetDeviceIDs(platform, CL_DEVICE_TYPE_GPU, 1, &device, NULL);
	context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
	queue = new_queue(0);
	const char *source = "#include \"" __FILE__ "l\""; /* pairs.cl */
	program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
	const char *options = wrong ? "-w -cl-std=CL2.0 -DWRONG=1" : "-w -cl-std=CL2.0 -DWRONG=0";
	cl_int error = clBuildProgram(program, 0, NULL, options, NULL, NULL);
	static char log[1 << 16];
	clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG, sizeof(log), log, NULL);
	fputs(log, stderr); /* pairs.sh expects it to be empty */
	if (error)
		exit(EXIT_FAILURE);
}

int main(int argc, char **argv)
{
	static const struct pair *const lists[] = { hang_pairs,    kernel_pairs, host_pairs, command_pairs,
		                                    channel_pairs, child_pairs,  cxx_pairs };
	for (size_t i = 0; i < sizeof(lists) / sizeof(lists[0]); i++) {
		for (const struct pair *pair = lists[i]; pair->name; pair++) {
			if (argc < 3)
				printf("%s %s %s\n", pair->name, pair->rule, pair->needs_host ? "host" : "any");
			if (argc < 3 || strcmp(argv[1], pair->name) != 0)
				continue;
			alarm(DEADLINE_SECONDS);
			pair_name = pair->name;
			wrong = !strcmp(argv[2], "wrong");
			open_device();
			pair->run();
			return clFinish(queue) ? EXIT_FAILURE : EXIT_SUCCESS;
		}
	}
	return argc < 3 ? EXIT_SUCCESS : EXIT_FAILURE;
}
