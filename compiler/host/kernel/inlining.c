#include "compiler/host/kernel/inlining.h"

#include <llvm-c/DebugInfo.h>
#include <string.h>

#include "compiler/host/kernel/debug_variables.h"
#include "compiler/host/kernel/item_parameters.h"
#include "compiler/host/kernel/sub_groups.h"
#include "compiler/host/kernel/synchronisation.h"
#include "compiler/ir/target.h"

/* How many instructions the inlining of one function may add to the program. */
#define MAX_GROWTH 6000
/* Up to this size, a function costs about as much as its call. */
#define TRIVIAL_SIZE 60
/* A kernel that grows beyond this gets no vector code in any case. */
#define HUGE_SIZE 40000
/* LLVM inlines from the leaves up, and so copies a leaf once for each level above it. */
#define LEVELS_AT_ONCE 16

struct summary {
	LLVMValueRef function;
	const char *name;
	uint64_t size;   /* in instructions, with what is inlined into it */
	unsigned levels; /* of inlined calls, itself included */
	bool needs_kernel, reads_item_values, has_barrier, is_inlined;
};

struct choice {
	bool for_speed, has_lines, has_sub_groups, passes_item_values;
	struct map summaries;
	struct array callees_first; /* the summaries of the defined functions */
	uint64_t largest_size;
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
	summary->reads_item_values |= callee->reads_item_values;
	summary->has_barrier |= callee->has_barrier;
	if (callee->is_inlined) {
		summary->size = MIN(summary->size + callee->size, UINT32_MAX);
		summary->levels = MAX(summary->levels, callee->levels + 1);
	}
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

static void apply(const struct summary *summary)
{
	LLVMValueRef function = summary->function;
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
	*summary = (struct summary){ .function = function, .name = text_format("%s", ir_name(function)), .levels = 1 };
	map_set(&choice->summaries, function, summary);
	if (LLVMIsDeclaration(function)) {
		summary->needs_kernel = summary->has_barrier =
		        name_starts_with(function, BARRIER_FUNCTION) || name_starts_with(function, LANES_PREFIX);
		summary->reads_item_values = name_starts_with(function, ITEM_VALUE_PREFIX);
		return summary;
	}

	for_each_in_function (instruction, function)
		add_instruction(choice, summary, instruction);
	summary->needs_kernel |= choice->has_sub_groups && may_hold_a_wait(function);
	/* A fault in a built-in function has a line only where that is inlined. */
	bool wants_line = choice->has_lines && !LLVMGetSubprogram(function);
	bool is_wanted = choice->for_speed || wants_line || summary->reads_item_values;
	summary->is_inlined = summary->needs_kernel || ir_is_kernel(function) ||
	                      (summary->reads_item_values && !choice->passes_item_values) ||
	                      (is_wanted && is_worth_inlining(function, summary->size));
	choice->largest_size = MAX(choice->largest_size, summary->size);
	array_push(&choice->callees_first, summary);
	return summary;
}

static struct choice choose(bool for_speed, bool passes_item_values)
{
	struct choice choice = { .for_speed = for_speed,
		                 .has_lines = has_debug_information(),
		                 .has_sub_groups = program_has_sub_groups(),
		                 .passes_item_values = passes_item_values };
	ir_for_each_function (function, unit.module)
		summarise(&choice, function);
	return choice;
}

void choose_inlining(bool for_speed)
{
	struct choice choice = choose(for_speed, false);
	array_for_each (const struct summary *, summary, &choice.callees_first)
		apply(summary);
}

/* The functions at every so many levels wait for a later round. */
static bool inline_in_rounds(const struct choice *choice)
{
	struct array waiting = choice->callees_first;
	for (unsigned stride = LEVELS_AT_ONCE; waiting.count; stride *= LEVELS_AT_ONCE) {
		struct array later = { 0 };
		array_for_each (struct summary *, summary, &waiting) {
			bool waits = summary->is_inlined && summary->levels % stride == 0;
			set_inlining(summary->function, summary->is_inlined && !waits);
			if (waits)
				array_push(&later, summary);
		}
		if (!ir_run_passes(unit.module, unit.machine, "always-inline"))
			return false;
		waiting = later;
	}
	return ir_run_passes(unit.module, unit.machine, "globaldce");
}

bool inline_functions(bool for_speed)
{
	struct choice choice = choose(for_speed, false);
	if (choice.largest_size > HUGE_SIZE)
		choice = choose(for_speed, true);
	array_for_each (const struct summary *, summary, &choice.callees_first)
		apply(summary);
	if (!inline_in_rounds(&choice))
		return false;
	array_for_each (const struct summary *, summary, &choice.callees_first) {
		LLVMValueRef survivor = LLVMGetNamedFunction(unit.module, summary->name);
		if (survivor && summary->reads_item_values && !summary->is_inlined)
			pass_item_values(survivor);
	}
	return true;
}
