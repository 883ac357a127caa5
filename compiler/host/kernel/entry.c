/* The host_kernel_entry of a kernel, and its loop over groups. */
#include "compiler/host/kernel/entry.h"

/* OpenCL launches no other groups, but an HSA program can. They are not worth the time to optimise for. */
static void run_fixed_group(struct entry *entry, LLVMValueRef any_group)
{
	LLVMValueRef *values = entry->values, fits = const_like(unit.i1, true);
	for (unsigned d = 0; d < DIMENSIONS; d++) {
		LLVMValueRef size = const_i32(entry->kernel->required_size[d]);
		fits = LLVMBuildAnd(unit.builder, fits,
		                    LLVMBuildICmp(unit.builder, LLVMIntEQ, values[ITEM_LOCAL_SIZE_X + d], size, ""),
		                    "");
		values[ITEM_LOCAL_SIZE_X + d] = size;
	}
	LLVMBasicBlockRef fixed = new_block("fixed"), other = new_block("other"), done = new_block("ran");
	build_likely_branch(fits, fixed, other);
	build_at_end(other);
	build_call(any_group,
	           (LLVMValueRef[]){ LLVMGetParam(entry->function, PARAMETER_LAUNCH), values[ITEM_GROUP_ID_X],
	                             values[ITEM_GROUP_ID_Y], values[ITEM_GROUP_ID_Z], const_i32(1) });
	LLVMBuildBr(unit.builder, done);
	build_at_end(fixed);
	entry->has_fixed_group = true;
	run_regions(entry);
	LLVMBuildBr(unit.builder, done);
	build_at_end(done);
}

/* How many groups run as one. That gives long rows, but would undo the tiling of a kernel that walks down columns. So
 * such a kernel keeps its groups, unless they are flat or their rows leave work-items over. */
static LLVMValueRef group_span(const struct entry *entry, LLVMValueRef count)
{
	const struct vector_versions *versions = &entry->kernel->regions[0].vectors[ALONG_X];
	if (kernel_tells_groups_apart(entry->kernel) || !versions->general.function)
		return const_i64(1);
	if (!versions->scatters)
		return count;
	LLVMValueRef is_flat =
	        LLVMBuildICmp(unit.builder, LLVMIntEQ, entry->values[ITEM_LOCAL_SIZE_Y], const_i32(1), "");
	LLVMValueRef rest = LLVMBuildAnd(unit.builder, entry->values[ITEM_ENQUEUED_SIZE_X],
	                                 const_i32(versions->general.lanes - 1), "");
	LLVMValueRef joins = LLVMBuildOr(unit.builder, is_flat, LLVMBuildIsNotNull(unit.builder, rest, ""), "");
	return LLVMBuildSelect(unit.builder, joins, count, const_i64(1), "");
}

static void run_groups(struct entry *entry, LLVMValueRef any_group)
{
	for (unsigned d = 1; d < DIMENSIONS; d++)
		enter_group(entry, d, widen(LLVMGetParam(entry->function, PARAMETER_GROUP_X + d)), const_i64(1));
	LLVMValueRef first = widen(LLVMGetParam(entry->function, PARAMETER_GROUP_X));
	LLVMValueRef count = widen(LLVMGetParam(entry->function, PARAMETER_COUNT));
	LLVMValueRef span = group_span(entry, count);
	if (span == count) {
		enter_group(entry, 0, first, span);
		run_region(entry, 0);
		return;
	}

	struct loop groups = begin_loop(new_counter(unit.i64), span, count);
	enter_group(entry, 0, LLVMBuildNUWAdd(unit.builder, first, groups.value, ""), span);
	if (!kernel_has_barriers(entry->kernel))
		run_region(entry, 0);
	else if (entry->kernel->stays_whole)
		run_whole(entry);
	else if (any_group)
		run_fixed_group(entry, any_group);
	else
		run_regions(entry);
	end_loop(&groups);
}

static LLVMValueRef make_entry(const struct kernel *kernel, const char *suffix, LLVMValueRef any_group)
{
	LLVMTypeRef parameters[PARAMETERS] = { unit.pointer, unit.i32, unit.i32, unit.i32, unit.i32 };
	struct entry entry = begin_function(kernel, text_format("%s.%s", kernel->name, suffix),
	                                    LLVMFunctionType(unit.none, parameters, PARAMETERS, false));
	run_groups(&entry, any_group);
	LLVMBuildRetVoid(unit.builder);
	return entry.function;
}

static void leave_unoptimised(LLVMValueRef function)
{
	set_inlining(function, false);
	add_attribute(function, LLVMAttributeFunctionIndex, "optnone", 0);
}

void kernel_make_entry(struct kernel *kernel)
{
	LLVMValueRef any_group = NULL;
	if (kernel->has_fixed_groups) {
		struct kernel whole = *kernel;
		whole.stays_whole = true;
		any_group = make_entry(&whole, "any_group", NULL);
		leave_unoptimised(any_group);
		leave_unoptimised(kernel->item_function);
	}
	kernel->entry = make_entry(kernel, "entry", any_group);
}
