/* Which vector versions a region gets.
 *
 * The general version is one register wide and takes any work-items. The fast version, tried first, is as wide as
 * the registers allow, so that it has independent work to hide latencies with, and it declines what breaks the
 * assumptions of its prologue. */
#include "compiler/host/vector/vectorize.h"

#include <float.h>

#include "compiler/host/kernel/cpu.h"
#include "compiler/host/kernel/images.h"
#include "compiler/host/kernel/prefetch.h"
#include "compiler/host/kernel/private_arrays.h"
#include "compiler/host/kernel/synchronisation.h"
#include "compiler/host/vector/draft.h"
#include "compiler/host/vector/increments.h"
#include "compiler/host/vector/lockstep.h"

/* The rows of most work-groups are multiples of 16 if they are square, and of 32 if they are flat. */
#define MAX_LANES_OF_SQUARE 16
#define MAX_LANES 32
_Static_assert(MAX_LANES <= MAX_TEXELS, "a batch holds a texel for each lane");

/* Versions along y come on top of those along x, and so must be worth their time to compile. */
#define MAX_TIME_ALONG_Y 0.7

/* Limits for the stack, and for the time to compile. */
#define MAX_PRIVATE_BYTES 16384
#define MAX_GENERAL_SIZE 40000
#define MAX_FAST_SIZE 1200

/* Lanes in lockstep cannot wait for each other: one that holds a lock would stand still while the rest spin. The
 * waits of sub-groups have been looked for already. */
static const char *find_obstacle(const struct cfg *cfg, const struct region *region)
{
	uint64_t private_bytes = 0;
	for (unsigned i = 0; i < cfg->count; i++) {
		for_each_instruction (instruction, cfg->blocks[i]->llvm) {
			const char *way = region->in_lockstep ? NULL : way_of_waiting(instruction, cfg, cfg->blocks[i]);
			if (way)
				return text_format("it may wait for others: it has %s", way);
			if (!LLVMIsAAllocaInst(instruction))
				continue;
			if (i > 0 || !LLVMIsAConstantInt(LLVMGetOperand(instruction, 0)))
				return "it allocates private memory as it runs";
			private_bytes += variable_bytes(instruction);
		}
	}
	if (private_bytes > MAX_PRIVATE_BYTES)
		return text_format("its private arrays have more than %d bytes", MAX_PRIVATE_BYTES);
	return NULL;
}

static bool is_of_vector_type(LLVMValueRef instruction)
{
	return is_vector(LLVMTypeOf(instruction));
}

static bool is_assembled_vector(LLVMValueRef instruction)
{
	return LLVMIsAInsertElementInst(instruction) && LLVMIsAInsertElementInst(LLVMGetOperand(instruction, 0));
}

static bool has_any(LLVMValueRef function, bool (*is_wanted)(LLVMValueRef instruction))
{
	for_each_in_function (instruction, function)
		if (is_wanted(instruction))
			return true;
	return false;
}

static bool try_draft(struct draft *best, const struct region *region, enum vector_types vector_types)
{
	struct plan plan = best->plan;
	plan.vector_types = vector_types;
	struct draft other;
	if (!make_draft(&other, region, plan))
		return false;
	bool is_better = other.estimate.time < best->estimate.time;
	LLVMDeleteFunction(is_better ? best->source : other.source);
	if (is_better) {
		other.estimate.scalar_time = best->estimate.scalar_time;
		*best = other;
	}
	return true;
}

static bool draft_general_version(struct draft *best, const struct region *region, enum direction direction)
{
	struct plan plan = { .direction = direction, .lanes = general_lanes() };
	if (has_any(region->scalar, is_texel_access)) /* they come component by component */
		plan.vector_types = VECTORS_SPLIT;
	if (!make_draft(best, region, plan))
		return false;
	if (plan.vector_types == VECTORS_SPLIT)
		return true;
	return (!has_any(best->source, is_assembled_vector) || try_draft(best, region, VECTORS_JOINED)) &&
	       (!has_any(region->scalar, is_of_vector_type) || try_draft(best, region, VECTORS_SPLIT));
}

static bool uses_y(const struct kernel *kernel)
{
	return kernel->uses[ITEM_LOCAL_ID_Y] || kernel->uses[ITEM_GLOBAL_ID_LOW_Y];
}

/* Work-items that differ only in x would all do the same, so nobody launches such groups. */
static bool has_only_columns(const struct kernel *kernel)
{
	if (kernel->required_size[ALONG_X] == 1 && kernel_tells_groups_apart(kernel))
		return true;
	return uses_y(kernel) && !kernel->uses[ITEM_LOCAL_ID_X] && !kernel->uses[ITEM_GLOBAL_ID_LOW_X] &&
	       !kernel->uses[ITEM_LINEAR_ID];
}

static unsigned longest_likely_row(const struct kernel *kernel, const struct draft *general)
{
	if (general->plan.direction == ALONG_X && !kernel_tells_groups_apart(kernel) && !general->estimate.scatters)
		return MAX_LANES;
	unsigned required = kernel->required_size[general->plan.direction];
	if (required)
		return MIN(required, MAX_LANES);
	return uses_y(kernel) ? MAX_LANES_OF_SQUARE : MAX_LANES;
}

