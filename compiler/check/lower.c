/* A checked kernel is not cut into regions. Its work-item function stays whole, and the checker runs that. */
#include "compiler/check/check.h"
#include "compiler/check/pass.h"
#include "compiler/host/kernel/cpu.h"
#include "compiler/host/kernel/inlining.h"
#include "compiler/host/kernel/kernel.h"
#include "compiler/host/kernel/metadata.h"
#include "compiler/host/kernel/retarget.h"
#include "compiler/host/kernel/rounds.h"
#include "compiler/host/kernel/sub_groups.h"
#include "compiler/ir/stack.h"
#include "compiler/shared/host_targets.h"
#include "kernels/abi/device_enqueue.h"

_Static_assert(sizeof(struct check_item) == ITEM_LANE * sizeof(uint64_t), "one word for each of the first values");

/* Those inside the work-group functions, whose callers the pass has seen. */
static void hook_inner_barriers(void)
{
	LLVMValueRef barrier = LLVMGetNamedFunction(unit.module, BARRIER_FUNCTION);
	struct array uses = barrier ? users_of(barrier) : (struct array){ 0 };
	array_for_each (LLVMValueRef, call, &uses) {
		build_before(call);
		CALL_HOOK(unit.none, barrier, const_i64(0), const_i64(0), const_i64(SCOPE_GROUP));
		LLVMInstructionEraseFromParent(call);
	}
}

static LLVMValueRef begin_function(const char *name, LLVMTypeRef *parameters, unsigned count)
{
	LLVMValueRef function = new_function(name, LLVMFunctionType(unit.none, parameters, count, false));
	LLVMSetLinkage(function, LLVMInternalLinkage);
	build_at_end(LLVMAppendBasicBlockInContext(unit.context, function, ""));
	return function;
}

static LLVMValueRef make_run_item(const struct kernel *kernel)
{
	LLVMValueRef function =
	        begin_function(text_format("%s.run", kernel->name), (LLVMTypeRef[]){ unit.pointer, unit.pointer }, 2);
	LLVMValueRef item = LLVMGetParam(function, 0), kernarg = LLVMGetParam(function, 1);
	LLVMValueRef *values = scratch_new(LLVMValueRef, ITEM_VALUE_COUNT + kernel->argument_count);
	for (enum item_value value = 0; value < ITEM_VALUE_COUNT; value++) {
		LLVMTypeRef type = LLVMTypeOf(LLVMGetParam(kernel->item_function, value));
		values[value] =
		        value < ITEM_LANE ? build_load_at(type, item, value * sizeof(uint64_t)) : LLVMConstNull(type);
	}
	uint32_t offset;
	if (hidden_argument_offset(kernel, ITEM_PRINTF_BUFFER, &offset))
		values[ITEM_PRINTF_BUFFER] = build_load_at(unit.pointer, kernarg, offset);
	if (hidden_argument_offset(kernel, ITEM_OUTBOX, &offset))
		values[ITEM_OUTBOX] = build_load_at(unit.pointer, kernarg, offset);
	for (unsigned i = 0; i < kernel->argument_count; i++)
		values[ITEM_VALUE_COUNT + i] =
		        kernel_load_argument(&kernel->arguments[i], kernarg, values[ITEM_GROUP_SEGMENT]);
	build_call(kernel->item_function, values);
	LLVMBuildRetVoid(unit.builder);
	return function;
}

