/* What a code object tells the runtime: see kernels/abi/host_kernel.h. */
#pragma once

#include "compiler/host/kernel/kernel.h"

/* Where in the kernarg segment the launcher puts `value`. False if the kernel does not use it. */
bool hidden_argument_offset(const struct kernel *kernel, enum item_value value, uint32_t *offset);

/* False, with a message, if the kernel needs more memory than a descriptor can ask for. */
bool add_descriptor(const struct kernel *kernel);
void add_notes(const struct array *kernels);
