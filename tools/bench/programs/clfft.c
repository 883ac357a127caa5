/* clFFT's transforms, there and back: of a power of two, of mixed radices, and in two dimensions. */
#include "tools/bench/programs/workload.h"

#include <clFFT.h>

#define POINTS ((size_t)1 << 20)

/* With the real and imaginary parts apart, since Intel's compiler refuses clFFT's code for interleaved ones. */
static void transform(struct workload *workload, size_t width, size_t height)
{
	cl_mem parts[] = { random_floats(workload, POINTS), random_floats(workload, POINTS) };
	clfftPlanHandle plan;
	MUST(clfftCreateDefaultPlan(&plan, workload->context, height > 1 ? CLFFT_2D : CLFFT_1D,
	                            (size_t[]){ width, height }));
	MUST(clfftSetLayout(plan, CLFFT_COMPLEX_PLANAR, CLFFT_COMPLEX_PLANAR));
	MUST(clfftSetPlanBatchSize(plan, POINTS / (width * height)));
	for (int i = 0; i < 2 * REPEATS - 1; i++)
		MUST(clfftEnqueueTransform(plan, i % 2 ? CLFFT_BACKWARD : CLFFT_FORWARD, 1, &workload->queue, 0, NULL,
		                           NULL, parts, NULL, NULL));
	write_floats(workload, parts[0], POINTS);
	write_floats(workload, parts[1], POINTS);
	MUST(clfftDestroyPlan(&plan));
}

int main(void)
{
	struct workload workload = workload_open();
	clfftSetupData setup;
	MUST(clfftInitSetupData(&setup));
	MUST(clfftSetup(&setup));
	transform(&workload, 1024, 1);
	transform(&workload, 1000, 1);
	transform(&workload, 512, 512);
	MUST(clfftTeardown());
}
