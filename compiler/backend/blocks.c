/* Device-side enqueue (kernels/abi/device_enqueue.h). Clang wraps each block that is enqueued in a kernel, in a way
 * that differs with the target and its own version. This makes kernels of one form instead, and turns clang's calls
 * into those of kernels/builtins/enqueue.cl. */
#include <llvm-c/DebugInfo.h>
#include <string.h>

#include "compiler/backend/backend.h"
#include "compiler/ir/edit.h"
#include "kernels/abi/device_enqueue.h"
#include "kernels/abi/group_sizes.h"

/* Clang names the function of a block after the one around it, and this. */
#define BLOCK_FUNCTION_INFIX "_block_invoke"
#define CLANG_ENQUEUE "__enqueue_kernel_"
#define CLANG_QUERY "__get_kernel_"
#define ENQUEUE_MARKER "_Z14enqueue_marker"
#define CLK_ENQUEUE_FAILURE (-101)

struct lowering {
	struct map numbers; /* from the function of a block to a constant */
	struct array functions;
	bool is_for_gpu, needs_uniform_groups, tells_errors_apart;
};

/* For the GPU, newer clangs pass a variable that the wrapper's metadata names. */
static LLVMValueRef as_wrapper(LLVMValueRef operand)
{
	while (LLVMIsAConstantExpr(operand) || LLVMIsACastInst(operand))
		operand = LLVMGetOperand(operand, 0);
	if (LLVMIsAFunction(operand))
		return operand;
	if (!LLVMIsAGlobalVariable(operand))
		return NULL;
	ir_for_each_function (function, LLVMGetGlobalParent(operand)) {
		LLVMValueRef *associated = metadata_operands(function, "associated");
		if (associated && associated[0] == operand)
			return function;
	}
	return NULL;
}

static struct array find_wrappers(LLVMModuleRef module)
{
	struct array wrappers = { 0 };
	struct map found = { 0 };
	ir_for_each_function (function, module) {
		if (!LLVMIsDeclaration(function) ||
		    !(name_starts_with(function, CLANG_ENQUEUE) || name_starts_with(function, CLANG_QUERY)))
			continue;
		for_each_use (use, function) {
			for (unsigned i = 0; i < LLVMGetNumArgOperands(LLVMGetUser(use)); i++) {
				LLVMValueRef wrapper = as_wrapper(LLVMGetOperand(LLVMGetUser(use), i));
				if (wrapper && !map_get(&found, wrapper)) {
					map_set(&found, wrapper, wrapper);
					array_push(&wrappers, wrapper);
				}
			}
		}
	}
	return wrappers;
}

void hide_block_wrappers(LLVMModuleRef module)
{
	struct array wrappers = find_wrappers(module);
	array_for_each (LLVMValueRef, wrapper, &wrappers)
		LLVMSetLinkage(wrapper, LLVMInternalLinkage);
}

static LLVMValueRef wrapped_function(LLVMValueRef wrapper)
{
	ir_for_each_instruction (instruction, wrapper)
		if (callee_of(instruction) && !LLVMIsDeclaration(callee_of(instruction)))
			return callee_of(instruction);
	return NULL;
}

static LLVMValueRef number_of(struct lowering *lowering, LLVMValueRef function)
{
	if (!map_get(&lowering->numbers, function)) {
		map_set(&lowering->numbers, function, const_i32(lowering->functions.count));
		array_push(&lowering->functions, function);
	}
	return map_get(&lowering->numbers, function);
}

static LLVMValueRef call_builtin(const char *name, LLVMValueRef *arguments, unsigned count)
{
	LLVMTypeRef *types = scratch_new(LLVMTypeRef, count);
	for (unsigned i = 0; i < count; i++)
		types[i] = LLVMTypeOf(arguments[i]);
	return build_call(declare_function(name, LLVMFunctionType(unit.i32, types, count, false)), arguments);
}

