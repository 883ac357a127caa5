/* The order of the passes. LLVM's default pipelines would take several times as long, most of it for nothing. */
#include "compiler/host/lower.h"

#include <llvm-c/DebugInfo.h>

#include "compiler/host/kernel/debug_variables.h"
#include "compiler/host/kernel/inlining.h"
#include "compiler/host/kernel/math.h"
#include "compiler/host/kernel/metadata.h"
#include "compiler/host/kernel/remarks.h"
#include "compiler/host/kernel/retarget.h"
#include "compiler/host/kernel/rounds.h"
#include "compiler/host/kernel/sub_groups.h"
#include "compiler/host/kernel/uniformity.h"
#include "compiler/host/vector/masked_loads.h"
#include "compiler/host/vector/masks.h"
#include "compiler/host/vector/vectorize.h"
#include "compiler/ir/long_blocks.h"
#include "compiler/ir/parts.h"
#include "compiler/ir/stack.h"

#define TIDY "sroa,early-cse,simplifycfg"

/* For one work-item. It leaves out what makes code harder to vectorise: jump threading, and GVN's way of turning an
 * address that both sides of a branch need into a phi, which cannot be computed again after a barrier. */
#define SIMPLIFY                                                                                                       \
	"sroa,early-cse<memssa>,simplifycfg," INSTCOMBINE ",simplifycfg,reassociate,"                                  \
	"loop-mssa(licm<no-allowspeculation>,loop-rotate,licm,simple-loop-unswitch),simplifycfg," INSTCOMBINE          \
	",loop(loop-deletion,loop-unroll-full),sroa,gvn<no-pre>,sccp,correlated-propagation," INSTCOMBINE              \
	",memcpyopt,dse,adce,simplifycfg<hoist-common-insts;sink-common-insts>," INSTCOMBINE

/* For code that runs one work-item at a time. Each step but the last ends with one of LLVM's vectorisers. */
static const char *const scalar_steps[] = {
	"jump-threading,simplifycfg,loop(indvars),loop-vectorize",
	INSTCOMBINE ",simplifycfg,slp-vectorizer",
	"vector-combine,loop-unroll<O2>," INSTCOMBINE,
};

/* Inlines the regions into the entries. Counters are simplified before that: those of the entries need it not, and in
 * so deep a nest of loops it would take as long as all the rest. */
#define TUNE_LOOPS                                                                                                     \
	"function(loop(indvars)),always-inline,function(" TIDY ",loop-mssa(loop-rotate,licm)," INSTCOMBINE             \
	",early-cse,div-rem-pairs,adce,simplifycfg)"

/* The scalar version for what is left of a row is a function of its own beyond this much work, where a call is cheap.
 */
#define MAX_INLINED_REST 400

#define WHY_WHOLE "it is built for debugging, or without optimisation"

static bool run_passes(const char *passes)
{
	return ir_run_passes(unit.module, unit.machine, passes);
}

static struct array find_kernels(void)
{
	struct array sources = { 0 };
	ir_for_each_function (function, unit.module)
		if (ir_is_kernel(function) && !LLVMIsDeclaration(function))
			array_push(&sources, function);
	return sources;
}

static bool make_item_functions(struct array *kernels, const struct array *sources)
{
	bool has_sub_groups = program_has_sub_groups();
	array_for_each (LLVMValueRef, source, sources) {
		if (LLVMGetFirstUse(source))
			return report_error("kernel '%s' is recursive, which OpenCL C forbids", ir_name(source));
		struct kernel *kernel = scratch_new(struct kernel, 1);
		array_push(kernels, kernel);
		kernel_describe(kernel, source);
		kernel_make_item_function(kernel, source);
		kernel_place_local_variables(kernel);
		if (has_sub_groups)
			kernel_find_sub_groups(kernel);
		LLVMDeleteFunction(source);
	}
	return true;
}

/* Only recursion can have kept such a function from being inlined. */
static bool check_inlined(void)
{
	ir_for_each_function (function, unit.module) {
		if (!name_starts_with(function, ITEM_VALUE_PREFIX) && !name_starts_with(function, BARRIER_FUNCTION) &&
		    !name_starts_with(function, LANES_PREFIX))
			continue;
		for_each_use (use, function) {
			LLVMValueRef caller = function_of(LLVMGetUser(use));
			if (LLVMGetLinkage(caller) == LLVMInternalLinkage)
				return report_error("function '%s' is recursive, which OpenCL C forbids",
				                    ir_source_name(caller));
		}
	}
	return true;
}

static void make_internal(LLVMValueRef function, bool is_inlined)
{
	LLVMSetLinkage(function, LLVMInternalLinkage);
	set_inlining(function, is_inlined);
}

static bool tune_scalar(LLVMValueRef function)
{
	for (size_t i = 0; i < ARRAY_SIZE(scalar_steps); i++) {
		pin_masked_loads(function);
		if (!run_function_passes(function, scalar_steps[i]))
			return false;
	}
	return true;
}

