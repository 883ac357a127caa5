/* The cost of transfers and allocations. */
#include <string.h>

#include "tools/bench/rows.h"
#include "tools/bench/session.h"
#include "util/clock.h"

/* A rectangle of 32 MB, in the middle of rows twice as wide. */
#define RECTANGLE_WIDTH_BYTES 8192
#define RECTANGLE_HEIGHT 4096
#define BUFFER_PITCH_BYTES (2 * RECTANGLE_WIDTH_BYTES)
#define RECTANGLE_LEFT_BYTES (RECTANGLE_WIDTH_BYTES / 2)
#define READS_PER_ROUND 8

#define ALLOCATION_BYTES 64

void measure_rectangle_read(struct trial *trial)
{
	struct session session = session_open(trial, NULL, NULL, NULL);
	size_t buffer_bytes = BUFFER_PITCH_BYTES * RECTANGLE_HEIGHT,
	       read_bytes = RECTANGLE_WIDTH_BYTES * RECTANGLE_HEIGHT;
	uint32_t *content = session_allocate(&session, buffer_bytes);
	for (size_t i = 0; i < buffer_bytes / sizeof(*content); i++)
		content[i] = (uint32_t)i;
	cl_mem buffer = session_new_buffer(&session, buffer_bytes, content);
	char *read = session_allocate(&session, read_bytes);

	const size_t from[3] = { RECTANGLE_LEFT_BYTES }, to[3] = { 0 };
	const size_t region[3] = { RECTANGLE_WIDTH_BYTES, RECTANGLE_HEIGHT, 1 };
	while (trial_next_round(trial)) {
		memset(read, 0xff, read_bytes);
		for (int i = 0; i < READS_PER_ROUND; i++) {
			uint64_t start = clock_now_ns();
			CHECK(&session, clEnqueueReadBufferRect(session.queue, buffer, CL_TRUE, from, to, region,
			                                        BUFFER_PITCH_BYTES, 0, 0, 0, read, 0, NULL, NULL));
			trial_record(trial, (double)(clock_now_ns() - start));
		}
		for (size_t y = 0; y < RECTANGLE_HEIGHT; y++) {
			const char *expected = (char *)content + y * BUFFER_PITCH_BYTES + RECTANGLE_LEFT_BYTES;
			if (memcmp(read + y * RECTANGLE_WIDTH_BYTES, expected, RECTANGLE_WIDTH_BYTES) != 0)
				trial_fail(trial, "row %zu is wrong", y);
		}
	}
}

void measure_many_allocations(struct trial *trial)
{
	size_t count = *(const size_t *)trial->parameter;
	struct session session = session_open(trial, NULL, NULL, NULL);
	size_t **blocks = session_allocate(&session, count * sizeof(*blocks));
	while (trial_next_round(trial)) {
		uint64_t start = clock_now_ns();
		for (size_t i = 0; i < count; i++) {
			blocks[i] = clSVMAlloc(session.context, CL_MEM_READ_WRITE | CL_MEM_SVM_FINE_GRAIN_BUFFER,
			                       ALLOCATION_BYTES, 0);
			if (!blocks[i])
				trial_fail(trial, "allocation %zu failed", i);
			*blocks[i] = i;
		}
		for (size_t i = 0; i < count; i++) {
			if (*blocks[i] != i)
				trial_fail(trial, "allocation %zu overlaps another", i);
			clSVMFree(session.context, blocks[i]);
		}
		trial_record(trial, (double)(clock_now_ns() - start) / (double)count);
	}
}