static LLVMValueRef as_generic(LLVMValueRef pointer)
{
	return LLVMBuildPointerCast(unit.builder, pointer, unit.pointer, "");
}

/* The specification names a failure's cause only in a program that was built with -g. */
static LLVMValueRef final_status(const struct lowering *lowering, LLVMValueRef status)
{
	if (lowering->tells_errors_apart)
		return status;
	LLVMValueRef has_failed = LLVMBuildIsNotNull(unit.builder, status, "");
	return LLVMBuildSelect(unit.builder, has_failed, const_i32(CLK_ENQUEUE_FAILURE), const_i32(0), "");
}

/* Clang passes the queue, the flags and the range, perhaps three arguments for events, the wrapper and the literal, and
 * perhaps two for local arguments. */
static bool lower_enqueue(struct lowering *lowering, LLVMValueRef call)
{
	bool has_events = strstr(ir_name(callee_of(call)), "events");
	unsigned at_wrapper = has_events ? 6 : 3;
	bool has_locals = LLVMGetNumArgOperands(call) > at_wrapper + 2;
	LLVMValueRef wrapper = as_wrapper(LLVMGetOperand(call, at_wrapper));
	LLVMValueRef function = wrapper ? wrapped_function(wrapper) : NULL;
	if (!function)
		return report_error("%s enqueues a block that is not known when it is built",
		                    ir_name(function_of(call)));

	LLVMValueRef none = LLVMConstNull(unit.pointer);
	LLVMValueRef arguments[] = {
		LLVMBuildPointerCast(unit.builder, LLVMGetOperand(call, 0),
		                     LLVMPointerTypeInContext(unit.context, GLOBAL_ADDRESS_SPACE), ""),
		LLVMGetOperand(call, 1),
		as_generic(LLVMGetOperand(call, 2)),
		has_events ? LLVMGetOperand(call, 3) : const_i32(0),
		has_events ? as_generic(LLVMGetOperand(call, 4)) : none,
		has_events ? as_generic(LLVMGetOperand(call, 5)) : none,
		number_of(lowering, function),
		as_generic(LLVMGetOperand(call, at_wrapper + 1)),
		has_locals ? LLVMGetOperand(call, at_wrapper + 2) : const_i32(0),
		has_locals ? as_generic(LLVMGetOperand(call, at_wrapper + 3)) : none,
		const_i32(lowering->needs_uniform_groups),
	};
	LLVMValueRef status = call_builtin("__tandem_enqueue_kernel", arguments, ARRAY_SIZE(arguments));
	replace_instruction(call, final_status(lowering, status));
	return true;
}

static void lower_query(LLVMValueRef call)
{
	static const struct {
		const char *question, *builtin;
		bool takes_range;
	} queries[] = {
		{ CLANG_QUERY "work_group_size", "__tandem_block_group_size", false },
		{ CLANG_QUERY "preferred_work_group_size_multiple", "__tandem_block_group_size_multiple", false },
		{ CLANG_QUERY "max_sub_group_size_for_ndrange", "__tandem_block_sub_group_size", true },
		{ CLANG_QUERY "sub_group_count_for_ndrange", "__tandem_block_sub_group_count", true },
	};
	for (size_t i = 0; i < ARRAY_SIZE(queries); i++) {
		if (calls(call, queries[i].question)) {
			LLVMValueRef range = queries[i].takes_range ? as_generic(LLVMGetOperand(call, 0)) : NULL;
			replace_instruction(call, call_builtin(queries[i].builtin, &range, queries[i].takes_range));
			return;
		}
	}
}

static bool lower_call(struct lowering *lowering, LLVMValueRef call)
{
	build_before(call);
	if (calls(call, CLANG_ENQUEUE))
		return lower_enqueue(lowering, call);
	if (calls(call, CLANG_QUERY))
		lower_query(call);
	else if (calls(call, ENQUEUE_MARKER))
		replace_instruction(call, final_status(lowering, build_copy(call)));
	return true;
}

