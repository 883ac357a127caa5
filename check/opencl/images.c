/* Images, whose pixels lie in rows like any other memory. */
#include "check/opencl/enqueue.h"
#include "check/opencl/memory.h"

#define SIZES const size_t *

static cl_mem wrap_clCreateImage(cl_context context, cl_mem_flags flags, const cl_image_format *format,
                                 const cl_image_desc *shape, void *contents, cl_int *error)
{
	cl_mem image = DRIVER(clCreateImage(context, flags, format, shape, contents, error));
	return made_object(image, "clCreateImage", image ? shape->buffer : NULL, contents);
}

static cl_mem wrap_clCreateImageWithProperties(cl_context context, const cl_mem_properties *properties,
                                               cl_mem_flags flags, const cl_image_format *format,
                                               const cl_image_desc *shape, void *contents, cl_int *error)
{
	cl_mem image = DRIVER(clCreateImageWithProperties(context, properties, flags, format, shape, contents, error));
	return made_object(image, "clCreateImageWithProperties", image ? shape->buffer : NULL, contents);
}

static cl_mem wrap_clCreateImage2D(cl_context context, cl_mem_flags flags, const cl_image_format *format, size_t width,
                                   size_t height, size_t row_pitch, void *contents, cl_int *error)
{
	return made_object(DRIVER(clCreateImage2D(context, flags, format, width, height, row_pitch, contents, error)),
	                   "clCreateImage2D", NULL, contents);
}

static cl_mem wrap_clCreateImage3D(cl_context context, cl_mem_flags flags, const cl_image_format *format, size_t width,
                                   size_t height, size_t depth, size_t row_pitch, size_t slice_pitch, void *contents,
                                   cl_int *error)
{
	return made_object(DRIVER(clCreateImage3D(context, flags, format, width, height, depth, row_pitch, slice_pitch,
	                                          contents, error)),
	                   "clCreateImage3D", NULL, contents);
}

static size_t image_info(cl_mem image, cl_image_info name)
{
	size_t value = 0;
	driver.clGetImageInfo(image, name, sizeof(value), &value, NULL);
	return value;
}

/* A region of the image's pixels as they would lie at `address`. A pitch of 0 leaves no gap. */
static struct touch pixels_at(enum touch_kind kind, cl_mem image, SIZES region, uintptr_t address, size_t row_pitch,
                              size_t slice_pitch)
{
	size_t row_bytes = region[0] * image_info(image, CL_IMAGE_ELEMENT_SIZE);
	/* The layers of an array of lines are the second axis. */
	if (!image_info(image, CL_IMAGE_HEIGHT) && slice_pitch)
		row_pitch = slice_pitch;
	row_pitch = row_pitch ? row_pitch : row_bytes;
	return (struct touch){ kind,
		               address,
		               { row_bytes, region[1], region[2] },
		               row_pitch,
		               .slice_pitch = slice_pitch ? slice_pitch : region[1] * row_pitch };
}

static struct touch in_image(enum touch_kind kind, cl_mem image, SIZES origin, SIZES region)
{
	struct touch touch = pixels_at(kind, image, region, 0, image_info(image, CL_IMAGE_ROW_PITCH),
	                               image_info(image, CL_IMAGE_SLICE_PITCH));
	touch.address = buffer_address(image, origin[0] * image_info(image, CL_IMAGE_ELEMENT_SIZE) +
	                                              origin[1] * touch.row_pitch + origin[2] * touch.slice_pitch);
	touch.is_of_object = true;
	return touch;
}

static struct touch pixels_in_buffer(enum touch_kind kind, cl_mem image, SIZES region, cl_mem buffer, size_t offset)
{
	return in_buffer(kind, buffer, offset,
	                 region[0] * region[1] * region[2] * image_info(image, CL_IMAGE_ELEMENT_SIZE));
}

/* The origin and region may be read only once the driver has accepted them. */
#define END_WITH(enqueue, error, first, second)                                                                        \
	((error) ? enqueue_end(enqueue, error) : enqueue_end_with(enqueue, CL_SUCCESS, first, second))

static const struct touch nothing;

static cl_int wrap_clEnqueueReadImage(cl_command_queue queue, cl_mem image, cl_bool blocks, SIZES origin, SIZES region,
                                      size_t row_pitch, size_t slice_pitch, void *to, WAIT_LIST)
{
	struct enqueue enqueue = ENQUEUE(blocks);
	cl_int error = driver.clEnqueueReadImage(queue, image, CL_FALSE, origin, region, row_pitch, slice_pitch, to,
	                                         PASS_WAIT_LIST(enqueue));
	return END_WITH(&enqueue, error, in_image(TOUCH_READ, image, origin, region),
	                pixels_at(TOUCH_COPY_TO, image, region, (uintptr_t)to, row_pitch, slice_pitch));
}

