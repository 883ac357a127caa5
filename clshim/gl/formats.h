/* The GL formats that have an OpenCL image format. */
#pragma once

#include <CL/cl.h>

#include "clshim/gl_context/functions.h"

struct gl_format {
	GLenum internal;
	GLenum layout, type; /* with which GL reads and writes its pixels unchanged */
	cl_image_format image;
};

/* NULL if there is none. */
const struct gl_format *gl_format_find(GLenum internal);
