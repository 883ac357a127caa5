#include "samples/gl_context.h"

#include <EGL/egl.h>
#include <EGL/eglext.h>
#include <GL/glx.h>
#include <stdbool.h>
#include <stdlib.h>

static void describe(cl_context_properties *properties, void *context, cl_context_properties kind, void *display)
{
	properties[0] = CL_GL_CONTEXT_KHR;
	properties[1] = (cl_context_properties)context;
	properties[2] = kind;
	properties[3] = (cl_context_properties)display;
	properties[4] = 0;
}

static bool open_glx(cl_context_properties *properties)
{
	static const int needs[] = { GLX_DRAWABLE_TYPE, GLX_PBUFFER_BIT, None };
	static const int one_pixel[] = { GLX_PBUFFER_WIDTH, 1, GLX_PBUFFER_HEIGHT, 1, None };
	Display *display = XOpenDisplay(NULL);
	int count;
	GLXFBConfig *configs = display ? glXChooseFBConfig(display, DefaultScreen(display), needs, &count) : NULL;
	if (!configs)
		return false;
	GLXContext context = glXCreateNewContext(display, configs[0], GLX_RGBA_TYPE, NULL, True);
	GLXPbuffer drawable = glXCreatePbuffer(display, configs[0], one_pixel);
	XFree(configs);
	describe(properties, context, CL_GLX_DISPLAY_KHR, display);
	return context && glXMakeContextCurrent(display, drawable, drawable, context);
}

static bool open_egl(cl_context_properties *properties)
{
	EGLDisplay display = eglGetPlatformDisplay(EGL_PLATFORM_SURFACELESS_MESA, EGL_DEFAULT_DISPLAY, NULL);
	if (!eglInitialize(display, NULL, NULL) || !eglBindAPI(EGL_OPENGL_API))
		return false;
	EGLContext context = eglCreateContext(display, EGL_NO_CONFIG_KHR, EGL_NO_CONTEXT, NULL);
	describe(properties, context, CL_EGL_DISPLAY_KHR, display);
	return context && eglMakeCurrent(display, EGL_NO_SURFACE, EGL_NO_SURFACE, context);
}

const char *gl_context_open(cl_context_properties properties[GL_SHARING_PROPERTY_COUNT])
{
	const char *x_display = getenv("DISPLAY");
	if (x_display && *x_display && open_glx(properties))
		return "GLX";
	return open_egl(properties) ? "EGL" : NULL;
}
