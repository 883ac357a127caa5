/* A kernel with barriers that requires a size of group, and has no smaller last ones, knows the length of its rows.
 * Most of its regions then need only some of their versions. */
#include "compiler/host/kernel/kernel.h"

static bool may_decline(LLVMValueRef version)
{
	for_each_block (block, version) {
		LLVMValueRef terminator = LLVMGetBasicBlockTerminator(block);
		if (LLVMIsAReturnInst(terminator) && LLVMGetOperand(terminator, 0) != const_like(unit.i1, true))
			return true;
	}
	return false;
}

/* Then work-items whose ids are too large for the vector versions need the scalar one. */
static bool uses_global_id(LLVMValueRef function, enum direction direction)
{
	return LLVMGetFirstUse(LLVMGetParam(function, ITEM_GLOBAL_ID_LOW_X + direction)) ||
	       LLVMGetFirstUse(LLVMGetParam(function, ITEM_GLOBAL_ID_HIGH_X + direction));
}

static void drop_versions(const struct kernel *kernel, struct region *region)
{
	const struct vector_version *along_y = &region->vectors[ALONG_Y].general;
	bool is_tall = along_y->function && kernel->required_size[ALONG_Y] >= along_y->lanes;
	enum direction direction = is_tall ? ALONG_Y : ALONG_X;
	region->vectors[is_tall ? ALONG_X : ALONG_Y] = (struct vector_versions){ 0 };

	struct vector_versions *versions = &region->vectors[direction];
	uint32_t length = kernel->required_size[direction];
	if (versions->fast.function && length % versions->fast.lanes == 0 && !may_decline(versions->fast.function))
		*versions = (struct vector_versions){ .general = versions->fast };
	if (versions->general.function && length % versions->general.lanes == 0 &&
	    !uses_global_id(region->scalar, direction))
		region->scalar = NULL;
}

void kernel_use_fixed_groups(struct kernel *kernel)
{
	kernel->has_fixed_groups = kernel->required_size[0] && kernel->needs_uniform_groups &&
	                           kernel_has_barriers(kernel) && !kernel->has_sub_groups;
	for (unsigned i = 0; kernel->has_fixed_groups && i < kernel->region_count; i++)
		drop_versions(kernel, &kernel->regions[i]);
}
