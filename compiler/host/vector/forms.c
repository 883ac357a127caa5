/* The forms that a value has in vector code, and the ways between them. */
#include "compiler/host/vector/widener.h"

LLVMTypeRef wide_type(const struct widener *widener, LLVMTypeRef type)
{
	if (!is_kind(type, LLVMStructTypeKind))
		return LLVMVectorType(element_type(type), element_count(type) * widener->lanes);
	unsigned count = LLVMCountStructElementTypes(type);
	LLVMTypeRef *members = scratch_new(LLVMTypeRef, count);
	for (unsigned i = 0; i < count; i++)
		members[i] = wide_type(widener, LLVMStructGetTypeAtIndex(type, i));
	return LLVMStructTypeInContext(unit.context, members, count, false);
}

void set_form(struct widener *widener, LLVMValueRef value, struct form form)
{
	struct form *kept = scratch_new(struct form, 1);
	*kept = form;
	map_set(&widener->forms, value, kept);
}

static struct form form_of(const struct widener *widener, LLVMValueRef value)
{
	const struct form *form = map_get(&widener->forms, value);
	return form ? *form : (struct form){ .scalar = value };
}

LLVMValueRef scalar_of(const struct widener *widener, LLVMValueRef value)
{
	return form_of(widener, value).scalar;
}

LLVMValueRef guard_of(const struct widener *widener, LLVMValueRef value)
{
	return form_of(widener, value).guard;
}

LLVMValueRef vector_of(const struct widener *widener, LLVMValueRef value)
{
	struct form form = form_of(widener, value);
	if (form.vector)
		return form.vector;
	int64_t stride = shape_of(widener->divergence, value).stride;
	if (!stride)
		return build_repeat(form.scalar, widener->lanes);

	LLVMValueRef *steps = scratch_new(LLVMValueRef, widener->lanes);
	for (unsigned lane = 0; lane < widener->lanes; lane++)
		steps[lane] = const_i64(stride * lane);
	bool is_pointer = is_kind(LLVMTypeOf(value), LLVMPointerTypeKind);
	return build_advance(is_pointer ? form.scalar : build_repeat(form.scalar, widener->lanes),
	                     LLVMConstVector(steps, widener->lanes));
}

bool has_elements(const struct widener *widener, LLVMValueRef value)
{
	struct form form = form_of(widener, value);
	return form.elements || !form.vector;
}

LLVMValueRef element_of(const struct widener *widener, LLVMValueRef value, unsigned index)
{
	struct form form = form_of(widener, value);
	if (form.elements)
		return form.elements[index];
	if (!form.vector)
		return build_repeat(LLVMBuildExtractElement(unit.builder, form.scalar, const_i32(index), ""),
		                    widener->lanes);
	return build_elements(widener, form.vector, LLVMTypeOf(value))[index];
}

static LLVMValueRef element_index(LLVMValueRef lane, unsigned count, unsigned element)
{
	return LLVMBuildAdd(unit.builder, LLVMBuildMul(unit.builder, lane, const_i64(count), ""), const_i64(element),
	                    "");
}

static LLVMValueRef extract_lane(LLVMValueRef wide, LLVMTypeRef type, LLVMValueRef lane)
{
	if (!is_vector(type))
		return LLVMBuildExtractElement(unit.builder, wide, lane, "");
	if (LLVMIsConstant(lane))
		return build_slice(wide, LLVMConstIntGetZExtValue(lane) * element_count(type), element_count(type));
	LLVMValueRef value = LLVMGetPoison(type);
	for (unsigned i = 0; i < element_count(type); i++) {
		LLVMValueRef index = element_index(lane, element_count(type), i);
		value = LLVMBuildInsertElement(
		        unit.builder, value, LLVMBuildExtractElement(unit.builder, wide, index, ""), const_i32(i), "");
	}
	return value;
}

LLVMValueRef build_lane_address(LLVMValueRef variable, LLVMTypeRef type, LLVMValueRef lane)
{
	return build_offset(variable, LLVMBuildMul(unit.builder, lane, const_i64(bytes_of(type)), ""));
}

/* LLVM would go through memory too, but write the vector again in each turn of the loop. */
static LLVMValueRef load_lane(const struct widener *widener, LLVMValueRef wide, LLVMTypeRef type, LLVMValueRef lane)
{
	LLVMBasicBlockRef loop = LLVMGetInsertBlock(unit.builder);
	LLVMValueRef copy = build_variable(LLVMTypeOf(wide));
	LLVMSetAlignment(copy, sizeof(uint64_t));
	build_before(widener->lane_loop_start);
	LLVMSetAlignment(LLVMBuildStore(unit.builder, wide, copy), 1);
	build_at_end(loop);
	return build_load(type, build_lane_address(copy, type, lane));
}

