/* Buffers and SVM allocations, as the other wrappers need them. */
#pragma once

#include "check/kernel/launch.h"
#include "check/opencl/layer.h"

/* The caller of both holds the lock, and gets no reference. ARGUMENT_UNKNOWN for what is no buffer. */
struct argument argument_of_buffer(cl_mem buffer);
struct argument argument_of_pointer(const void *pointer);

/* 0 if it is no buffer that the checker knows. */
struct touch in_buffer(enum touch_kind kind, cl_mem buffer, size_t offset, size_t bytes);
/* Takes note of a buffer or image, which may be NULL, and returns it. */
cl_mem made_object(cl_mem handle, const char *call, cl_mem parent, const void *contents);
uintptr_t buffer_address(cl_mem buffer, size_t offset);

/* Keeps a freed SVM allocation from the driver for a while, so that a late use finds it. False if it is none. The
 * caller holds the lock. */
bool svm_keep(uintptr_t address);

/* For the application's code that the driver calls once it has done with some memory. Takes the lock. */
struct callback callback_after_everything(void);
