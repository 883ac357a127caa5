/* The timeline's file. It is valid JSON at every moment, so it is whole however the process ends, and all the processes
 * of a run write into it. The caller locks against its other threads. Each int is 0 or a negative errno. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* The bytes of the file that an event has to itself. */
struct place {
	uint64_t offset;
	size_t bytes; /* 0 while it has none */
};

/* Joins the timeline that another process of `run` has begun, or that a live one is writing. Any other is replaced.
 * `process` gets a number that no other process of the timeline has, which is 0 for the first. */
int timeline_open(const char *path, const char *run, uint32_t *process);

/* Writes an event over its earlier form, or into a new place with `spare_bytes` for it to grow into. */
int timeline_put(struct place *place, const char *event, size_t spare_bytes);

void timeline_count_dropped(uint64_t count);

/* At exit. Only now does a stream get the timeline. */
int timeline_finish(void);
