#include "clshim/gl_context/share_group.h"

#include <CL/cl_gl.h>
#include <stdlib.h>

#include "clshim/gl_context/window_system.h"
#include "util/thread.h"

struct share_group {
	const struct window_system *system;
	struct gl_contexts contexts;
	struct gl gl;
	pthread_mutex_t lock; /* a GL context is bound to one thread at a time */
};

struct errand {
	struct share_group *group;
	cl_int (*run)(const struct errand *errand);
	gl_work_fn *work;
	void *argument;
	const char *call; /* for the log */
	cl_int result;
};

bool is_gl_property(cl_properties name)
{
	return name == CL_GL_CONTEXT_KHR || name == CL_EGL_DISPLAY_KHR || name == CL_GLX_DISPLAY_KHR ||
	       name == CL_WGL_HDC_KHR || name == CL_CGL_SHAREGROUP_KHR;
}

/* Leaves `system` NULL if no GL context is named. */
static cl_int read_properties(const struct properties *properties, struct share_group *group)
{
	properties_for_each (pair, properties) {
		if (!is_gl_property(pair[0]) || !pair[1])
			continue;
		if (pair[0] == CL_GL_CONTEXT_KHR) {
			group->contexts.theirs = (void *)pair[1];
			continue;
		}
		if (pair[0] == CL_WGL_HDC_KHR || pair[0] == CL_CGL_SHAREGROUP_KHR)
			return refuse(CL_INVALID_OPERATION, "only EGL and GLX contexts can be shared");
		if (group->system)
			return refuse(CL_INVALID_OPERATION, "both an EGL and a GLX display are given");
		group->system = pair[0] == CL_EGL_DISPLAY_KHR ? &egl_window_system : &glx_window_system;
		group->contexts.display = (void *)pair[1];
	}
	if (!group->system && !group->contexts.theirs)
		return CL_SUCCESS;
	if (!group->system || !group->contexts.theirs)
		return refuse(CL_INVALID_GL_SHAREGROUP_REFERENCE_KHR,
		              "sharing needs both CL_GL_CONTEXT_KHR and a display; was a GL context current?");
	return group->system->check(&group->contexts);
}

cl_int share_group_check(const struct properties *properties, bool *named)
{
	struct share_group group = { 0 };
	TRY(read_properties(properties, &group));
	*named = group.system;
	return CL_SUCCESS;
}

static void *errand_thread(void *argument)
{
	struct errand *errand = argument;
	current_call = errand->call;
	errand->result = errand->run(errand);
	return NULL;
}

static cl_int run_errand(struct errand errand)
{
	errand.call = current_call;
	pthread_t thread;
	pthread_mutex_lock(&errand.group->lock);
	if (thread_start(&thread, "tandem-cl-gl", 0, errand_thread, &errand))
		errand.result = refuse(CL_OUT_OF_RESOURCES, "cannot start a thread for GL");
	else
		pthread_join(thread, NULL);
	pthread_mutex_unlock(&errand.group->lock);
	return errand.result;
}

static cl_int find_gl_functions(struct share_group *group)
{
#define FIND(name)                                                                                                     \
	if (!(group->gl.name = (__typeof__(gl##name) *)group->system->find_function("gl" #name)))                      \
		return refuse(CL_INVALID_OPERATION, "this GL driver lacks gl" #name);
	GL_FUNCTIONS(FIND)
#undef FIND
	return CL_SUCCESS;
}

static cl_int create_ours(const struct errand *errand)
{
	struct share_group *group = errand->group;
	if (!group->system->create_ours(&group->contexts))
		return refuse(CL_INVALID_OPERATION, "the GL driver refuses a second context in this share group");
	group->system->unbind_ours(&group->contexts); /* frees what the window system keeps for this thread */
	return CL_SUCCESS;
}

cl_int share_group_open(const struct properties *properties, struct share_group **out)
{
	struct share_group wanted = { .lock = PTHREAD_MUTEX_INITIALIZER };
	TRY(read_properties(properties, &wanted));
	if (!wanted.system)
		return CL_SUCCESS;
	TRY(find_gl_functions(&wanted));
	struct share_group *group = *out = malloc(sizeof(*group));
	if (!group)
		return out_of_host_memory();
	*group = wanted;
	return run_errand((struct errand){ .group = group, .run = create_ours });
}

void share_group_close(struct share_group *group)
{
	if (group && group->contexts.ours)
		group->system->destroy_ours(&group->contexts);
	free(group);
}

bool share_group_is_current(const struct share_group *group)
{
	return group->system->theirs_is_current(&group->contexts);
}

void share_group_finish_theirs(const struct share_group *group)
{
	if (share_group_is_current(group))
		group->gl.Finish();
}

static cl_int work_in_our_context(const struct errand *errand)
{
	struct share_group *group = errand->group;
	const struct gl *gl = &group->gl;
	if (!group->system->bind_ours(&group->contexts))
		return refuse(CL_OUT_OF_RESOURCES, "cannot bind our GL context; has its display been closed?");
	gl->PixelStorei(GL_PACK_ALIGNMENT, 1);
	gl->PixelStorei(GL_UNPACK_ALIGNMENT, 1);

	cl_int result = errand->work(gl, errand->argument);
	gl->Finish();
	GLenum error = gl->GetError();
	group->system->unbind_ours(&group->contexts);
	if (result == CL_SUCCESS && error != GL_NO_ERROR)
		return refuse(error == GL_OUT_OF_MEMORY ? CL_OUT_OF_RESOURCES : CL_INVALID_GL_OBJECT,
		              "GL reports error 0x%x; is the object mapped?", error);
	return result;
}

cl_int share_group_run(struct share_group *group, gl_work_fn *work, void *argument)
{
	return run_errand(
	        (struct errand){ .group = group, .run = work_in_our_context, .work = work, .argument = argument });
}