static bool optimise_region(struct kernel *kernel, struct region *region)
{
	const char *name = text_format("%s.region%td", kernel->name, region - kernel->regions);
	region->scalar = clone_function(kernel->item_function, name, region->start);
	make_internal(region->scalar, true);
	if (kernel_has_barriers(kernel) && !run_function_passes(region->scalar, TIDY "," INSTCOMBINE ",adce"))
		return false;
	region->runs_once = kernel_has_barriers(kernel) && only_advances_state(region->scalar);
	if (region->runs_once) {
		region->why_scalar = "one work-item does it for the whole group";
		return true;
	}
	region->in_lockstep = kernel->has_sub_groups && works_across_lanes(region->scalar);
	if (!vectorize_region(kernel, region))
		return false;
	if (region->in_lockstep && region->why_scalar) {
		kernel->why_rounds = region->why_scalar;
		return true;
	}
	unlock_local_atomics(region->scalar);
	if (!region->vectors[ALONG_X].general.function)
		return tune_scalar(region->scalar);
	set_inlining(region->scalar, work_of(region->scalar) <= MAX_INLINED_REST);
	return true;
}

static bool make_regions(struct kernel *kernel)
{
	if (kernel->why_rounds)
		kernel_add_stops(kernel);
	if (!kernel_split_at_barriers(kernel))
		return false;
	if (kernel->why_rounds && kernel_has_barriers(kernel))
		kernel_run_in_rounds(kernel);
	if (!verify_function(kernel->item_function))
		return false;
	kernel->stack_bytes = stack_need_of(kernel->item_function).bytes;
	kernel->stays_whole |= kernel->why_rounds != NULL;
	for (unsigned i = 0; i < kernel->region_count; i++) {
		kernel->regions[i].scalar = kernel->item_function;
		kernel->regions[i].why_scalar = WHY_WHOLE;
		if (!kernel->stays_whole && !optimise_region(kernel, &kernel->regions[i]))
			return false;
	}
	return true;
}

/* If a region turns out not to run in lockstep, a copy of the kernel starts again, for rounds. */
static bool make_regions_of_sub_groups(struct kernel *kernel, const struct codegen_options *options)
{
	if (!kernel_plan_sub_groups(kernel, !options->sub_groups_never_wait))
		return false;
	if (kernel->stays_whole)
		kernel->why_rounds = WHY_WHOLE;
	if (kernel->why_rounds)
		return make_regions(kernel);
	struct kernel copy = *kernel;
	copy.item_function = clone_function(kernel->item_function, ir_name(kernel->item_function), NULL);
	make_internal(copy.item_function, false);
	if (!make_regions(kernel))
		return false;
	if (!kernel->why_rounds)
		return true;
	make_internal(kernel->item_function, false);
	copy.why_rounds = kernel->why_rounds;
	*kernel = copy;
	return make_regions(kernel);
}

static bool lower_kernel(struct kernel *kernel, const struct codegen_options *options)
{
	kernel_find_uses(kernel);
	/* For the debugger the work-item function stays one function, with the kernel's lines and variables. */
	bool is_debugged = !options->optimize || LLVMGetSubprogram(kernel->item_function);
	kernel->stays_whole = is_debugged;
	if (!(kernel->has_sub_groups ? make_regions_of_sub_groups(kernel, options) : make_regions(kernel)))
		return false;
	if (options->explains)
		explain_kernel(kernel);
	make_internal(kernel->item_function, kernel->why_rounds && !is_debugged);
	if (!kernel->stays_whole)
		kernel_use_fixed_groups(kernel);
	kernel_plan_stages(kernel);
	kernel_make_entry(kernel);
	return add_descriptor(kernel);
}

bool lower_module(const struct codegen_options *options)
{
	bool optimize = options->optimize;
	struct array sources = find_kernels();
	array_for_each (LLVMValueRef, source, &sources)
		unwrap_kernel(source);
	retarget_module();
	add_signposts();
	if (!run_passes(optimize ? "globaldce,function(" TIDY ")" : "globaldce"))
		return false;
	struct array kernels = { 0 };
	if (!inline_functions(optimize) || !run_passes("cgscc(function-attrs)") ||
	    !make_item_functions(&kernels, &sources) || !check_inlined())
		return false;
	array_for_each (struct kernel *, kernel, &kernels)
		if (optimize)
			kernel_reveal_volatile_ids(kernel);
	if (optimize && !run_passes("function(" SIMPLIFY ")"))
		return false;
	multiply_small_powers();

	array_for_each (struct kernel *, kernel, &kernels)
		if (!lower_kernel(kernel, options))
			return false;
	add_notes(&kernels);
	return run_passes("globaldce");
}

bool finish_part(const struct codegen_options *options)
{
	if (options->optimize && !run_passes(TUNE_LOOPS))
		return false;
	lower_math_calls();
	if (options->optimize)
		cut_long_blocks();
	widen_masks();
	finish_module();
	return true;
}
