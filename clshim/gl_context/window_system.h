/* EGL and GLX, as far as a second context in the application's share group needs them. Their libraries are never
 * loaded by us: an application that has a context has loaded them already. */
#pragma once

#include <CL/cl_gl.h>
#include <dlfcn.h>
#include <stdbool.h>

#include "clshim/api/status.h"

/* The application's context and ours, on its display. */
struct gl_contexts {
	void *display;
	void *theirs, *ours;
	unsigned long drawable; /* ours, where the window system needs one */
};

struct window_system {
	/* Finds the library's functions and checks the application's handles. Nothing else works before this. */
	cl_int (*check)(const struct gl_contexts *contexts);
	bool (*theirs_is_current)(const struct gl_contexts *contexts); /* in the calling thread */
	void (*(*find_function)(const char *name))(void);

	/* These change what the calling thread has bound, so it is never one of the application. */
	bool (*create_ours)(struct gl_contexts *contexts);
	bool (*bind_ours)(const struct gl_contexts *contexts);
	void (*unbind_ours)(const struct gl_contexts *contexts);

	void (*destroy_ours)(const struct gl_contexts *contexts);
};

extern const struct window_system egl_window_system, glx_window_system;

/* For an X-macro of function names: a member that points to one, and its look-up in `library`. */
// NOLINTBEGIN(bugprone-macro-parentheses): `name` is a member
#define DECLARE_FUNCTION(name) __typeof__(name) *name;
#define FIND_FUNCTION(name) found = found && (functions.name = (__typeof__(name) *)dlsym(library, #name));
// NOLINTEND(bugprone-macro-parentheses)
