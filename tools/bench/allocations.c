/* The cost of allocations. */
#include "tools/bench/rows.h"
#include "tools/bench/session.h"
#include "util/clock.h"

#define ALLOCATION_BYTES 64
#define FRESH_BYTES 2000000
#define FRESH_BUFFERS_PER_ROUND 30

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

/* As an image library makes its temporaries. */
void measure_fresh_buffer(struct trial *trial)
{
	static const char source[] =
	        "kernel void fill(global uint *words, uint word) { words[get_global_id(0)] = word; }";
	struct session session = session_open(trial, source, "fill", NULL);
	const size_t words = FRESH_BYTES / sizeof(cl_uint);
	while (trial_next_round(trial)) {
		for (cl_uint word = 1; word <= FRESH_BUFFERS_PER_ROUND; word++) {
			uint64_t start = clock_now_ns();
			cl_int error;
			cl_mem buffer = clCreateBuffer(session.context, CL_MEM_READ_WRITE, FRESH_BYTES, NULL, &error);
			session_check(&session, error, "clCreateBuffer");
			CHECK(&session, clSetKernelArg(session.kernel, 0, sizeof(cl_mem), &buffer));
			CHECK(&session, clSetKernelArg(session.kernel, 1, sizeof(word), &word));
			CHECK(&session, clEnqueueNDRangeKernel(session.queue, session.kernel, 1, NULL, &words, NULL, 0,
			                                       NULL, NULL));
			cl_uint last;
			CHECK(&session, clEnqueueReadBuffer(session.queue, buffer, CL_TRUE, FRESH_BYTES - sizeof(last),
			                                    sizeof(last), &last, 0, NULL, NULL));
			CHECK(&session, clReleaseMemObject(buffer));
			trial_record_each(trial, start, 1);
			if (last != word)
				trial_fail(trial, "the buffer ends with %u, not %u", last, word);
		}
	}
}
