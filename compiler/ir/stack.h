/* How much stack a function needs for its variables, with those of the functions that it calls. */
#pragma once

#include "compiler/ir/edit.h"

struct stack_need {
	uint64_t bytes; /* along the deepest chain of calls. What code generation spills comes on top. */
	/* If there is no such bound, the function at fault and what it does, such as "is recursive". */
	LLVMValueRef unbounded;
	const char *reason;
};

struct stack_need stack_need_of(LLVMValueRef function);

/* Of an alloca with a constant count. */
uint64_t variable_bytes(LLVMValueRef variable);
