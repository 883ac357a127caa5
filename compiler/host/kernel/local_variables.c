/* Variables in local memory become offsets into the group segment, which differs from thread to thread. */
#include "compiler/host/kernel/kernel.h"

static LLVMValueRef place_variable(LLVMValueRef variable, void *context)
{
	struct kernel *kernel = context;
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

void kernel_place_local_variables(struct kernel *kernel)
{
	expand_local_constants(kernel->item_function, place_variable, kernel);
}
