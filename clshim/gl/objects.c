#include "clshim/gl/objects.h"

#include <string.h>

#include "clshim/api/status.h"
#include "clshim/images/format.h"

static bool is_cube_face(GLenum target)
{
	return target >= GL_TEXTURE_CUBE_MAP_POSITIVE_X && target <= GL_TEXTURE_CUBE_MAP_NEGATIVE_Z;
}

static GLenum binding_point(GLenum target)
{
	return is_cube_face(target) ? GL_TEXTURE_CUBE_MAP : target;
}

bool gl_texture_types(GLenum target, cl_gl_object_type *object_type, cl_mem_object_type *image_type)
{
	static const struct {
		GLenum target;
		cl_gl_object_type object_type;
		cl_mem_object_type image_type;
	} types[] = {
		{ GL_TEXTURE_1D, CL_GL_OBJECT_TEXTURE1D, CL_MEM_OBJECT_IMAGE1D },
		{ GL_TEXTURE_1D_ARRAY, CL_GL_OBJECT_TEXTURE1D_ARRAY, CL_MEM_OBJECT_IMAGE1D_ARRAY },
		{ GL_TEXTURE_BUFFER, CL_GL_OBJECT_TEXTURE_BUFFER, CL_MEM_OBJECT_IMAGE1D_BUFFER },
		{ GL_TEXTURE_2D, CL_GL_OBJECT_TEXTURE2D, CL_MEM_OBJECT_IMAGE2D },
		{ GL_TEXTURE_RECTANGLE, CL_GL_OBJECT_TEXTURE2D, CL_MEM_OBJECT_IMAGE2D },
		{ GL_TEXTURE_2D_ARRAY, CL_GL_OBJECT_TEXTURE2D_ARRAY, CL_MEM_OBJECT_IMAGE2D_ARRAY },
		{ GL_TEXTURE_3D, CL_GL_OBJECT_TEXTURE3D, CL_MEM_OBJECT_IMAGE3D },
	};
	for (size_t i = 0; i < ARRAY_SIZE(types); i++) {
		if (types[i].target == (is_cube_face(target) ? GL_TEXTURE_2D : target)) {
			*object_type = types[i].object_type;
			*image_type = types[i].image_type;
			return true;
		}
	}
	return false;
}

static cl_int find_format(GLint internal, struct gl_shape *shape)
{
	shape->format = gl_format_find((GLenum)internal);
	if (!shape->format)
		return refuse(CL_INVALID_IMAGE_FORMAT_DESCRIPTOR,
		              "the GL internal format 0x%x has no OpenCL image format; use an R, RG or RGBA one",
		              internal);
	return CL_SUCCESS;
}

static GLint64 buffer_parameter(const struct gl *gl, GLuint buffer, GLenum parameter)
{
	GLint64 value = 0;
	gl->BindBuffer(GL_COPY_READ_BUFFER, buffer);
	gl->GetBufferParameteri64v(GL_COPY_READ_BUFFER, parameter, &value);
	gl->BindBuffer(GL_COPY_READ_BUFFER, 0);
	return value;
}

/* A copy would fail, and in a no-error context it would not say so. */
static bool is_mapped(const struct gl *gl, GLuint buffer)
{
	return buffer_parameter(gl, buffer, GL_BUFFER_MAPPED) &&
	       !(buffer_parameter(gl, buffer, GL_BUFFER_ACCESS_FLAGS) & GL_MAP_PERSISTENT_BIT);
}

static cl_int measure_buffer(const struct gl *gl, GLuint name, struct gl_shape *shape)
{
	size_t bytes = gl->IsBuffer(name) ? buffer_parameter(gl, name, GL_BUFFER_SIZE) : 0;
	if (!bytes)
		return refuse(CL_INVALID_GL_OBJECT, "%u is not a GL buffer with a data store", name);
	*shape = (struct gl_shape){ .size = { bytes, 1, 1 }, .buffer = name, .buffer_bytes = bytes };
	return CL_SUCCESS;
}

static GLint level_parameter(const struct gl *gl, const struct gl_object *texture, GLenum parameter)
{
	GLint value = 0;
	gl->GetTexLevelParameteriv(texture->target, texture->level, parameter, &value);
	return value;
}

