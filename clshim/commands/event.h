#pragma once

#include "clshim/scheduler/command.h"

/* `queue` is NULL for a user event. NULL if out of memory. */
cl_event event_create(cl_context context, cl_command_queue queue, cl_command_type type);

bool is_event(cl_event event);

/* See <tandem/cl_ext.h>. */
cl_int clStopKernelTANDEM(cl_event event);
