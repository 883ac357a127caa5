/* The memory of a pipe, for the host and for the built-in functions. A pipe argument is the address of the header.
 * The host allocates pipe_bytes(), aligned to PIPE_ALIGNMENT, and calls pipe_initialize().
 *
 * After the header comes a 32-bit turn for each slot, then the slots. A slot's turn counts its commits: on lap n
 * around the ring it is 2n while the slot waits for a writer and 2n + 1 while it waits for a reader. */
#pragma once

#include <stdint.h>

#define PIPE_ALIGNMENT 128 /* that of the largest packet type, long16 */

/* A position has the lap in its upper half and the slot in its lower half. */
struct pipe_header {
	uint32_t packet_bytes;
	uint32_t capacity; /* in packets */
	uint64_t write_position __attribute__((aligned(64)));
	uint64_t read_position __attribute__((aligned(64)));
};

static inline uint64_t pipe_slots_offset(uint32_t capacity)
{
	uint64_t turns_end = sizeof(struct pipe_header) + (uint64_t)capacity * sizeof(uint32_t);
	return (turns_end + PIPE_ALIGNMENT - 1) / PIPE_ALIGNMENT * PIPE_ALIGNMENT;
}

#ifndef __OPENCL_C_VERSION__
#include <string.h>

static inline uint64_t pipe_bytes(uint32_t packet_bytes, uint32_t capacity)
{
	return pipe_slots_offset(capacity) + (uint64_t)packet_bytes * capacity;
}

static inline void pipe_initialize(void *memory, uint32_t packet_bytes, uint32_t capacity)
{
	struct pipe_header *header = memory;
	memset(memory, 0, pipe_slots_offset(capacity));
	header->packet_bytes = packet_bytes;
	header->capacity = capacity;
}
#endif
