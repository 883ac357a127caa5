/* From the module that Khronos's translator makes, which is for the target spir64, to one like those of our front end.
 */
#pragma once

#include "compiler/ir/edit.h"
#include "util/blob.h"

/* As SPIR numbers them, and as a kernel's metadata does for every target. A private pointer becomes a generic one. */
#define SPIR_CONSTANT_SPACE 2
#define SPIR_GENERIC_SPACE 4

struct adoption {
	LLVMTargetMachineRef machine;
	bool is_for_gpu, keeps_debug_info, needs_uniform_groups, divides_exactly;
};

/* simplify.c: the module for the translator. The given one has no spirv_problem(). */
struct blob simplify_spirv(struct blob module);

/* adopt.c: takes the module, and returns another. Reports a failure, and then returns NULL. */
LLVMModuleRef adopt_module(LLVMModuleRef module, const struct adoption *adoption);

/* address_spaces.c: the same for this one step. */
LLVMModuleRef renumber_address_spaces(LLVMModuleRef module, bool local_becomes_generic);

/* symbols.c: gives the built-in functions of unit.module the symbols that our libraries have. */
void rename_builtins(bool is_for_gpu);

/* gpu.c: the first is for before the address spaces are renumbered, the second for after. */
void mark_local_variables(LLVMModuleRef module);
void adapt_to_gpu(const struct adoption *adoption);
