#include "compiler/host/kernel/private_arrays.h"

#include <limits.h>

/* Interleaving spreads a variable over a cache line for each element, and its copies and fills are unrolled. */
#define MAX_INTERLEAVED_ELEMENTS 256

struct usage {
	struct array pointers;  /* the variable, and what is derived from it */
	struct array accesses;  /* loads and stores */
	struct array transfers; /* memset and memcpy */
	struct map seen;
	uint64_t element_bytes; /* of the narrowest access */
	bool is_opaque;
};

struct array variables_of(LLVMValueRef function)
{
	struct array variables = { 0 };
	for_each_in_function (instruction, function)
		if (LLVMIsAAllocaInst(instruction) && LLVMIsAConstantInt(LLVMGetOperand(instruction, 0)))
			array_push(&variables, instruction);
	return variables;
}

static void drop_lifetimes(LLVMValueRef variable)
{
	struct array users = users_of(variable);
	array_for_each (LLVMValueRef, user, &users)
		if (calls(user, "llvm.lifetime."))
			LLVMInstructionEraseFromParent(user);
}

static bool is_fixed_transfer(LLVMValueRef user)
{
	return (calls(user, "llvm.memset.") || calls(user, "llvm.memcpy.")) &&
	       LLVMIsAConstantInt(LLVMGetOperand(user, 2));
}

static void note_user(struct usage *usage, LLVMValueRef user, LLVMValueRef pointer)
{
	if (LLVMIsAStoreInst(user) && LLVMGetOperand(user, 0) == pointer)
		usage->is_opaque = true;
	if (map_get(&usage->seen, user))
		return;
	map_set(&usage->seen, user, user);
	if (is_plain_access(user)) {
		array_push(&usage->accesses, user);
		usage->element_bytes = MIN(usage->element_bytes, size_of(accessed_type(user)));
	} else if (is_fixed_transfer(user)) {
		array_push(&usage->transfers, user);
	} else if (LLVMIsAGetElementPtrInst(user) || LLVMIsAPHINode(user) || LLVMIsASelectInst(user)) {
		array_push(&usage->pointers, user);
	} else {
		usage->is_opaque = true;
	}
}

static struct usage find_usage(LLVMValueRef variable)
{
	struct usage usage = { .element_bytes = UINT64_MAX };
	array_push(&usage.pointers, variable);
	map_set(&usage.seen, variable, variable);
	array_for_each (LLVMValueRef, pointer, &usage.pointers)
		for_each_use (use, pointer)
			note_user(&usage, LLVMGetUser(use), pointer);
	return usage;
}

static bool may_point_elsewhere(const struct usage *usage, LLVMValueRef pointer)
{
	for (int i = 0; i < LLVMGetNumOperands(pointer); i++) {
		LLVMValueRef operand = LLVMGetOperand(pointer, i);
		if (!is_kind(LLVMTypeOf(operand), LLVMPointerTypeKind))
			continue;
		if (!map_get(&usage->seen, operand) || LLVMIsALoadInst(operand))
			return true;
	}
	return false;
}

static unsigned parameter_alignment(LLVMValueRef call, unsigned index)
{
	unsigned kind = LLVMGetEnumAttributeKindForName("align", sizeof("align") - 1);
	LLVMAttributeRef attribute = LLVMGetCallSiteEnumAttribute(call, index + 1, kind);
	return attribute ? LLVMGetEnumAttributeValue(attribute) : 1;
}

static bool transfers_whole_elements(const struct usage *usage, LLVMValueRef transfer)
{
	for (unsigned i = 0; i < 2; i++)
		if (map_get(&usage->seen, LLVMGetOperand(transfer, i)) &&
		    parameter_alignment(transfer, i) < usage->element_bytes)
			return false;
	return LLVMConstIntGetZExtValue(LLVMGetOperand(transfer, 2)) % usage->element_bytes == 0;
}

static bool is_splittable(LLVMValueRef access)
{
	LLVMTypeRef type = accessed_type(access);
	bool is_number = !is_kind(element_type(type), LLVMPointerTypeKind) && !is_kind(type, LLVMStructTypeKind) &&
	                 !is_kind(type, LLVMArrayTypeKind);
	return is_number && fills_its_bytes(type);
}

static bool can_interleave(const struct usage *usage, uint64_t bytes)
{
	uint64_t element = usage->element_bytes;
	if (usage->is_opaque || !is_power_of_two(element) || bytes % element ||
	    bytes / element > MAX_INTERLEAVED_ELEMENTS)
		return false;
	array_for_each (LLVMValueRef, pointer, &usage->pointers)
		if (may_point_elsewhere(usage, pointer))
			return false;
	array_for_each (LLVMValueRef, access, &usage->accesses)
		if (LLVMGetAlignment(access) < element ||
		    (size_of(accessed_type(access)) > element && !is_splittable(access)))
			return false;
	array_for_each (LLVMValueRef, transfer, &usage->transfers)
		if (!transfers_whole_elements(usage, transfer))
			return false;
	return true;
}