static void make_entry(struct kernel *kernel)
{
	LLVMValueRef fields[] = { make_run_item(kernel), sites_table(), const_i64(kernel->stack_bytes),
		                  const_i64(kernel->has_sub_groups) };
	LLVMTypeRef parameters[] = { unit.pointer, unit.i32, unit.i32, unit.i32, unit.i32 };
	kernel->entry = begin_function(text_format("%s.entry", kernel->name), parameters, ARRAY_SIZE(parameters));
	LLVMValueRef launch = LLVMGetParam(kernel->entry, 0), group = const_i32(0);
	for (unsigned d = 0; d < DIMENSIONS; d++)
		group = LLVMBuildOr(unit.builder, group, LLVMGetParam(kernel->entry, 1 + d), "");
	LLVMBasicBlockRef first = new_block("first"), done = new_block("done");
	LLVMBuildCondBr(unit.builder, LLVMBuildIsNull(unit.builder, group, ""), first, done);

	build_at_end(first);
	LLVMValueRef kernarg = build_load_at(unit.pointer, launch, offsetof(struct host_launch, kernarg));
	if (!strcmp(kernel->name, TIMES_KERNEL_NAME)) { /* the driver's own, which has no record and no hooks */
		build_call(fields[0], (LLVMValueRef[]){ build_variable(LLVMArrayType2(unit.i64, ITEM_LANE)), kernarg });
		LLVMBuildRetVoid(unit.builder);
		build_at_end(done);
		LLVMBuildRetVoid(unit.builder);
		return;
	}
	uint32_t offset;
	hidden_argument_offset(kernel, ITEM_GLOBAL_OFFSET_X, &offset);
	LLVMValueRef record = build_load_at(unit.pointer, kernarg, offset);
	LLVMBuildStore(unit.builder, build_load_at(unit.pointer, record, 0), hooks_variable());
	LLVMValueRef value = LLVMConstStructInContext(unit.context, fields, ARRAY_SIZE(fields), false);
	LLVMValueRef description = build_variable(LLVMTypeOf(value));
	LLVMBuildStore(unit.builder, value, description);
	CALL_HOOK(unit.none, run, record, launch, description);
	LLVMBuildBr(unit.builder, done);
	build_at_end(done);
	LLVMBuildRetVoid(unit.builder);
}

static LLVMValueRef build_stop(uint32_t number, LLVMValueRef word)
{
	return CALL_HOOK(unit.pointer, stop, const_i64(number), word);
}

static bool lower_kernel(struct kernel *kernel, LLVMValueRef source)
{
	if (LLVMGetFirstUse(source))
		return report_error("kernel '%s' is recursive, which OpenCL C forbids", ir_name(source));
	kernel_describe(kernel, source);
	kernel_make_item_function(kernel, source);
	kernel_place_local_variables(kernel);
	LLVMDeleteFunction(source);
	LLVMSetLinkage(kernel->item_function, LLVMInternalLinkage);
	kernel_find_sub_groups(kernel);
	if (kernel->has_sub_groups) {
		if (!kernel_plan_sub_groups(kernel, false))
			return false;
		add_stops(kernel->item_function, build_stop, false);
	}
	kernel_find_uses(kernel);
	kernel->uses[ITEM_GLOBAL_OFFSET_X] = true;
	kernel->stack_bytes = stack_need_of(kernel->item_function).bytes;
	make_entry(kernel);
	return add_descriptor(kernel);
}

bool check_lower(LLVMModuleRef module, LLVMTargetMachineRef machine, const struct codegen_options *options)
{
	unit_begin(module, machine);
	cpu_choose(level_of_host_target(options->target));
	hook_inner_barriers();
	retarget_module();
	choose_inlining(true);
	if (!ir_run_passes(module, machine, "always-inline,globaldce"))
		return false;
	LLVMSetLinkage(hooks_variable(), LLVMInternalLinkage);
	struct array sources = { 0 }, kernels = { 0 };
	ir_for_each_function (function, module)
		if (ir_is_kernel(function) && !LLVMIsDeclaration(function))
			array_push(&sources, function);
	array_for_each (LLVMValueRef, source, &sources) {
		struct kernel *kernel = scratch_new(struct kernel, 1);
		array_push(&kernels, kernel);
		if (!lower_kernel(kernel, source))
			return false;
	}
	if (!ir_run_passes(module, machine, "function(sroa,early-cse,simplifycfg),globaldce"))
		return false;
	add_notes(&kernels);
	return true;
}
