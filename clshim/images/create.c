/* Making images. */
#include "clshim/images/image.h"
#include "clshim/platform/shared_memory.h"
#include "clshim/scheduler/crews.h"
#include "kernels/abi/image.h"

static void free_image(cl_mem mem)
{
	if (mem->descriptors)
		shared_memory_free(mem->descriptors);
	free(mem->detail);
}

/* The caller still has to settle the pitches and give it storage. */
static cl_int start_image(cl_mem mem, const cl_image_format *format, const size_t size[DIMENSIONS])
{
	const struct image_kind *kind = image_kind_of(mem->type);
	TRY(check_format(format, mem->type));
	for (int axis = 0; axis < DIMENSIONS; axis++)
		if (!size[axis] || size[axis] > kind->max_size[axis])
			return refuse(CL_INVALID_IMAGE_SIZE, "the size along axis %d is %zu, not from 1 to %zu", axis,
			              size[axis], kind->max_size[axis]);
	struct image *image = mem->detail = malloc(sizeof(*image));
	if (!image)
		return out_of_host_memory();
	mem->free_detail = free_image;
	*image = (struct image){
		kind, *format, { size[0], size[1], size[2] }, .pixel_bytes = format_pixel_bytes(format)
	};
	return CL_SUCCESS;
}

static size_t storage_bytes(const struct image *image)
{
	if (!has_slices(image->kind))
		return image->row_pitch * image->size[1];
	return image->slice_pitch * image->size[image->kind->dimensions == 1 ? 1 : 2];
}

/* Of memory that the application gives. Pixels must stay aligned from row to row. */
static cl_int take_pitches(struct image *image, const cl_image_desc *desc)
{
	image->row_pitch = desc->image_row_pitch;
	image->slice_pitch = desc->image_slice_pitch;
	TRY(settle_image_pitches(image, image->size, &image->row_pitch, &image->slice_pitch,
	                         CL_INVALID_IMAGE_DESCRIPTOR));
	if (image->row_pitch % image->pixel_bytes || image->slice_pitch % image->pixel_bytes)
		return refuse(CL_INVALID_IMAGE_DESCRIPTOR, "a pitch is not a multiple of a pixel's %zu bytes",
		              image->pixel_bytes);
	return CL_SUCCESS;
}

static cl_int allocate_pixels(cl_mem mem)
{
	struct image *image = mem->detail;
	TRY(take_pitches(image, &(cl_image_desc){ 0 }));
	if (storage_bytes(image) > shared_memory_max_allocation_bytes())
		return refuse(CL_MEM_OBJECT_ALLOCATION_FAILURE, "the image takes %zu bytes; the most is %lu",
		              storage_bytes(image), shared_memory_max_allocation_bytes());
	return mem_allocate(mem, storage_bytes(image));
}

static cl_int take_host_pixels(cl_mem mem, const cl_image_desc *desc, void *host_ptr)
{
	struct image *image = mem->detail;
	TRY(take_pitches(image, desc));
	TRY(check_host_bytes(mem, host_ptr, storage_bytes(image)));
	if (mem->flags & CL_MEM_USE_HOST_PTR)
		return mem_use_host_memory(mem, host_ptr, storage_bytes(image));

	struct strided from = image_box(image->kind, host_ptr, image->row_pitch, image->slice_pitch);
	TRY(allocate_pixels(mem));
	strided_copy(&host_crew, image_box(image->kind, mem->host, image->row_pitch, image->slice_pitch), from,
	             (struct extent){ image->size[0] * image->pixel_bytes, image->size[1], image->size[2] });
	return CL_SUCCESS;
}

static cl_int view_buffer(cl_mem mem, const cl_image_desc *desc, cl_mem buffer)
{
	struct image *image = mem->detail;
	TRY(take_pitches(image, desc));
	if (storage_bytes(image) > buffer->size)
		return refuse(CL_INVALID_IMAGE_DESCRIPTOR, "the image takes %zu bytes, but the buffer has %zu",
		              storage_bytes(image), buffer->size);
	return mem_use_parent(mem, buffer, 0, storage_bytes(image));
}

