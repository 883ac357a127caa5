/* What the host and the kernels of `tandem selftest` agree on. */
#pragma once

#include "kernels/stress/shared.h"

#define GROUP_SIZE 128 /* more than one wave */
#define PRIVATE_WORDS 128

#define GAVE_UP 0xffffffffu

/* A conversation with a running kernel. `said` counts what the kernel has said, or is GAVE_UP. */
struct dialogue {
	atomic_uint said;
	tandem_uint question, answer;
};

/* The array is too large for registers, and `seed` hides from the compiler which words are used. */
static inline tandem_uint walk_private_array(tandem_uint seed)
{
	tandem_uint words[PRIVATE_WORDS];
	for (tandem_uint i = 0; i < PRIVATE_WORDS; i++)
		words[(i + seed) % PRIVATE_WORDS] = scramble(seed + i);
	for (tandem_uint i = 0; i < PRIVATE_WORDS; i++)
		seed = scramble(seed) + words[seed % PRIVATE_WORDS];
	return seed;
}