static cl_int wrap_clEnqueueWriteImage(cl_command_queue queue, cl_mem image, cl_bool blocks, SIZES origin, SIZES region,
                                       size_t row_pitch, size_t slice_pitch, const void *from, WAIT_LIST)
{
	struct enqueue enqueue = ENQUEUE(blocks);
	cl_int error = driver.clEnqueueWriteImage(queue, image, CL_FALSE, origin, region, row_pitch, slice_pitch, from,
	                                          PASS_WAIT_LIST(enqueue));
	return END_WITH(&enqueue, error, pixels_at(TOUCH_READ, image, region, (uintptr_t)from, row_pitch, slice_pitch),
	                in_image(TOUCH_WRITE, image, origin, region));
}

static cl_int wrap_clEnqueueCopyImage(cl_command_queue queue, cl_mem from, cl_mem to, SIZES from_origin,
                                      SIZES to_origin, SIZES region, WAIT_LIST)
{
	struct enqueue enqueue = ENQUEUE(false);
	cl_int error =
	        driver.clEnqueueCopyImage(queue, from, to, from_origin, to_origin, region, PASS_WAIT_LIST(enqueue));
	return END_WITH(&enqueue, error, in_image(TOUCH_READ, from, from_origin, region),
	                in_image(TOUCH_COPY_TO, to, to_origin, region));
}

static cl_int wrap_clEnqueueCopyImageToBuffer(cl_command_queue queue, cl_mem image, cl_mem buffer, SIZES origin,
                                              SIZES region, size_t offset, WAIT_LIST)
{
	struct enqueue enqueue = ENQUEUE(false);
	cl_int error = driver.clEnqueueCopyImageToBuffer(queue, image, buffer, origin, region, offset,
	                                                 PASS_WAIT_LIST(enqueue));
	return END_WITH(&enqueue, error, in_image(TOUCH_READ, image, origin, region),
	                pixels_in_buffer(TOUCH_COPY_TO, image, region, buffer, offset));
}

static cl_int wrap_clEnqueueCopyBufferToImage(cl_command_queue queue, cl_mem buffer, cl_mem image, size_t offset,
                                              SIZES origin, SIZES region, WAIT_LIST)
{
	struct enqueue enqueue = ENQUEUE(false);
	cl_int error = driver.clEnqueueCopyBufferToImage(queue, buffer, image, offset, origin, region,
	                                                 PASS_WAIT_LIST(enqueue));
	return END_WITH(&enqueue, error, pixels_in_buffer(TOUCH_READ, image, region, buffer, offset),
	                in_image(TOUCH_COPY_TO, image, origin, region));
}

static cl_int wrap_clEnqueueFillImage(cl_command_queue queue, cl_mem image, const void *colour, SIZES origin,
                                      SIZES region, WAIT_LIST)
{
	struct enqueue enqueue = ENQUEUE(false);
	cl_int error = driver.clEnqueueFillImage(queue, image, colour, origin, region, PASS_WAIT_LIST(enqueue));
	return END_WITH(&enqueue, error, in_image(TOUCH_WRITE, image, origin, region), nothing);
}

static void *wrap_clEnqueueMapImage(cl_command_queue queue, cl_mem image, cl_bool blocks, cl_map_flags flags,
                                    SIZES origin, SIZES region, size_t *row_pitch, size_t *slice_pitch, WAIT_LIST,
                                    cl_int *error_out)
{
	struct enqueue enqueue = ENQUEUE(blocks);
	cl_int error;
	void *pointer = driver.clEnqueueMapImage(queue, image, CL_FALSE, flags, origin, region, row_pitch, slice_pitch,
	                                         PASS_WAIT_LIST(enqueue), &error);
	error = END_WITH(&enqueue, error,
	                 pixels_at(kind_of_map(flags), image, region, (uintptr_t)pointer, *row_pitch,
	                           slice_pitch ? *slice_pitch : 0),
	                 nothing);
	if (error_out)
		*error_out = error;
	return error ? NULL : pointer;
}

void wrap_images(cl_icd_dispatch *table)
{
	WRAP(table, clCreateImage);
	WRAP(table, clCreateImageWithProperties);
	WRAP(table, clCreateImage2D);
	WRAP(table, clCreateImage3D);
	WRAP(table, clEnqueueReadImage);
	WRAP(table, clEnqueueWriteImage);
	WRAP(table, clEnqueueCopyImage);
	WRAP(table, clEnqueueCopyImageToBuffer);
	WRAP(table, clEnqueueCopyBufferToImage);
	WRAP(table, clEnqueueFillImage);
	WRAP(table, clEnqueueMapImage);
}
