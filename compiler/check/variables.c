/* Private variables that are read before they are written. */
#include <string.h>

#include "compiler/check/pass.h"

#define WATCH_FUNCTION "check.watch"

static bool is_scalar_in_register(LLVMValueRef variable)
{
	LLVMTypeRef type = LLVMGetAllocatedType(variable);
	if (is_kind(type, LLVMArrayTypeKind) || is_kind(type, LLVMStructTypeKind))
		return false;
	for_each_use (use, variable) {
		LLVMValueRef user = LLVMGetUser(use);
		if (!is_plain_access(user) || accessed_type(user) != type ||
		    (LLVMIsAStoreInst(user) && LLVMGetOperand(user, 0) == variable))
			return false;
	}
	return true;
}

/* Parameters start with a value, and clang's own variables are not the programmer's business. */
static bool is_declared(LLVMValueRef variable)
{
	const char *name = ir_name(variable);
	return *name && !strstr(name, ".addr") && !text_starts_with(name, "retval") && name[0] != '.';
}

/* Only the work-item that it comes from need have a value. */
static bool is_broadcast(LLVMValueRef load)
{
	struct array users = users_of(load);
	const char *name = users.count == 1 ? builtin_name(users.items[0]) : NULL;
	return name && strstr(name, "_broadcast") && LLVMGetOperand(users.items[0], 0) == load;
}

/* Clang sets some elements of a vector by loading and storing all of it. */
static bool is_part_of_a_store(LLVMValueRef load)
{
	LLVMValueRef next = LLVMGetNextInstruction(load);
	while (LLVMIsAInsertElementInst(next) || LLVMIsAShuffleVectorInst(next))
		next = LLVMGetNextInstruction(next);
	return is_vector(LLVMTypeOf(load)) && LLVMIsAStoreInst(next) &&
	       accessed_pointer(next) == accessed_pointer(load);
}

/* A vector counts as written once any element is. A second variable says whether the first was written. Where that is
 * plain to see, it folds away. */
static void watch_scalar(LLVMValueRef variable)
{
	LLVMValueRef watch = declare_function(
	        WATCH_FUNCTION, LLVMFunctionType(unit.none, (LLVMTypeRef[]){ unit.i1, unit.pointer }, 2, false));
	struct array accesses = users_of(variable);
	LLVMValueRef start = variable;
	while (LLVMIsAAllocaInst(start))
		start = LLVMGetNextInstruction(start);
	build_before(start);
	LLVMValueRef written = build_variable(unit.i1);
	LLVMBuildStore(unit.builder, LLVMConstNull(unit.i1), written);
	LLVMBuildStore(unit.builder, LLVMConstNull(LLVMGetAllocatedType(variable)), variable);
	LLVMValueRef name = LLVMBuildGlobalString(
	        unit.builder, text_format("%.*s", (int)strcspn(ir_name(variable), "."), ir_name(variable)), "");
	array_for_each (LLVMValueRef, access, &accesses) {
		if (LLVMIsAStoreInst(access)) {
			build_after(access);
			LLVMBuildStore(unit.builder, LLVMConstAllOnes(unit.i1), written);
		} else if (!is_broadcast(access) && !is_part_of_a_store(access)) {
			build_before(access);
			build_call(watch, (LLVMValueRef[]){ build_read(written), name });
		}
	}
}

void watch_scalar_variables(LLVMValueRef function)
{
	for_each_instruction (variable, LLVMGetEntryBasicBlock(function))
		if (LLVMIsAAllocaInst(variable) && is_declared(variable) && is_scalar_in_register(variable))
			watch_scalar(variable);
}

void drop_needless_watches(void)
{
	LLVMValueRef watch = LLVMGetNamedFunction(unit.module, WATCH_FUNCTION);
	struct array uses = watch ? users_of(watch) : (struct array){ 0 };
	array_for_each (LLVMValueRef, call, &uses)
		if (LLVMGetOperand(call, 0) == LLVMConstAllOnes(unit.i1))
			LLVMInstructionEraseFromParent(call);
}

bool instrument_watch(LLVMValueRef call)
{
	if (!calls(call, WATCH_FUNCTION))
		return false;
	size_t length;
	struct site site = {
		.fields = { .operation = OPERATION_READ, .origin = ORIGIN_VARIABLE },
		.origin_name = LLVMGetAsString(LLVMGetInitializer(LLVMGetOperand(call, 1)), &length),
	};
	build_before(call);
	CALL_HOOK(unit.none, use_variable, const_i64(site_add(call, site)), LLVMGetOperand(call, 0));
	LLVMInstructionEraseFromParent(call);
	return true;
}

static void set_unwritten(LLVMValueRef variable, bool is_unwritten)
{
	CALL_HOOK(unit.none, set_unwritten, variable, const_i64(size_of(LLVMGetAllocatedType(variable))),
	          const_i64(is_unwritten));
}

/* The marks go when the function returns, since what lies there next may be written by code without hooks. */
void watch_memory_variable(LLVMValueRef variable)
{
	build_after(variable);
	set_unwritten(variable, true);
	for_each_block (block, function_of(variable)) {
		if (!LLVMIsAReturnInst(LLVMGetBasicBlockTerminator(block)))
			continue;
		build_before(LLVMGetBasicBlockTerminator(block));
		set_unwritten(variable, false);
	}
}
