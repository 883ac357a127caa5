/* The address that an x86-64 instruction was about to use, for the faults of which the processor does not tell it. */
#pragma once

#include <stdint.h>
#include <ucontext.h>

/* 0 if it cannot be told, as for a gather. It is safe in a signal handler. */
uintptr_t operand_address(const mcontext_t *machine);
