/* Mistakes with commands, maps and the lives of allocations. */
#include <semaphore.h>
#include <stdlib.h>
#include <string.h>

#include "tests/check/pairs.h"

#define BYTES (ITEMS * sizeof(int))

static int *map(cl_mem buffer)
{
	return clEnqueueMapBuffer(queue, buffer, true, CL_MAP_WRITE, 0, BYTES, 0, NULL, NULL, NULL);
}

static void queues_unordered(void)
{
	cl_kernel kernel = kernel_with_buffer("increment", new_buffer());
	cl_command_queue other = new_queue(0);
	cl_event first = launch(other, kernel, ITEMS, 1);
	if (!wrong)
		clEnqueueBarrierWithWaitList(queue, 1, &first, NULL);
	launch(queue, kernel, ITEMS, 1);
	clFinish(other);
}

static void out_of_order(void)
{
	cl_mem buffer = new_buffer();
	queue = new_queue(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
	cl_event event = launch(queue, kernel_with_buffer("increment", buffer), ITEMS, 1);
	int words[ITEMS];
	const cl_event *list = wrong ? NULL : &event;
	clEnqueueReadBuffer(queue, buffer, true, 0, BYTES, words, !wrong, list, NULL); /* [out_of_order] */
	expect(words[1] == 1);
}

/* Sub-buffers of one buffer, which overlap or do not. */
static void sub_buffers_overlap(void)
{
	cl_mem buffer = new_buffer();
	queue = new_queue(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
	cl_buffer_region half = { wrong ? BYTES / 4 : BYTES / 2, BYTES / 2 };
	cl_mem part = clCreateSubBuffer(buffer, 0, CL_BUFFER_CREATE_TYPE_REGION, &half, NULL);
	launch(queue, kernel_with_buffer("increment", part), ITEMS / 2, 1);
	clEnqueueFillBuffer(queue, buffer, "a", 1, 0, BYTES / 2, 0, NULL, NULL); /* [sub_buffers_overlap] */
}

static void beyond_sub_buffer(void)
{
	cl_mem part =
	        clCreateSubBuffer(new_buffer(), 0, CL_BUFFER_CREATE_TYPE_REGION, &(cl_buffer_region){ 0, 128 }, NULL);
	launch(queue, kernel_with_buffer("twice", part), wrong ? 33 : 32, 1);
}

static void result_too_early(void)
{
	int *words = new_svm(CL_MEM_SVM_FINE_GRAIN_BUFFER);
	cl_event event = launch(queue, kernel_with_svm("increment", words, NULL), ITEMS, 1);
	for (cl_int status = CL_QUEUED; !wrong && status != CL_COMPLETE;)
		clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof(status), &status, NULL);
	expect(words[1] == 1); /* [result_too_early] */
}

static void read_not_awaited(void)
{
	static int words[ITEMS];
	clEnqueueReadBuffer(queue, new_buffer(), !wrong, 0, BYTES, words, 0, NULL, NULL); /* [read_not_awaited] */
	expect(words[1] == 0);                                                            /* [read_not_awaited] */
}

static void host_pointer_in_use(void)
{
	int *words = calloc(1, BYTES);
	cl_mem buffer = clCreateBuffer(context, CL_MEM_USE_HOST_PTR, BYTES, words, NULL);
	launch(queue, kernel_with_buffer("increment", buffer), ITEMS, 1);
	if (!wrong)
		map(buffer);
	memset(words, 0, BYTES - wrong); /* [host_pointer_in_use] */
}

static void host_pointer_freed(void)
{
	int *words = calloc(1, BYTES);
	launch(queue, kernel_with_buffer("increment", clCreateBuffer(context, CL_MEM_USE_HOST_PTR, BYTES, words, NULL)),
	       ITEMS, 1);
	if (!wrong)
		clFinish(queue);
	free(words); /* [host_pointer_freed] */
}

static void kernel_on_mapped(void)
{
	cl_mem buffer = new_buffer();
	int *words = map(buffer); /* [kernel_on_mapped] */
	words[0] = 1;
	if (!wrong)
		clEnqueueUnmapMemObject(queue, buffer, words, 0, NULL, NULL);
	launch(queue, kernel_with_buffer("increment", buffer), ITEMS, 1);
}

static void used_after_unmap(void)
{
	int *words = new_svm(CL_MEM_READ_WRITE);
	clEnqueueSVMMap(queue, true, CL_MAP_WRITE, words, BYTES, 0, NULL, NULL);
	if (wrong)
		clEnqueueSVMUnmap(queue, words, 0, NULL, NULL);
	words[0] = 1; /* [used_after_unmap] */
}

static void freed_in_use(void)
{
	int *words = new_svm(LIVE);
	launch(queue, kernel_with_svm("increment", words, NULL), ITEMS, 1);
	if (wrong)
		clSVMFree(context, words); /* [freed_in_use] */
	else
		clEnqueueSVMFree(queue, 1, (void *[]){ words }, NULL, NULL, 0, NULL, NULL);
}

static void used_after_free(void)
{
	int *words = new_svm(LIVE);
	cl_kernel kernel = kernel_with_svm("twice", words, NULL);
	if (wrong)
		clSVMFree(context, words); /* [used_after_free] */
	new_svm(LIVE);
	launch(queue, kernel, ITEMS, 1);
}

static void beyond_svm_on_host(void)
{
	int *words = new_svm(LIVE);
	words[ITEMS - !wrong] = 1; /* [beyond_svm_on_host] */
}

static void beyond_heap(void)
{
	launch(queue, kernel_with_svm("twice", calloc(ITEMS - wrong, sizeof(int)), NULL), ITEMS, 1);
}

static void unwritten_buffer(void)
{
	cl_mem buffer = clCreateBuffer(context, 0, BYTES, NULL, NULL);
	int *words = map(buffer);
	for (int i = 0; i < ITEMS - wrong; i++)
		words[i] = i;
	clEnqueueUnmapMemObject(queue, buffer, words, 0, NULL, NULL);
	launch(queue, kernel_with_buffer("twice", buffer), ITEMS, 1);
}

/* Loading the last node's pointer does no harm. */
static void unwritten_pointer(void)
{
	void **nodes = (void **)clSVMAlloc(context, LIVE, 2 * sizeof(void *), 0);
	nodes[0] = (void *)&nodes[1];
	launch(queue, kernel_with_svm(NULL, (void *)nodes, NULL), 1, 1);
}

static sem_t called;

static void CL_CALLBACK read_in_callback(cl_event event, cl_int status, void *words)
{
	(void)event, (void)status;
	expect(((int *)words)[1] == 1); /* [callback_too_early] */
	sem_post(&called);
}

static void callback_too_early(void)
{
	int *words = new_svm(LIVE);
	sem_init(&called, 0, 0);
	cl_event gate = clCreateUserEvent(context, NULL);
	clEnqueueMarkerWithWaitList(queue, 1, &gate, NULL);
	cl_event event = launch(queue, kernel_with_svm("increment", words, NULL), ITEMS, 1);
	clSetEventCallback(wrong ? gate : event, CL_COMPLETE, read_in_callback, words);
	words[2] = 1;
	clSetUserEventStatus(gate, CL_COMPLETE);
	sem_wait(&called);
}

static void CL_CALLBACK write_natively(void *arguments)
{
	(*(int **)arguments)[0] = 1; /* [native_kernel_unordered] */
}

static void native_kernel_unordered(void)
{
	cl_mem buffer = new_buffer(), argument = buffer;
	cl_command_queue other = wrong ? new_queue(0) : queue;
	const void *place = (const void *)&argument;
	clEnqueueNativeKernel(other, write_natively, (void *)&argument, sizeof(argument), 1, &buffer, &place, 0, NULL,
	                      NULL);
	launch(queue, kernel_with_buffer("increment", buffer), ITEMS, 1);
	clFinish(other);
}

static void stored_binary(void)
{
	size_t bytes;
	clGetProgramInfo(program, CL_PROGRAM_BINARY_SIZES, sizeof(bytes), &bytes, NULL);
	unsigned char *binary = malloc(bytes);
	clGetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof(binary), (void *)&binary, NULL);
	program = clCreateProgramWithBinary(context, 1, &device, &bytes, (const unsigned char **)&binary, NULL, NULL);
	free(binary);
	expect(!clBuildProgram(program, 0, NULL, NULL, NULL, NULL));
	launch(queue, kernel_with_buffer("twice", new_buffer()), ITEMS + wrong, 1);
}

