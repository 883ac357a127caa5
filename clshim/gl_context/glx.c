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
	X(XFree)                                                                                                       \
	X(XSetErrorHandler)                                                                                            \
	X(XSync)

#define LOSES_CONTEXT GLX_CONTEXT_RESET_NOTIFICATION_STRATEGY_ARB, GLX_LOSE_CONTEXT_ON_RESET_ARB
#define HAS_NO_ERRORS GLX_CONTEXT_MAJOR_VERSION_ARB, 2, GLX_CONTEXT_OPENGL_NO_ERROR_ARB, True /* which needs 2.0 */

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

/* Xlib has one handler of errors for the whole process, and its default one exits. */
static pthread_mutex_t handler_lock = PTHREAD_MUTEX_INITIALIZER;
static _Atomic XErrorHandler their_handler;
static _Thread_local bool is_trying, was_refused;

static int note_error(Display *display, XErrorEvent *error)
{
	was_refused = true;
	XErrorHandler theirs = their_handler;
	return is_trying || !theirs ? 0 : theirs(display, error);
}

/* With no `attributes` it needs no extension. */
static GLXContext try_to_create(const struct gl_contexts *contexts, GLXFBConfig config, const int *attributes)
{
	PFNGLXCREATECONTEXTATTRIBSARBPROC create =
	        (PFNGLXCREATECONTEXTATTRIBSARBPROC)find_function("glXCreateContextAttribsARB");
	Display *display = contexts->display;
	functions.XSync(display, False); /* the application's own errors go to its handler */
	pthread_mutex_lock(&handler_lock);
	their_handler = functions.XSetErrorHandler(note_error);
	is_trying = true;
	was_refused = false;
	GLXContext context = NULL;
	if (*attributes == None)
		context = functions.glXCreateNewContext(display, config, GLX_RGBA_TYPE, contexts->theirs, True);
	else if (create)
		context = create(display, config, contexts->theirs, True, attributes);
	functions.XSync(display, False);
	if (context && was_refused) {
		functions.glXDestroyContext(display, context);
		functions.XSync(display, False);
		context = NULL;
	}
	is_trying = false;
	functions.XSetErrorHandler(their_handler);
	pthread_mutex_unlock(&handler_lock);
	return context;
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
	/* Contexts that share must agree on how they learn of a reset and on having errors, and GLX cannot be asked. */
	static const int attempts[][7] = {
		{ None },
		{ LOSES_CONTEXT, None },
		{ HAS_NO_ERRORS, None },
		{ LOSES_CONTEXT, HAS_NO_ERRORS, None },
	};
	for (size_t i = 0; count && i < ARRAY_SIZE(attempts) && !contexts->ours; i++)
		contexts->ours = try_to_create(contexts, configs[0], attempts[i]);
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
