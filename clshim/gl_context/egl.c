#define EGL_NO_X11
#include <EGL/egl.h>
#include <EGL/eglext.h>
#include <pthread.h>

#include "clshim/gl_context/window_system.h"

#define EGL_FUNCTIONS(X)                                                                                               \
	X(eglBindAPI)                                                                                                  \
	X(eglCreateContext)                                                                                            \
	X(eglDestroyContext)                                                                                           \
	X(eglGetCurrentContext)                                                                                        \
	X(eglGetProcAddress)                                                                                           \
	X(eglMakeCurrent)                                                                                              \
	X(eglQueryContext)                                                                                             \
	X(eglReleaseThread)

#define LOSES_CONTEXT EGL_CONTEXT_OPENGL_RESET_NOTIFICATION_STRATEGY, EGL_LOSE_CONTEXT_ON_RESET
#define HAS_NO_ERRORS EGL_CONTEXT_MAJOR_VERSION, 2, EGL_CONTEXT_OPENGL_NO_ERROR_KHR, EGL_TRUE /* which needs 2.0 */

static struct {
	EGL_FUNCTIONS(DECLARE_FUNCTION)
} functions;

static bool find_functions(void)
{
	static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
	static bool found;
	pthread_mutex_lock(&lock);
	void *library = found ? NULL : dlopen("libEGL.so.1", RTLD_LAZY | RTLD_NOLOAD);
	if (library) {
		found = true;
		EGL_FUNCTIONS(FIND_FUNCTION)
	}
	bool usable = found;
	pthread_mutex_unlock(&lock);
	return usable;
}

static cl_int check(const struct gl_contexts *contexts)
{
	if (!find_functions())
		return refuse(CL_INVALID_GL_SHAREGROUP_REFERENCE_KHR, "this process has not loaded libEGL.so.1");
	EGLint api;
	if (!functions.eglQueryContext(contexts->display, contexts->theirs, EGL_CONTEXT_CLIENT_TYPE, &api))
		return refuse(CL_INVALID_GL_SHAREGROUP_REFERENCE_KHR,
		              "CL_GL_CONTEXT_KHR is not a context of the display in CL_EGL_DISPLAY_KHR");
	return CL_SUCCESS;
}

static bool theirs_is_current(const struct gl_contexts *contexts)
{
	return functions.eglGetCurrentContext() == contexts->theirs;
}

static void (*find_function(const char *name))(void)
{
	return functions.eglGetProcAddress(name);
}

/* Desktop GL even beside an OpenGL ES context, since ES cannot read a texture back. */
static bool create_ours(struct gl_contexts *contexts)
{
	/* Contexts that share must agree on how they learn of a reset and on having errors, and EGL cannot be asked. */
	static const EGLint attempts[][7] = {
		{ EGL_NONE },
		{ LOSES_CONTEXT, EGL_NONE },
		{ HAS_NO_ERRORS, EGL_NONE },
		{ LOSES_CONTEXT, HAS_NO_ERRORS, EGL_NONE },
	};
	if (!functions.eglBindAPI(EGL_OPENGL_API))
		return false;
	for (size_t i = 0; i < ARRAY_SIZE(attempts) && !contexts->ours; i++)
		contexts->ours =
		        functions.eglCreateContext(contexts->display, EGL_NO_CONFIG_KHR, contexts->theirs, attempts[i]);
	return contexts->ours;
}

static bool bind_ours(const struct gl_contexts *contexts)
{
	return functions.eglMakeCurrent(contexts->display, EGL_NO_SURFACE, EGL_NO_SURFACE, contexts->ours);
}

static void unbind_ours(const struct gl_contexts *contexts)
{
	functions.eglMakeCurrent(contexts->display, EGL_NO_SURFACE, EGL_NO_SURFACE, EGL_NO_CONTEXT);
	functions.eglReleaseThread();
}

static void destroy_ours(const struct gl_contexts *contexts)
{
	functions.eglDestroyContext(contexts->display, contexts->ours);
}

const struct window_system egl_window_system = {
	check, theirs_is_current, find_function, create_ours, bind_ours, unbind_ours, destroy_ours,
};
