/* An instruction in decoded form. Each unit of the core has a decoder that fills it in, and functions that run it. */
#pragma once

#include "sim/isa/atomic.h"
#include "sim/isa/isa.h"
#include "sim/isa/operand.h"

#define MAX_SOURCES 4
#define NO_LANE 0xff

struct instruction;
struct lane_rows;
struct wave;

typedef void execute_fn(struct wave *wave, const struct instruction *instruction);
typedef void lane_fn(const struct lane_rows *rows);

/* Data-parallel primitives: the first source comes from another lane. */
struct dpp {
	uint8_t source_lanes[ISA_MAX_LANES]; /* or NO_LANE */
	uint64_t written_lanes;
	bool reads_inactive, missing_is_zero;
};

struct vector_details {
	lane_fn *compute;
	struct operand flags; /* takes a comparison's result or a carry */
	uint32_t float_types; /* a bit for each float type that it reads or writes */
	bool has_flags, writes_exec;
	bool is_plain;         /* nothing is done to sources or result but what `compute` does */
	bool keeps_other_bits; /* of a result that fills only a field */
	bool clamps;
	int8_t output_exponent; /* the result is multiplied by 2 to this */
	bool has_dpp;
	struct dpp dpp;
};

enum memory_space {
	SPACE_FLAT,
	SPACE_GLOBAL,
	SPACE_SCRATCH,
	SPACE_BUFFER,
	SPACE_LDS,
	SPACE_SCALAR,
};

enum memory_action {
	ACTION_LOAD,
	ACTION_STORE,
	ACTION_ATOMIC,
};

/* The sources of a memory instruction. */
enum {
	MEMORY_ADDRESS,
	MEMORY_BASE, /* scalar */
	MEMORY_DATA,
	MEMORY_SECOND_DATA,
};

struct memory_details {
	enum memory_space space;
	enum memory_action action;
	enum atomic_op atomic_op;
	enum number_kind number_kind;
	uint32_t bytes;
	struct operand resource; /* of a buffer */
	int32_t offsets[2];
	bool has_two_addresses, is_coherent, returns;
	bool has_whole_address; /* of a buffer: 64 bits, added to the resource's base with no check of range */
	bool is_d16, is_high;   /* the data is in one half of its register */
};

struct matrix_details {
	const struct matrix_op *op;
	uint8_t neg_lo[3], neg_hi[3]; /* by source */
	uint8_t sum_shift;            /* of the half of each register that a 16-bit sum takes */
	bool clamps;
};

struct instruction {
	execute_fn *execute;
	uint64_t pc, end_pc;
	/* Remembered by the loop that runs a wave: what follows, and where it last jumped to. */
	struct instruction *next, *target;
	uint64_t target_pc;
	bool has_no_effect;
	uint32_t vgprs_needed;
	uint32_t immediate; /* the low 16 bits of the encoding */
	struct operand result, sources[MAX_SOURCES];
	unsigned source_count;
	struct instruction *partner; /* the other half of a dual or packed instruction */
	char *problem;               /* why it is unsupported */
	union {
		struct vector_details vector;
		struct memory_details memory;
		struct matrix_details matrix;
	};
};
