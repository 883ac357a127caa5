#pragma once

#include "clshim/api/destructors.h"
#include "clshim/api/properties.h"
#include "clshim/platform/device.h"
#include "clshim/platform/svm_table.h"

typedef void(CL_CALLBACK *context_notify_fn)(const char *text, const void *private_info, size_t size, void *user_data);

struct _cl_context {
	struct object object;
	cl_device_id devices[MAX_DEVICES];
	cl_uint device_count;
	bool has_gpu;
	uint64_t serial; /* never that of another, even of one that is gone */
	struct properties properties;
	context_notify_fn notify;
	void *notify_data;
	struct destructors destructors;
	struct share_group *share_group; /* NULL unless it shares with GL */
	struct svm_table svm;
	cl_command_queue default_queues[MAX_DEVICES]; /* by the device's index; see commands/queue.c */
};

cl_int check_context(cl_context context);

/* Refuses a device that is not among `devices` with CL_INVALID_DEVICE. */
cl_int check_device_among(cl_device_id device, const cl_device_id *devices, cl_uint count);

/* Refuses with CL_INVALID_CONTEXT unless the two are one. */
cl_int check_same_context(cl_context expected, cl_context actual, const char *noun);

/* Tells the log and the application's callback why a command failed. */
void context_report_failure(cl_context context, const char *cause);
