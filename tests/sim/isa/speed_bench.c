/* Usage: tandem sim --gpu CHIP -- tandem run -- bench_isa_speed
 * The CPU time of kernels on the virtual APU, over that of the same loops in scalar C. */
#include <stdio.h>
#include <stdlib.h>

#include "tests/support/opencl.h"

#define ITEMS 1024
#define REPEATS 3

typedef uint32_t uint;

/* Each body is both C and OpenCL C. It starts from `item`, and leaves `result`. */
#define WORKLOAD(name, ...)                                                                                            \
	__attribute__((noinline)) static uint name(uint item, uint steps)                                              \
	{                                                                                                              \
		uint result;                                                                                           \
		__VA_ARGS__                                                                                            \
		return result;                                                                                         \
	}                                                                                                              \
	static const char name##_source[] =                                                                            \
	        "#pragma OPENCL FP_CONTRACT OFF\n"                                                                     \
	        "kernel void run(global uint *out, uint steps) {"                                                      \
	        "uint item = get_global_id(0), result; " #__VA_ARGS__ " out[item] = result; }";

/* clang-format off */
WORKLOAD(hash,
	result = item;
	for (uint i = 0; i < steps; i++) {
		result = (result ^ result >> 15) * 0x2c1b3c6d + i;
		result ^= result << 7;
	})

WORKLOAD(crc,
	result = item;
	for (uint i = 0; i < steps; i++)
		result = result >> 1 ^ (result & 1 ? 0xedb88320 : 0);)

WORKLOAD(hash64,
	unsigned long state = item;
	for (uint i = 0; i < steps; i++)
		state = (state ^ state >> 29) * 0xbf58476d1ce4e5b9 + i;
	result = (uint)(state >> 32);)

WORKLOAD(logistic,
	float x = (float)(item + 1) * 0.0005f;
	for (uint i = 0; i < steps; i++)
		x = 3.9f * x * (1 - x);
	result = (uint)(x * 1e9f);)

WORKLOAD(logistic64,
	double x = (item + 1) * 0.0005;
	for (uint i = 0; i < steps; i++)
		x = 3.9 * x * (1 - x);
	result = (uint)(x * 1e9);)

WORKLOAD(division,
	float x = (float)item;
	for (uint i = 0; i < steps / 4; i++)
		x = (x + 7) / (x * 0.5f + 1);
	result = (uint)(x * 1e6f) + item;)

WORKLOAD(mandelbrot,
	float real = (float)(item % 32) / 16 - 1.5f, imaginary = (float)(item >> 5) / 32, x = 0, y = 0;
	for (result = 0; result < steps && x * x + y * y < 4; result++) {
		float next = x * x - y * y + real;
		y = 2 * x * y + imaginary;
		x = next;
	})
/* clang-format on */

static const struct workload {
	const char *name, *source;
	uint (*in_c)(uint item, uint steps);
	uint items, steps;
} workloads[] = {
	{ "hash", hash_source, hash, ITEMS, 10000 },
	{ "crc", crc_source, crc, ITEMS, 10000 },
	{ "hash, 64 bits", hash64_source, hash64, ITEMS, 10000 },
	{ "logistic map", logistic_source, logistic, ITEMS, 10000 },
	{ "logistic map, double", logistic64_source, logistic64, ITEMS, 10000 },
	{ "exact division", division_source, division, ITEMS, 10000 },
	{ "mandelbrot", mandelbrot_source, mandelbrot, ITEMS, 10000 },
	{ "hash, one work-item", hash_source, hash, 1, 1000000 },
};

static void measure(const struct workload *workload)
{
	uint expected[ITEMS], results[ITEMS];
	cl_kernel kernel =
	        cl_test_kernel(cl_test_program(workload->source, "-cl-fp32-correctly-rounded-divide-sqrt"), "run");
	cl_mem out = cl_test_buffer(CL_MEM_WRITE_ONLY, sizeof(results), NULL);
	cl_test_set(kernel, 0, cl_mem, out);
	cl_test_set(kernel, 1, cl_uint, workload->steps);

	uint64_t best_in_c = UINT64_MAX, best_simulated = UINT64_MAX;
	for (unsigned repeat = 0; repeat < REPEATS; repeat++) {
		uint64_t start = clock_read_ns(CLOCK_PROCESS_CPUTIME_ID);
		for (uint item = 0; item < workload->items; item++)
			expected[item] = workload->in_c(item, workload->steps);
		uint64_t middle = clock_read_ns(CLOCK_PROCESS_CPUTIME_ID);
		cl_test_run(kernel, workload->items, MIN(workload->items, 256));
		uint64_t end = clock_read_ns(CLOCK_PROCESS_CPUTIME_ID);
		best_in_c = MIN(best_in_c, middle - start);
		best_simulated = MIN(best_simulated, end - middle);
	}
	cl_test_read(out, results, sizeof(results));
	assert_memory_equal(results, expected, workload->items * sizeof(uint));
	printf("%-22s %7.1f ms in C %7.1f ms simulated %6.1f times\n", workload->name, (double)best_in_c / NS_PER_MS,
	       (double)best_simulated / NS_PER_MS, (double)best_simulated / (double)best_in_c);
}

static void compare_with_c(void **state)
{
	(void)state;
	for (size_t i = 0; i < ARRAY_SIZE(workloads); i++)
		measure(&workloads[i]);
}

int main(void)
{
	setenv("TEST_DEVICE", "gpu", 1);
	const struct CMUnitTest benchmarks[] = { cmocka_unit_test(compare_with_c) };
	return cmocka_run_group_tests(benchmarks, cl_test_setup, cl_test_teardown);
}
