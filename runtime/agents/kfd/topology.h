/* Finds the GPUs that Tandem can drive. */
#pragma once

#include "runtime/agents/kfd/kfd.h"

/* What sysfs tells of a GPU and the thunk does not, or not alike in all its versions. A missing value is 0. */
struct node_facts {
	uint32_t gpu_id, render_minor, target_version;
	uint32_t arrays, arrays_per_engine;
	uint32_t save_area_bytes, control_stack_bytes;
};

struct survey {
	struct node_facts gpus[DRIVER_MAX_GPUS];
	uint32_t gpu_count;
};

/* Reads sysfs alone, so that GPUs which are none of ours stay free for another runtime. */
hsa_status_t topology_survey(struct survey *survey);

/* Fills in kfd->gpus and what they share, once the thunk is open. */
hsa_status_t topology_describe(struct kfd *kfd, const struct survey *survey);

/* Fails with the reason if the render node of a surveyed GPU cannot be opened. */
hsa_status_t topology_check_render_nodes(const struct survey *survey);

/* The nominal rate of the GPU's clock, or 0 if DRM does not tell. */
uint64_t topology_ticks_per_second(const struct node_facts *facts);

/* False if amdgpu was told not to save the waves of a queue that it preempts. */
bool topology_saves_waves(void);
