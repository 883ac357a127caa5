/* The commands that read, write, map or free buffers and SVM. */
#include <stdlib.h>

#include "check/opencl/enqueue.h"
#include "check/opencl/memory.h"

static const struct touch nothing;

static struct touch at_pointer(enum touch_kind kind, const void *pointer, size_t bytes)
{
	return touch_bytes(kind, (uintptr_t)pointer, bytes);
}

static cl_int wrap_clEnqueueReadBuffer(cl_command_queue queue, cl_mem buffer, cl_bool blocks, size_t offset,
                                       size_t bytes, void *to, WAIT_LIST)
{
	struct enqueue enqueue = ENQUEUE(blocks);
	cl_int error = driver.clEnqueueReadBuffer(queue, buffer, CL_FALSE, offset, bytes, to, PASS_WAIT_LIST(enqueue));
	return enqueue_end_with(&enqueue, error, in_buffer(TOUCH_READ, buffer, offset, bytes),
	                        at_pointer(TOUCH_COPY_TO, to, bytes));
}

static cl_int wrap_clEnqueueWriteBuffer(cl_command_queue queue, cl_mem buffer, cl_bool blocks, size_t offset,
                                        size_t bytes, const void *from, WAIT_LIST)
{
	struct enqueue enqueue = ENQUEUE(blocks);
	cl_int error =
	        driver.clEnqueueWriteBuffer(queue, buffer, CL_FALSE, offset, bytes, from, PASS_WAIT_LIST(enqueue));
	return enqueue_end_with(&enqueue, error, at_pointer(TOUCH_READ, from, bytes),
	                        in_buffer(TOUCH_WRITE, buffer, offset, bytes));
}

static cl_int wrap_clEnqueueCopyBuffer(cl_command_queue queue, cl_mem from, cl_mem to, size_t from_offset,
                                       size_t to_offset, size_t bytes, WAIT_LIST)
{
	struct enqueue enqueue = ENQUEUE(false);
	cl_int error =
	        driver.clEnqueueCopyBuffer(queue, from, to, from_offset, to_offset, bytes, PASS_WAIT_LIST(enqueue));
	return enqueue_end_with(&enqueue, error, in_buffer(TOUCH_READ, from, from_offset, bytes),
	                        in_buffer(TOUCH_COPY_TO, to, to_offset, bytes));
}

static cl_int wrap_clEnqueueFillBuffer(cl_command_queue queue, cl_mem buffer, const void *pattern, size_t pattern_bytes,
                                       size_t offset, size_t bytes, WAIT_LIST)
{
	struct enqueue enqueue = ENQUEUE(false);
	cl_int error = driver.clEnqueueFillBuffer(queue, buffer, pattern, pattern_bytes, offset, bytes,
	                                          PASS_WAIT_LIST(enqueue));
	return enqueue_end_with(&enqueue, error, in_buffer(TOUCH_WRITE, buffer, offset, bytes), nothing);
}

/* One side of a rectangular transfer. */
struct side {
	enum touch_kind kind;
	uintptr_t start;
	const size_t *origin;
	size_t row_pitch, slice_pitch;
	bool is_buffer;
};

static struct touch box_of(struct side side, const size_t *region)
{
	size_t row_pitch = side.row_pitch ? side.row_pitch : region[0];
	size_t slice_pitch = side.slice_pitch ? side.slice_pitch : region[1] * row_pitch;
	uintptr_t address = side.start + side.origin[2] * slice_pitch + side.origin[1] * row_pitch + side.origin[0];
	return (struct touch){
		side.kind,     side.start ? address : 0, { region[0], region[1], region[2] }, row_pitch, slice_pitch,
		side.is_buffer
	};
}

static cl_int end_with_boxes(struct enqueue *enqueue, cl_int error, const size_t *region, struct side from,
                             struct side to)
{
	return error ? enqueue_end(enqueue, error)
	             : enqueue_end_with(enqueue, error, box_of(from, region), box_of(to, region));
}

