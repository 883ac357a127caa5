#include "compiler/host/vector/masked_loads.h"

#include "compiler/ir/edit.h"

void pin_masked_loads(LLVMValueRef function)
{
	for_each_in_function (instruction, function) {
		if (!calls(instruction, "llvm.masked.load.") && !calls(instruction, "llvm.masked.gather."))
			continue;
		build_after(instruction);
		LLVMValueRef frozen = LLVMBuildFreeze(unit.builder, instruction, "");
		LLVMReplaceAllUsesWith(instruction, frozen);
		LLVMSetOperand(frozen, 0, instruction);
	}
}
