/* Which GPU a reset has struck. Before Linux 6.6 KFD does not say, and beside a discrete card it may not be ours. */
#pragma once

#include "runtime/agents/kfd/kfd.h"

/* Must come before the GPU's first queue. */
void resets_prepare(struct gpu *gpu);

/* A `gpu_id` of 0 means that KFD does not say. */
void resets_take(struct kfd *kfd, uint32_t gpu_id);

/* A chore. */
uint64_t resets_investigate(struct gpu *gpu);
