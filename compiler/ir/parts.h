/* Dividing a module into parts, whose code can be generated at the same time and then linked. */
#pragma once

#include "compiler/ir/edit.h"

#define MAX_PARTS 16

struct parts {
	unsigned count;
	struct array functions[MAX_PARTS]; /* the most work first */
};

/* A measure of the time that it takes to generate code for a function, with all that must be inlined into it. It is
 * about one for a scalar instruction. */
uint64_t work_of(LLVMValueRef function);

/* The parts depend on the module alone, so that every machine makes the same output. */
struct parts divide_module(LLVMModuleRef module);

/* Leaves only declarations of what the other parts define. The first part defines the variables. */
MUST_CHECK bool keep_part(LLVMModuleRef module, const struct parts *parts, unsigned index);
