/* Building instructions: the middle part of edit.h. */
#include <llvm-c/DebugInfo.h>
#include <string.h>

#include "compiler/ir/edit.h"

#define LIKELY_WEIGHT 200

void build_at_end(LLVMBasicBlockRef block)
{
	LLVMPositionBuilderAtEnd(unit.builder, block);
	LLVMSetCurrentDebugLocation2(unit.builder, NULL);
}

void build_before(LLVMValueRef instruction)
{
	LLVMPositionBuilderBefore(unit.builder, instruction);
	LLVMSetCurrentDebugLocation2(unit.builder, LLVMInstructionGetDebugLoc(instruction));
}

static void build_past_phis(LLVMValueRef instruction)
{
	while (LLVMIsAPHINode(instruction))
		instruction = LLVMGetNextInstruction(instruction);
	build_before(instruction);
}

void build_at_start(LLVMBasicBlockRef block)
{
	build_past_phis(LLVMGetFirstInstruction(block));
}

void build_after(LLVMValueRef instruction)
{
	build_past_phis(LLVMGetNextInstruction(instruction));
}

static LLVMValueRef current_function(void)
{
	return LLVMGetBasicBlockParent(LLVMGetInsertBlock(unit.builder));
}

LLVMBasicBlockRef new_block(const char *name)
{
	return LLVMAppendBasicBlockInContext(unit.context, current_function(), name);
}

LLVMValueRef build_variable(LLVMTypeRef type)
{
	LLVMBasicBlockRef entry = LLVMGetEntryBasicBlock(current_function());
	LLVMBuilderRef builder = LLVMCreateBuilderInContext(unit.context);
	LLVMPositionBuilder(builder, entry, LLVMGetFirstInstruction(entry));
	LLVMValueRef variable = LLVMBuildAlloca(builder, type, "");
	LLVMDisposeBuilder(builder);
	return variable;
}

LLVMValueRef build_read(LLVMValueRef variable)
{
	return LLVMBuildLoad2(unit.builder, LLVMGetAllocatedType(variable), variable, "");
}

LLVMValueRef build_load(LLVMTypeRef type, LLVMValueRef pointer)
{
	LLVMValueRef load = LLVMBuildLoad2(unit.builder, type, pointer, "");
	LLVMSetAlignment(load, 1);
	return load;
}

LLVMValueRef build_load_at(LLVMTypeRef type, LLVMValueRef base, uint64_t offset)
{
	return build_load(type, build_offset(base, const_i64(offset)));
}

LLVMValueRef build_offset(LLVMValueRef pointer, LLVMValueRef bytes)
{
	return LLVMBuildGEP2(unit.builder, unit.i8, pointer, &bytes, 1, "");
}

LLVMValueRef build_call(LLVMValueRef function, LLVMValueRef *arguments)
{
	LLVMTypeRef type = LLVMGlobalGetValueType(function);
	return LLVMBuildCall2(unit.builder, type, function, arguments, LLVMCountParamTypes(type), "");
}

LLVMValueRef build_intrinsic(const char *name, LLVMTypeRef overload, LLVMValueRef *arguments)
{
	unsigned id = LLVMLookupIntrinsicID(name, strlen(name));
	return build_call(LLVMGetIntrinsicDeclaration(unit.module, id, &overload, overload != NULL), arguments);
}

LLVMValueRef build_assembly(LLVMTypeRef result, const char *text, const char *constraints, bool has_effects,
                            LLVMValueRef *arguments, unsigned count)
{
	LLVMTypeRef *types = scratch_new(LLVMTypeRef, count);
	for (unsigned i = 0; i < count; i++)
		types[i] = LLVMTypeOf(arguments[i]);
	LLVMTypeRef type = LLVMFunctionType(result, types, count, false);
	LLVMValueRef code = LLVMGetInlineAsm(type, text, strlen(text), constraints, strlen(constraints), has_effects,
	                                     false, LLVMInlineAsmDialectATT, false);
	return LLVMBuildCall2(unit.builder, type, code, arguments, count, "");
}

LLVMValueRef build_copy(LLVMValueRef instruction)
{
	LLVMValueRef copy = LLVMInstructionClone(instruction);
	LLVMInsertIntoBuilder(unit.builder, copy);
	return copy;
}

LLVMValueRef build_copy_with(LLVMValueRef instruction, LLVMValueRef *operands)
{
	LLVMValueRef copy = build_copy(instruction);
	for (int i = 0; i < LLVMGetNumOperands(copy); i++)
		LLVMSetOperand(copy, i, operands[i]);
	return copy;
}

void build_likely_branch(LLVMValueRef condition, LLVMBasicBlockRef likely, LLVMBasicBlockRef unlikely)
{
	static const char tag[] = "branch_weights";
	LLVMMetadataRef weights[] = {
		LLVMMDStringInContext2(unit.context, tag, strlen(tag)),
		LLVMValueAsMetadata(const_i32(LIKELY_WEIGHT)),
		LLVMValueAsMetadata(const_i32(1)),
	};
	LLVMMetadataRef node = LLVMMDNodeInContext2(unit.context, weights, ARRAY_SIZE(weights));
	LLVMValueRef branch = LLVMBuildCondBr(unit.builder, condition, likely, unlikely);
	LLVMSetMetadata(branch, metadata_kind("prof"), LLVMMetadataAsValue(unit.context, node));
}

LLVMValueRef build_shuffle(LLVMValueRef first, LLVMValueRef second, const int *picks, unsigned count)
{
	LLVMValueRef *mask = scratch_new(LLVMValueRef, count);
	for (unsigned i = 0; i < count; i++)
		mask[i] = picks[i] < 0 ? LLVMGetPoison(unit.i32) : const_i32(picks[i]);
	return LLVMBuildShuffleVector(unit.builder, first, second ? second : LLVMGetPoison(LLVMTypeOf(first)),
	                              LLVMConstVector(mask, count), "");
}

LLVMValueRef build_repeat(LLVMValueRef value, unsigned times)
{
	LLVMTypeRef type = LLVMTypeOf(value);
	if (!is_vector(type))
		value = LLVMBuildInsertElement(unit.builder, LLVMGetPoison(LLVMVectorType(type, times)), value,
		                               const_i32(0), "");
	unsigned count = element_count(type) * times;
	int *picks = scratch_new(int, count);
	for (unsigned i = 0; i < count; i++)
		picks[i] = i % element_count(type);
	return build_shuffle(value, NULL, picks, count);
}

LLVMValueRef build_slice(LLVMValueRef vector, unsigned first, unsigned count)
{
	int *picks = scratch_new(int, count);
	for (unsigned i = 0; i < count; i++)
		picks[i] = (first + i) % element_count(LLVMTypeOf(vector));
	return build_shuffle(vector, NULL, picks, count);
}

LLVMValueRef build_advance(LLVMValueRef value, LLVMValueRef distance)
{
	LLVMTypeRef type = LLVMTypeOf(value);
	if (is_kind(element_type(type), LLVMPointerTypeKind))
		return build_offset(value, distance);
	return LLVMBuildAdd(unit.builder, value, LLVMBuildIntCast2(unit.builder, distance, type, true, ""), "");
}