/* A literal holds the address of its function, which would outlive its inlining. But all calls are by name. */
static void keep_only_calls(LLVMValueRef function)
{
	LLVMValueRef nowhere = LLVMConstNull(LLVMTypeOf(function));
	struct array call_sites = { 0 };
	for_each_use (use, function)
		if (callee_of(LLVMGetUser(use)) == function)
			array_push(&call_sites, LLVMGetUser(use));
	LLVMReplaceAllUsesWith(function, nowhere);
	array_for_each (LLVMValueRef, call, &call_sites)
		LLVMSetOperand(call, LLVMGetNumOperands(call) - 1, function);
}

static void forget_addresses_of_blocks(LLVMModuleRef module)
{
	ir_for_each_function (function, module)
		if (LLVMGetLinkage(function) == LLVMInternalLinkage && strstr(ir_name(function), BLOCK_FUNCTION_INFIX))
			keep_only_calls(function);
}

static void drop_wrappers(const struct array *wrappers)
{
	LLVMValueRef kept = LLVMGetNamedGlobal(unit.module, "llvm.used");
	if (kept && wrappers->count)
		LLVMDeleteGlobal(kept);
	array_for_each (LLVMValueRef, wrapper, wrappers) {
		LLVMReplaceAllUsesWith(wrapper, LLVMConstNull(LLVMTypeOf(wrapper)));
		LLVMDeleteFunction(wrapper);
	}
}

static void describe_arguments(LLVMValueRef kernel, const char *kind, LLVMMetadataRef of_literal,
                               LLVMMetadataRef of_local)
{
	unsigned count = LLVMCountParams(kernel);
	LLVMMetadataRef *operands = scratch_new(LLVMMetadataRef, count);
	for (unsigned i = 0; i < count; i++)
		operands[i] = i ? of_local : of_literal;
	LLVMGlobalSetMetadata(kernel, metadata_kind(kind), LLVMMDNodeInContext2(unit.context, operands, count));
}

static void describe_all_arguments(LLVMValueRef kernel, const char *kind, const char *text)
{
	LLVMMetadataRef string = LLVMMDStringInContext2(unit.context, text, strlen(text));
	describe_arguments(kernel, kind, string, string);
}

static void describe_kernel(const struct lowering *lowering, LLVMValueRef kernel)
{
	describe_arguments(kernel, "kernel_arg_addr_space", LLVMValueAsMetadata(const_i32(GLOBAL_ADDRESS_SPACE)),
	                   LLVMValueAsMetadata(const_i32(LOCAL_ADDRESS_SPACE)));
	describe_all_arguments(kernel, "kernel_arg_access_qual", "none");
	describe_all_arguments(kernel, "kernel_arg_type", "void*");
	describe_all_arguments(kernel, "kernel_arg_base_type", "void*");
	describe_all_arguments(kernel, "kernel_arg_type_qual", "");
	add_attribute(kernel, LLVMAttributeFunctionIndex, "convergent", 0);
	add_attribute(kernel, 1, "noalias", 0);
	add_attribute(kernel, 1, "readonly", 0);
	for (unsigned i = 1; i < LLVMCountParams(kernel); i++)
		add_attribute(kernel, i + 1, "align", BLOCK_LOCAL_ALIGNMENT);
	ir_set_function_attribute(kernel, "uniform-work-group-size", lowering->needs_uniform_groups ? "true" : "false");
	if (lowering->is_for_gpu) {
		LLVMSetFunctionCallConv(kernel, LLVMAMDGPUKERNELCallConv);
		ir_set_function_attribute(kernel, "amdgpu-flat-work-group-size",
		                          text_format("1,%d", GPU_MAX_GROUP_SIZE));
	}
}

