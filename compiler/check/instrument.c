/* The order of the pass. Nothing is optimised before it, so every access of the source is still there. */
#include <llvm-c/DebugInfo.h>

#include "compiler/check/check.h"
#include "compiler/check/pass.h"
#include "compiler/host/kernel/inlining.h"
#include "compiler/host/kernel/kernel.h"

static bool promote_scalars(void)
{
	ir_for_each_function (function, unit.module) {
		remove_attribute(function, LLVMAttributeFunctionIndex, "optnone");
		if (!LLVMIsDeclaration(function))
			watch_scalar_variables(function);
	}
	if (!ir_run_passes(unit.module, NULL, "function(mem2reg)"))
		return false;
	drop_needless_watches();
	return true;
}

/* Inlining leads more addresses back to their origins, and gives each site the calls that lead to it. */
static void inline_generously(void)
{
	struct array asked = { 0 };
	ir_for_each_function (function, unit.module) {
		remove_attribute(function, LLVMAttributeFunctionIndex, "noinline");
		if (function_is(function, "alwaysinline"))
			array_push(&asked, function);
	}
	choose_inlining(true);
	array_for_each (LLVMValueRef, function, &asked)
		set_inlining(function, true);
}

static void instrument_instruction(LLVMValueRef instruction)
{
	if (instrument_atomic_instruction(instruction) || instrument_watch(instruction))
		return;
	if (LLVMIsALoadInst(instruction) || LLVMIsAStoreInst(instruction))
		instrument_access(instruction);
	else if (LLVMIsAAllocaInst(instruction))
		watch_memory_variable(instruction);
	else if (LLVMIsAMemIntrinsic(instruction))
		instrument_transfer(instruction);
	else if (calls(instruction, "llvm.lifetime."))
		LLVMInstructionEraseFromParent(instruction);
	else if (LLVMIsACallInst(instruction))
		instrument_call(instruction);
}

static void instrument_function(LLVMValueRef function)
{
	struct array instructions = { 0 };
	ir_for_each_instruction (instruction, function) {
		array_push(&instructions, instruction);
		/* An address that is out of bounds must still be one. */
		if (LLVMIsAGetElementPtrInst(instruction))
			LLVMGEPSetNoWrapFlags(instruction, 0);
	}
	instrument_loops(function);
	array_for_each (LLVMValueRef, instruction, &instructions)
		instrument_instruction(instruction);
}

bool check_instrument(LLVMModuleRef module, LLVMTargetMachineRef machine)
{
	unit_begin(module, machine);
	ir_for_each_function (function, module)
		if (ir_is_kernel(function) && !LLVMIsDeclaration(function))
			unwrap_kernel(function);
	if (!promote_scalars())
		return false;
	inline_generously();
	if (!ir_run_passes(module, NULL, "always-inline,globaldce") || !promote_scalars() ||
	    !ir_run_passes(module, NULL, "function(loop-simplify)"))
		return false;
	ir_for_each_function (function, module)
		if (!LLVMIsDeclaration(function))
			instrument_function(function);
	sites_finish();
	LLVMStripModuleDebugInfo(module);
	return true;
}
