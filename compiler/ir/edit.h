/* Reading and editing IR: what LLVM-C lacks, or says at length. */
#pragma once

#include <llvm-c/Core.h>
#include <llvm-c/Target.h>
#include <llvm-c/TargetMachine.h>

#include "compiler/ir/ir.h"
#include "compiler/ir/scratch.h"
#include "compiler/ir/text.h"

/* The module that is being lowered. The process lowers just one. */
extern struct unit {
	LLVMModuleRef module;
	LLVMContextRef context;
	LLVMTargetMachineRef machine;
	LLVMTargetDataRef layout;
	LLVMBuilderRef builder;
	LLVMTypeRef i1, i8, i32, i64, pointer, none;
} unit;

void unit_begin(LLVMModuleRef module, LLVMTargetMachineRef machine);

#define DIMENSIONS 3

/* As both targets number them. On the host a private pointer is a generic one. */
#define GENERIC_ADDRESS_SPACE 0
#define GLOBAL_ADDRESS_SPACE 1
#define LOCAL_ADDRESS_SPACE 3
#define CONSTANT_ADDRESS_SPACE 4

// NOLINTBEGIN(bugprone-macro-parentheses): the first parameter is being declared
/* The current instruction may be erased. */
#define for_each_instruction(instruction, block)                                                                       \
	for (LLVMValueRef instruction = LLVMGetFirstInstruction(block), instruction##_next;                            \
	     instruction && (instruction##_next = LLVMGetNextInstruction(instruction), true);                          \
	     instruction = instruction##_next)
#define for_each_block(block, function)                                                                                \
	for (LLVMBasicBlockRef block = LLVMGetFirstBasicBlock(function); block; block = LLVMGetNextBasicBlock(block))
#define for_each_in_function(instruction, function)                                                                    \
	for_each_block (instruction##_block, function)                                                                 \
		for_each_instruction (instruction, instruction##_block)
#define for_each_phi(phi, block)                                                                                       \
	for (LLVMValueRef phi = LLVMGetFirstInstruction(block); LLVMIsAPHINode(phi); phi = LLVMGetNextInstruction(phi))
#define for_each_use(use, value) for (LLVMUseRef use = LLVMGetFirstUse(value); use; use = LLVMGetNextUse(use))
// NOLINTEND(bugprone-macro-parentheses)

/* Values and types */
bool name_starts_with(LLVMValueRef value, const char *prefix);
LLVMValueRef const_i32(int64_t value);
LLVMValueRef const_i64(int64_t value);
LLVMValueRef const_like(LLVMTypeRef type, int64_t value); /* in each element of a vector */
uint64_t size_of(LLVMTypeRef type);
bool is_vector(LLVMTypeRef type);
bool fills_its_bytes(LLVMTypeRef type);
bool is_kind(LLVMTypeRef type, LLVMTypeKind kind);
LLVMTypeRef element_type(LLVMTypeRef type); /* a scalar is its own element */
unsigned element_count(LLVMTypeRef type);
LLVMTypeRef with_element(LLVMTypeRef type, LLVMTypeRef element);
struct array users_of(LLVMValueRef value); /* a copy, in which a user may come twice */
unsigned parameter_number(LLVMValueRef parameter);

/* Instructions */
LLVMValueRef function_of(LLVMValueRef instruction);
LLVMValueRef callee_of(LLVMValueRef value); /* NULL unless `value` calls a function by name */
bool calls(LLVMValueRef value, const char *name_prefix);
LLVMValueRef incoming_value(LLVMValueRef phi, LLVMBasicBlockRef from);
LLVMValueRef accessed_pointer(LLVMValueRef instruction); /* NULL unless it loads, stores or is an atomic update */
LLVMValueRef base_pointer(LLVMValueRef pointer);         /* what is left without its offsets */
LLVMTypeRef accessed_type(LLVMValueRef load_or_store);
bool is_plain_access(LLVMValueRef instruction); /* a load or store that is neither atomic nor volatile */
bool is_division(LLVMOpcode opcode);            /* of integers, remainders included */
bool is_minimum_or_maximum(LLVMValueRef value); /* of integers */
bool is_simple_operation(LLVMValueRef value);   /* arithmetic, comparisons and the like, with no effect */
bool is_pure_call(LLVMValueRef call);           /* it only computes its result from its arguments */
bool is_mere_hint(LLVMValueRef instruction);
unsigned metadata_kind(const char *name);
void set_mark(LLVMValueRef instruction, const char *kind); /* metadata that has no contents */
void replace_instruction(LLVMValueRef instruction, LLVMValueRef value);

/* Attributes. `index` is LLVMAttributeFunctionIndex, or a parameter's number plus one. */
LLVMAttributeRef get_attribute(LLVMValueRef function, LLVMAttributeIndex index, const char *name);
void add_attribute(LLVMValueRef function, LLVMAttributeIndex index, const char *name, uint64_t value);
void remove_attribute(LLVMValueRef function_or_call, LLVMAttributeIndex index, const char *name);
void copy_attributes(LLVMValueRef to, LLVMValueRef from, LLVMAttributeIndex index);
bool function_is(LLVMValueRef function, const char *attribute);
void set_inlining(LLVMValueRef function, bool always);

/* Building, with unit.builder */
void build_at_end(LLVMBasicBlockRef block);
void build_at_start(LLVMBasicBlockRef block); /* after its phis */
void build_before(LLVMValueRef instruction);
void build_after(LLVMValueRef instruction); /* after the last phi, if it is one */
LLVMBasicBlockRef new_block(const char *name);
LLVMValueRef build_variable(LLVMTypeRef type); /* in the entry block, wherever the builder is */
LLVMValueRef build_read(LLVMValueRef variable);
LLVMValueRef build_load(LLVMTypeRef type, LLVMValueRef pointer); /* which need not be aligned */
LLVMValueRef build_load_at(LLVMTypeRef type, LLVMValueRef base, uint64_t offset);
LLVMValueRef build_offset(LLVMValueRef pointer, LLVMValueRef bytes);
LLVMValueRef build_advance(LLVMValueRef value, LLVMValueRef distance); /* of an integer or a pointer */
LLVMValueRef build_call(LLVMValueRef function, LLVMValueRef *arguments);
LLVMValueRef build_intrinsic(const char *name, LLVMTypeRef overload, LLVMValueRef *arguments);
LLVMValueRef build_assembly(LLVMTypeRef result, const char *text, const char *constraints, bool has_effects,
                            LLVMValueRef *arguments, unsigned count);
LLVMValueRef build_copy(LLVMValueRef instruction);
LLVMValueRef build_copy_with(LLVMValueRef instruction, LLVMValueRef *operands);
void build_likely_branch(LLVMValueRef condition, LLVMBasicBlockRef likely, LLVMBasicBlockRef unlikely);
/* `second` may be NULL. A negative pick gives poison. */
LLVMValueRef build_shuffle(LLVMValueRef first, LLVMValueRef second, const int *picks, unsigned count);
/* `count` elements from `first` on. Beyond the end they start again. */
LLVMValueRef build_slice(LLVMValueRef vector, unsigned first, unsigned count);
LLVMValueRef build_repeat(LLVMValueRef value, unsigned times); /* a vector, of a scalar or of a vector */

/* Functions and blocks */
LLVMValueRef new_function(const char *name, LLVMTypeRef type);
LLVMValueRef new_function_with_attributes_of(LLVMValueRef function, const char *name, LLVMTypeRef type);
/* With the parameters and attributes of `function`. */
LLVMValueRef new_function_like(LLVMValueRef function, const char *name, LLVMTypeRef result);
LLVMValueRef declare_function(const char *name, LLVMTypeRef type);
/* Adds the functions and aliases through which a call can reach one of `functions`. Returns them all as a set. */
struct map add_callers(struct array *functions);
bool block_calls_one_of(LLVMBasicBlockRef block, const struct map *functions);
/* Moves what comes before `instruction` into a new block, which is returned without a terminator. */
LLVMBasicBlockRef split_before(LLVMValueRef instruction);
/* A copy of the entry block, followed at once by `start` and what it reaches. If `start` is NULL, of everything. */
LLVMValueRef clone_function(LLVMValueRef function, const char *name, LLVMBasicBlockRef start);
void move_body(LLVMValueRef to, LLVMValueRef from); /* with its lines. The parameters are left to the caller */
LLVMValueRef *metadata_operands(LLVMValueRef function, const char *kind); /* NULL if it has no such metadata */
/* Of "reqd_work_group_size" or "work_group_size_hint". Leaves `sizes` alone if the kernel has none. */
void read_group_sizes(LLVMValueRef function, const char *kind, uint32_t sizes[DIMENSIONS]);
bool needs_uniform_groups(LLVMValueRef function);
bool verify_function(LLVMValueRef function); /* reports what is wrong */
bool run_function_passes(LLVMValueRef function, const char *passes);

#define INSTCOMBINE "instcombine<no-verify-fixpoint>"
