/* Commands whose memory is not checked, such as images'. Others may still wait for them. */
#include "check/opencl/enqueue.h"

#define UNPACK(...) __VA_ARGS__
#define SIZES const size_t *

/* `blocks` is false, or the parameter that says so. */
#define COMMANDS(X)                                                                                                    \
	X(clEnqueueReadImage, blocks, (cl_mem a, cl_bool blocks, SIZES b, SIZES c, size_t d, size_t e, void *f),       \
	  (a, CL_FALSE, b, c, d, e, f))                                                                                \
	X(clEnqueueWriteImage, blocks,                                                                                 \
	  (cl_mem a, cl_bool blocks, SIZES b, SIZES c, size_t d, size_t e, const void *f),                             \
	  (a, CL_FALSE, b, c, d, e, f))                                                                                \
	X(clEnqueueCopyImage, false, (cl_mem a, cl_mem b, SIZES c, SIZES d, SIZES e), (a, b, c, d, e))                 \
	X(clEnqueueCopyImageToBuffer, false, (cl_mem a, cl_mem b, SIZES c, SIZES d, size_t e), (a, b, c, d, e))        \
	X(clEnqueueCopyBufferToImage, false, (cl_mem a, cl_mem b, size_t c, SIZES d, SIZES e), (a, b, c, d, e))        \
	X(clEnqueueFillImage, false, (cl_mem a, const void *b, SIZES c, SIZES d), (a, b, c, d))                        \
	X(clEnqueueMigrateMemObjects, false, (cl_uint a, const cl_mem *b, cl_mem_migration_flags c), (a, b, c))        \
	X(clEnqueueSVMMigrateMem, false, (cl_uint a, const void **b, SIZES c, cl_mem_migration_flags d), (a, b, c, d)) \
	X(clEnqueueAcquireGLObjects, false, (cl_uint a, const cl_mem *b), (a, b))                                      \
	X(clEnqueueReleaseGLObjects, false, (cl_uint a, const cl_mem *b), (a, b))

#define DEFINE(name, is_blocking, parameters, arguments)                                                               \
	static cl_int wrap_##name(cl_command_queue queue, UNPACK parameters, WAIT_LIST)                                \
	{                                                                                                              \
		struct enqueue enqueue = ENQUEUE(is_blocking);                                                         \
		return enqueue_end(&enqueue, driver.name(queue, UNPACK arguments, PASS_WAIT_LIST(enqueue)));           \
	}
#define ENTER(name, is_blocking, parameters, arguments) WRAP(table, name);

COMMANDS(DEFINE)

static void *wrap_clEnqueueMapImage(cl_command_queue queue, cl_mem image, cl_bool blocks, cl_map_flags flags,
                                    const size_t *origin, const size_t *region, size_t *row_pitch, size_t *slice_pitch,
                                    WAIT_LIST, cl_int *error_out)
{
	struct enqueue enqueue = ENQUEUE(blocks);
	cl_int error;
	void *pointer = driver.clEnqueueMapImage(queue, image, CL_FALSE, flags, origin, region, row_pitch, slice_pitch,
	                                         PASS_WAIT_LIST(enqueue), &error);
	/* The image may lie in a buffer, which the host may then touch. */
	if (!error)
		enqueue_touch(&enqueue, touch_bytes(TOUCH_OPEN, (uintptr_t)pointer, 0));
	error = enqueue_end(&enqueue, error);
	if (error_out)
		*error_out = error;
	return error ? NULL : pointer;
}

void wrap_other_commands(cl_icd_dispatch *table)
{
	COMMANDS(ENTER)
	WRAP(table, clEnqueueMapImage);
}
