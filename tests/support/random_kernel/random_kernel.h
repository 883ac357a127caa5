/* Seeded random kernels, with the results that the same text gives as unoptimised C on the host.
 *
 * They mix all scalar types and some packed ones, uniform and divergent branches and loops, private arrays, calls,
 * gathers, atomics, and exchanges through local memory with barriers. Nothing in them is undefined or approximate, so
 * every device must match bit for bit, provided that it keeps denormals. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define RANDOM_BUILD_OPTIONS "-cl-fp32-correctly-rounded-divide-sqrt -w"
#define RANDOM_INPUT_WORDS 256
#define RANDOM_COUNTER_COUNT 4
#define RANDOM_WORDS_PER_ITEM 32

struct random_options {
	unsigned kernels, statements; /* statements in each kernel */
	unsigned groups, group_size;  /* the one-dimensional launch that the results are for */
	bool halves;                  /* needs cl_khr_fp16 */
	bool barriers;
};

/* Kernel k is `random_k(global const ulong *inputs, global ulong *outputs)`. The outputs must start as zeros. */
struct random_program {
	struct random_options options;
	uint64_t seed;
	char *source;
	uint64_t inputs[RANDOM_INPUT_WORDS];
	size_t output_words; /* of one kernel */
	uint64_t *expected;  /* of all, in turn */
};

/* Runs clang for the reference. On failure says why on standard error and returns NULL. */
struct random_program *random_program_create(uint64_t seed, struct random_options options);
void random_program_destroy(struct random_program *program);

/* Describes the first differences on standard error, and saves the source in the working directory. */
bool random_program_matches(const struct random_program *program, unsigned kernel, const uint64_t *outputs);
