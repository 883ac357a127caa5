/* Loads, stores and atomics. An instruction becomes a transfer, which each kind of memory carries out for its lanes. */
#pragma once

#include "sim/isa/instruction.h"
#include "sim/isa/wave.h"

#define MAX_LANE_DWORDS 4

struct transfer {
	const struct memory_details *details;
	uint64_t addresses[ISA_MAX_LANES]; /* in LDS and scratch, the low 32 bits are the offset */
	/* What is loaded or stored. An atomic has its two operands here, 64 bits each, and leaves the old value. */
	uint32_t data[ISA_MAX_LANES][MAX_LANE_DWORDS];
};

execute_fn execute_vector_memory;
execute_fn execute_lds;
execute_fn execute_scalar_memory;

/* Carries out one lane's atomic on a value that no other thread sees. */
void transfer_apply_atomic(struct transfer *transfer, unsigned lane, void *value);

/* Hands an access to the bus. On a page fault stops the wave and returns false. */
bool bus_access(struct wave *wave, enum memory_action action, const struct isa_access *access);
