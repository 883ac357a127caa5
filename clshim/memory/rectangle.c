/* The three rectangle transfers. */
#include "clshim/memory/transfer.h"

/* One side, as the application describes it. */
struct side {
	const char *name; /* how its parameters begin */
	const size_t *origin;
	size_t row_pitch, slice_pitch;
};

static cl_int read_region(const size_t *region, struct extent *extent)
{
	if (!region || !region[0] || !region[1] || !region[2])
		return refuse(CL_INVALID_VALUE, "region is NULL or has a 0");
	*extent = (struct extent){ region[0], region[1], region[2] };
	return CL_SUCCESS;
}

static cl_int settle_pitches(struct side *side, struct extent extent)
{
	if (!side->row_pitch)
		side->row_pitch = extent.row_bytes;
	if (side->row_pitch < extent.row_bytes)
		return refuse(CL_INVALID_VALUE, "%s_row_pitch is %zu, less than region[0], %zu", side->name,
		              side->row_pitch, extent.row_bytes);
	size_t slice_bytes;
	if (__builtin_mul_overflow(side->row_pitch, extent.rows, &slice_bytes))
		return refuse(CL_INVALID_VALUE, "region[1] times %s_row_pitch overflows", side->name);
	if (!side->slice_pitch)
		side->slice_pitch = slice_bytes;
	if (side->slice_pitch < slice_bytes)
		return refuse(CL_INVALID_VALUE, "%s_slice_pitch is %zu, less than region[1] rows, %zu", side->name,
		              side->slice_pitch, slice_bytes);
	if (side->slice_pitch % side->row_pitch)
		return refuse(CL_INVALID_VALUE, "%s_slice_pitch is %zu, not a multiple of the row pitch, %zu",
		              side->name, side->slice_pitch, side->row_pitch);
	return CL_SUCCESS;
}

/* SIZE_MAX, which fits nowhere, if it overflows. */
static size_t byte_offset(const struct side *side, size_t column, size_t row, size_t slice)
{
	size_t row_offset, slice_offset, offset;
	bool overflows = __builtin_mul_overflow(row, side->row_pitch, &row_offset) ||
	                 __builtin_mul_overflow(slice, side->slice_pitch, &slice_offset) ||
	                 __builtin_add_overflow(row_offset, slice_offset, &offset) ||
	                 __builtin_add_overflow(offset, column, &offset);
	return overflows ? SIZE_MAX : offset;
}

static cl_int locate(struct side side, struct extent extent, const void *base, size_t limit, struct strided *box)
{
	if (!side.origin)
		return refuse(CL_INVALID_VALUE, "%s_origin is NULL", side.name);
	TRY(settle_pitches(&side, extent));
	size_t start = byte_offset(&side, side.origin[0], side.origin[1], side.origin[2]);
	size_t span = byte_offset(&side, extent.row_bytes, extent.rows - 1, extent.slices - 1);
	if (!range_fits(start, span, limit))
		return refuse(CL_INVALID_VALUE,
		              "the %s rectangle spans %zu bytes from offset %zu, but there are only %zu", side.name,
		              span, start, limit);
	*box = (struct strided){ (char *)base + start, side.row_pitch, side.slice_pitch };
	return CL_SUCCESS;
}

static cl_int locate_in_buffer(cl_mem buffer, struct side side, struct extent extent, struct place *place)
{
	place->mem = buffer;
	return locate(side, extent, buffer->host, buffer->size, &place->box);
}

