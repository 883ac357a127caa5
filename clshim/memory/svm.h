/* Shared virtual memory: the allocations of a context. */
#pragma once

#include "clshim/platform/context.h"

/* Logs and ignores a pointer that clSVMAlloc() did not return. */
void svm_free(cl_context context, void *pointer);
