/* A trial's OpenCL objects. Whatever goes wrong fails the trial. */
#pragma once

#include "tools/bench/trial.h"

struct session {
	struct trial *trial;
	cl_device_id device;
	cl_context context;
	cl_command_queue queue;
	cl_kernel kernel;
};

/* Builds `source`, unless it is NULL, and creates its kernel `name`. */
struct session session_open(struct trial *trial, const char *source, const char *name, const char *options);

cl_command_queue session_new_queue(const struct session *session);

/* A buffer with a copy of `content`, or with zeros if that is NULL. */
cl_mem session_new_buffer(const struct session *session, size_t bytes, const void *content);

/* A program of `count` empty kernels. A name lasts until the next call. */
cl_program session_build_numbered_kernels(const struct session *session, size_t count);
const char *numbered_kernel(size_t number);

/* Zeroed host memory. */
void *session_allocate(const struct session *session, size_t bytes);

void session_check(const struct session *session, cl_int error, const char *call);
#define CHECK(session, call) session_check(session, call, #call)
