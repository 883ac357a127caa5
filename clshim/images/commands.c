/* Reading, writing, copying, filling and mapping images: all are transfers of boxes of bytes. */
#include "clshim/images/image.h"
#include "clshim/memory/map.h"
#include "clshim/memory/transfer.h"

struct image_region {
	struct place place;
	struct extent extent;
};

/* Checks the command, the image, and that the region lies in it. */
static cl_int locate(const struct enqueue *enqueue, cl_mem mem, const size_t *origin, const size_t *region,
                     struct image_region *out)
{
	TRY(enqueue_check(enqueue));
	TRY(check_image(mem));
	TRY(check_mem_in(enqueue->queue->context, mem));
	if (!origin || !region)
		return refuse(CL_INVALID_VALUE, "an origin or the region is NULL");
	const struct image *image = image_of(mem);
	for (int axis = 0; axis < DIMENSIONS; axis++)
		if (!region[axis] || !range_fits(origin[axis], region[axis], image->size[axis]))
			return refuse(CL_INVALID_VALUE,
			              "along axis %d, %zu pixels from %zu are not inside the image's %zu", axis,
			              region[axis], origin[axis], image->size[axis]);
	struct strided box = image_box(image->kind, mem->host, image->row_pitch, image->slice_pitch);
	box.first += origin[0] * image->pixel_bytes + origin[1] * box.row_pitch + origin[2] * box.slice_pitch;
	*out = (struct image_region){ { mem, box }, { region[0] * image->pixel_bytes, region[1], region[2] } };
	return CL_SUCCESS;
}

static cl_int transfer_with_host(const struct enqueue *enqueue, cl_mem mem, const size_t *origin, const size_t *region,
                                 size_t row_pitch, size_t slice_pitch, const void *ptr)
{
	struct image_region pixels;
	TRY(locate(enqueue, mem, origin, region, &pixels));
	if (!ptr)
		return refuse(CL_INVALID_VALUE, "ptr is NULL");
	TRY(settle_image_pitches(image_of(mem), region, &row_pitch, &slice_pitch, CL_INVALID_VALUE));
	struct place on_host = { NULL, image_box(image_of(mem)->kind, ptr, row_pitch, slice_pitch) };
	bool reads = enqueue->type == CL_COMMAND_READ_IMAGE;
	TRY(check_host_access(mem, reads ? CL_MAP_READ : CL_MAP_WRITE));
	return reads ? enqueue_copy(enqueue, on_host, pixels.place, pixels.extent)
	             : enqueue_copy(enqueue, pixels.place, on_host, pixels.extent);
}

cl_int clEnqueueReadImage(cl_command_queue command_queue, cl_mem image, cl_bool blocking_read, const size_t *origin,
                          const size_t *region, size_t row_pitch, size_t slice_pitch, void *ptr,
                          cl_uint num_events_in_wait_list, const cl_event *event_wait_list, cl_event *event)
{
	ENTER();
	struct enqueue enqueue = ENQUEUE(CL_COMMAND_READ_IMAGE, blocking_read);
	return transfer_with_host(&enqueue, image, origin, region, row_pitch, slice_pitch, ptr);
}

cl_int clEnqueueWriteImage(cl_command_queue command_queue, cl_mem image, cl_bool blocking_write, const size_t *origin,
                           const size_t *region, size_t input_row_pitch, size_t input_slice_pitch, const void *ptr,
                           cl_uint num_events_in_wait_list, const cl_event *event_wait_list, cl_event *event)
{
	ENTER();
	struct enqueue enqueue = ENQUEUE(CL_COMMAND_WRITE_IMAGE, blocking_write);
	return transfer_with_host(&enqueue, image, origin, region, input_row_pitch, input_slice_pitch, ptr);
}

cl_int clEnqueueCopyImage(cl_command_queue command_queue, cl_mem src_image, cl_mem dst_image, const size_t *src_origin,
                          const size_t *dst_origin, const size_t *region, cl_uint num_events_in_wait_list,
                          const cl_event *event_wait_list, cl_event *event)
{
	ENTER();
	struct enqueue enqueue = ENQUEUE(CL_COMMAND_COPY_IMAGE, false);
	struct image_region from, to;
	TRY(locate(&enqueue, src_image, src_origin, region, &from));
	TRY(locate(&enqueue, dst_image, dst_origin, region, &to));
	if (memcmp(&image_of(src_image)->format, &image_of(dst_image)->format, sizeof(cl_image_format)) != 0)
		return refuse(CL_IMAGE_FORMAT_MISMATCH, "the two images have different formats");
	TRY(check_no_overlap(to.place, from.place, from.extent));
	return enqueue_copy(&enqueue, to.place, from.place, from.extent);
}

