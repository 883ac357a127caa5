/* What an address was computed from. An access must stay in that, even where another object lies right behind it. */
#include <string.h>

#include "compiler/check/pass.h"

static LLVMOpcode opcode_of(LLVMValueRef value)
{
	if (LLVMIsAConstantExpr(value))
		return LLVMGetConstOpcode(value);
	return LLVMIsAInstruction(value) ? LLVMGetInstructionOpcode(value) : LLVMUnreachable;
}

static LLVMValueRef without_offsets(LLVMValueRef pointer)
{
	while (opcode_of(pointer) == LLVMGetElementPtr || opcode_of(pointer) == LLVMAddrSpaceCast)
		pointer = LLVMGetOperand(pointer, 0);
	return pointer;
}

/* The one argument or variable to which all ways through phis and selects lead, or NULL. */
static LLVMValueRef common_root(LLVMValueRef pointer)
{
	struct map seen = { 0 };
	struct array pending = { 0 };
	LLVMValueRef root = NULL;
	array_push(&pending, pointer);
	array_for_each (LLVMValueRef, derived, &pending) {
		LLVMValueRef value = without_offsets(derived);
		if (map_get(&seen, value))
			continue;
		map_set(&seen, value, value);
		if (LLVMIsAPHINode(value) || LLVMIsASelectInst(value)) {
			for (int i = LLVMIsASelectInst(value) != NULL; i < LLVMGetNumOperands(value); i++)
				array_push(&pending, LLVMGetOperand(value, i));
		} else if (root ||
		           !(LLVMIsAArgument(value) || LLVMIsAAllocaInst(value) || LLVMIsAGlobalVariable(value))) {
			return NULL;
		} else {
			root = value;
		}
	}
	return root;
}

/* Clang puts its function's name before a local variable's, and LLVM puts suffixes behind copies. */
static const char *source_name(LLVMValueRef value)
{
	const char *name = ir_name(value), *dot = strchr(name, '.');
	if (dot && LLVMIsAGlobalVariable(value) && LLVMGetPointerAddressSpace(LLVMTypeOf(value)) == LOCAL_ADDRESS_SPACE)
		name = dot + 1;
	return text_format("%.*s", (int)strcspn(name, "."), name);
}

static void describe(struct site *site, enum origin_kind kind, LLVMValueRef value, LLVMTypeRef type)
{
	site->fields.origin = kind;
	site->fields.origin_bytes = type ? size_of(type) : 0;
	site->origin_name = source_name(value);
}

static void describe_parameter(struct site *site, LLVMValueRef parameter)
{
	LLVMValueRef function = LLVMGetParamParent(parameter);
	unsigned index = 0;
	while (LLVMGetParam(function, index) != parameter)
		index++;
	LLVMAttributeRef by_value = get_attribute(function, index + 1, "byval");
	if (by_value) {
		describe(site, ORIGIN_VARIABLE, parameter, LLVMGetTypeAttributeValue(by_value));
	} else if (ir_is_kernel(function)) {
		describe(site, ORIGIN_ARGUMENT, parameter, NULL);
		site->fields.argument = index;
	}
}

LLVMValueRef find_origin(LLVMValueRef pointer, struct site *site)
{
	LLVMValueRef root = common_root(pointer);
	if (!root)
		return without_offsets(pointer);
	if (LLVMIsAArgument(root))
		describe_parameter(site, root);
	else if (LLVMIsAAllocaInst(root))
		describe(site, ORIGIN_VARIABLE, root, LLVMGetAllocatedType(root));
	else
		describe(site, LLVMIsGlobalConstant(root) ? ORIGIN_CONSTANT : ORIGIN_VARIABLE, root,
		         LLVMGlobalGetValueType(root));
	return root;
}

LLVMValueRef find_member(LLVMValueRef pointer, struct site *site)
{
	LLVMValueRef member = LLVMIsAGetElementPtrInst(pointer) ? LLVMGetOperand(pointer, 0) : NULL;
	if (!member || !LLVMIsAGetElementPtrInst(member) ||
	    !is_kind(LLVMGetGEPSourceElementType(member), LLVMStructTypeKind))
		return NULL;
	/* An array of one element may stand for one of any length. */
	LLVMTypeRef array = LLVMGetGEPSourceElementType(pointer);
	if (!is_kind(array, LLVMArrayTypeKind) || LLVMGetArrayLength2(array) <= 1)
		return NULL;
	describe(site, ORIGIN_MEMBER, member, array);
	return member;
}
