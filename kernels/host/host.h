/* What the compiler provides to the host's built-in functions. */
#pragma once

#include "kernels/abi/host_kernel.h"
#include "kernels/builtins/builtins.h"
#include "kernels/host/item_values.h"

#define DECLARE_32(enumerator, name) __attribute__((const)) uint __tandem_item_##name(void);
#define DECLARE_64(enumerator, name) __attribute__((const)) ulong __tandem_item_##name(void);
#define DECLARE_POINTER(enumerator, name) __attribute__((const)) void *__tandem_item_##name(void);
ITEM_VALUES_32(DECLARE_32)
ITEM_VALUES_64(DECLARE_64)
ITEM_POINTERS(DECLARE_POINTER)

/* The compiler cuts the kernel into regions here. */
void __tandem_barrier(void);
