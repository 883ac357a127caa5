/* The state of a wave and of its work-group. */
#pragma once

#include "sim/isa/family.h"
#include "sim/isa/integer_math.h"
#include "sim/isa/isa.h"
#include "sim/isa/operand.h"
#include "util/macros.h"

/* What registers, LDS and scratch hold before they are written. Two of them make an address outside every aperture. */
#define POISON UINT32_C(0xdeadbeef)
#define MAX_PROBLEM_BYTES 400

/* One vector register. A 64-bit value takes two rows, the low halves first. */
typedef uint32_t row[ISA_MAX_LANES];

/* Fields of the MODE register. A rounding or denormal field has 2 bits for floats, then 2 for halves and doubles. */
enum {
	MODE_ROUND_SHIFT = 0,
	MODE_DENORMAL_SHIFT = 4,
	MODE_DX10_CLAMP = 1 << 8,
	MODE_IEEE = 1 << 9,
};

enum {
	STATUS_SCC = 1 << 0,
	STATUS_PRIVILEGED = 1 << 5,
	STATUS_HALT = 1 << 13,
};

/* While vector registers are indexed, M0 holds the index and a bit for each of three sources and the result. */
enum {
	M0_INDEX_BITS = 8,
	M0_INDEXED_OPERANDS_SHIFT = 12,
};

/* The part of the queue's scratch that a wave may use. */
struct scratch_slot {
	uint64_t address;
	uint32_t bytes;
	bool *touched; /* for each dword of a lane */
};

struct wave {
	uint32_t sgprs[SCALAR_REGISTERS];
	row *vgprs;
	uint32_t vgpr_count;
	unsigned lanes;
	uint64_t all_lanes;
	uint64_t pc, next_pc;
	enum isa_wave_state state; /* ISA_WAVE_READY while it runs */
	struct isa_group *group;

	uint32_t mode, status, trap_status, ib_status;
	/* From `mode`: a bit for each type whose denormals are flushed, or that is not rounded to nearest. */
	uint32_t flushed_inputs, flushed_results, directed_results;
	uint32_t unusual_types; /* any of the three */
	bool indexes_vgprs;     /* between s_set_gpr_idx_on and _off */

	bool waits_at_gws;
	uint32_t gws_round; /* in which it arrived there */

	struct scratch_slot scratch;
	bool in_handler;
	uint32_t late_exception; /* of a store that is under way; its cause is in `problem` */
	uint64_t trap_pc;        /* of the instruction that last trapped, or 0 */
	char problem[MAX_PROBLEM_BYTES];
};

struct isa_group {
	struct isa_core *core;
	enum family family;
	const struct isa_bus *bus;
	void *owner;
	const struct isa_dispatch *dispatch;
	uint64_t trap_handler; /* 0 if the waves reach none */
	uint8_t *lds;
	uint32_t lds_bytes;
	uint32_t wave_count, live_waves, waves_at_barrier;
	struct wave waves[];
};

/* Declares `lane`, and runs through the bits of `mask`. */
// NOLINTBEGIN(bugprone-macro-parentheses): `lane` forms a declaration
#define for_each_lane(lane, mask)                                                                                      \
	for (uint64_t lanes_left_ = (mask), lane; lanes_left_ && (lane = __builtin_ctzll(lanes_left_), true);          \
	     lanes_left_ &= lanes_left_ - 1)
// NOLINTEND(bugprone-macro-parentheses)

static inline uint64_t lane_bit(unsigned lane)
{
	return UINT64_C(1) << lane;
}

static inline uint64_t read_pair(const struct wave *wave, unsigned index)
{
	return join_dwords(wave->sgprs[index], wave->sgprs[index + 1]);
}

static inline void write_pair(struct wave *wave, unsigned index, uint64_t value)
{
	wave->sgprs[index] = (uint32_t)value;
	wave->sgprs[index + 1] = (uint32_t)(value >> 32);
}

static inline uint64_t active_lanes(const struct wave *wave)
{
	return read_pair(wave, REG_EXEC) & wave->all_lanes;
}

/* For an operand that is no vector register. */
static inline uint64_t read_scalar(const struct wave *wave, const struct operand *operand)
{
	if (operand->kind == OPERAND_CONSTANT)
		return operand->constant;
	return operand->dwords == 1 ? wave->sgprs[operand->index] : read_pair(wave, operand->index);
}

static inline void write_scalar(struct wave *wave, const struct operand *operand, uint64_t value)
{
	if (operand->dwords == 1)
		wave->sgprs[operand->index] = (uint32_t)value;
	else
		write_pair(wave, operand->index, value);
}

static inline uint64_t read_lane(const struct wave *wave, const struct operand *operand, unsigned lane)
{
	if (operand->kind != OPERAND_VECTOR)
		return read_scalar(wave, operand);
	uint32_t low = wave->vgprs[operand->index][lane];
	return operand->dwords == 1 ? low : join_dwords(low, wave->vgprs[operand->index + 1][lane]);
}

void wave_set_mode(struct wave *wave, uint32_t mode);

/* Stops the wave for good, with a sentence for isa_wave_problem(). */
void wave_stop(struct wave *wave, enum isa_wave_state state, const char *format, ...) PRINTF_LIKE(3, 4);

/* Stops the wave unless it was given at least `count` vector registers. */
bool wave_check_vgprs(struct wave *wave, uint64_t count);

void wave_arrive_at_barrier(struct wave *wave);
void wave_end(struct wave *wave);

void fill_with_poison(void *memory, size_t dwords);
