#include <GL/glx.h>
#include <pthread.h>

#include "clshim/gl_context/window_system.h"

#define GLX_FUNCTIONS(X)                                                                                               \
	X(glXChooseFBConfig)                                                                                           \
	X(glXCreateNewContext)                                                                                         \
	X(glXCreatePbuffer)                                                                                            \
	X(glXDestroyContext)                                                                                           \
	X(glXDestroyPbuffer)                                                                                           \
	X(glXGetCurrentContext)                                                                                        \
	X(glXGetProcAddress)                                                                                           \
	X(glXMakeContextCurrent)                                                                                       \
	X(glXQueryContext)                                                                                             \
	X(XFree)

static struct {
	GLX_FUNCTIONS(DECLARE_FUNCTION)
} functions;

static void *find_library(void)
{
	void *vendor_neutral = dlopen("libGLX.so.0", RTLD_LAZY | RTLD_NOLOAD);
	return vendor_neutral ? vendor_neutral : dlopen("libGL.so.1", RTLD_LAZY | RTLD_NOLOAD);
}

static bool find_functions(void)
{
	static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
	static bool found;
	pthread_mutex_lock(&lock);
	void *library = found ? NULL : find_library();
	if (library) {
		found = true;
		GLX_FUNCTIONS(FIND_FUNCTION)
	}
	bool usable = found;
	pthread_mutex_unlock(&lock);
	return usable;
}

static cl_int check(const struct gl_contexts *contexts)
{
	if (!find_functions())
		return refuse(CL_INVALID_GL_SHAREGROUP_REFERENCE_KHR, "this process has not loaded GLX");
	int screen;
	if (functions.glXQueryContext(contexts->display, contexts->theirs, GLX_SCREEN, &screen) != Success)
		return refuse(CL_INVALID_GL_SHAREGROUP_REFERENCE_KHR,
		              "CL_GL_CONTEXT_KHR is not a context of the display in CL_GLX_DISPLAY_KHR");
	return CL_SUCCESS;
}

static bool theirs_is_current(const struct gl_contexts *contexts)
{
	return functions.glXGetCurrentContext() == contexts->theirs;
}

static void (*find_function(const char *name))(void)
{
	return functions.glXGetProcAddress((const GLubyte *)name);
}

static bool create_ours(struct gl_contexts *contexts)
{
	static const int needs[] = { GLX_DRAWABLE_TYPE, GLX_PBUFFER_BIT, GLX_RENDER_TYPE, GLX_RGBA_BIT, None };
	static const int one_pixel[] = { GLX_PBUFFER_WIDTH, 1, GLX_PBUFFER_HEIGHT, 1, None };
	int screen = 0, count = 0;
	functions.glXQueryContext(contexts->display, contexts->theirs, GLX_SCREEN, &screen);
	GLXFBConfig *configs = functions.glXChooseFBConfig(contexts->display, screen, needs, &count);
	if (!configs)
		return false;
	if (count)
		contexts->ours = functions.glXCreateNewContext(contexts->display, configs[0], GLX_RGBA_TYPE,
		                                               contexts->theirs, True);
	if (contexts->ours)
		contexts->drawable = functions.glXCreatePbuffer(contexts->display, configs[0], one_pixel);
	functions.XFree(configs);
	return contexts->ours;
}

static bool bind_ours(const struct gl_contexts *contexts)
{
	return functions.glXMakeContextCurrent(contexts->display, contexts->drawable, contexts->drawable,
	                                       contexts->ours);
}

static void unbind_ours(const struct gl_contexts *contexts)
{
	functions.glXMakeContextCurrent(contexts->display, None, None, NULL);
}

static void destroy_ours(const struct gl_contexts *contexts)
{
	functions.glXDestroyPbuffer(contexts->display, contexts->drawable);
	functions.glXDestroyContext(contexts->display, contexts->ours);
}

const struct window_system glx_window_system = {
	check, theirs_is_current, find_function, create_ours, bind_ours, unbind_ours, destroy_ours,
};
