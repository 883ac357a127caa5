/* What the parts of the pass share. */
#pragma once

#include "compiler/ir/edit.h"
#include "compiler/shared/check_abi.h"

#define NOTE_FUNCTION "__tandem_check_note" /* of tandem/channel/checker.h */

/* hooks.c. Each argument is an integer or a pointer. The builder must stand where the call belongs. */
#define CALL_HOOK(result, name, ...)                                                                                   \
	call_hook(result, offsetof(struct check_hooks, name), (LLVMValueRef[]){ __VA_ARGS__, NULL })
LLVMValueRef call_hook(LLVMTypeRef result, size_t offset, LLVMValueRef *arguments);
LLVMValueRef hooks_variable(void);
LLVMValueRef as_word(LLVMValueRef value); /* the bits of a number or pointer */
LLVMValueRef from_word(LLVMValueRef word, LLVMTypeRef type);

/* sites.c */
struct site {
	struct check_site fields;
	const char *origin_name;
};

/* Returns the number of the new site, which has the place of `instruction`. */
uint32_t site_add(LLVMValueRef instruction, struct site site);
void sites_finish(void);
LLVMValueRef sites_table(void);

/* origins.c. Fills in the site's origin, and returns its address. */
LLVMValueRef find_origin(LLVMValueRef pointer, struct site *site);
/* The arguments and variables to which the ways through phis and selects lead. None if one leads elsewhere. */
struct array find_roots(LLVMValueRef pointer);
/* Which of them it comes from when the kernel runs. This moves the builder. */
LLVMValueRef build_root_index(LLVMValueRef pointer, const struct array *roots);
/* Like find_origin(), for the array in a structure or array that `pointer` is a subscript of. NULL if it is none. */
LLVMValueRef find_member(LLVMValueRef pointer, struct site *site);

/* accesses.c. Returns the pointer to use in place of `pointer`, for an access that comes at `instruction`. */
LLVMValueRef check_range(LLVMValueRef instruction, LLVMValueRef pointer, LLVMValueRef bytes, struct check_site fields);
void instrument_access(LLVMValueRef load_or_store);
void instrument_transfer(LLVMValueRef memory_intrinsic);

/* lanes.c. Clang moves a whole vector where the source names some of its elements. */
uint16_t lanes_used(LLVMValueRef vector);
/* The load whose other elements a store puts back, or NULL. */
LLVMValueRef lanes_changed(LLVMValueRef store, uint16_t *lanes);

/* atomics.c. Each returns whether the instruction was of its kind. */
bool instrument_atomic_instruction(LLVMValueRef instruction);
bool instrument_atomic_call(LLVMValueRef call, const char *name);
enum operation atomic_operation_of(LLVMValueRef instruction); /* OPERATION_NONE if it is no atomic */

/* builtins.c */
struct pointee {
	unsigned bytes;
	bool is_unsigned, is_float;
};

const char *builtin_name(LLVMValueRef call); /* as the source has it; NULL for a function of the program */
struct pointee first_pointee(LLVMValueRef call);
void instrument_call(LLVMValueRef call);

/* enqueue.c. Returns whether the call was of its kind. */
bool instrument_enqueue_call(LLVMValueRef call, const char *name);

/* loops.c. Marks the exits of the function's loops that poll, and afterwards describes each poll's loop. */
void instrument_loops(LLVMValueRef function);
void describe_loop(LLVMValueRef poll, struct check_site *fields);

/* variables.c */
void watch_scalar_variables(LLVMValueRef function); /* before they become registers */
void drop_needless_watches(void);
bool instrument_watch(LLVMValueRef instruction); /* false if it is none */
void watch_memory_variable(LLVMValueRef variable);
