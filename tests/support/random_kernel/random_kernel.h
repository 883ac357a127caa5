/* Seeded random kernels, with the results that the same text gives as unoptimised C on the host.
 *
 * They mix integers, reals and vectors of them, structures, uniform and divergent control flow, barriers, atomics, and
 * reads and writes of the same private, local and global cells. Nothing in them is undefined, approximate or a race, so
 * every device must match bit for bit, provided that it keeps denormals. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define RANDOM_BUILD_OPTIONS "-cl-std=CL2.0 -cl-fp32-correctly-rounded-divide-sqrt -w"
#define RANDOM_INPUT_WORDS 1024
#define RANDOM_MAX_KERNELS 16
#define RANDOM_MAX_PARTS 4096

struct random_options {
	unsigned kernels, statements; /* each kernel has from half as many statements to about so many */
	unsigned groups, group_size; /* a one-dimensional launch. With zeros each kernel has an odd shape of its own. */
	bool halves;                 /* needs cl_khr_fp16 */
	bool barriers;
	/* Adds gotos, pointers that move, vectors of 3, 8 and 16, and work-group functions, for which plain clang and
	 * ROCm's libraries will not do. */
	bool needs_tandem;
	const bool *is_cut; /* NULL, or for each part of the last kernel whether to leave it out */
};

struct random_shape {
	unsigned dimensions;
	size_t grid[3], group[3], offset[3];
};

/* A statement or an expression. A kernel stays well defined whichever are cut, and the others keep their numbers. */
struct random_part {
	bool is_statement;
	unsigned end; /* the first part that is not within this one */
};

/* Kernel k is `random_k(global const ulong *inputs, global ulong *outputs)`. The outputs must start as zeros. */
struct random_program {
	struct random_options options;
	uint64_t seed;
	char *source;
	struct random_shape shapes[RANDOM_MAX_KERNELS];
	_Alignas(16) uint64_t inputs[RANDOM_INPUT_WORDS];
	size_t output_words; /* of one kernel */
	uint64_t *expected;  /* of all, in turn */
	struct random_part parts[RANDOM_MAX_PARTS];
	unsigned part_count; /* of the last kernel */
};

/* Kernel k depends only on its number, seed * kernels + k, so it can also be made alone.
 * Runs clang for the reference. On failure says why on standard error and returns NULL. */
struct random_program *random_program_create(uint64_t seed, struct random_options options);
void random_program_destroy(struct random_program *program);

/* Describes the first differences on standard error, and saves the source in the working directory. */
bool random_program_matches(const struct random_program *program, unsigned kernel, const uint64_t *outputs);