static void map_not_awaited(void)
{
	int *words = clEnqueueMapBuffer(queue, new_buffer(), !wrong, CL_MAP_READ, 0, BYTES, 0, NULL, NULL, NULL);
	expect(words[1] == 0); /* [map_not_awaited] */
}

/* The mapped pointer may be a transfer's other side. */
static void copy_of_mapped(void)
{
	cl_mem staging = new_buffer(), buffer = new_buffer();
	int *words = map(staging);
	if (wrong)
		clEnqueueCopyBuffer(queue, staging, buffer, 0, 0, BYTES, 0, NULL, NULL); /* [copy_of_mapped] */
	else
		clEnqueueWriteBuffer(queue, buffer, true, 0, BYTES, words, 0, NULL, NULL);
}

static const size_t half_of_image[3] = { 8, 4, 1 };

static cl_mem new_image(void)
{
	return clCreateImage(context, 0, &(cl_image_format){ CL_RGBA, CL_UNORM_INT8 },
	                     &(cl_image_desc){ CL_MEM_OBJECT_IMAGE2D, .image_width = 8, .image_height = 8 }, NULL,
	                     NULL);
}

static void image_unordered(void)
{
	cl_mem image = new_image();
	launch(queue, kernel_with_buffer("paint", image), 32, 8);
	size_t at[3] = { 0, wrong ? 3 : 4 };
	int pixels[32];
	clEnqueueReadImage(new_queue(0), image, true, at, half_of_image, 0, 0, pixels, 0, NULL, NULL);
}

