/* Showing a debugger the variables that do not stay on the stack: those in local memory, and all those of a kernel
 * with barriers. Each gets a *signpost*, a word on the stack that holds its address, and the debug information names
 * that. Every region sets the signposts anew. */
#pragma once

#include "compiler/ir/edit.h"

bool has_debug_information(void);

/* Before any optimisation. A variable with a signpost stays in memory, and so is up to date at every barrier. */
void add_signposts(void);

bool is_signpost(LLVMValueRef variable);

/* Once the variables have their places, and before the function is cut into regions: sets each signpost where its
 * address is made, so that neither is carried across a barrier. */
void gather_signposts(LLVMValueRef function);

/* After the cut: moves them to the entry block, which all regions share. */
void hoist_signposts(LLVMValueRef function);
