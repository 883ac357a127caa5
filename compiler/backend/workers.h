/* Using every core. Workers are processes, since an LLVM context serves one thread. */
#pragma once

#include <stdbool.h>

#include "util/blob.h"

/* Has written to the build log if it fails. */
typedef bool work_fn(unsigned index, void *context, struct blob *result);

/* Calls `work` with each index below `count`, in that order, each time in a new copy of this process, but the last
 * time in this one. If a copy crashes, so does this process. */
bool run_workers(unsigned count, work_fn *work, void *context, struct blob *results);
