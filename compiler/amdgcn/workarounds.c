#include "compiler/amdgcn/workarounds.h"

#include <string.h>

#include "compiler/ir/edit.h"
#include "compiler/ir/target.h"
#include "compiler/ir/text.h"

#define NARROWEST_WAVE 32
#define LOCAL_ID_MASK 1023

typedef LLVMValueRef call_rewriter(LLVMBuilderRef builder, LLVMValueRef call);

/* `rewrite` builds what takes a call's place, or returns NULL to keep it. */
static void rewrite_calls(LLVMValueRef callee, call_rewriter *rewrite)
{
	LLVMBuilderRef builder = LLVMCreateBuilderInContext(LLVMGetTypeContext(LLVMTypeOf(callee)));
	for (LLVMUseRef use = LLVMGetFirstUse(callee), next; use; use = next) {
		next = LLVMGetNextUse(use);
		LLVMValueRef call = LLVMIsACallInst(LLVMGetUser(use));
		if (!call)
			continue;
		LLVMPositionBuilderBefore(builder, call);
		LLVMValueRef replacement = rewrite(builder, call);
		if (replacement) {
			LLVMReplaceAllUsesWith(call, replacement);
			LLVMInstructionEraseFromParent(call);
		}
	}
	LLVMDisposeBuilder(builder);
}

static void allow_overflow(LLVMValueRef instruction)
{
	LLVMOpcode opcode = LLVMGetInstructionOpcode(instruction);
	if (opcode == LLVMAdd || opcode == LLVMSub || opcode == LLVMMul || opcode == LLVMShl) {
		LLVMSetNSW(instruction, false);
	} else if (opcode == LLVMCall && text_starts_with(ir_name(LLVMGetCalledValue(instruction)), "llvm.abs.")) {
		LLVMValueRef minimum_is_poison = LLVMGetOperand(instruction, 1);
		LLVMSetOperand(instruction, 1, LLVMConstNull(LLVMTypeOf(minimum_is_poison)));
	}
}

void allow_overflow_in_builtins(LLVMModuleRef module)
{
	ir_for_each_function (function, module)
		if (text_starts_with(ir_name(function), "_Z") && !strstr(ir_name(function), OWN_FUNCTION_SUFFIX))
			ir_for_each_instruction (instruction, function)
				allow_overflow(instruction);
}

static LLVMValueRef saturated_sum(LLVMBuilderRef builder, LLVMValueRef call)
{
	LLVMValueRef left = LLVMGetOperand(call, 0);
	LLVMValueRef sum = LLVMBuildAdd(builder, left, LLVMGetOperand(call, 1), "");
	LLVMValueRef carry = LLVMBuildICmp(builder, LLVMIntULT, sum, left, "");
	return LLVMBuildOr(builder, sum, LLVMBuildSExt(builder, carry, LLVMTypeOf(call), ""), "");
}

static LLVMValueRef saturated_difference(LLVMBuilderRef builder, LLVMValueRef call)
{
	LLVMValueRef left = LLVMGetOperand(call, 0), right = LLVMGetOperand(call, 1);
	LLVMValueRef positive = LLVMBuildICmp(builder, LLVMIntUGT, left, right, "");
	LLVMValueRef mask = LLVMBuildSExt(builder, positive, LLVMTypeOf(call), "");
	return LLVMBuildAnd(builder, LLVMBuildSub(builder, left, right, ""), mask, "");
}

void expand_unsigned_saturation(LLVMModuleRef module)
{
	ir_for_each_function (function, module) {
		if (text_starts_with(ir_name(function), "llvm.uadd.sat."))
			rewrite_calls(function, saturated_sum);
		else if (text_starts_with(ir_name(function), "llvm.usub.sat."))
			rewrite_calls(function, saturated_difference);
	}
}

static bool may_have_ragged_rows(LLVMValueRef function)
{
	uint32_t required[DIMENSIONS] = { 0 };
	read_group_sizes(function, "reqd_work_group_size", required);
	return required[0] >= NARROWEST_WAVE && (required[1] > 1 || required[2] > 1) && !needs_uniform_groups(function);
}

/* What empty assembly leaves in a vector register counts as different in each lane. */
static void hide_origin(LLVMValueRef id)
{
	build_after(id);
	LLVMValueRef hidden = build_assembly(unit.i32, "", "=v,0", false, &id, 1);
	LLVMValueRef bounded = LLVMBuildAnd(unit.builder, hidden, const_i32(LOCAL_ID_MASK), "");
	LLVMReplaceAllUsesWith(id, bounded);
	LLVMSetOperand(hidden, 0, id);
}

void keep_local_ids_divergent(LLVMModuleRef module)
{
	ir_for_each_function (function, module) {
		if (!may_have_ragged_rows(function))
			continue;
		for_each_in_function (instruction, function)
			if (calls(instruction, "llvm.amdgcn.workitem.id."))
				hide_origin(instruction);
	}
}

void clear_register_arrays(LLVMModuleRef module)
{
	ir_for_each_function (function, module)
		for_each_in_function (instruction, function)
			if (LLVMIsAFreezeInst(instruction) && is_vector(LLVMTypeOf(instruction)) &&
			    LLVMIsUndef(LLVMGetOperand(instruction, 0)))
				replace_instruction(instruction, LLVMConstNull(LLVMTypeOf(instruction)));
}

static bool is_long_constant(LLVMValueRef value)
{
	if (LLVMIsAConstantFP(value))
		return is_kind(LLVMTypeOf(value), LLVMDoubleTypeKind) && !LLVMIsNull(value);
	return LLVMIsAConstantInt(value) && LLVMTypeOf(value) == unit.i64 &&
	       LLVMConstIntGetSExtValue(value) != (int32_t)LLVMConstIntGetSExtValue(value);
}

static void hide_incoming_constant(LLVMValueRef phi, unsigned index)
{
	LLVMValueRef constant = LLVMGetIncomingValue(phi, index);
	LLVMBasicBlockRef from = LLVMGetIncomingBlock(phi, index);
	build_before(LLVMGetBasicBlockTerminator(from));
	LLVMValueRef hidden = build_assembly(LLVMTypeOf(constant), "", "=s,0", false, &constant, 1);
	for (unsigned i = index; i < LLVMCountIncoming(phi); i++)
		if (LLVMGetIncomingBlock(phi, i) == from)
			LLVMSetOperand(phi, i, hidden);
}

void hide_long_constants_of_phis(LLVMModuleRef module)
{
	ir_for_each_function (function, module)
		for_each_block (block, function)
			for_each_phi (phi, block)
				for (unsigned i = 0; i < LLVMCountIncoming(phi); i++)
					if (is_long_constant(LLVMGetIncomingValue(phi, i)))
						hide_incoming_constant(phi, i);
}
