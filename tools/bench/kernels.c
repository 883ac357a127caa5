/* The speed of the kernels of kernels.cl. Every output is checked against the same computation in C. */
#include <math.h>

#include "kernels.cl.h"
#include "tools/bench/rows.h"
#include "tools/bench/session.h"
#include "util/clock.h"
#include "util/random.h"

#define TILE 16
#define REDUCTION_GROUP 256
#define MAX_ITERATIONS 256
#define LAUNCHES_PER_ROUND 6

struct inputs {
	size_t width, height;
	const float *a, *b;
};

struct workload {
	const char *kernel;
	size_t grid[2];
	size_t group[2]; /* zeros leave the choice to the driver */
	size_t items_per_output;
	float tolerance;
	float (*expected)(const struct inputs *in, size_t i);
	const char *options;
};

/* Eighths below 8: the kernels' sums and products of these are exact, in any order. */
static float *random_values(const struct session *session, size_t count, uint64_t seed)
{
	struct random random = { seed };
	float *values = session_allocate(session, count * sizeof(float));
	for (size_t i = 0; i < count; i++)
		values[i] = (float)random_below(&random, 64) / 8;
	return values;
}

static void compare(const struct session *session, cl_mem out, const float *expected, size_t count, float tolerance)
{
	cl_int error;
	float *seen = clEnqueueMapBuffer(session->queue, out, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0,
	                                 count * sizeof(float), 0, NULL, NULL, &error);
	session_check(session, error, "clEnqueueMapBuffer");
	for (size_t i = 0; i < count; i++) {
		if (!(fabsf(seen[i] - expected[i]) <= tolerance))
			trial_fail(session->trial, "output %zu is %g, not %g", i, seen[i], expected[i]);
		seen[i] = NAN; /* so that the next round must write it again */
	}
	CHECK(session, clEnqueueUnmapMemObject(session->queue, out, seen, 0, NULL, NULL));
	CHECK(session, clFinish(session->queue));
}

static void measure(struct trial *trial, struct workload work)
{
	struct session session = session_open(trial, kernels_cl, work.kernel, work.options);
	size_t items = work.grid[0] * work.grid[1], outputs = items / work.items_per_output;
	struct inputs in = { work.grid[0], work.grid[1], random_values(&session, items, 1),
		             random_values(&session, items, 2) };
	float *expected = session_allocate(&session, outputs * sizeof(float));
	for (size_t i = 0; i < outputs; i++)
		expected[i] = work.expected(&in, i);

	cl_mem buffers[] = {
		session_new_buffer(&session, outputs * sizeof(float), NULL),
		session_new_buffer(&session, items * sizeof(float), in.a),
		session_new_buffer(&session, items * sizeof(float), in.b),
	};
	for (cl_uint i = 0; i < ARRAY_SIZE(buffers); i++)
		CHECK(&session, clSetKernelArg(session.kernel, i, sizeof(cl_mem), &buffers[i]));

	while (trial_next_round(trial)) {
		for (int launch = 0; launch < LAUNCHES_PER_ROUND; launch++) {
			uint64_t start = clock_now_ns();
			CHECK(&session,
			      clEnqueueNDRangeKernel(session.queue, session.kernel, in.height > 1 ? 2 : 1, NULL,
			                             work.grid, work.group[0] ? work.group : NULL, 0, NULL, NULL));
			CHECK(&session, clFinish(session.queue));
			trial_record(trial, (double)(clock_now_ns() - start));
		}
		compare(&session, buffers[0], expected, outputs, work.tolerance);
	}
}

static float streaming(const struct inputs *in, size_t i)
{
	return 3 * in->a[i] + in->b[i];
}

void measure_streaming(struct trial *trial)
{
	measure(trial, (struct workload){ "streaming", { 4 << 20, 1 }, .items_per_output = 1, .expected = streaming });
}

static float stencil(const struct inputs *in, size_t i)
{
	size_t x = i % in->width, y = i / in->width;
	const float *a = in->a;
	if (x == 0 || x == in->width - 1 || y == 0 || y == in->height - 1)
		return a[i];
	return (a[i - 1] + a[i + 1] + a[i - in->width] + a[i + in->width]) / 4 - a[i];
}

void measure_stencil(struct trial *trial)
{
	measure(trial, (struct workload){ "stencil", { 2048, 2048 }, .items_per_output = 1, .expected = stencil });
}

static float transcendental(const struct inputs *in, size_t i)
{
	double x = in->a[i], y = in->b[i];
	return (float)(sin(x) * exp(-y) + cos(y) * log(x + 1) + sqrt(x + y));
}

void measure_transcendental(struct trial *trial)
{
	measure(trial, (struct workload){ "transcendental",
	                                  { 1 << 20, 1 },
	                                  .items_per_output = 1,
	                                  .tolerance = 1e-5F,
	                                  .expected = transcendental });
}

static float divergent(const struct inputs *in, size_t i)
{
	size_t x = i % in->width, y = i / in->width;
	float c_re = (float)x / 256 - 2.5F, c_im = (float)y / 256 - 1;
	float re = 0, im = 0;
	int iterations = 0;
	for (; iterations < MAX_ITERATIONS && re * re + im * im <= 4; iterations++) {
		float next_re = re * re - im * im + c_re;
		im = 2 * re * im + c_im;
		re = next_re;
	}
	return (float)iterations;
}

void measure_divergent(struct trial *trial)
{
	measure(trial, (struct workload){ "divergent", { 1024, 512 }, .items_per_output = 1, .expected = divergent });
}

static float reduction(const struct inputs *in, size_t group)
{
	float sum = 0;
	for (size_t i = 0; i < REDUCTION_GROUP; i++)
		sum += in->a[group * REDUCTION_GROUP + i];
	return sum;
}

void measure_reduction(struct trial *trial)
{
	measure(trial, (struct workload){ "reduction",
	                                  { 4 << 20, 1 },
	                                  { REDUCTION_GROUP, 1 },
	                                  .items_per_output = REDUCTION_GROUP,
	                                  .expected = reduction });
}

void measure_sub_group_reduction(struct trial *trial)
{
	cl_uint most = 0;
	clGetDeviceInfo(opencl_find_device(NULL, trial->device_type), CL_DEVICE_MAX_NUM_SUB_GROUPS, sizeof(most), &most,
	                NULL);
	if (!most)
		trial_fail(trial, "it has no sub-groups");
	measure(trial, (struct workload){ "sub_group_reduction",
	                                  { 4 << 20, 1 },
	                                  { REDUCTION_GROUP, 1 },
	                                  .items_per_output = REDUCTION_GROUP,
	                                  .expected = reduction,
	                                  .options = "-cl-std=CL3.0 -DSUB_GROUPS" });
}

static float matrix_product(const struct inputs *in, size_t i)
{
	size_t n = in->width, row = i / n, column = i % n;
	float sum = 0;
	for (size_t k = 0; k < n; k++)
		sum += in->a[row * n + k] * in->b[k * n + column];
	return sum;
}

void measure_matrix_product(struct trial *trial)
{
	measure(trial, (struct workload){ "matrix_product",
	                                  { 512, 512 },
	                                  { TILE, TILE },
	                                  .items_per_output = 1,
	                                  .expected = matrix_product });
}
