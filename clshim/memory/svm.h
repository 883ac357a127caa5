/* Shared virtual memory: the allocations of a context. */
#pragma once

#include "clshim/platform/context.h"

/* How many bytes of an allocation lie at and after `pointer`: 0 if it points into none. */
size_t svm_bytes_from(cl_context context, const void *pointer);

/* Logs and ignores a pointer that clSVMAlloc() did not return. */
void svm_free(cl_context context, void *pointer);

void svm_free_all(cl_context context);
