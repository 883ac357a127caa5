/* Helpers over LLVM-C for the driver and the targets. */
#pragma once

#include <llvm-c/Core.h>
#include <llvm-c/Error.h>
#include <llvm-c/TargetMachine.h>
#include <stdbool.h>

#include "util/macros.h"

/* Newer clangs move a kernel's body into an ordinary function of this name, which has the kernel's metadata too. */
#define KERNEL_BODY_PREFIX "__clang_ocl_kern_imp_"

// NOLINTBEGIN(bugprone-macro-parentheses): the first parameter is being declared
#define ir_for_each_function(function, module)                                                                         \
	for (LLVMValueRef function = LLVMGetFirstFunction(module); function; function = LLVMGetNextFunction(function))
#define ir_for_each_instruction(instruction, function)                                                                 \
	for (LLVMValueRef instruction = ir_first_instruction(function); instruction;                                   \
	     instruction = ir_next_instruction(instruction))
// NOLINTEND(bugprone-macro-parentheses)

/* Go through all the blocks of a function. A declaration has no instructions. */
LLVMValueRef ir_first_instruction(LLVMValueRef function);
LLVMValueRef ir_next_instruction(LLVMValueRef instruction);

/* Visits each function, variable and alias. */
void ir_visit_globals(LLVMModuleRef module, void (*visit)(LLVMValueRef global, void *context), void *context);

const char *ir_name(LLVMValueRef value);
void ir_set_name(LLVMValueRef value, const char *name);
/* What the source calls an overloaded function. NULL for any other symbol. */
const char *ir_overloaded_name(const char *symbol);
/* For messages: without what overloading and the compiler have added. */
const char *ir_source_name(LLVMValueRef function);

LLVMValueRef ir_function_metadata(LLVMValueRef function, const char *kind); /* a node, or NULL */
bool ir_is_kernel(LLVMValueRef function);

/* Makes a debugger stop in a kernel's body, not in the function that clang wraps around it. */
void ir_debug_bodies_as_kernels(LLVMModuleRef module);

/* Replaces a string attribute of a function. A null `value` removes it. */
void ir_set_function_attribute(LLVMValueRef function, const char *key, const char *value);

/* `passes` is a pipeline as opt takes it. */
MUST_CHECK bool ir_run_passes(LLVMModuleRef module, LLVMTargetMachineRef machine, const char *passes);
/* Reports what LLVM says of a run of `passes`, unless that is success. */
MUST_CHECK bool ir_check_passes(LLVMErrorRef error, const char *passes);

void ir_use_layout_of(LLVMModuleRef module, LLVMTargetMachineRef machine);

/* Makes a machine for position-independent code. Reports a failure, and then returns NULL. */
LLVMTargetMachineRef ir_create_machine(const char *triple, const char *processor, const char *features,
                                       LLVMCodeGenOptLevel level);