static cl_int transfer_with_buffer(const struct enqueue *enqueue, cl_mem mem, const size_t *origin,
                                   const size_t *region, cl_mem buffer, size_t offset)
{
	struct image_region pixels;
	TRY(locate(enqueue, mem, origin, region, &pixels));
	TRY(check_buffer_in(enqueue->queue->context, buffer));
	if (mem->type == CL_MEM_OBJECT_IMAGE1D_BUFFER && mem->parent == buffer)
		return refuse(CL_INVALID_MEM_OBJECT, "the image was made from this very buffer");
	struct extent extent = pixels.extent;
	TRY(check_range(buffer, offset, extent_bytes(extent)));
	struct place packed = { buffer, { buffer->host + offset, extent.row_bytes, extent.row_bytes * extent.rows } };
	TRY(check_no_overlap(packed, pixels.place, extent));
	return enqueue->type == CL_COMMAND_COPY_IMAGE_TO_BUFFER ? enqueue_copy(enqueue, packed, pixels.place, extent)
	                                                        : enqueue_copy(enqueue, pixels.place, packed, extent);
}

cl_int clEnqueueCopyImageToBuffer(cl_command_queue command_queue, cl_mem src_image, cl_mem dst_buffer,
                                  const size_t *src_origin, const size_t *region, size_t dst_offset,
                                  cl_uint num_events_in_wait_list, const cl_event *event_wait_list, cl_event *event)
{
	ENTER();
	struct enqueue enqueue = ENQUEUE(CL_COMMAND_COPY_IMAGE_TO_BUFFER, false);
	return transfer_with_buffer(&enqueue, src_image, src_origin, region, dst_buffer, dst_offset);
}

cl_int clEnqueueCopyBufferToImage(cl_command_queue command_queue, cl_mem src_buffer, cl_mem dst_image,
                                  size_t src_offset, const size_t *dst_origin, const size_t *region,
                                  cl_uint num_events_in_wait_list, const cl_event *event_wait_list, cl_event *event)
{
	ENTER();
	struct enqueue enqueue = ENQUEUE(CL_COMMAND_COPY_BUFFER_TO_IMAGE, false);
	return transfer_with_buffer(&enqueue, dst_image, dst_origin, region, src_buffer, src_offset);
}

cl_int clEnqueueFillImage(cl_command_queue command_queue, cl_mem image, const void *fill_color, const size_t *origin,
                          const size_t *region, cl_uint num_events_in_wait_list, const cl_event *event_wait_list,
                          cl_event *event)
{
	ENTER();
	struct enqueue enqueue = ENQUEUE(CL_COMMAND_FILL_IMAGE, false);
	struct image_region pixels;
	TRY(locate(&enqueue, image, origin, region, &pixels));
	if (!fill_color)
		return refuse(CL_INVALID_VALUE, "fill_color is NULL");
	char pixel[MAX_PIXEL_BYTES];
	format_encode_pixel(&image_of(image)->format, fill_color, pixel);
	return enqueue_fill(&enqueue, pixels.place, pixels.extent, pixel, image_of(image)->pixel_bytes);
}

static cl_int map_image(const struct enqueue *enqueue, cl_mem mem, cl_map_flags flags, void *first, size_t *row_pitch,
                        size_t *slice_pitch)
{
	const struct image *image = image_of(mem);
	if (!row_pitch || (!slice_pitch && has_slices(image->kind)))
		return refuse(CL_INVALID_VALUE, "image_row_pitch or image_slice_pitch is NULL");
	*row_pitch = image->row_pitch;
	if (slice_pitch)
		*slice_pitch = image->slice_pitch;
	return enqueue_map(enqueue, mem, flags, first);
}

void *clEnqueueMapImage(cl_command_queue command_queue, cl_mem image, cl_bool blocking_map, cl_map_flags map_flags,
                        const size_t *origin, const size_t *region, size_t *image_row_pitch, size_t *image_slice_pitch,
                        cl_uint num_events_in_wait_list, const cl_event *event_wait_list, cl_event *event,
                        cl_int *errcode_ret)
{
	ENTER();
	struct enqueue enqueue = ENQUEUE(CL_COMMAND_MAP_IMAGE, blocking_map);
	struct image_region pixels;
	cl_int error = locate(&enqueue, image, origin, region, &pixels);
	if (error == CL_SUCCESS)
		error = map_image(&enqueue, image, map_flags, pixels.place.box.first, image_row_pitch,
		                  image_slice_pitch);
	set_error(errcode_ret, error);
	return error == CL_SUCCESS ? pixels.place.box.first : NULL;
}
