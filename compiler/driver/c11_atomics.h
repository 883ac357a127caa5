/* cl_amd_c11_atomics. Its names come from a header that only a program that enables it gets, so that other OpenCL 1.x
 * programs may use them as they like. */
#pragma once

#include <stdbool.h>

#include "util/blob.h"

#define C11_ATOMICS_HEADER "c11_atomics.h"

bool c11_atomics_mentioned(struct blob source);
bool c11_atomics_enabled(struct blob preprocessed);
