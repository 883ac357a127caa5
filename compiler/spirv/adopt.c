#include <llvm-c/Analysis.h>
#include <llvm-c/DebugInfo.h>
#include <string.h>

#include "compiler/shared/check_abi.h"
#include "compiler/spirv/spirv.h"

/* Lifetimes are hints, and the rules for them differ between the translator's LLVM and ours. */
static void drop_lifetimes(LLVMModuleRef module)
{
	for (LLVMValueRef function = LLVMGetFirstFunction(module), next; function; function = next) {
		next = LLVMGetNextFunction(function);
		if (!name_starts_with(function, "llvm.lifetime."))
			continue;
		for (LLVMUseRef use; (use = LLVMGetFirstUse(function)) && LLVMIsACallInst(LLVMGetUser(use));)
			LLVMInstructionEraseFromParent(LLVMGetUser(use));
		if (!LLVMGetFirstUse(function))
			LLVMDeleteFunction(function);
	}
}

/* The translator checks little, and the debug information that it makes is not always sound. */
static bool verify(LLVMModuleRef module, bool keeps_debug_info)
{
	if (keeps_debug_info && !LLVMVerifyModule(module, LLVMReturnStatusAction, NULL))
		return true;
	LLVMStripModuleDebugInfo(module);
	char *message;
	return !LLVMVerifyModule(module, LLVMReturnStatusAction, &message) ||
	       report_error("the SPIR-V module is damaged: %.*s", (int)strcspn(message, "\n"), message);
}

/* Compilers give the atomics of OpenCL C 1.x the scope of a work-group, though they serve the whole device. */
static void widen_scope(LLVMValueRef call)
{
	unsigned count = LLVMGetNumArgOperands(call);
	const char *name = callee_of(call) ? ir_overloaded_name(ir_name(callee_of(call))) : NULL;
	if (name && text_starts_with(name, "atomic_") && strstr(name, "_explicit") && count >= 4 &&
	    !strstr(name, "_store") && LLVMGetOperand(call, count - 2) == const_i32(ORDER_RELAXED) &&
	    LLVMGetOperand(call, count - 1) == const_i32(SCOPE_GROUP))
		LLVMSetOperand(call, count - 1, const_i32(SCOPE_DEVICE));
}

/* The translator makes variables wherever it needs them, and one in a loop would take more stack in each round. */
static void move_to_entry(LLVMValueRef variable)
{
	LLVMValueRef function = function_of(variable);
	if (LLVMGetInstructionParent(variable) == LLVMGetEntryBasicBlock(function) ||
	    !LLVMIsAConstant(LLVMGetOperand(variable, 0)))
		return;
	const char *name = text_format("%s", ir_name(variable));
	LLVMInstructionRemoveFromParent(variable);
	build_before(ir_first_instruction(function));
	LLVMInsertIntoBuilderWithName(unit.builder, variable, name);
}

/* A queue is known by the name of its type, which the translator spells in its own way. */
static void name_queues(LLVMValueRef kernel, const char *kind)
{
	static const char theirs[] = "opencl.queue_t", ours[] = "queue_t";
	LLVMValueRef names = ir_function_metadata(kernel, kind), *operands = metadata_operands(kernel, kind);
	for (unsigned i = 0; names && i < LLVMGetMDNodeNumOperands(names); i++) {
		unsigned length;
		const char *name = LLVMGetMDString(operands[i], &length);
		if (length == strlen(theirs) && !memcmp(name, theirs, length))
			LLVMReplaceMDNodeOperandWith(names, i,
			                             LLVMMDStringInContext2(unit.context, ours, strlen(ours)));
	}
}

static void adopt_function(LLVMValueRef function, const struct adoption *adoption)
{
	if (LLVMGetIntrinsicID(function))
		return;
	LLVMSetFunctionCallConv(function, LLVMCCallConv);
	/* Any function may wait at a barrier. */
	add_attribute(function, LLVMAttributeFunctionIndex, "convergent", 0);
	add_attribute(function, LLVMAttributeFunctionIndex, "nounwind", 0);
	remove_attribute(function, LLVMAttributeFunctionIndex, "optnone");
	name_queues(function, "kernel_arg_type");
	name_queues(function, "kernel_arg_base_type");
	if (ir_is_kernel(function))
		ir_set_function_attribute(function, "uniform-work-group-size",
		                          adoption->needs_uniform_groups ? "true" : "false");
	for_each_in_function (instruction, function) {
		if (LLVMIsAAllocaInst(instruction)) {
			move_to_entry(instruction);
		} else if (LLVMIsACallInst(instruction)) {
			LLVMSetInstructionCallConv(instruction, LLVMCCallConv);
			widen_scope(instruction);
		}
	}
}

LLVMModuleRef adopt_module(LLVMModuleRef module, const struct adoption *adoption)
{
	drop_lifetimes(module);
	if (!verify(module, adoption->keeps_debug_info))
		return NULL;
	if (adoption->is_for_gpu)
		mark_local_variables(module);
	if (!(module = renumber_address_spaces(module, adoption->is_for_gpu)))
		return NULL;
	LLVMSetTarget(module, LLVMGetTargetMachineTriple(adoption->machine));
	ir_use_layout_of(module, adoption->machine);
	unit_begin(module, adoption->machine);
	rename_builtins(adoption->is_for_gpu);
	ir_for_each_function (function, module)
		adopt_function(function, adoption);
	if (adoption->is_for_gpu)
		adapt_to_gpu(adoption);
	return module;
}
