/* Reading, writing, copying and filling a run of a buffer's bytes. */
#include "clshim/memory/transfer.h"

static cl_int check_buffer_range(const struct enqueue *enqueue, cl_mem buffer, size_t offset, size_t size)
{
	TRY(check_buffer_in(enqueue->queue->context, buffer));
	return check_range(buffer, offset, size);
}

static cl_int check_host_transfer(const struct enqueue *enqueue, cl_mem buffer, size_t offset, size_t size,
                                  const void *ptr, cl_map_flags access)
{
	TRY(enqueue_check(enqueue));
	TRY(check_buffer_range(enqueue, buffer, offset, size));
	if (!ptr)
		return refuse(CL_INVALID_VALUE, "ptr is NULL");
	return check_host_access(buffer, access);
}

cl_int clEnqueueReadBuffer(cl_command_queue command_queue, cl_mem buffer, cl_bool blocking_read, size_t offset,
                           size_t size, void *ptr, cl_uint num_events_in_wait_list, const cl_event *event_wait_list,
                           cl_event *event)
{
	ENTER();
	struct enqueue enqueue = ENQUEUE(CL_COMMAND_READ_BUFFER, blocking_read);
	TRY(check_host_transfer(&enqueue, buffer, offset, size, ptr, CL_MAP_READ));
	return enqueue_copy(&enqueue, place_at(ptr), place_in_mem(buffer, offset), extent_linear(size));
}

cl_int clEnqueueWriteBuffer(cl_command_queue command_queue, cl_mem buffer, cl_bool blocking_write, size_t offset,
                            size_t size, const void *ptr, cl_uint num_events_in_wait_list,
                            const cl_event *event_wait_list, cl_event *event)
{
	ENTER();
	struct enqueue enqueue = ENQUEUE(CL_COMMAND_WRITE_BUFFER, blocking_write);
	TRY(check_host_transfer(&enqueue, buffer, offset, size, ptr, CL_MAP_WRITE));
	return enqueue_copy(&enqueue, place_in_mem(buffer, offset), place_at(ptr), extent_linear(size));
}

cl_int clEnqueueCopyBuffer(cl_command_queue command_queue, cl_mem src_buffer, cl_mem dst_buffer, size_t src_offset,
                           size_t dst_offset, size_t size, cl_uint num_events_in_wait_list,
                           const cl_event *event_wait_list, cl_event *event)
{
	ENTER();
	struct enqueue enqueue = ENQUEUE(CL_COMMAND_COPY_BUFFER, false);
	TRY(enqueue_check(&enqueue));
	TRY(check_buffer_range(&enqueue, src_buffer, src_offset, size));
	TRY(check_buffer_range(&enqueue, dst_buffer, dst_offset, size));
	struct place to = place_in_mem(dst_buffer, dst_offset), from = place_in_mem(src_buffer, src_offset);
	TRY(check_no_overlap(to, from, extent_linear(size)));
	return enqueue_copy(&enqueue, to, from, extent_linear(size));
}

cl_int clEnqueueFillBuffer(cl_command_queue command_queue, cl_mem buffer, const void *pattern, size_t pattern_size,
                           size_t offset, size_t size, cl_uint num_events_in_wait_list, const cl_event *event_wait_list,
                           cl_event *event)
{
	ENTER();
	struct enqueue enqueue = ENQUEUE(CL_COMMAND_FILL_BUFFER, false);
	TRY(enqueue_check(&enqueue));
	TRY(check_buffer_range(&enqueue, buffer, offset, size));
	TRY(check_pattern(pattern, pattern_size, offset, size));
	return enqueue_fill(&enqueue, place_in_mem(buffer, offset), extent_linear(size), pattern, pattern_size);
}
