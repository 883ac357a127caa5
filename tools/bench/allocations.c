/* The cost of many small allocations. */
#include "tools/bench/rows.h"
#include "tools/bench/session.h"
#include "util/clock.h"

#define ALLOCATION_BYTES 64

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
		trial_record_each(trial, start, count);
	}
}
