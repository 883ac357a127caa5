/* How a group goes from region to region, and from stage to stage. */
#include "compiler/host/kernel/entry.h"

/* A stage takes the first four of an entry's parameters and then these, and returns the region to go on with. */
enum {
	STAGE_REGION = PARAMETER_COUNT,
	STAGE_STATE,
	STAGE_EXCHANGE,
	STAGE_STACK_TOP,
	STAGE_PARAMETERS
};

static void copy_slots(const struct array *slots, LLVMValueRef to, LLVMValueRef from)
{
	array_for_each (const struct slot *, slot, slots) {
		LLVMValueRef value = build_load_at(slot->type, from, slot->offset);
		LLVMSetAlignment(LLVMBuildStore(unit.builder, value, build_offset(to, const_i64(slot->offset))), 1);
	}
}

/* The regions from `first` to before `end`, in the function that is being written. */
struct stage {
	unsigned first, end;
	LLVMBasicBlockRef *starts, done;
	LLVMValueRef following; /* a variable: the region that comes after the stage */
};

static LLVMBasicBlockRef way_to(const struct entry *entry, const struct stage *stage, const struct region *region)
{
	unsigned index = region - entry->kernel->regions;
	return index >= stage->first && index < stage->end ? stage->starts[index - stage->first] : stage->done;
}

/* Only what the region may change is copied, and it leads only to where it may go. So a value lives no longer than in
 * the kernel itself. */
static void run_to_barrier(struct entry *entry, const struct stage *stage, unsigned index)
{
	const struct region *region = &entry->kernel->regions[index];
	LLVMValueRef state = entry->values[ITEM_STATE], next_state = entry->values[ITEM_NEXT_STATE];
	copy_slots(&region->saved_slots, next_state, state);
	LLVMBuildStore(unit.builder, const_i32(REGION_NONE), next_state);
	if (region->runs_once)
		run_first_item(entry, index);
	else
		run_region(entry, index);
	copy_slots(&region->saved_slots, state, next_state);

	const struct region *only =
	        region->successors.count == 1 && !region->may_be_last ? region->successors.items[0] : NULL;
	LLVMValueRef next = only ? const_i32(only - entry->kernel->regions) : build_load_at(unit.i32, next_state, 0);
	LLVMBuildStore(unit.builder, next, stage->following);
	LLVMValueRef choice = LLVMBuildSwitch(unit.builder, next, stage->done, region->successors.count);
	array_for_each (const struct region *, successor, &region->successors)
		LLVMAddCase(choice, const_i32(successor - entry->kernel->regions), way_to(entry, stage, successor));
}

/* Starts with `region`, which is one of those that `is_way_in` marks. Returns the region to go on with. */
static LLVMValueRef run_stage(struct entry *entry, struct stage stage, LLVMValueRef region, const bool *is_way_in)
{
	stage.starts = scratch_new(LLVMBasicBlockRef, stage.end - stage.first);
	stage.following = build_variable(unit.i32);
	stage.done = new_block("done");
	LLVMBasicBlockRef nowhere = new_block("nowhere");
	LLVMValueRef choice = LLVMBuildSwitch(unit.builder, region, nowhere, 1);
	build_at_end(nowhere);
	LLVMBuildUnreachable(unit.builder);
	for (unsigned i = stage.first; i < stage.end; i++) {
		stage.starts[i - stage.first] = new_block("region");
		if (is_way_in[i])
			LLVMAddCase(choice, const_i32(i), stage.starts[i - stage.first]);
	}
	for (unsigned i = stage.first; i < stage.end; i++) {
		build_at_end(stage.starts[i - stage.first]);
		run_to_barrier(entry, &stage, i);
	}
	build_at_end(stage.done);
	return build_read(stage.following);
}

