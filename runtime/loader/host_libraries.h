/* The libraries whose functions a host code object may call. Each is loaded when first needed. */
#pragma once

#include "util/macros.h"

/* Searches libmvec for a vector function, and libc, libm and libgcc_s, in that order, for any other. */
bool host_libraries_find(const char *name, uint64_t *address);

/* Only once no host code object is loaded. */
void host_libraries_close(void);