static const char *kernel_name(LLVMValueRef function, unsigned number)
{
	const char *name = ir_name(function), *end = strstr(name, BLOCK_FUNCTION_INFIX);
	if (number == BLOCK_STORING_TIMES)
		return TIMES_KERNEL_NAME;
	end = end ? end : name + strlen(name);
	if (text_starts_with(name, "__") && end > name + strlen("__"))
		name += strlen("__");
	return text_format("%.*s" BLOCK_KERNEL_INFIX "%u", (int)(end - name), name, number);
}

/* A function that nothing else calls becomes the kernel's own body, so that its lines stay known. */
static void make_kernel(const struct lowering *lowering, LLVMValueRef function, unsigned number)
{
	unsigned count = LLVMCountParams(function);
	LLVMTypeRef *types = scratch_new(LLVMTypeRef, count);
	for (unsigned i = 0; i < count; i++)
		types[i] = LLVMPointerTypeInContext(unit.context, i ? LOCAL_ADDRESS_SPACE : GLOBAL_ADDRESS_SPACE);
	LLVMValueRef kernel =
	        new_function(kernel_name(function, number), LLVMFunctionType(unit.none, types, count, false));
	describe_kernel(lowering, kernel);

	LLVMValueRef *arguments = scratch_new(LLVMValueRef, count);
	LLVMGetParams(kernel, arguments);
	bool moves = !LLVMIsDeclaration(function) && !LLVMGetFirstUse(function);
	if (moves) {
		move_body(kernel, function);
		build_before(ir_first_instruction(kernel));
	} else {
		build_at_end(LLVMAppendBasicBlockInContext(unit.context, kernel, ""));
	}
	LLVMSetCurrentDebugLocation2(unit.builder, NULL);
	for (unsigned i = 0; i < count; i++)
		arguments[i] =
		        LLVMBuildPointerCast(unit.builder, arguments[i], LLVMTypeOf(LLVMGetParam(function, i)), "");
	if (moves) {
		for (unsigned i = 0; i < count; i++)
			LLVMReplaceAllUsesWith(LLVMGetParam(function, i), arguments[i]);
		LLVMDeleteFunction(function);
	} else {
		build_call(function, arguments);
		LLVMBuildRetVoid(unit.builder);
	}
}

static bool needs_outbox(LLVMValueRef function)
{
	return name_starts_with(function, CLANG_ENQUEUE) || name_starts_with(function, ENQUEUE_MARKER) ||
	       name_starts_with(function, "_Z17create_user_event") ||
	       name_starts_with(function, "_Z17get_default_queue");
}

bool lower_blocks(const struct build *build, LLVMModuleRef module, LLVMTargetMachineRef machine)
{
	struct lowering lowering = { .is_for_gpu = build->target == &amdgcn_target,
		                     .needs_uniform_groups = true,
		                     .tells_errors_apart = build->options.flags & OBJECT_DEBUG_INFO };
	bool has_outbox = false;
	ir_for_each_function (function, module) {
		has_outbox |= needs_outbox(function);
		if (LLVMIsDeclaration(function))
			continue;
		if (ir_is_kernel(function) && LLVMGetLinkage(function) != LLVMInternalLinkage)
			lowering.needs_uniform_groups &= needs_uniform_groups(function);
	}
	struct array wrappers = find_wrappers(module);
	if (!wrappers.count && !has_outbox) {
		forget_addresses_of_blocks(module);
		return true;
	}

	unit_begin(module, machine);
	LLVMTypeRef of_block = LLVMFunctionType(unit.none, &unit.pointer, 1, false);
	if (has_outbox)
		number_of(&lowering, declare_function("__tandem_store_times", of_block));
	ir_for_each_function (function, module)
		for_each_in_function (instruction, function)
			if (callee_of(instruction) && !lower_call(&lowering, instruction))
				return false;
	drop_wrappers(&wrappers);
	forget_addresses_of_blocks(module);
	array_for_each (LLVMValueRef, function, &lowering.functions)
		make_kernel(&lowering, function, function_index);
	return true;
}
