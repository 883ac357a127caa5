/* What an address was computed from. An access must stay in that, even where another object lies right behind it. */
#include <string.h>

#include "compiler/check/pass.h"

#define MAX_ROOTS 8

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

static bool is_choice(LLVMValueRef value)
{
	return LLVMIsAPHINode(value) || LLVMIsASelectInst(value);
}

struct array find_roots(LLVMValueRef pointer)
{
	struct map seen = { 0 };
	struct array pending = { 0 }, roots = { 0 };
	array_push(&pending, pointer);
	array_for_each (LLVMValueRef, derived, &pending) {
		LLVMValueRef value = without_offsets(derived);
		if (map_get(&seen, value))
			continue;
		map_set(&seen, value, value);
		if (is_choice(value)) {
			for (int i = LLVMIsASelectInst(value) != NULL; i < LLVMGetNumOperands(value); i++)
				array_push(&pending, LLVMGetOperand(value, i));
		} else if (roots.count < MAX_ROOTS &&
		           (LLVMIsAArgument(value) || LLVMIsAAllocaInst(value) || LLVMIsAGlobalVariable(value))) {
			array_push(&roots, value);
		} else {
			return (struct array){ 0 };
		}
	}
	return roots;
}

/* Each phi and select of pointers gets a twin that makes the same choice among the roots' indices. */
static LLVMValueRef root_index(LLVMValueRef pointer, const struct array *roots, struct map *twins)
{
	LLVMValueRef value = without_offsets(pointer), twin = map_get(twins, value);
	if (twin)
		return twin;
	for (unsigned i = 0; i < roots->count; i++)
		if (roots->items[i] == value)
			return const_i64(i);
	build_before(value);
	if (LLVMIsASelectInst(value)) {
		twin = LLVMBuildSelect(unit.builder, LLVMBuildFreeze(unit.builder, LLVMGetOperand(value, 0), ""),
		                       const_i64(0), const_i64(0), "");
		map_set(twins, value, twin);
		for (int i = 1; i <= 2; i++)
			LLVMSetOperand(twin, i, root_index(LLVMGetOperand(value, i), roots, twins));
		return twin;
	}
	map_set(twins, value, twin = LLVMBuildPhi(unit.builder, unit.i64, ""));
	for (unsigned i = 0; i < LLVMCountIncoming(value); i++)
		LLVMAddIncoming(twin, (LLVMValueRef[]){ root_index(LLVMGetIncomingValue(value, i), roots, twins) },
		                (LLVMBasicBlockRef[]){ LLVMGetIncomingBlock(value, i) }, 1);
	return twin;
}

LLVMValueRef build_root_index(LLVMValueRef pointer, const struct array *roots)
{
	return root_index(pointer, roots, &(struct map){ 0 });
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
	struct array roots = find_roots(pointer);
	if (roots.count != 1)
		return without_offsets(pointer);
	LLVMValueRef root = roots.items[0];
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
	if (!member || !LLVMIsAGetElementPtrInst(member))
		return NULL;
	LLVMTypeRef outer = LLVMGetGEPSourceElementType(member), array = LLVMGetGEPSourceElementType(pointer);
	/* Row 0 is the usual way to reach a whole table through one index. */
	bool is_row = is_kind(outer, LLVMArrayTypeKind) && LLVMGetElementType(outer) == array &&
	              !LLVMIsNull(LLVMGetOperand(member, LLVMGetNumOperands(member) - 1));
	if (!is_row && !is_kind(outer, LLVMStructTypeKind))
		return NULL;
	/* An array of one element may stand for one of any length. */
	if (!is_kind(array, LLVMArrayTypeKind) || LLVMGetArrayLength2(array) <= 1)
		return NULL;
	describe(site, is_row ? ORIGIN_ROW : ORIGIN_MEMBER, is_row ? without_offsets(member) : member, array);
	return member;
}
