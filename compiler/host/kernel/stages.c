/* LLVM's time grows faster than the size of a function, and one function keeps one core busy. So the regions of a large
 * kernel are grouped into stages, each of which becomes a function. Going from one to the next costs a call for each
 * work-group, which is little beside the work of a stage. */
#include "compiler/host/kernel/kernel.h"
#include "compiler/ir/parts.h"

#define STAGE_WORK 1000
#define WORK_FOR_TWO_STAGES 700
#define WORK_OF_LOOPS 60 /* those around a region */
/* With less work than these, the calls would show: of stages in a loop, and of a version for each vector. */
#define MIN_WORK_OF_CUT_LOOP 1500
#define MIN_WORK_OF_CALLED_VERSION 600

static uint64_t work_if_inlined(LLVMValueRef version)
{
	return version && function_is(version, "alwaysinline") ? work_of(version) : 0;
}

static uint64_t work_of_region(const struct region *region)
{
	uint64_t work = WORK_OF_LOOPS + work_if_inlined(region->scalar);
	for (const struct vector_versions *versions = region->vectors; versions < region->vectors + DIRECTIONS;
	     versions++)
		work += work_if_inlined(versions->general.function) + work_if_inlined(versions->fast.function);
	return work;
}

/* A general version mostly runs only what the fast one leaves. If it is large, it becomes a function too. */
static void set_versions_aside(struct region *region)
{
	for (struct vector_versions *versions = region->vectors; versions < region->vectors + DIRECTIONS; versions++)
		if (versions->fast.function && work_of(versions->general.function) >= MIN_WORK_OF_CALLED_VERSION)
			set_inlining(versions->general.function, false);
}

/* For each region, whether a small loop holds both it and the one before. */
static bool *find_ties(const struct kernel *kernel, const uint64_t *work_before)
{
	bool *is_tied = scratch_new(bool, kernel->region_count);
	for (unsigned last = 0; last < kernel->region_count; last++) {
		array_for_each (const struct region *, next, &kernel->regions[last].successors) {
			unsigned first = next - kernel->regions;
			while (first < last &&
			       work_before[last + 1] - work_before[next - kernel->regions] < MIN_WORK_OF_CUT_LOOP)
				is_tied[++first] = true;
		}
	}
	return is_tied;
}

void kernel_plan_stages(struct kernel *kernel)
{
	unsigned count = kernel->region_count;
	uint64_t *work_before = scratch_new(uint64_t, count + 1);
	for (unsigned i = 0; i < count; i++) {
		if (!kernel->has_fixed_groups)
			set_versions_aside(&kernel->regions[i]);
		work_before[i + 1] = work_before[i] + work_of_region(&kernel->regions[i]);
	}
	uint64_t total = work_before[count], share = total / MAX(total / STAGE_WORK, 2), start = 0;
	const bool *is_tied = find_ties(kernel, work_before);
	for (unsigned i = 1; i < count && total >= WORK_FOR_TWO_STAGES; i++) {
		uint64_t middle = (work_before[i] + work_before[i + 1]) / 2;
		bool cuts = !is_tied[i] && middle - start >= share &&
		            MIN(work_before[i] - start, total - work_before[i]) >= share / 3;
		if (cuts)
			start = work_before[i];
		kernel->regions[i].stage = kernel->regions[i - 1].stage + cuts;
	}
}
