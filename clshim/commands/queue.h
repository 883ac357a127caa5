#pragma once

#include "clshim/scheduler/command.h"

cl_int check_queue(cl_command_queue queue);