#define PITCHES size_t row, size_t slice, size_t other_row, size_t other_slice
#define ORIGINS const size_t *origin, const size_t *other_origin, const size_t *region
#define PASS_RECTANGLE origin, other_origin, region, row, slice, other_row, other_slice

static cl_int wrap_clEnqueueReadBufferRect(cl_command_queue queue, cl_mem buffer, cl_bool blocks, ORIGINS, PITCHES,
                                           void *to, WAIT_LIST)
{
	struct enqueue enqueue = ENQUEUE(blocks);
	cl_int error =
	        driver.clEnqueueReadBufferRect(queue, buffer, CL_FALSE, PASS_RECTANGLE, to, PASS_WAIT_LIST(enqueue));
	return end_with_boxes(
	        &enqueue, error, region,
	        (struct side){ TOUCH_READ, buffer_address(buffer, 0), origin, row, slice, true },
	        (struct side){ TOUCH_COPY_TO, (uintptr_t)to, other_origin, other_row, other_slice, false });
}

static cl_int wrap_clEnqueueWriteBufferRect(cl_command_queue queue, cl_mem buffer, cl_bool blocks, ORIGINS, PITCHES,
                                            const void *from, WAIT_LIST)
{
	struct enqueue enqueue = ENQUEUE(blocks);
	cl_int error =
	        driver.clEnqueueWriteBufferRect(queue, buffer, CL_FALSE, PASS_RECTANGLE, from, PASS_WAIT_LIST(enqueue));
	return end_with_boxes(&enqueue, error, region,
	                      (struct side){ TOUCH_READ, (uintptr_t)from, other_origin, other_row, other_slice, false },
	                      (struct side){ TOUCH_WRITE, buffer_address(buffer, 0), origin, row, slice, true });
}

static cl_int wrap_clEnqueueCopyBufferRect(cl_command_queue queue, cl_mem from, cl_mem to, ORIGINS, PITCHES, WAIT_LIST)
{
	struct enqueue enqueue = ENQUEUE(false);
	cl_int error = driver.clEnqueueCopyBufferRect(queue, from, to, PASS_RECTANGLE, PASS_WAIT_LIST(enqueue));
	return end_with_boxes(
	        &enqueue, error, region, (struct side){ TOUCH_READ, buffer_address(from, 0), origin, row, slice, true },
	        (struct side){ TOUCH_COPY_TO, buffer_address(to, 0), other_origin, other_row, other_slice, true });
}

static void *wrap_clEnqueueMapBuffer(cl_command_queue queue, cl_mem buffer, cl_bool blocks, cl_map_flags flags,
                                     size_t offset, size_t bytes, WAIT_LIST, cl_int *error_out)
{
	struct enqueue enqueue = ENQUEUE(blocks);
	cl_int error;
	void *pointer = driver.clEnqueueMapBuffer(queue, buffer, CL_FALSE, flags, offset, bytes,
	                                          PASS_WAIT_LIST(enqueue), &error);
	error = enqueue_end_with(&enqueue, error, in_buffer(kind_of_map(flags), buffer, offset, bytes), nothing);
	if (error_out)
		*error_out = error;
	return error ? NULL : pointer;
}

static cl_int wrap_clEnqueueUnmapMemObject(cl_command_queue queue, cl_mem memory, void *pointer, WAIT_LIST)
{
	struct enqueue enqueue = ENQUEUE(false);
	cl_int error = driver.clEnqueueUnmapMemObject(queue, memory, pointer, PASS_WAIT_LIST(enqueue));
	return enqueue_end_with(&enqueue, error, at_pointer(TOUCH_UNMAP, pointer, 0), nothing);
}

static cl_int wrap_clEnqueueSVMMemcpy(cl_command_queue queue, cl_bool blocks, void *to, const void *from, size_t bytes,
                                      WAIT_LIST)
{
	struct enqueue enqueue = ENQUEUE(blocks);
	cl_int error = driver.clEnqueueSVMMemcpy(queue, CL_FALSE, to, from, bytes, PASS_WAIT_LIST(enqueue));
	return enqueue_end_with(&enqueue, error, at_pointer(TOUCH_READ, from, bytes),
	                        at_pointer(TOUCH_COPY_TO, to, bytes));
}