static cl_int check_level(const struct gl *gl, const struct gl_object *texture)
{
	GLint base = 0, last = 0;
	if (texture->target != GL_TEXTURE_BUFFER) {
		gl->GetTexParameteriv(binding_point(texture->target), GL_TEXTURE_BASE_LEVEL, &base);
		gl->GetTexParameteriv(binding_point(texture->target), GL_TEXTURE_MAX_LEVEL, &last);
	}
	level_parameter(gl, texture, GL_TEXTURE_WIDTH); /* GL refuses a level that no texture of this kind has */
	if (gl->GetError() != GL_NO_ERROR || texture->level < base || texture->level > last)
		return refuse(CL_INVALID_MIP_LEVEL, "the GL texture %u has no level %d", texture->name, texture->level);
	return CL_SUCCESS;
}

static cl_int measure_bound_texture(const struct gl *gl, const struct gl_object *texture, struct gl_shape *shape)
{
	TRY(check_level(gl, texture));
	*shape = (struct gl_shape){ .size = { level_parameter(gl, texture, GL_TEXTURE_WIDTH),
		                              level_parameter(gl, texture, GL_TEXTURE_HEIGHT),
		                              level_parameter(gl, texture, GL_TEXTURE_DEPTH) } };
	if (!shape->size[0] || !shape->size[1] || !shape->size[2])
		return refuse(CL_INVALID_GL_OBJECT, "level %d of the GL texture %u has no image", texture->level,
		              texture->name);
	TRY(find_format(level_parameter(gl, texture, GL_TEXTURE_INTERNAL_FORMAT), shape));
	if (texture->target == GL_TEXTURE_BUFFER) {
		shape->buffer = level_parameter(gl, texture, GL_TEXTURE_BUFFER_DATA_STORE_BINDING);
		shape->buffer_offset = level_parameter(gl, texture, GL_TEXTURE_BUFFER_OFFSET);
		shape->buffer_bytes = shape->size[0] * format_pixel_bytes(&shape->format->image);
	}
	return CL_SUCCESS;
}

/* Whatever we bind we unbind, or it would outlive its deletion by the application. */
static cl_int measure_texture(const struct gl *gl, const struct gl_object *texture, struct gl_shape *shape)
{
	if (!gl->IsTexture(texture->name))
		return refuse(CL_INVALID_GL_OBJECT, "%u is not a GL texture", texture->name);
	gl->BindTexture(binding_point(texture->target), texture->name);
	if (gl->GetError() != GL_NO_ERROR)
		return refuse(CL_INVALID_GL_OBJECT, "the GL texture %u is not of target 0x%x", texture->name,
		              texture->target);
	cl_int error = measure_bound_texture(gl, texture, shape);
	gl->BindTexture(binding_point(texture->target), 0);
	return error;
}

static cl_int measure_renderbuffer(const struct gl *gl, GLuint name, struct gl_shape *shape)
{
	GLint width = 0, height = 0, samples = 0, internal = 0;
	if (gl->IsRenderbuffer(name)) {
		gl->BindRenderbuffer(GL_RENDERBUFFER, name);
		gl->GetRenderbufferParameteriv(GL_RENDERBUFFER, GL_RENDERBUFFER_WIDTH, &width);
		gl->GetRenderbufferParameteriv(GL_RENDERBUFFER, GL_RENDERBUFFER_HEIGHT, &height);
		gl->GetRenderbufferParameteriv(GL_RENDERBUFFER, GL_RENDERBUFFER_SAMPLES, &samples);
		gl->GetRenderbufferParameteriv(GL_RENDERBUFFER, GL_RENDERBUFFER_INTERNAL_FORMAT, &internal);
		gl->BindRenderbuffer(GL_RENDERBUFFER, 0);
	}
	if (!width || !height)
		return refuse(CL_INVALID_GL_OBJECT, "%u is not a GL renderbuffer with storage", name);
	if (samples)
		return refuse(CL_INVALID_OPERATION, "the GL renderbuffer %u is multisampled", name);
	*shape = (struct gl_shape){ .size = { width, height, 1 } };
	return find_format(internal, shape);
}

cl_int gl_object_measure(const struct gl *gl, const struct gl_object *object, struct gl_shape *shape)
{
	switch (object->type) {
	case CL_GL_OBJECT_BUFFER:
		return measure_buffer(gl, object->name, shape);
	case CL_GL_OBJECT_RENDERBUFFER:
		return measure_renderbuffer(gl, object->name, shape);
	default:
		return measure_texture(gl, object, shape);
	}
}

static void read_buffer(const struct gl *gl, const struct gl_shape *shape, void *memory)
{
	gl->BindBuffer(GL_COPY_READ_BUFFER, shape->buffer);
	gl->GetBufferSubData(GL_COPY_READ_BUFFER, shape->buffer_offset, shape->buffer_bytes, memory);
	gl->BindBuffer(GL_COPY_READ_BUFFER, 0);
}