static cl_int view_image(cl_mem mem, const cl_image_desc *desc, cl_mem parent)
{
	struct image *image = mem->detail;
	const struct image *original = image_of(parent);
	if (memcmp(image->size, original->size, sizeof(image->size)) != 0 ||
	    (desc->image_row_pitch && desc->image_row_pitch != original->row_pitch))
		return refuse(CL_INVALID_IMAGE_DESCRIPTOR, "a view must have the size and pitch of its image");
	if (!formats_can_share_pixels(&image->format, &original->format))
		return refuse(CL_INVALID_IMAGE_FORMAT_DESCRIPTOR, "the format cannot be a view of the image's");
	image->row_pitch = original->row_pitch;
	return mem_use_parent(mem, parent, 0, parent->size);
}

static cl_int view_parent(cl_mem mem, const cl_image_desc *desc)
{
	cl_mem parent = desc->mem_object;
	if (check_mem(parent) != CL_SUCCESS || parent->context != mem->context)
		return refuse(CL_INVALID_IMAGE_DESCRIPTOR, "mem_object is not a memory object of this context");
	bool is_2d = mem->type == CL_MEM_OBJECT_IMAGE2D;
	if (parent->type == CL_MEM_OBJECT_BUFFER && (is_2d || mem->type == CL_MEM_OBJECT_IMAGE1D_BUFFER))
		return view_buffer(mem, desc, parent);
	if (parent->type == CL_MEM_OBJECT_IMAGE2D && is_2d)
		return view_image(mem, desc, parent);
	return refuse(CL_INVALID_IMAGE_DESCRIPTOR, "an %s cannot be made from this mem_object",
	              image_of(mem)->kind->type_name);
}

static cl_int find_pixels(cl_mem mem, const cl_image_desc *desc, void *host_ptr)
{
	if (desc->mem_object || mem->type == CL_MEM_OBJECT_IMAGE1D_BUFFER) {
		TRY(view_parent(mem, desc));
		return check_host_pointer(0, host_ptr);
	}
	TRY(check_host_pointer(mem->flags, host_ptr));
	if (host_ptr)
		return take_host_pixels(mem, desc, host_ptr);
	if (desc->image_row_pitch || (desc->image_slice_pitch && has_slices(image_of(mem)->kind)))
		return refuse(CL_INVALID_IMAGE_DESCRIPTOR, "a pitch is given without host_ptr");
	return allocate_pixels(mem);
}

static cl_int write_descriptors(cl_mem mem)
{
	const struct image *image = image_of(mem);
	TRY(shared_memory_allocate(GRAIN_COARSE, sizeof(*mem->descriptors), CL_MEM_OBJECT_ALLOCATION_FAILURE,
	                           (void **)&mem->descriptors));
	struct strided box = image_box(image->kind, mem->host, image->row_pitch, image->slice_pitch);
	struct image_descriptor descriptor = {
		.pixels = (uintptr_t)mem->host,
		.pitch_bytes = { image->pixel_bytes, box.row_pitch, box.slice_pitch },
		.size = { image->size[0], image->size[1], image->size[2] },
		.channel_order = image->format.image_channel_order,
		.channel_type = image->format.image_channel_data_type,
		.channel_count = format_channel_count(&image->format),
		.channel_bytes = format_channel_bytes(&image->format),
	};
	mem->descriptors->for_cpu = descriptor;
	descriptor.pixels = (uintptr_t)mem->gpu_side;
	mem->descriptors->for_gpu = descriptor;
	return CL_SUCCESS;
}

cl_int image_create_plain(cl_context context, cl_mem_flags flags, cl_mem_object_type type,
                          const cl_image_format *format, const size_t size[DIMENSIONS], cl_mem *out)
{
	TRY(mem_create(context, type, flags, NULL, out));
	TRY(start_image(*out, format, size));
	TRY(allocate_pixels(*out));
	return write_descriptors(*out);
}

