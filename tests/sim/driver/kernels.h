/* Loading and dispatching tests/sim/kernels.cl. */
#pragma once

#include "tests/sim/driver/client.h"

#define GROUP_SIZE 64

/* Copies a build of the kernels, 1 or 2, over the last one. It leaves the instruction cache alone. */
void kernels_load(int version);
void invalidate_instruction_cache(struct queue *queue);

/* With system fences, and a completion signal of its own. It loads the kernels if need be. */
hsa_kernel_dispatch_packet_t dispatch_packet(const char *kernel, uint32_t items, const uint64_t arguments[3]);
#define DISPATCH(kernel, items, ...) dispatch_packet(kernel, items, (const uint64_t[3]){ __VA_ARGS__ })

bool is_complete(const hsa_kernel_dispatch_packet_t *packet);
void run_to_end(struct queue *queue, hsa_kernel_dispatch_packet_t packet);

/* Starts one of the kernels that wait for `word`, and returns once it is doing so. */
hsa_kernel_dispatch_packet_t start_waiting(struct queue *queue, const char *kernel, _Atomic uint32_t *word);

/* Describes new scratch for 64-lane waves of gfx9 in the queue. */
void give_scratch(struct queue *queue, uint32_t lane_bytes, uint32_t waves);
