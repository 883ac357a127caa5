/* Our way into the GL objects of a context: a second GL context in their share group, which each use binds on a
 * new thread. So the application's context is never bound, and none of its state changes. */
#pragma once

#include "clshim/api/properties.h"
#include "clshim/gl_context/functions.h"

struct share_group;

bool is_gl_property(cl_properties name);

/* Checks the GL properties of the list. `named` says whether they name a GL context at all. */
MUST_CHECK cl_int share_group_check(const struct properties *properties, bool *named);

/* Gives NULL if the properties name no GL context. */
MUST_CHECK cl_int share_group_open(const struct properties *properties, struct share_group **out);
void share_group_close(struct share_group *group); /* NULL is ignored */

bool share_group_is_current(const struct share_group *group);

/* Waits for the application's GL commands, if its context is current in the calling thread. */
void share_group_finish_theirs(const struct share_group *group);

/* Calls `work` with our context bound, and returns when GL has finished what it asked for. */
typedef cl_int gl_work_fn(const struct gl *gl, void *argument);
MUST_CHECK cl_int share_group_run(struct share_group *group, gl_work_fn *work, void *argument);
