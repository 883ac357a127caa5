/* cl_ext_float_atomics. All values are small integers or halves of them, so every sum is exact in any order. */
#include <sched.h>
#include <stdatomic.h>
#include <stdio.h>

#include "float_atomics.cl.h"
#include "tests/support/opencl.h"

#define ROUNDS 1000
#define STEPS_PER_LOOK 256
#define GROUP_SIZE 100
#define GROUPS 3

static const char *const types[] = { "half", "float", "double" };
static cl_program program;

static int setup(void **state)
{
	cl_test_setup(state);
	program = cl_test_program(float_atomics_cl, "-cl-std=CL2.0");
	return 0;
}

static cl_kernel kernel_for(const char *job, const char *type)
{
	char name[32];
	snprintf(name, sizeof(name), "%s_%s", job, type);
	return cl_test_kernel(program, name);
}

struct shared {
	union {
		__extension__ _Float16 halves[2];
		float single;
		double wide;
	};
	_Alignas(CACHE_LINE_BYTES) atomic_int stop, rounds;
};

#define ADD(place, amount)                                                                                             \
	__extension__({                                                                                                \
		__typeof__(place) seen = 0, sum;                                                                       \
		do                                                                                                     \
			sum = seen + (amount);                                                                         \
		while (!__atomic_compare_exchange(&(place), &seen, &sum, false, __ATOMIC_RELAXED, __ATOMIC_RELAXED));  \
		(double)sum;                                                                                           \
	})

/* The host also works on a half's neighbour. */
static double add_on_host(struct shared *shared, size_t type, int amount)
{
	if (type == 0)
		return ADD(shared->halves[0], amount) + ADD(shared->halves[1], amount);
	return type == 1 ? ADD(shared->single, amount) : ADD(shared->wide, amount);
}

/* The host's steps differ in size, so that lost ones do not cancel out. */
static void no_update_is_lost_against_a_host_thread(void **state)
{
	(void)state;
	for (size_t type = 0; type < ARRAY_SIZE(types); type++) {
		struct shared *shared = cl_test_svm(sizeof(*shared));
		cl_kernel kernel = kernel_for("contend", types[type]);
		cl_test_set_svm(kernel, 0, type ? (void *)&shared->wide : &shared->halves[1]);
		cl_test_set_svm(kernel, 1, &shared->stop);
		cl_test_set_svm(kernel, 2, &shared->rounds);
		assert_cl(clEnqueueNDRangeKernel(cl.queue, kernel, 1, NULL, &(size_t){ 1 }, NULL, 0, NULL, NULL));
		assert_eventually(shared->rounds);
		uint64_t deadline_ns = deadline_after_ns(TEST_TIMEOUT_NS);
		for (int seen = shared->rounds, last = seen + ROUNDS; seen < last; seen = shared->rounds) {
			for (int i = 0; i < STEPS_PER_LOOK; i++)
				add_on_host(shared, type, i % 16 == 15 ? -120 : i % 16 + 1);
			if (shared->rounds == seen)
				sched_yield();
			assert_true(clock_now_ns() < deadline_ns);
		}
		shared->stop = 1;
		assert_cl(clFinish(cl.queue));
		if (add_on_host(shared, type, 0) != 0)
			fail_msg("%s lost an update", types[type]);
	}
}

static void work_items_share_local_and_global_sums_and_pass_over_nans(void **state)
{
	(void)state;
	for (size_t type = 0; type < ARRAY_SIZE(types); type++) {
		double *out = cl_test_svm(5 * sizeof(double));
		int *marks = cl_test_svm(GROUP_SIZE * sizeof(int));
		cl_mem shared = cl_test_buffer(CL_MEM_COPY_HOST_PTR, 2 * sizeof(double), (double[2]){ 0 });
		cl_kernel gather = kernel_for("gather", types[type]), read = kernel_for("read", types[type]);
		cl_test_set_svm(gather, 0, out);
		cl_test_set_svm(read, 0, out);
		cl_test_set(gather, 1, cl_mem, shared);
		cl_test_set(read, 1, cl_mem, shared);
		cl_test_set_svm(gather, 2, marks);
		cl_test_run(gather, GROUPS * GROUP_SIZE, GROUP_SIZE);
		cl_test_run(read, 2, 0);
		const double expected[] = { 50, 20 - 99, 99 - 200, -50 * GROUPS, -100 * GROUPS };
		for (size_t i = 0; i < ARRAY_SIZE(expected); i++)
			if (out[i] != expected[i])
				fail_msg("result %zu for %s is %g, not %g", i, types[type], out[i], expected[i]);
		for (size_t i = 0; i < GROUP_SIZE; i++)
			assert_int_equal(marks[i], GROUPS);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(no_update_is_lost_against_a_host_thread),
		cmocka_unit_test(work_items_share_local_and_global_sums_and_pass_over_nans),
	};
	return cmocka_run_group_tests(tests, setup, cl_test_teardown);
}
