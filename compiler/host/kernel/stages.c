/* LLVM's time grows faster than the size of a function, and one function keeps one core busy. So the regions of a large
 * kernel are grouped into stages, each of which becomes a function. Going from one to the next costs a call for each
 * work-group, which is little beside the work of a stage. */
#include "compiler/host/kernel/kernel.h"
#include "compiler/ir/parts.h"

#define STAGE_WORK 1000
#define WORK_OF_LOOPS 60 /* those around a region */
#define LOOP_FACTOR 3
#define MAX_LOOP_DEPTH 2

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

/* Adding these up to a region's number gives how many ways back would cross a cut just before it. */
static int *find_depth_changes(const struct kernel *kernel)
{
	int *changes = scratch_new(int, kernel->region_count + 1);
	for (const struct region *region = kernel->regions; region < kernel->regions + kernel->region_count; region++) {
		array_for_each (const struct region *, next, &region->successors) {
			if (next < region) {
				changes[next - kernel->regions + 1]++;
				changes[region - kernel->regions + 1]--;
			}
		}
	}
	return changes;
}

/* A cut inside a loop costs more, and so waits for more work. */
void kernel_plan_stages(struct kernel *kernel)
{
	const int *depth_changes = find_depth_changes(kernel);
	uint64_t *work = scratch_new(uint64_t, kernel->region_count), left = 0, taken = 0;
	for (unsigned i = 0; i < kernel->region_count; i++)
		left += work[i] = work_of_region(&kernel->regions[i]);
	unsigned stage = 0;
	int depth = 0;
	for (unsigned i = 0; i < kernel->region_count; i++) {
		depth += depth_changes[i];
		if (taken >= (uint64_t)STAGE_WORK * (1 + LOOP_FACTOR * MIN(depth, MAX_LOOP_DEPTH)) &&
		    left >= STAGE_WORK / 2) {
			stage++;
			taken = 0;
		}
		kernel->regions[i].stage = stage;
		taken += work[i];
		left -= work[i];
	}
}
