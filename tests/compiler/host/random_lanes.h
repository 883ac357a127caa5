/* Seeded random kernels aimed at the vectoriser: indices that are linear in the work-item's id, or nearly so, under
 * every kind of control flow. They are free of races, so any order of the work-items gives the same results. */
#pragma once

#include <stdint.h>

#define LANES_INPUT_BYTES 8192
#define LANES_MAX_ITEMS 256
#define LANES_OUTPUT_BYTES (256 * 1024)

/* Kernel k is `lanes_k(global const void *input, global void *output, long n)`, with n from 1 to 100. It may read
 * the first and the last byte of the input. The caller frees the text. */
char *random_lanes_source(uint64_t seed, unsigned kernels);
