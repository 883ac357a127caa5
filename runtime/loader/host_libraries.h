/* The libraries whose functions a host code object may call. Each is loaded when first needed. */
#pragma once

#include "util/macros.h"

/* Searches libc, libm, libgcc_s and libmvec, in that order. */
bool host_libraries_find(const char *name, uint64_t *address);

/* Only once no host code object is loaded. */
void host_libraries_close(void);