static cl_int create_image(cl_context context, const cl_mem_properties *properties, cl_mem_flags flags,
                           const cl_image_format *format, const cl_image_desc *desc, void *host_ptr, cl_mem *out)
{
	TRY(check_context(context));
	const struct image_kind *kind = desc ? image_kind_of(desc->image_type) : NULL;
	if (!kind)
		return refuse(CL_INVALID_IMAGE_DESCRIPTOR, "image_desc is NULL, or its type is not one of an image");
	if (desc->num_mip_levels || desc->num_samples)
		return refuse(CL_INVALID_IMAGE_DESCRIPTOR, "num_mip_levels and num_samples must be 0");
	size_t size[DIMENSIONS] = { desc->image_width, kind->dimensions > 1 ? desc->image_height : 1,
		                    kind->dimensions > 2 ? desc->image_depth : 1 };
	if (kind->is_array)
		size[kind->dimensions] = desc->image_array_size;

	TRY(mem_create(context, kind->type, flags || desc->mem_object ? flags : CL_MEM_READ_WRITE, properties, out));
	TRY(start_image(*out, format, size));
	TRY(find_pixels(*out, desc, host_ptr));
	return write_descriptors(*out);
}

static cl_mem publish_image(cl_context context, const cl_mem_properties *properties, cl_mem_flags flags,
                            const cl_image_format *format, const cl_image_desc *desc, void *host_ptr,
                            cl_int *errcode_ret)
{
	cl_mem image = NULL;
	cl_int error = create_image(context, properties, flags, format, desc, host_ptr, &image);
	return object_publish(image, error, errcode_ret);
}

cl_mem clCreateImageWithProperties(cl_context context, const cl_mem_properties *properties, cl_mem_flags flags,
                                   const cl_image_format *image_format, const cl_image_desc *image_desc, void *host_ptr,
                                   cl_int *errcode_ret)
{
	ENTER();
	return publish_image(context, properties, flags, image_format, image_desc, host_ptr, errcode_ret);
}

cl_mem clCreateImage(cl_context context, cl_mem_flags flags, const cl_image_format *image_format,
                     const cl_image_desc *image_desc, void *host_ptr, cl_int *errcode_ret)
{
	ENTER();
	return publish_image(context, NULL, flags, image_format, image_desc, host_ptr, errcode_ret);
}

/* The calls of OpenCL 1.0 have no descriptor, and so another error for a wrong pitch. */
static cl_mem publish_old_image(cl_context context, cl_mem_flags flags, const cl_image_format *format,
                                const cl_image_desc *desc, void *host_ptr, cl_int *errcode_ret)
{
	cl_int error;
	cl_mem image = publish_image(context, NULL, flags, format, desc, host_ptr, &error);
	set_error(errcode_ret, error == CL_INVALID_IMAGE_DESCRIPTOR ? CL_INVALID_IMAGE_SIZE : error);
	return image;
}

cl_mem clCreateImage2D(cl_context context, cl_mem_flags flags, const cl_image_format *image_format, size_t image_width,
                       size_t image_height, size_t image_row_pitch, void *host_ptr, cl_int *errcode_ret)
{
	ENTER();
	cl_image_desc desc = { CL_MEM_OBJECT_IMAGE2D, image_width, image_height, .image_row_pitch = image_row_pitch };
	return publish_old_image(context, flags, image_format, &desc, host_ptr, errcode_ret);
}

cl_mem clCreateImage3D(cl_context context, cl_mem_flags flags, const cl_image_format *image_format, size_t image_width,
                       size_t image_height, size_t image_depth, size_t image_row_pitch, size_t image_slice_pitch,
                       void *host_ptr, cl_int *errcode_ret)
{
	ENTER();
	cl_image_desc desc = { CL_MEM_OBJECT_IMAGE3D,
		               image_width,
		               image_height,
		               image_depth,
		               .image_row_pitch = image_row_pitch,
		               .image_slice_pitch = image_slice_pitch };
	return publish_old_image(context, flags, image_format, &desc, host_ptr, errcode_ret);
}
