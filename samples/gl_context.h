/* An OpenGL context with no window. */
#pragma once

#define GL_GLEXT_PROTOTYPES
#include <CL/cl_gl.h>
#include <GL/gl.h>

#define GL_SHARING_PROPERTY_COUNT 5

/* Makes a new context current: through GLX if DISPLAY is set, else through EGL. Writes the properties with which an
 * OpenCL context shares it. Returns the window system's name, or NULL if it gave no context. */
const char *gl_context_open(cl_context_properties properties[GL_SHARING_PROPERTY_COUNT]);