static cl_int wrap_clEnqueueSVMMemFill(cl_command_queue queue, void *to, const void *pattern, size_t pattern_bytes,
                                       size_t bytes, WAIT_LIST)
{
	struct enqueue enqueue = ENQUEUE(false);
	cl_int error = driver.clEnqueueSVMMemFill(queue, to, pattern, pattern_bytes, bytes, PASS_WAIT_LIST(enqueue));
	return enqueue_end_with(&enqueue, error, at_pointer(TOUCH_WRITE, to, bytes), nothing);
}

static cl_int wrap_clEnqueueSVMMap(cl_command_queue queue, cl_bool blocks, cl_map_flags flags, void *pointer,
                                   size_t bytes, WAIT_LIST)
{
	struct enqueue enqueue = ENQUEUE(blocks);
	cl_int error = driver.clEnqueueSVMMap(queue, CL_FALSE, flags, pointer, bytes, PASS_WAIT_LIST(enqueue));
	return enqueue_end_with(&enqueue, error, at_pointer(kind_of_map(flags), pointer, bytes), nothing);
}

static cl_int wrap_clEnqueueSVMUnmap(cl_command_queue queue, void *pointer, WAIT_LIST)
{
	struct enqueue enqueue = ENQUEUE(false);
	cl_int error = driver.clEnqueueSVMUnmap(queue, pointer, PASS_WAIT_LIST(enqueue));
	return enqueue_end_with(&enqueue, error, at_pointer(TOUCH_UNMAP, pointer, 0), nothing);
}

typedef void(CL_CALLBACK *svm_free_fn)(cl_command_queue queue, cl_uint count, void *pointers[], void *data);

struct svm_free {
	svm_free_fn function; /* NULL if the checker frees them */
	void *data;
};

static void CL_CALLBACK run_svm_free(cl_command_queue queue, cl_uint count, void *pointers[], void *record)
{
	struct svm_free *svm_free = record;
	struct callback scope = callback_after_everything();
	if (svm_free->function)
		svm_free->function(queue, count, pointers, svm_free->data);
	callback_end(scope);
	free(svm_free);
	model_unlock();
}

static cl_int wrap_clEnqueueSVMFree(cl_command_queue queue, cl_uint count, void *pointers[], svm_free_fn function,
                                    void *data, WAIT_LIST)
{
	struct enqueue enqueue = ENQUEUE(false);
	struct svm_free *svm_free = NEW(struct svm_free);
	*svm_free = (struct svm_free){ function, data };
	cl_int error = driver.clEnqueueSVMFree(queue, count, pointers, run_svm_free, svm_free, PASS_WAIT_LIST(enqueue));
	if (error)
		free(svm_free);
	model_lock();
	for (cl_uint i = 0; !error && !function && i < count; i++)
		if (svm_keep((uintptr_t)pointers[i]))
			command_add_touch(enqueue.command, at_pointer(TOUCH_FREE, pointers[i], 0));
	model_unlock();
	return enqueue_end(&enqueue, error);
}

void wrap_transfers(cl_icd_dispatch *table)
{
	WRAP(table, clEnqueueReadBuffer);
	WRAP(table, clEnqueueWriteBuffer);
	WRAP(table, clEnqueueCopyBuffer);
	WRAP(table, clEnqueueFillBuffer);
	WRAP(table, clEnqueueReadBufferRect);
	WRAP(table, clEnqueueWriteBufferRect);
	WRAP(table, clEnqueueCopyBufferRect);
	WRAP(table, clEnqueueMapBuffer);
	WRAP(table, clEnqueueUnmapMemObject);
	WRAP(table, clEnqueueSVMMemcpy);
	WRAP(table, clEnqueueSVMMemFill);
	WRAP(table, clEnqueueSVMMap);
	WRAP(table, clEnqueueSVMUnmap);
	WRAP(table, clEnqueueSVMFree);
}