static cl_int enqueue_host_rectangle(const struct enqueue *enqueue, cl_mem buffer, struct side buffer_side,
                                     const void *ptr, struct side host_side, const size_t *region)
{
	TRY(enqueue_check(enqueue));
	TRY(check_buffer_in(enqueue->queue->context, buffer));
	if (!ptr)
		return refuse(CL_INVALID_VALUE, "ptr is NULL");
	struct extent extent;
	struct place in_buffer, on_host = { 0 };
	TRY(read_region(region, &extent));
	TRY(locate_in_buffer(buffer, buffer_side, extent, &in_buffer));
	TRY(locate(host_side, extent, ptr, SSIZE_MAX, &on_host.box));
	bool reads = enqueue->type == CL_COMMAND_READ_BUFFER_RECT;
	TRY(check_host_access(buffer, reads ? CL_MAP_READ : CL_MAP_WRITE));
	return reads ? enqueue_copy(enqueue, on_host, in_buffer, extent)
	             : enqueue_copy(enqueue, in_buffer, on_host, extent);
}

cl_int clEnqueueReadBufferRect(cl_command_queue command_queue, cl_mem buffer, cl_bool blocking_read,
                               const size_t *buffer_origin, const size_t *host_origin, const size_t *region,
                               size_t buffer_row_pitch, size_t buffer_slice_pitch, size_t host_row_pitch,
                               size_t host_slice_pitch, void *ptr, cl_uint num_events_in_wait_list,
                               const cl_event *event_wait_list, cl_event *event)
{
	ENTER();
	struct enqueue enqueue = ENQUEUE(CL_COMMAND_READ_BUFFER_RECT, blocking_read);
	struct side buffer_side = { "buffer", buffer_origin, buffer_row_pitch, buffer_slice_pitch };
	struct side host_side = { "host", host_origin, host_row_pitch, host_slice_pitch };
	return enqueue_host_rectangle(&enqueue, buffer, buffer_side, ptr, host_side, region);
}

cl_int clEnqueueWriteBufferRect(cl_command_queue command_queue, cl_mem buffer, cl_bool blocking_write,
                                const size_t *buffer_origin, const size_t *host_origin, const size_t *region,
                                size_t buffer_row_pitch, size_t buffer_slice_pitch, size_t host_row_pitch,
                                size_t host_slice_pitch, const void *ptr, cl_uint num_events_in_wait_list,
                                const cl_event *event_wait_list, cl_event *event)
{
	ENTER();
	struct enqueue enqueue = ENQUEUE(CL_COMMAND_WRITE_BUFFER_RECT, blocking_write);
	struct side buffer_side = { "buffer", buffer_origin, buffer_row_pitch, buffer_slice_pitch };
	struct side host_side = { "host", host_origin, host_row_pitch, host_slice_pitch };
	return enqueue_host_rectangle(&enqueue, buffer, buffer_side, ptr, host_side, region);
}

cl_int clEnqueueCopyBufferRect(cl_command_queue command_queue, cl_mem src_buffer, cl_mem dst_buffer,
                               const size_t *src_origin, const size_t *dst_origin, const size_t *region,
                               size_t src_row_pitch, size_t src_slice_pitch, size_t dst_row_pitch,
                               size_t dst_slice_pitch, cl_uint num_events_in_wait_list, const cl_event *event_wait_list,
                               cl_event *event)
{
	ENTER();
	struct enqueue enqueue = ENQUEUE(CL_COMMAND_COPY_BUFFER_RECT, false);
	TRY(enqueue_check(&enqueue));
	TRY(check_buffer_in(command_queue->context, src_buffer));
	TRY(check_buffer_in(command_queue->context, dst_buffer));
	struct extent extent;
	struct place from, to;
	TRY(read_region(region, &extent));
	TRY(locate_in_buffer(src_buffer, (struct side){ "src", src_origin, src_row_pitch, src_slice_pitch }, extent,
	                     &from));
	TRY(locate_in_buffer(dst_buffer, (struct side){ "dst", dst_origin, dst_row_pitch, dst_slice_pitch }, extent,
	                     &to));
	if (src_buffer == dst_buffer && from.box.row_pitch != to.box.row_pitch &&
	    from.box.slice_pitch != to.box.slice_pitch)
		return refuse(CL_INVALID_VALUE,
		              "within one buffer, the row pitches or the slice pitches must be equal");
	TRY(check_no_overlap(to, from, extent));
	return enqueue_copy(&enqueue, to, from, extent);
}
