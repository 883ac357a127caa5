/* The blocks of malloc(), which a kernel may be handed on a device with system SVM. */
#pragma once

#include "check/model/allocation.h"

/* Makes an allocation of the block that starts at `address`. NULL if none does. The caller holds the lock. */
struct allocation *heap_adopt(uintptr_t address);

/* The C library's free(). Its first call looks it up, which must not happen while dlsym() has an error to free. */
void heap_free(void *memory);
