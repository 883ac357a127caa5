#include "clshim/gl/formats.h"

#include "util/macros.h"

/* What OpenGL ES and OpenGL 1.0 programs give as the internal format. */
#define GL_BGRA8_EXT 0x93A1
#define FOUR_COMPONENTS 4

#define NORMALIZED(gl_order, layout, order)                                                                            \
	{ gl_order##8, layout, GL_UNSIGNED_BYTE, { order, CL_UNORM_INT8 } },                                           \
	        { gl_order##16, layout, GL_UNSIGNED_SHORT, { order, CL_UNORM_INT16 } },                                \
	        { gl_order##8_SNORM, layout, GL_BYTE, { order, CL_SNORM_INT8 } },                                      \
	        { gl_order##16_SNORM, layout, GL_SHORT, { order, CL_SNORM_INT16 } },                                   \
	{                                                                                                              \
		layout, layout, GL_UNSIGNED_BYTE,                                                                      \
		{                                                                                                      \
			order, CL_UNORM_INT8                                                                           \
		}                                                                                                      \
	}

#define FLOATING(gl_order, layout, order)                                                                              \
	{ gl_order##16F, layout, GL_HALF_FLOAT, { order, CL_HALF_FLOAT } },                                            \
	{                                                                                                              \
		gl_order##32F, layout, GL_FLOAT,                                                                       \
		{                                                                                                      \
			order, CL_FLOAT                                                                                \
		}                                                                                                      \
	}

#define INTEGRAL(gl_order, layout, order)                                                                              \
	{ gl_order##8I, layout, GL_BYTE, { order, CL_SIGNED_INT8 } },                                                  \
	        { gl_order##16I, layout, GL_SHORT, { order, CL_SIGNED_INT16 } },                                       \
	        { gl_order##32I, layout, GL_INT, { order, CL_SIGNED_INT32 } },                                         \
	        { gl_order##8UI, layout, GL_UNSIGNED_BYTE, { order, CL_UNSIGNED_INT8 } },                              \
	        { gl_order##16UI, layout, GL_UNSIGNED_SHORT, { order, CL_UNSIGNED_INT16 } },                           \
	{                                                                                                              \
		gl_order##32UI, layout, GL_UNSIGNED_INT,                                                               \
		{                                                                                                      \
			order, CL_UNSIGNED_INT32                                                                       \
		}                                                                                                      \
	}

static const struct gl_format formats[] = {
	NORMALIZED(GL_R, GL_RED, CL_R),
	NORMALIZED(GL_RG, GL_RG, CL_RG),
	NORMALIZED(GL_RGBA, GL_RGBA, CL_RGBA),
	FLOATING(GL_R, GL_RED, CL_R),
	FLOATING(GL_RG, GL_RG, CL_RG),
	FLOATING(GL_RGBA, GL_RGBA, CL_RGBA),
	INTEGRAL(GL_R, GL_RED_INTEGER, CL_R),
	INTEGRAL(GL_RG, GL_RG_INTEGER, CL_RG),
	INTEGRAL(GL_RGBA, GL_RGBA_INTEGER, CL_RGBA),
	{ GL_SRGB8_ALPHA8, GL_RGBA, GL_UNSIGNED_BYTE, { CL_sRGBA, CL_UNORM_INT8 } },
	{ GL_BGRA, GL_BGRA, GL_UNSIGNED_BYTE, { CL_BGRA, CL_UNORM_INT8 } },
	{ GL_BGRA8_EXT, GL_BGRA, GL_UNSIGNED_BYTE, { CL_BGRA, CL_UNORM_INT8 } },
	{ FOUR_COMPONENTS, GL_RGBA, GL_UNSIGNED_BYTE, { CL_RGBA, CL_UNORM_INT8 } },
};

const struct gl_format *gl_format_find(GLenum internal)
{
	for (size_t i = 0; i < ARRAY_SIZE(formats); i++)
		if (formats[i].internal == internal)
			return &formats[i];
	return NULL;
}
