/* Variables in local memory become offsets into the group segment, which differs from thread to thread. */
#include "compiler/host/kernel/kernel.h"

struct placement {
	struct kernel *kernel;
	struct map replacements; /* from constants to instructions at the start of the function */
};

static bool is_local_variable(LLVMValueRef value)
{
	return LLVMIsAGlobalVariable(value) && LLVMGetPointerAddressSpace(LLVMTypeOf(value)) == LOCAL_ADDRESS_SPACE;
}

bool refers_to_local_variable(LLVMValueRef value)
{
	if (!LLVMIsAConstantExpr(value) && !LLVMIsAConstantVector(value))
		return is_local_variable(value);
	for (int i = 0; i < LLVMGetNumOperands(value); i++)
		if (refers_to_local_variable(LLVMGetOperand(value, i)))
			return true;
	return false;
}

static LLVMValueRef place_variable(struct kernel *kernel, LLVMValueRef variable)
{
	LLVMTypeRef type = LLVMGlobalGetValueType(variable);
	unsigned alignment = MAX(LLVMGetAlignment(variable), LLVMABIAlignmentOfType(unit.layout, type));
	/* Large ones begin a cache line, so that the vector code's accesses do not straddle two. */
	if (size_of(type) % CACHE_LINE_BYTES == 0)
		alignment = MAX(alignment, CACHE_LINE_BYTES);
	uint64_t offset = align_up(kernel->group_segment_bytes, alignment);
	kernel->group_segment_bytes = offset + size_of(type);

	LLVMValueRef segment = LLVMGetParam(kernel->item_function, ITEM_GROUP_SEGMENT);
	segment = LLVMBuildAddrSpaceCast(unit.builder, segment, LLVMTypeOf(variable), "");
	return build_offset(segment, const_i64(offset));
}

static LLVMValueRef build_expression(LLVMValueRef constant, LLVMValueRef *operands, unsigned count)
{
	LLVMTypeRef type = LLVMTypeOf(constant);
	if (LLVMIsAConstantVector(constant)) {
		LLVMValueRef vector = LLVMGetPoison(type);
		for (unsigned i = 0; i < count; i++)
			vector = LLVMBuildInsertElement(unit.builder, vector, operands[i], const_i32(i), "");
		return vector;
	}
	LLVMOpcode opcode = LLVMGetConstOpcode(constant);
	if (opcode == LLVMGetElementPtr)
		return LLVMBuildGEP2(unit.builder, LLVMGetGEPSourceElementType(constant), operands[0], operands + 1,
		                     count - 1, "");
	if (count == 1)
		return LLVMBuildCast(unit.builder, opcode, operands[0], type, "");
	return LLVMBuildBinOp(unit.builder, opcode, operands[0], operands[1], "");
}

static LLVMValueRef replacement(struct placement *placement, LLVMValueRef value)
{
	if (!refers_to_local_variable(value))
		return value;
	LLVMValueRef built = map_get(&placement->replacements, value);
	if (built)
		return built;
	if (is_local_variable(value)) {
		built = place_variable(placement->kernel, value);
	} else {
		unsigned count = LLVMGetNumOperands(value);
		LLVMValueRef *operands = scratch_new(LLVMValueRef, count);
		for (unsigned i = 0; i < count; i++)
			operands[i] = replacement(placement, LLVMGetOperand(value, i));
		built = build_expression(value, operands, count);
	}
	map_set(&placement->replacements, value, built);
	return built;
}

void kernel_place_local_variables(struct kernel *kernel)
{
	struct placement placement = { .kernel = kernel };
	build_before(LLVMGetFirstInstruction(LLVMGetEntryBasicBlock(kernel->item_function)));
	for_each_in_function (instruction, kernel->item_function)
		for (int i = 0; i < LLVMGetNumOperands(instruction); i++)
			LLVMSetOperand(instruction, i, replacement(&placement, LLVMGetOperand(instruction, i)));
}