static void image_mapped(void)
{
	cl_mem image = new_image();
	size_t pitch;
	int *pixels = clEnqueueMapImage(queue, image, true, CL_MAP_WRITE, (size_t[3]){ 0, 1 }, half_of_image, &pitch,
	                                NULL, 0, NULL, NULL, NULL);
	pixels[0] = 1;
	if (!wrong)
		clEnqueueUnmapMemObject(queue, image, pixels, 0, NULL, NULL);
	launch(queue, kernel_with_buffer("paint", image), 64, 8);
}

static void beyond_image(void)
{
	launch(queue, kernel_with_buffer("paint", new_image()), 64 + wrong, 1);
}

const struct pair command_pairs[] = {
	{ "queues_unordered", "race", queues_unordered, false },
	{ "out_of_order", "race", out_of_order, false },
	{ "sub_buffers_overlap", "race", sub_buffers_overlap, false },
	{ "beyond_sub_buffer", "bounds", beyond_sub_buffer, false },
	{ "result_too_early", "ownership", result_too_early, true },
	{ "read_not_awaited", "ownership", read_not_awaited, true },
	{ "host_pointer_in_use", "ownership", host_pointer_in_use, true },
	{ "host_pointer_freed", "free-in-use", host_pointer_freed, false },
	{ "kernel_on_mapped", "mapped", kernel_on_mapped, false },
	{ "used_after_unmap", "ownership", used_after_unmap, true },
	{ "freed_in_use", "free-in-use", freed_in_use, false },
	{ "used_after_free", "use-after-free", used_after_free, false },
	{ "beyond_svm_on_host", "bounds", beyond_svm_on_host, true },
	{ "beyond_heap", "bounds", beyond_heap, false },
	{ "unwritten_buffer", "unwritten", unwritten_buffer, false },
	{ "unwritten_pointer", "unwritten", unwritten_pointer, false },
	{ "callback_too_early", "race", callback_too_early, true },
	{ "native_kernel_unordered", "ownership", native_kernel_unordered, true },
	{ "stored_binary", "bounds", stored_binary, false },
	{ "map_not_awaited", "mapped", map_not_awaited, true },
	{ "copy_of_mapped", "mapped", copy_of_mapped, false },
	{ "image_unordered", "race", image_unordered, false },
	{ "image_mapped", "mapped", image_mapped, false },
	{ "beyond_image", "bounds", beyond_image, false },
	{ 0 },
};
