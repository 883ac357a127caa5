/* Rows for whole programs. A program is an executable file that uses OpenCL and writes its results to standard output,
 * as floats. Each round runs it once under the meter, with empty caches. */
#pragma once

#include "tools/bench/rows.h"

#define MAX_PROGRAMS 32

/* A row for each program in `folder`. Reports an error and returns NULL if there are none, or too many. */
const struct row *programs_find(const char *folder, size_t *count);
