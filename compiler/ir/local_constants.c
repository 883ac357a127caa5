#include "compiler/ir/local_constants.h"

struct expansion {
	address_builder *build_address;
	void *context;
	struct map replacements; /* from constants to instructions */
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

static LLVMValueRef replacement(struct expansion *expansion, LLVMValueRef value)
{
	if (!refers_to_local_variable(value))
		return value;
	LLVMValueRef built = map_get(&expansion->replacements, value);
	if (built)
		return built;
	if (is_local_variable(value)) {
		built = expansion->build_address(value, expansion->context);
	} else {
		unsigned count = LLVMGetNumOperands(value);
		LLVMValueRef *operands = scratch_new(LLVMValueRef, count);
		for (unsigned i = 0; i < count; i++)
			operands[i] = replacement(expansion, LLVMGetOperand(value, i));
		built = build_expression(value, operands, count);
	}
	map_set(&expansion->replacements, value, built);
	return built;
}

void expand_local_constants(LLVMValueRef function, address_builder *build_address, void *context)
{
	struct expansion expansion = { .build_address = build_address, .context = context };
	build_before(ir_first_instruction(function));
	for_each_in_function (instruction, function)
		for (int i = 0; i < LLVMGetNumOperands(instruction); i++)
			LLVMSetOperand(instruction, i, replacement(&expansion, LLVMGetOperand(instruction, i)));
}
