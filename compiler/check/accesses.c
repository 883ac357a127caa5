/* Plain loads, stores and copies. */
#include "compiler/check/pass.h"

static LLVMValueRef call_access(LLVMValueRef instruction, struct site site, LLVMValueRef pointer, LLVMValueRef origin,
                                LLVMValueRef bytes)
{
	return CALL_HOOK(unit.pointer, access, const_i64(site_add(instruction, site)), pointer, origin, bytes);
}

/* An address that comes from one of several objects has a site for each. */
static LLVMValueRef call_access_among(LLVMValueRef instruction, struct site site, LLVMValueRef pointer,
                                      const struct array *roots, LLVMValueRef bytes)
{
	LLVMValueRef bookmark = LLVMBuildFreeze(unit.builder, bytes, ""), index = build_root_index(pointer, roots);
	build_after(bookmark);
	LLVMValueRef origin = NULL;
	uint32_t first_site = 0;
	for (unsigned i = 0; i < roots->count; i++) {
		struct site own = site;
		LLVMValueRef root =
		        LLVMBuildPointerCast(unit.builder, find_origin(roots->items[i], &own), unit.pointer, "");
		uint32_t number = site_add(instruction, own);
		first_site = i ? first_site : number;
		origin = i ? LLVMBuildSelect(unit.builder,
		                             LLVMBuildICmp(unit.builder, LLVMIntEQ, index, const_i64(i), ""), root,
		                             origin, "")
		           : root;
	}
	return CALL_HOOK(unit.pointer, access, LLVMBuildAdd(unit.builder, index, const_i64(first_site), ""), pointer,
	                 origin, bytes);
}

/* Selects a member or an element of an array, as opposed to moving a pointer. */
static bool is_selection(LLVMValueRef pointer)
{
	return LLVMIsAGetElementPtrInst(pointer) && LLVMGetNumOperands(pointer) > 2 &&
	       LLVMIsNull(LLVMGetOperand(pointer, 1));
}

LLVMValueRef check_range(LLVMValueRef instruction, LLVMValueRef pointer, LLVMValueRef bytes, struct check_site fields)
{
	for (LLVMValueRef part = pointer; is_selection(part); part = LLVMGetOperand(part, 0)) {
		struct site member_site = { .fields.operation = fields.operation };
		LLVMValueRef member = find_member(part, &member_site);
		if (member)
			call_access(instruction, member_site, pointer, member, bytes);
	}
	struct site site = { .fields = fields };
	LLVMValueRef origin = find_origin(pointer, &site);
	struct array roots = find_roots(pointer);
	LLVMValueRef checked = roots.count > 1 ? call_access_among(instruction, site, pointer, &roots, bytes)
	                                       : call_access(instruction, site, pointer, origin, bytes);
	return LLVMBuildPointerCast(unit.builder, checked, LLVMTypeOf(pointer), "");
}

static bool is_put_back_by_a_store(LLVMValueRef load)
{
	LLVMValueRef next = LLVMGetNextInstruction(load);
	while (LLVMIsAInsertElementInst(next) || LLVMIsAShuffleVectorInst(next))
		next = LLVMGetNextInstruction(next);
	uint16_t lanes;
	return LLVMIsAStoreInst(next) && lanes_changed(next, &lanes) == load;
}

void instrument_access(LLVMValueRef access)
{
	bool is_store = LLVMIsAStoreInst(access);
	LLVMTypeRef type = accessed_type(access);
	struct check_site fields = { .operation = is_store ? OPERATION_WRITE : OPERATION_READ };
	if (LLVMGetVolatile(access)) {
		fields.flags |= SITE_VOLATILE;
		describe_loop(access, &fields);
	}
	if (is_vector(type) || is_kind(type, LLVMStructTypeKind) || is_kind(type, LLVMArrayTypeKind))
		fields.flags |= SITE_IN_BULK;
	if (is_kind(type, LLVMPointerTypeKind))
		fields.flags |= SITE_OF_POINTER;

	LLVMValueRef partner = NULL;
	if (is_vector(type)) {
		if (!is_store && is_put_back_by_a_store(access))
			return;
		if (!is_store && !LLVMGetVolatile(access) && !lanes_used(access)) { /* as in `p->wzyx = v` */
			replace_instruction(access, LLVMConstNull(type));
			return;
		}
		uint16_t lanes = is_store ? 0 : lanes_used(access), all = (1u << element_count(type)) - 1;
		partner = is_store ? lanes_changed(access, &lanes) : NULL;
		fields.lanes = (partner || !is_store) && (lanes & all) != all ? lanes & all : 0;
		fields.lane_bytes = size_of(element_type(type));
	}
	build_before(partner ? partner : access);
	LLVMValueRef bytes = const_i64(LLVMStoreSizeOfType(unit.layout, type));
	LLVMValueRef pointer = check_range(access, accessed_pointer(access), bytes, fields);
	LLVMSetOperand(access, is_store, pointer);
	if (partner)
		LLVMSetOperand(partner, 0, pointer);
}

void instrument_transfer(LLVMValueRef call)
{
	build_before(call);
	for (int i = !LLVMIsAMemSetInst(call); i >= 0; i--) {
		struct check_site fields = { .operation = i ? OPERATION_READ : OPERATION_WRITE, .flags = SITE_IN_BULK };
		LLVMSetOperand(call, i, check_range(call, LLVMGetOperand(call, i), LLVMGetOperand(call, 2), fields));
	}
}