static LLVMValueRef load_element(LLVMTypeRef type, LLVMValueRef pointer, uint64_t index)
{
	return build_load_at(type, pointer, index * size_of(type));
}

static void store_element(LLVMValueRef value, LLVMValueRef pointer, uint64_t index)
{
	LLVMValueRef address = build_offset(pointer, const_i64(index * size_of(LLVMTypeOf(value))));
	LLVMSetAlignment(LLVMBuildStore(unit.builder, value, address), 1);
}

static LLVMValueRef repeat_byte(LLVMValueRef byte, LLVMTypeRef type)
{
	LLVMValueRef bytes = LLVMGetPoison(LLVMVectorType(unit.i8, size_of(type)));
	for (unsigned i = 0; i < size_of(type); i++)
		bytes = LLVMBuildInsertElement(unit.builder, bytes, byte, const_i32(i), "");
	return LLVMBuildBitCast(unit.builder, bytes, type, "");
}

static void split_transfer(LLVMValueRef transfer, LLVMTypeRef element)
{
	build_before(transfer);
	LLVMValueRef source = LLVMGetOperand(transfer, 1);
	LLVMValueRef fill = calls(transfer, "llvm.memset.") ? repeat_byte(source, element) : NULL;
	uint64_t count = LLVMConstIntGetZExtValue(LLVMGetOperand(transfer, 2)) / size_of(element);
	for (uint64_t i = 0; i < count; i++)
		store_element(fill ? fill : load_element(element, source, i), LLVMGetOperand(transfer, 0), i);
	LLVMInstructionEraseFromParent(transfer);
}

static void split_access(LLVMValueRef access, LLVMTypeRef element)
{
	build_before(access);
	unsigned count = size_of(accessed_type(access)) / size_of(element);
	LLVMTypeRef pieces_type = LLVMVectorType(element, count);
	LLVMValueRef pointer = accessed_pointer(access);
	if (LLVMIsAStoreInst(access)) {
		LLVMValueRef pieces = LLVMBuildBitCast(unit.builder, LLVMGetOperand(access, 0), pieces_type, "");
		for (unsigned i = 0; i < count; i++)
			store_element(LLVMBuildExtractElement(unit.builder, pieces, const_i32(i), ""), pointer, i);
		LLVMInstructionEraseFromParent(access);
		return;
	}
	LLVMValueRef pieces = LLVMGetPoison(pieces_type);
	for (unsigned i = 0; i < count; i++)
		pieces = LLVMBuildInsertElement(unit.builder, pieces, load_element(element, pointer, i), const_i32(i),
		                                "");
	replace_instruction(access, LLVMBuildBitCast(unit.builder, pieces, LLVMTypeOf(access), ""));
}

static void split_into_elements(const struct usage *usage)
{
	LLVMTypeRef element = LLVMIntTypeInContext(unit.context, usage->element_bytes * CHAR_BIT);
	array_for_each (LLVMValueRef, transfer, &usage->transfers)
		split_transfer(transfer, element);
	array_for_each (LLVMValueRef, access, &usage->accesses)
		if (size_of(accessed_type(access)) > usage->element_bytes)
			split_access(access, element);
}

/* The old pointers live on as mere offsets from `copies`. */
static void interleave_accesses(LLVMValueRef variable, LLVMValueRef copies, LLVMValueRef first_element, unsigned count)
{
	struct usage usage = find_usage(variable);
	array_for_each (LLVMValueRef, access, &usage.accesses) {
		build_before(access);
		LLVMValueRef offset = LLVMBuildPtrDiff2(unit.builder, unit.i8, accessed_pointer(access), copies, "");
		offset = LLVMBuildMul(unit.builder, offset, const_i64(count), "");
		LLVMSetOperand(access, LLVMIsAStoreInst(access) ? 1 : 0, build_offset(first_element, offset));
		LLVMSetAlignment(access, 1);
	}
	replace_instruction(variable, copies);
}

void replicate_variable(LLVMValueRef variable, LLVMValueRef copies, unsigned count, LLVMValueRef index, bool interleave)
{
	drop_lifetimes(variable);
	struct usage usage = find_usage(variable);
	interleave = interleave && can_interleave(&usage, variable_bytes(variable));

	uint64_t distance = interleave ? usage.element_bytes : variable_bytes(variable);
	index = LLVMBuildZExt(unit.builder, index, unit.i64, "");
	LLVMValueRef own = build_offset(copies, LLVMBuildMul(unit.builder, index, const_i64(distance), ""));
	if (!interleave) {
		replace_instruction(variable, own);
		return;
	}
	split_into_elements(&usage);
	interleave_accesses(variable, copies, own, count);
}