/* Through a second buffer, since immutable storage takes no glBufferSubData. */
static void write_buffer(const struct gl *gl, const struct gl_shape *shape, const void *memory)
{
	GLuint staging;
	gl->GenBuffers(1, &staging);
	gl->BindBuffer(GL_COPY_READ_BUFFER, staging);
	gl->BufferData(GL_COPY_READ_BUFFER, shape->buffer_bytes, memory, GL_STREAM_COPY);
	gl->BindBuffer(GL_COPY_WRITE_BUFFER, shape->buffer);
	gl->CopyBufferSubData(GL_COPY_READ_BUFFER, GL_COPY_WRITE_BUFFER, 0, shape->buffer_offset, shape->buffer_bytes);
	gl->BindBuffer(GL_COPY_WRITE_BUFFER, 0);
	gl->DeleteBuffers(1, &staging);
}

static void copy_texture(const struct gl *gl, const struct gl_object *texture, enum gl_direction direction,
                         void *memory)
{
	const size_t *size = texture->shape.size;
	GLenum target = texture->target, layout = texture->shape.format->layout, type = texture->shape.format->type;
	gl->BindTexture(binding_point(target), texture->name);
	if (direction == FROM_GL)
		gl->GetTexImage(target, texture->level, layout, type, memory);
	else if (target == GL_TEXTURE_1D)
		gl->TexSubImage1D(target, texture->level, 0, size[0], layout, type, memory);
	else if (target == GL_TEXTURE_3D || target == GL_TEXTURE_2D_ARRAY)
		gl->TexSubImage3D(target, texture->level, 0, 0, 0, size[0], size[1], size[2], layout, type, memory);
	else
		gl->TexSubImage2D(target, texture->level, 0, 0, size[0], size[1], layout, type, memory);
	gl->BindTexture(binding_point(target), 0);
}

/* Through a texture, since a renderbuffer takes no pixels directly. */
static void copy_renderbuffer(const struct gl *gl, const struct gl_object *object, enum gl_direction direction,
                              void *memory)
{
	const struct gl_format *format = object->shape.format;
	GLsizei width = object->shape.size[0], height = object->shape.size[1];
	GLuint staging;
	gl->GenTextures(1, &staging);
	gl->BindTexture(GL_TEXTURE_2D, staging);
	gl->TexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_NEAREST); /* only complete textures are copied */
	gl->TexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MAG_FILTER, GL_NEAREST);
	gl->TexImage2D(GL_TEXTURE_2D, 0, format->internal, width, height, 0, format->layout, format->type,
	               direction == TO_GL ? memory : NULL);
	if (direction == TO_GL) {
		gl->CopyImageSubData(staging, GL_TEXTURE_2D, 0, 0, 0, 0, object->name, GL_RENDERBUFFER, 0, 0, 0, 0,
		                     width, height, 1);
	} else {
		gl->CopyImageSubData(object->name, GL_RENDERBUFFER, 0, 0, 0, 0, staging, GL_TEXTURE_2D, 0, 0, 0, 0,
		                     width, height, 1);
		gl->GetTexImage(GL_TEXTURE_2D, 0, format->layout, format->type, memory);
	}
	gl->DeleteTextures(1, &staging);
}

static bool is_same_shape(const struct gl_shape *a, const struct gl_shape *b)
{
	return a->format == b->format && !memcmp(a->size, b->size, sizeof(a->size)) && a->buffer == b->buffer &&
	       a->buffer_offset == b->buffer_offset;
}

cl_int gl_object_copy(const struct gl *gl, const struct gl_object *object, enum gl_direction direction, void *memory)
{
	struct gl_shape now;
	TRY(gl_object_measure(gl, object, &now));
	if (!is_same_shape(&now, &object->shape))
		return refuse(CL_INVALID_GL_OBJECT,
		              "the GL object %u has got another size or format since it was shared", object->name);
	if (now.buffer && is_mapped(gl, now.buffer))
		return refuse(CL_INVALID_GL_OBJECT, "the GL buffer %u is mapped", now.buffer);
	if (now.buffer && direction == FROM_GL)
		read_buffer(gl, &now, memory);
	else if (now.buffer)
		write_buffer(gl, &now, memory);
	else if (object->type == CL_GL_OBJECT_RENDERBUFFER)
		copy_renderbuffer(gl, object, direction, memory);
	else
		copy_texture(gl, object, direction, memory);
	return CL_SUCCESS;
}
