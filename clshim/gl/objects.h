/* Buffers, textures and renderbuffers on GL's side: what they are, and copying their contents. All of it runs inside
 * share_group_run(). */
#pragma once

#include <CL/cl_gl.h>
#include <stdbool.h>

#include "clshim/gl/formats.h"

/* What GL has for an object. The application can change it, by defining the object anew. */
struct gl_shape {
	const struct gl_format *format; /* NULL for a buffer */
	size_t size[3];                 /* in pixels, layers included; a buffer's is in bytes */
	GLuint buffer;                  /* that holds a buffer's or a buffer texture's data */
	size_t buffer_offset, buffer_bytes;
};

struct gl_object {
	cl_gl_object_type type;
	GLuint name;
	GLenum target; /* of a texture; a face, of a cube map */
	GLint level;
	struct gl_shape shape;
};

/* The type of a texture of `target`, and of its image. False if it cannot be shared. */
bool gl_texture_types(GLenum target, cl_gl_object_type *object_type, cl_mem_object_type *image_type);

cl_int gl_object_measure(const struct gl *gl, const struct gl_object *object, struct gl_shape *shape);

enum gl_direction {
	FROM_GL,
	TO_GL,
};

/* `memory` has the pixels with no padding. It is refused if the object's shape has changed. */
cl_int gl_object_copy(const struct gl *gl, const struct gl_object *object, enum gl_direction direction, void *memory);