static LLVMValueRef make_stage_function(const struct kernel *kernel, struct stage stage, const bool *is_way_in)
{
	LLVMTypeRef parameters[STAGE_PARAMETERS] = { unit.pointer, unit.i32,     unit.i32,     unit.i32,
		                                     unit.i32,     unit.pointer, unit.pointer, unit.pointer };
	struct entry entry =
	        begin_function(kernel, text_format("%s.stage%u", kernel->name, kernel->regions[stage.first].stage),
	                       LLVMFunctionType(unit.i32, parameters, STAGE_PARAMETERS, false));
	add_attribute(entry.function, STAGE_STATE + 1, "noalias", 0);
	add_attribute(entry.function, STAGE_STATE + 1, "dereferenceable", kernel->state_bytes);
	add_attribute(entry.function, STAGE_EXCHANGE + 1, "noalias", 0);
	entry.has_fixed_group = kernel->has_fixed_groups;
	entry.values[ITEM_STATE] = LLVMGetParam(entry.function, STAGE_STATE);
	entry.values[ITEM_EXCHANGE] = LLVMGetParam(entry.function, STAGE_EXCHANGE);
	entry.values[ITEM_STACK_TOP] = LLVMGetParam(entry.function, STAGE_STACK_TOP);
	for (unsigned d = 0; d < DIMENSIONS; d++)
		enter_group(&entry, d, widen(LLVMGetParam(entry.function, PARAMETER_GROUP_X + d)), const_i64(1));
	LLVMBuildRet(unit.builder, run_stage(&entry, stage, LLVMGetParam(entry.function, STAGE_REGION), is_way_in));
	return entry.function;
}

static void call_stages(const struct entry *entry, const bool *is_way_in)
{
	const struct kernel *kernel = entry->kernel;
	LLVMValueRef *values = entry->values, region = new_counter(unit.i32);
	LLVMBasicBlockRef choose = new_block("choose"), done = new_block("done");
	LLVMBuildBr(unit.builder, choose);
	build_at_end(choose);
	LLVMValueRef arguments[STAGE_PARAMETERS] = {
		LLVMGetParam(entry->function, PARAMETER_LAUNCH),
		values[ITEM_GROUP_ID_X],
		values[ITEM_GROUP_ID_Y],
		values[ITEM_GROUP_ID_Z],
		build_read(region),
		values[ITEM_STATE],
		values[ITEM_EXCHANGE],
		values[ITEM_STACK_TOP],
	};
	LLVMValueRef choice = LLVMBuildSwitch(unit.builder, arguments[STAGE_REGION], done, 1);
	for (struct stage stage = { 0 }; stage.first < kernel->region_count; stage.first = stage.end) {
		LLVMBasicBlockRef block = LLVMInsertBasicBlockInContext(unit.context, done, "stage");
		for (; stage.end < kernel->region_count &&
		       kernel->regions[stage.end].stage == kernel->regions[stage.first].stage;
		     stage.end++)
			if (is_way_in[stage.end])
				LLVMAddCase(choice, const_i32(stage.end), block);
		LLVMValueRef function = make_stage_function(kernel, stage, is_way_in);
		build_at_end(block);
		LLVMBuildStore(unit.builder, build_call(function, arguments), region);
		LLVMBuildBr(unit.builder, choose);
	}
	build_at_end(done);
}

void run_regions(struct entry *entry)
{
	const struct kernel *kernel = entry->kernel;
	const struct region *last = &kernel->regions[kernel->region_count - 1];
	bool *is_way_in = scratch_new(bool, kernel->region_count);
	is_way_in[0] = true;
	for (const struct region *region = kernel->regions; region <= last; region++)
		array_for_each (const struct region *, next, &region->successors)
			is_way_in[next - kernel->regions] |= next->stage != region->stage;
	if (last->stage)
		call_stages(entry, is_way_in);
	else
		run_stage(entry, (struct stage){ .end = kernel->region_count }, const_i32(0), is_way_in);
}

void run_whole(struct entry *entry)
{
	LLVMValueRef state = entry->values[ITEM_STATE], next_state = entry->values[ITEM_NEXT_STATE];
	LLVMBasicBlockRef barrier = new_block("barrier"), done = new_block("done");
	LLVMBuildStore(unit.builder, const_i32(0), next_state);
	LLVMBuildBr(unit.builder, barrier);

	build_at_end(barrier);
	LLVMBuildMemCpy(unit.builder, state, 1, next_state, 1, const_i64(entry->kernel->state_bytes));
	LLVMBuildStore(unit.builder, const_i32(REGION_NONE), next_state);
	entry->values[ITEM_REGION] = build_load_at(unit.i32, state, 0);
	run_rows(entry, &(struct region){ .scalar = entry->kernel->item_function }, ALONG_X);
	LLVMValueRef next = build_load_at(unit.i32, next_state, 0);
	LLVMBuildCondBr(unit.builder, LLVMBuildICmp(unit.builder, LLVMIntEQ, next, const_i32(REGION_NONE), ""), done,
	                barrier);
	build_at_end(done);
}
