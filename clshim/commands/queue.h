#pragma once

#include "clshim/scheduler/command.h"

cl_int check_queue(cl_command_queue queue);
cl_int check_host_queue(cl_command_queue queue);

bool is_device_queue(cl_command_queue queue);

/* With a reference, or NULL. */
cl_command_queue queue_hold_default(cl_context context, cl_device_id device);
