/* What atomic instructions compute, in any kind of memory. */
#pragma once

#include "sim/isa/isa.h"

enum atomic_op {
	ATOMIC_SWAP,
	ATOMIC_COMPARE_SWAP,
	ATOMIC_ADD,
	ATOMIC_SUB,
	ATOMIC_REVERSE_SUB,
	ATOMIC_CLAMPED_SUB,
	ATOMIC_MIN,
	ATOMIC_MAX,
	ATOMIC_AND,
	ATOMIC_OR,
	ATOMIC_XOR,
	ATOMIC_MASK_OR,
	ATOMIC_WRAPPING_INCREMENT,
	ATOMIC_WRAPPING_DECREMENT,
};

enum number_kind {
	NUMBER_UNSIGNED,
	NUMBER_SIGNED,
	NUMBER_FLOAT,
};

struct atomic_operands {
	enum atomic_op op;
	enum number_kind kind;
	uint32_t bytes;
	uint64_t data;
	uint64_t second; /* what a compare-and-swap expects, or the bits that ATOMIC_MASK_OR sets */
};

/* Takes a `struct atomic_operands`. */
isa_atomic_fn atomic_apply;