/* NULL if twice as many lanes as `lanes` are worth having. */
static const char *why_not_double(const struct kernel *kernel, const struct draft *general, unsigned lanes)
{
	/* The estimates are in registers, which AVX-512's general version only half fills. */
	unsigned factor = divide_up(lanes * 2, cpu.vector_bytes / sizeof(float));
	if (factor > 1 && general->estimate.streams_apart)
		return "more lanes would evict each other's cache lines";
	if (lanes * 2 > longest_likely_row(kernel, general))
		return "the rows of its groups are short";
	/* No register outlives a call anyway, and each takes all lanes at once. */
	if (factor > 1 && !has_any(general->source, is_texel_access) &&
	    general->estimate.registers * factor > (cpu.x86_64_level >= 4 ? 32 : 16))
		return "it would run out of registers";
	return factor > 1 && general->estimate.size * factor > MAX_FAST_SIZE ? "its code is long" : NULL;
}

/* `narrow` has the lanes of the general version, whose time is the one to beat. */
static bool add_fast_version(const struct kernel *kernel, struct region *region, const struct draft *narrow,
                             double time)
{
	struct vector_versions *versions = &region->vectors[narrow->plan.direction];
	struct plan plan = narrow->plan;
	plan.assumes = true;
	versions->why_narrow = why_not_double(kernel, narrow, plan.lanes);
	while (!why_not_double(kernel, narrow, plan.lanes))
		plan.lanes *= 2;
	bool is_wider = plan.lanes > narrow->plan.lanes;
	if (!is_wider && !plan.increments.count &&
	    (!narrow->estimate.diverges || narrow->estimate.size > MAX_FAST_SIZE))
		return true;
	struct draft fast;
	if (!make_draft(&fast, region, plan))
		return false;
	bool pays = fast.estimate.time < time;
	if (!pays && is_wider)
		versions->why_narrow = "that is estimated to be no faster";
	bool is_ok = !pays || make_version(&versions->fast, &fast);
	LLVMDeleteFunction(fast.source);
	return is_ok;
}

/* The source stays NULL unless it helps to take some arguments for 1. */
static bool draft_for_increments(struct draft *draft, const struct region *region, const struct draft *general)
{
	struct plan plan = general->plan;
	if (general->estimate.scatters)
		plan.increments = find_increments(&general->divergence, general->source);
	return !plan.increments.count || make_draft(draft, region, plan);
}

/* NULL if the draft should become a version. */
static const char *why_not_worth(const struct draft *general, double time, double time_to_beat)
{
	if (general->estimate.time == DBL_MAX)
		return "it handles a structure or an array as one value";
	if (general->estimate.size > MAX_GENERAL_SIZE)
		return "its vector code would take too long to compile";
	if (time >= time_to_beat)
		return text_format("vectors are estimated to take %.0f%% of the time",
		                   100 * time / MAX(time_to_beat, 1));
	return NULL;
}

/* Adds versions only if they beat `time` and the scalar code. It becomes the time to beat along y. */
static bool add_versions(const struct kernel *kernel, struct region *region, enum direction direction, double *time)
{
	struct vector_versions *versions = &region->vectors[direction];
	struct draft general, adjacent = { 0 };
	if (!draft_general_version(&general, region, direction) || !draft_for_increments(&adjacent, region, &general))
		return false;
	const struct draft *best =
	        adjacent.source && adjacent.estimate.time < general.estimate.time ? &adjacent : &general;
	versions->scatters = general.estimate.scatters;
	*time = MIN(*time, general.estimate.scalar_time);
	region->why_scalar = why_not_worth(&general, best->estimate.time, *time);
	*time = MAX_TIME_ALONG_Y * MIN(*time, best->estimate.time);
	bool is_ok = region->why_scalar || (make_version(&versions->general, &general) &&
	                                    add_fast_version(kernel, region, best, general.estimate.time));
	if (adjacent.source)
		LLVMDeleteFunction(adjacent.source);
	LLVMDeleteFunction(general.source);
	return is_ok;
}

bool vectorize_region(const struct kernel *kernel, struct region *region)
{
	struct cfg cfg;
	if (!run_function_passes(region->scalar, CFG_PASSES))
		return false;
	if (!cfg_build(&cfg, region->scalar)) {
		region->why_scalar = "a goto leads into one of its loops";
		return true;
	}
	prefetch_long_steps(&cfg);
	region->why_scalar = find_obstacle(&cfg, region);
	if (region->why_scalar)
		return true;
	if (region->in_lockstep)
		return add_lockstep_versions(region);
	region->why_scalar = "its groups are one work-item wide";

	double time = DBL_MAX;
	bool has_rows = !has_only_columns(kernel);
	if (has_rows && !add_versions(kernel, region, ALONG_X, &time))
		return false;
	return !uses_y(kernel) || (has_rows && !region->vectors[ALONG_X].scatters) ||
	       add_versions(kernel, region, ALONG_Y, &time);
}
