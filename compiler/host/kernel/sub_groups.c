#include "compiler/host/kernel/sub_groups.h"

#include "compiler/host/kernel/waiting_loops.h"

/* The functions that only tell of ids and sizes call these. */
#define LANES_MARK LANES_PREFIX "mark"
#define LANES_CAP LANES_PREFIX "cap"
/* The metadata of a value that is HOST_SUB_GROUP_SIZE in a whole sub-group. LLVM may drop it, which costs only speed.
 */
#define CAPPED "tandem.capped"

bool program_has_sub_groups(void)
{
	ir_for_each_function (function, unit.module)
		if (name_starts_with(function, LANES_PREFIX))
			return true;
	return false;
}

bool works_across_lanes(LLVMValueRef function)
{
	for_each_in_function (instruction, function)
		if (calls(instruction, LANES_PREFIX))
			return true;
	return false;
}

LLVMValueRef current_item(enum item_value value)
{
	return LLVMGetParam(LLVMGetBasicBlockParent(LLVMGetInsertBlock(unit.builder)), value);
}

LLVMValueRef build_items_in_group(void)
{
	LLVMValueRef count = current_item(ITEM_LOCAL_SIZE_X);
	for (unsigned d = 1; d < DIMENSIONS; d++)
		count = LLVMBuildNUWMul(unit.builder, count, current_item(ITEM_LOCAL_SIZE_X + d), "");
	return count;
}

static LLVMValueRef build_capped(LLVMValueRef items)
{
	LLVMValueRef capped =
	        build_intrinsic("llvm.umin", unit.i32, (LLVMValueRef[]){ items, const_i32(HOST_SUB_GROUP_SIZE) });
	set_mark(capped, CAPPED);
	return capped;
}

bool assume_whole_sub_group(LLVMValueRef function)
{
	bool has_changed = false;
	unsigned kind = metadata_kind(CAPPED);
	for_each_in_function (instruction, function) {
		if (LLVMGetMetadata(instruction, kind) && calls(instruction, "llvm.umin.")) {
			replace_instruction(instruction, const_like(LLVMTypeOf(instruction), HOST_SUB_GROUP_SIZE));
			has_changed = true;
		}
	}
	return has_changed;
}

void kernel_find_sub_groups(struct kernel *kernel)
{
	for_each_in_function (instruction, kernel->item_function) {
		kernel->has_sub_groups |= calls(instruction, LANES_PREFIX);
		if (calls(instruction, LANES_MARK)) {
			LLVMInstructionEraseFromParent(instruction);
		} else if (calls(instruction, LANES_CAP)) {
			build_before(instruction);
			replace_instruction(instruction, build_capped(LLVMGetOperand(instruction, 0)));
		}
	}
}

bool kernel_plan_sub_groups(struct kernel *kernel, bool lets_sub_groups_wait)
{
	LLVMValueRef function = kernel->item_function;
	struct cfg cfg;
	if (!run_function_passes(function, CFG_PASSES))
		return false;
	if (!cfg_build(&cfg, function) && !run_function_passes(function, "lower-switch,fix-irreducible," CFG_PASSES))
		return false;
	if (!cfg_build(&cfg, function))
		return report_error("kernel '%s' uses sub-groups and jumps into a loop", kernel->name);
	for (unsigned i = 0; lets_sub_groups_wait && i < cfg.count; i++)
		if (cfg.blocks[i]->loop == cfg.blocks[i] && loop_may_wait(&cfg, cfg.blocks[i]))
			kernel->why_rounds =
			        "a loop may wait for another sub-group, which -cl-no-subgroup-ifp rules out";
	return true;
}
