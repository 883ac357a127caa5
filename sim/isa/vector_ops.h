/* What each vector instruction computes in a lane, as loops over rows that the host's compiler can vectorise. */
#pragma once

#include "sim/isa/instruction.h"

/* Lanes are computed in blocks, active or not. A block fills a register of the host. */
#define BLOCK_LANES 8

/* Compiles a function for AVX2 as well. The choice is made as the library loads, too early for a sanitizer. */
#if defined(__x86_64__) && !defined(__SANITIZE_THREAD__) && !defined(__SANITIZE_ADDRESS__) && !defined(__clang__)
#define VECTORISED __attribute__((target_clones("arch=x86-64-v3", "default")))
#else
#define VECTORISED
#endif

/* Rows may be the same, but no lane depends on another. */
#ifdef __clang__
#define INDEPENDENT_LANES
#else
#define INDEPENDENT_LANES _Pragma("GCC ivdep")
#endif

/* Declares `lane`, and runs it up to `count`, a multiple of BLOCK_LANES. */
// NOLINTBEGIN(bugprone-macro-parentheses): `lane` forms a declaration
#define for_lanes_below(lane, count)                                                                                   \
	for (size_t block_ = 0, end_ = (count); block_ < end_; block_ += BLOCK_LANES)                                  \
		INDEPENDENT_LANES                                                                                      \
	for (size_t lane = block_; lane != block_ + BLOCK_LANES; lane++)
// NOLINTEND(bugprone-macro-parentheses)

/* A mask is a row with all ones or zero in each lane. */
struct lane_rows {
	const uint32_t *sources[MAX_SOURCES];
	uint32_t *result, *flags;
	unsigned count;
};

struct vector_op {
	const char *name;
	lane_fn *compute;
	enum type result, sources[MAX_SOURCES];
	bool has_flags;
};

const struct vector_op *vector_op_find(const char *name);
