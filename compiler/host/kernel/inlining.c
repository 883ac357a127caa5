#include "compiler/host/kernel/inlining.h"

#include <llvm-c/DebugInfo.h>
#include <string.h>

#include "compiler/host/kernel/debug_variables.h"
#include "compiler/host/kernel/sub_groups.h"
#include "compiler/host/kernel/synchronisation.h"
#include "compiler/ir/target.h"

/* How many instructions the inlining of one function may add to the program. */
#define MAX_GROWTH 6000
/* Up to this size, a function costs about as much as its call. */
#define TRIVIAL_SIZE 60

struct summary {
	uint64_t size; /* in instructions, with what is inlined into it */
	bool needs_kernel, has_barrier, is_inlined;
};

struct choice {
	struct map summaries;
	bool for_speed, has_lines, has_sub_groups;
};

static const struct summary *summarise(struct choice *choice, LLVMValueRef function);

static void add_instruction(struct choice *choice, struct summary *summary, LLVMValueRef instruction)
{
	summary->size++;
	for (int i = 0; i < LLVMGetNumOperands(instruction); i++)
		summary->needs_kernel |= refers_to_local_variable(LLVMGetOperand(instruction, i));
	if (!callee_of(instruction))
		return;
	const struct summary *callee = summarise(choice, callee_of(instruction));
	summary->needs_kernel |= callee->needs_kernel;
	summary->has_barrier |= callee->has_barrier;
	if (callee->is_inlined)
		summary->size += callee->size;
}

static bool is_worth_inlining(LLVMValueRef function, uint64_t size)
{
	unsigned call_count = users_of(function).count;
	return !function_is(function, "noinline") &&
	       (size <= TRIVIAL_SIZE || call_count <= 1 || size * (call_count - 1) <= MAX_GROWTH);
}

/* Only in the kernel itself can a sub-group that waits give way to the others. */
static bool may_hold_a_wait(LLVMValueRef function)
{
	if (!strstr(ir_name(function), OWN_FUNCTION_SUFFIX))
		return false;
	for_each_in_function (instruction, function)
		if (observation_by(instruction) == OBSERVES_ANYTHING)
			return true;
	return false;
}

static void apply(LLVMValueRef function, const struct summary *summary)
{
	set_inlining(function, summary->is_inlined);
	/* Across a barrier other work-items write through the same pointer, which LLVM takes `restrict` to rule out. */
	for (unsigned i = 0; summary->has_barrier && i < LLVMCountParams(function); i++)
		remove_attribute(function, i + 1, "noalias");
	struct array call_sites = users_of(function);
	array_for_each (LLVMValueRef, call, &call_sites)
		if (LLVMIsACallInst(call))
			remove_attribute(call, LLVMAttributeFunctionIndex, "noinline");
}

static const struct summary *summarise(struct choice *choice, LLVMValueRef function)
{
	struct summary *summary = map_get(&choice->summaries, function);
	if (summary)
		return summary;
	summary = scratch_new(struct summary, 1);
	map_set(&choice->summaries, function, summary);
	if (LLVMIsDeclaration(function)) {
		summary->has_barrier =
		        name_starts_with(function, BARRIER_FUNCTION) || name_starts_with(function, LANES_PREFIX);
		summary->needs_kernel = summary->has_barrier || name_starts_with(function, ITEM_VALUE_PREFIX);
		return summary;
	}

	for_each_in_function (instruction, function)
		add_instruction(choice, summary, instruction);
	summary->needs_kernel |= choice->has_sub_groups && may_hold_a_wait(function);
	/* A fault in a built-in function has a line only where that is inlined. */
	bool wants_line = choice->has_lines && !LLVMGetSubprogram(function);
	summary->is_inlined = summary->needs_kernel || ir_is_kernel(function) ||
	                      ((choice->for_speed || wants_line) && is_worth_inlining(function, summary->size));
	apply(function, summary);
	return summary;
}

void choose_inlining(bool for_speed)
{
	struct choice choice = { .for_speed = for_speed,
		                 .has_lines = has_debug_information(),
		                 .has_sub_groups = program_has_sub_groups() };
	ir_for_each_function (function, unit.module)
		summarise(&choice, function);
}
