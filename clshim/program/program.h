#pragma once

#include "clshim/platform/context.h"
#include "clshim/program/module.h"
#include "compiler/client/compile.h"

/* What a program is for one device. */
struct build {
	cl_build_status status;
	char *options, *log;
	struct blob binary;
	enum binary_kind kind;
	struct module *module; /* once it is executable */
};

enum program_origin {
	PROGRAM_FROM_SOURCE,
	PROGRAM_FROM_IL,
	PROGRAM_FROM_BINARY,
	PROGRAM_FROM_LINK,
};

struct _cl_program {
	struct object object;
	cl_context context;
	cl_device_id devices[MAX_DEVICES];
	cl_uint device_count;
	enum program_origin origin;
	struct blob source; /* with a NUL after it */
	struct blob il;

	pthread_mutex_t lock;             /* for what follows; not held while the compiler runs */
	struct build builds[MAX_DEVICES]; /* by the device's index */
	struct blob specialized;          /* the il, with the constants that were set */
	cl_uint kernel_count;
	bool has_argument_info; /* a code object always has it, but the specification wants it asked for */
};

cl_int check_program(cl_program program);

/* `devices` are among the context's. The caller passes *out to object_publish(), after a failure too. */
cl_int program_create(cl_context context, enum program_origin origin, cl_uint device_count, const cl_device_id *devices,
                      cl_program *out);

/* Each device is one of `allowed`. With a count of 0 the list must be NULL. */
cl_int check_device_list(cl_uint count, const cl_device_id *list, cl_uint allowed_count, const cl_device_id *allowed);

/* The module of the first device that has one. The caller holds the lock. */
cl_int program_any_module(cl_program program, const struct module **out);

/* What a build of a program from SPIR-V compiles. The caller frees it. */
cl_int program_copy_specialized(cl_program program, struct blob *out);

/* A NUL follows the copy. */
cl_int copy_blob(const void *data, size_t size, struct blob *out);

void build_clear(struct build *build);

/* NULL unless kernels can be made from it. A code object that the application gave needs no build. */
static inline const struct module *build_executable(const struct build *build)
{
	return build->status == CL_BUILD_IN_PROGRESS ? NULL : build->module;
}
