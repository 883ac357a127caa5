/* The OpenGL functions that we call. They are looked up at run time, so that the driver does not depend on GL. */
#pragma once

#define GL_GLEXT_PROTOTYPES
#include <GL/glcorearb.h>

#define GL_FUNCTIONS(X)                                                                                                \
	X(BindBuffer)                                                                                                  \
	X(BindRenderbuffer)                                                                                            \
	X(BindTexture)                                                                                                 \
	X(BufferData)                                                                                                  \
	X(CopyBufferSubData)                                                                                           \
	X(CopyImageSubData)                                                                                            \
	X(DeleteBuffers)                                                                                               \
	X(DeleteTextures)                                                                                              \
	X(Finish)                                                                                                      \
	X(GenBuffers)                                                                                                  \
	X(GenTextures)                                                                                                 \
	X(GetBufferParameteri64v)                                                                                      \
	X(GetBufferSubData)                                                                                            \
	X(GetError)                                                                                                    \
	X(GetRenderbufferParameteriv)                                                                                  \
	X(GetTexImage)                                                                                                 \
	X(GetTexLevelParameteriv)                                                                                      \
	X(GetTexParameteriv)                                                                                           \
	X(IsBuffer)                                                                                                    \
	X(IsRenderbuffer)                                                                                              \
	X(IsTexture)                                                                                                   \
	X(PixelStorei)                                                                                                 \
	X(TexImage2D)                                                                                                  \
	X(TexParameteri)                                                                                               \
	X(TexSubImage1D)                                                                                               \
	X(TexSubImage2D)                                                                                               \
	X(TexSubImage3D)

struct gl {
#define MEMBER(name) __typeof__(gl##name) *name; // NOLINT(bugprone-macro-parentheses): it declares `name`
	GL_FUNCTIONS(MEMBER)
#undef MEMBER
};