static bool is_addressing(LLVMValueRef value)
{
	return !is_vector(LLVMTypeOf(value)) &&
	       (LLVMIsAGetElementPtrInst(value) || LLVMIsASExtInst(value) || LLVMIsAZExtInst(value));
}

/* Addresses are computed afresh, which x86 does for free. So is a guess, so that a rare path does not keep its
 * vector alive in the common one. */
static LLVMValueRef compute_lane(const struct widener *widener, LLVMValueRef value, LLVMValueRef lane,
                                 struct map *known)
{
	struct form form = form_of(widener, value);
	if (!form.vector) {
		int64_t stride = shape_of(widener->divergence, value).stride;
		return stride ? build_advance(form.scalar, LLVMBuildMul(unit.builder, lane, const_i64(stride), ""))
		              : form.scalar;
	}
	LLVMTypeRef type = LLVMTypeOf(value);
	if (LLVMIsAPHINode(value) || !(form.guard || is_addressing(value))) {
		bool is_loadable = widener->lane_loop_start && fills_its_bytes(element_type(type));
		return is_loadable ? load_lane(widener, form.vector, type, lane)
		                   : extract_lane(form.vector, type, lane);
	}
	if (!map_get(known, value)) {
		LLVMValueRef *operands = scratch_new(LLVMValueRef, LLVMGetNumOperands(value));
		for (int i = 0; i < LLVMGetNumOperands(value); i++)
			operands[i] = compute_lane(widener, LLVMGetOperand(value, i), lane, known);
		map_set(known, value, build_copy_with(value, operands));
	}
	return map_get(known, value);
}

LLVMValueRef lane_of(const struct widener *widener, LLVMValueRef value, LLVMValueRef lane)
{
	return compute_lane(widener, value, lane, &(struct map){ 0 });
}

LLVMValueRef build_with_lane(LLVMValueRef wide, LLVMValueRef value, LLVMValueRef lane)
{
	LLVMTypeRef type = LLVMTypeOf(value);
	if (is_kind(type, LLVMStructTypeKind)) {
		for (unsigned i = 0; i < LLVMCountStructElementTypes(type); i++) {
			LLVMValueRef member = build_with_lane(LLVMBuildExtractValue(unit.builder, wide, i, ""),
			                                      LLVMBuildExtractValue(unit.builder, value, i, ""), lane);
			wide = LLVMBuildInsertValue(unit.builder, wide, member, i, "");
		}
		return wide;
	}
	for (unsigned i = 0; i < element_count(type); i++) {
		LLVMValueRef element =
		        is_vector(type) ? LLVMBuildExtractElement(unit.builder, value, const_i32(i), "") : value;
		wide = LLVMBuildInsertElement(unit.builder, wide, element, element_index(lane, element_count(type), i),
		                              "");
	}
	return wide;
}

/* A select, since `b` may be poison where `a` is false. */
LLVMValueRef build_both(LLVMValueRef a, LLVMValueRef b)
{
	if (!a || !b)
		return a ? a : b;
	return LLVMBuildSelect(unit.builder, a, b, LLVMConstNull(LLVMTypeOf(b)), "");
}

LLVMValueRef build_mask_bits(const struct widener *widener, LLVMValueRef mask)
{
	return LLVMBuildBitCast(unit.builder, mask, LLVMIntTypeInContext(unit.context, widener->lanes), "");
}

LLVMValueRef build_per_element(const struct widener *widener, LLVMValueRef per_lane, LLVMTypeRef type)
{
	unsigned count = element_count(type);
	if (count == 1)
		return per_lane;
	unsigned total = widener->lanes * count;
	int *picks = scratch_new(int, total);
	for (unsigned i = 0; i < total; i++)
		picks[i] = i / count;
	return build_shuffle(per_lane, NULL, picks, total);
}

LLVMValueRef build_blend(const struct widener *widener, LLVMValueRef mask, LLVMTypeRef type, LLVMValueRef active,
                         LLVMValueRef inactive)
{
	if (!mask)
		return active;
	return LLVMBuildSelect(unit.builder, build_per_element(widener, mask, type), active, inactive, "");
}

LLVMValueRef build_last_active(const struct widener *widener)
{
	LLVMValueRef last = const_i64(widener->lanes - 1);
	if (!widener->mask)
		return last;
	LLVMValueRef arguments[] = { build_mask_bits(widener, widener->mask), const_like(unit.i1, true) };
	LLVMValueRef above = build_intrinsic("llvm.ctlz", LLVMTypeOf(arguments[0]), arguments);
	return LLVMBuildSub(unit.builder, last, LLVMBuildZExt(unit.builder, above, unit.i64, ""), "");
}
