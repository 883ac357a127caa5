#include "compiler/ir/parts.h"

#include <stdlib.h>

/* Starting on a part costs about as much as 150 instructions. So there are two only from this much work on, and their
 * number then grows with the square root of the work. */
#define WORK_FOR_TWO_PARTS 700
#define WORK_FOR_FOUR_PARTS 6000
#define REGISTER_BYTES 32
#define UNOPTIMISED_SPEED 4

struct job {
	LLVMValueRef function;
	uint64_t work;
	unsigned place;
};

struct load {
	struct array functions;
	uint64_t work;
};

static bool is_inlined(LLVMValueRef function)
{
	return function && !LLVMIsDeclaration(function) && function_is(function, "alwaysinline");
}

static uint64_t work_of_instruction(LLVMValueRef instruction)
{
	if (calls(instruction, "llvm.masked.scatter."))
		return (uint64_t)4 * element_count(LLVMTypeOf(LLVMGetOperand(instruction, 0)));
	LLVMTypeRef type = LLVMIsAStoreInst(instruction) ? accessed_type(instruction) : LLVMTypeOf(instruction);
	return is_vector(type) ? divide_up(size_of(type), REGISTER_BYTES) : 1;
}

static uint64_t measure(struct map *known, LLVMValueRef function)
{
	uint64_t *kept = map_get(known, function);
	if (kept)
		return *kept;
	kept = scratch_new(uint64_t, 1);
	map_set(known, function, kept);
	uint64_t work = 0;
	for_each_in_function (instruction, function)
		work += is_inlined(callee_of(instruction)) ? measure(known, callee_of(instruction))
		                                           : work_of_instruction(instruction);
	return *kept = function_is(function, "optnone") ? work / UNOPTIMISED_SPEED : work;
}

uint64_t work_of(LLVMValueRef function)
{
	return measure(&(struct map){ 0 }, function);
}

static int most_work_first(const void *left, const void *right)
{
	const struct job *a = left, *b = right;
	return a->work != b->work ? (a->work < b->work) - (a->work > b->work) : (int)(a->place - b->place);
}

static unsigned part_count_for(uint64_t work)
{
	unsigned count = work < WORK_FOR_TWO_PARTS ? 1 : 2;
	for (uint64_t enough = WORK_FOR_FOUR_PARTS; work >= enough && count < MAX_PARTS; enough *= 4)
		count *= 2;
	return count;
}

/* Debug information, aliases and assembly text would each tie the parts together. */
static bool can_be_divided(LLVMModuleRef module)
{
	size_t assembly_bytes;
	LLVMGetModuleInlineAsm(module, &assembly_bytes);
	return !assembly_bytes && !LLVMGetFirstGlobalAlias(module) &&
	       !LLVMGetNamedMetadataNumOperands(module, "llvm.dbg.cu");
}

/* Gives the job to the last of the loads, which is the lightest, and keeps them in order. */
static void assign(const struct job *job, struct load *loads, unsigned count)
{
	struct load load = loads[count - 1];
	array_push(&load.functions, job->function);
	load.work += job->work;
	unsigned at = count - 1;
	for (; at > 0 && loads[at - 1].work < load.work; at--)
		loads[at] = loads[at - 1];
	loads[at] = load;
}

struct parts divide_module(LLVMModuleRef module)
{
	struct array functions = { 0 };
	ir_for_each_function (function, module)
		if (!LLVMIsDeclaration(function) && !is_inlined(function))
			array_push(&functions, function);
	struct job *jobs = scratch_new(struct job, functions.count);
	struct map known = { 0 };
	uint64_t work = 0;
	array_for_each (LLVMValueRef, function, &functions) {
		jobs[function_index] = (struct job){ function, measure(&known, function), function_index };
		work += jobs[function_index].work;
	}
	qsort(jobs, functions.count, sizeof(*jobs), most_work_first);

	unsigned count = can_be_divided(module) ? part_count_for(work) : 1;
	struct load loads[MAX_PARTS] = { 0 };
	for (unsigned i = 0; i < functions.count; i++)
		assign(&jobs[i], loads, count);
	struct parts parts = { .count = MAX(MIN(count, functions.count), 1) };
	for (unsigned i = 0; i < parts.count; i++)
		parts.functions[i] = loads[i].functions;
	return parts;
}

static bool is_local(LLVMValueRef global)
{
	return LLVMGetLinkage(global) == LLVMInternalLinkage || LLVMGetLinkage(global) == LLVMPrivateLinkage;
}

static void share_between_parts(LLVMValueRef global, bool is_defined_here)
{
	if (is_local(global)) {
		LLVMSetLinkage(global, LLVMExternalLinkage);
		LLVMSetVisibility(global, LLVMHiddenVisibility);
		if (!*ir_name(global))
			ir_set_name(global, "unnamed.");
	}
	if (!is_defined_here)
		LLVMSetLinkage(global, LLVMAvailableExternallyLinkage);
}

static bool may_be_copied(LLVMValueRef variable)
{
	return is_local(variable) && LLVMIsGlobalConstant(variable) &&
	       LLVMGetUnnamedAddress(variable) == LLVMGlobalUnnamedAddr;
}

bool keep_part(LLVMModuleRef module, const struct parts *parts, unsigned index)
{
	struct array shared = { 0 };
	for (LLVMValueRef variable = LLVMGetFirstGlobal(module); variable; variable = LLVMGetNextGlobal(variable)) {
		if (LLVMIsDeclaration(variable) || may_be_copied(variable) ||
		    LLVMGetLinkage(variable) == LLVMAppendingLinkage)
			continue;
		share_between_parts(variable, true);
		array_push(&shared, variable);
	}
	for (unsigned i = 0; i < parts->count; i++)
		array_for_each (LLVMValueRef, function, &parts->functions[i])
			share_between_parts(function, i == index);
	if (!ir_run_passes(module, NULL, "elim-avail-extern"))
		return false;
	/* Only now, so that they keep their contents, which the optimiser may want to read. */
	array_for_each (LLVMValueRef, variable, &shared)
		share_between_parts(variable, index == 0);
	return ir_run_passes(module, NULL, "globaldce");
}
