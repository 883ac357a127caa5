#include "compiler/driver/c11_atomics.h"

#include <string.h>

#include "compiler/ir/ir.h"

#define EXTENSION "cl_amd_c11_atomics"
#define GLOBAL_ADDRESS_SPACE 1 /* for both targets */

static bool contains(struct blob text, const char *words)
{
	return memmem(text.data, text.size, words, strlen(words)) != NULL;
}

bool c11_atomics_mentioned(struct blob source)
{
	return contains(source, EXTENSION);
}

bool c11_atomics_enabled(struct blob preprocessed)
{
	/* The preprocessor leaves at most one space between two tokens. */
	return contains(preprocessed, "EXTENSION " EXTENSION " : enable") ||
	       contains(preprocessed, "EXTENSION " EXTENSION ": enable") ||
	       contains(preprocessed, "EXTENSION " EXTENSION " :enable") ||
	       contains(preprocessed, "EXTENSION " EXTENSION ":enable");
}

static bool could_be_atomic(LLVMTypeRef type, unsigned alignment)
{
	switch (LLVMGetTypeKind(type)) {
	case LLVMIntegerTypeKind:
		return LLVMGetIntTypeWidth(type) >= 32 && alignment * 8 >= LLVMGetIntTypeWidth(type);
	case LLVMFloatTypeKind:
		return alignment >= sizeof(float);
	case LLVMDoubleTypeKind:
		return alignment >= sizeof(double);
	default:
		return false;
	}
}

/* The header's atomic types are volatile ones, so any volatile access of their size may be to one. */
static void order_access(LLVMValueRef access, LLVMValueRef value, LLVMValueRef address)
{
	if (LLVMGetVolatile(access) && LLVMGetOrdering(access) == LLVMAtomicOrderingNotAtomic &&
	    LLVMGetPointerAddressSpace(LLVMTypeOf(address)) == GLOBAL_ADDRESS_SPACE &&
	    could_be_atomic(LLVMTypeOf(value), LLVMGetAlignment(access)))
		LLVMSetOrdering(access, LLVMAtomicOrderingSequentiallyConsistent);
}

void c11_atomics_order_plain_accesses(LLVMModuleRef module)
{
	ir_for_each_function (function, module) {
		ir_for_each_instruction (instruction, function) {
			if (LLVMIsALoadInst(instruction))
				order_access(instruction, instruction, LLVMGetOperand(instruction, 0));
			else if (LLVMIsAStoreInst(instruction))
				order_access(instruction, LLVMGetOperand(instruction, 0),
				             LLVMGetOperand(instruction, 1));
		}
	}
}
