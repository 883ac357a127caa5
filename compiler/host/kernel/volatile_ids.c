/* Kernels for GPUs keep an id in a volatile variable, lest all that follows from it be hoisted into registers. Here
 * that would only hide that the lanes' addresses are adjacent. Nobody else can reach such a variable. */
#include "compiler/host/kernel/kernel.h"
#include "compiler/host/kernel/private_arrays.h"

#define MAX_DEPTH 8

static bool follows_from_ids(LLVMValueRef value, unsigned depth)
{
	if (!LLVMIsAInstruction(value))
		return LLVMIsAConstantInt(value) ||
		       (LLVMIsAArgument(value) && parameter_number(value) < ITEM_VALUE_COUNT);
	for (int i = 0; i < LLVMGetNumOperands(value); i++)
		if (depth > MAX_DEPTH || !follows_from_ids(LLVMGetOperand(value, i), depth + 1))
			return false;
	return is_simple_operation(value);
}

static bool only_holds_id(LLVMValueRef variable)
{
	for_each_use (use, variable) {
		LLVMValueRef user = LLVMGetUser(use);
		LLVMValueRef stored = LLVMIsAStoreInst(user) ? LLVMGetOperand(user, 0) : NULL;
		if (stored ? LLVMIsConstant(stored) || !follows_from_ids(stored, 0)
		           : !LLVMIsALoadInst(user) && !is_mere_hint(user))
			return false;
	}
	return is_kind(LLVMGetAllocatedType(variable), LLVMIntegerTypeKind);
}

void kernel_reveal_volatile_ids(struct kernel *kernel)
{
	struct array variables = variables_of(kernel->item_function);
	array_for_each (LLVMValueRef, variable, &variables) {
		struct array users = only_holds_id(variable) ? users_of(variable) : (struct array){ 0 };
		array_for_each (LLVMValueRef, user, &users) {
			if (!accessed_pointer(user) || !LLVMGetVolatile(user))
				continue;
			LLVMSetVolatile(user, false);
			/* A loop that spins on it must go on spinning. */
			build_before(user);
			build_intrinsic("llvm.sideeffect", NULL, NULL);
		}
	}
}
