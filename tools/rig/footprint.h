/* Watches whether a process's memory, threads and descriptors stay flat. */
#pragma once

#include <sys/types.h>

#include "tools/rig/rig.h"

enum resource {
	RESOURCE_MEMORY,
	RESOURCE_THREADS,
	RESOURCE_DESCRIPTORS,
	RESOURCE_COUNT,
};

extern const struct resource_kind {
	const char *key, *unit;
	uint64_t slack; /* what pools and caches may still add after the first half of a run */
} resource_kinds[RESOURCE_COUNT];

/* A leak lifts the lowest figures of the last quarter above the highest of the first half. Noise does not. */
struct footprint {
	uint64_t latest[RESOURCE_COUNT], early_highest[RESOURCE_COUNT], late_lowest[RESOURCE_COUNT];
	unsigned early_samples, late_samples;
};

/* `elapsed` is the part of the run that is over, from 0 to 1. */
void footprint_sample(struct footprint *footprint, pid_t pid, double elapsed);

/* Whether there are enough samples to judge by. */
bool footprint_is_conclusive(const struct footprint *footprint);

/* If not, it fills in `failure`. */
bool footprint_is_flat(const struct footprint *footprint, struct failure *failure);
