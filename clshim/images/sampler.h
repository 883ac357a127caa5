#pragma once

#include "clshim/api/status.h"

/* Checks the sampler, and gives what a kernel takes for it. */
cl_int sampler_argument(cl_context context, cl_sampler sampler, uint64_t *bits);
