/* A scenario's OpenCL calls, checked. */
#pragma once

#include "tools/rig/rig.h"

/* Makes the context and an in-order queue. Unless `file` is NULL, it also builds that file of kernels/. */
void rig_open(struct rig *rig, const char *file);
cl_program rig_build(struct rig *rig, const char *file, const char *options);

void rig_check(struct rig *rig, cl_int error, const char *call);
#define CHECK(rig, call) rig_check(rig, call, #call)

cl_command_queue rig_new_queue(struct rig *rig, cl_command_queue_properties properties);
cl_kernel rig_new_kernel(struct rig *rig, cl_program program, const char *name);
cl_event rig_new_user_event(struct rig *rig);
cl_mem rig_new_buffer(struct rig *rig, cl_mem_flags flags, size_t bytes, void *host);

/* Zeroed fine-grained memory with atomics. */
void *rig_new_shared(struct rig *rig, size_t bytes);

tandem_channel *rig_new_channel(struct rig *rig, tandem_channel_config config, bool is_shared);

struct argument {
	const void *value;
	size_t size; /* 0 if `value` is an SVM pointer */
};

#define BY_VALUE(variable) { &(variable), sizeof(variable) }
#define SHARED(pointer) { (pointer), 0 }

struct launch {
	cl_command_queue queue;    /* NULL for the rig's */
	size_t groups, group_size; /* 0 for 1 */
	const cl_event *after;
	cl_uint after_count;
	cl_event *event;
	struct argument arguments[8];
};

/* Enqueues the kernel and flushes its queue. */
void rig_launch(struct rig *rig, cl_kernel kernel, struct launch launch);

cl_int rig_event_status(struct rig *rig, cl_event event);

/* The first word of a buffer, read through `queue`. */
uint32_t rig_read_word(struct rig *rig, cl_command_queue queue, cl_mem buffer);
