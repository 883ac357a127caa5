/* Every atomic operation of a kernel is exact against a host thread that works on the same word. */
#include <sched.h>
#include <stdatomic.h>
#include <stdio.h>

#include "atomics.cl.h"
#include "tests/support/opencl.h"

#define ROUNDS 4000
#define ADDITIONS_PER_LOOK 256
#define HOST_ADDEND 5

struct shared {
	union {
		_Atomic uint32_t narrow;
		_Atomic uint64_t wide;
	};
	_Alignas(CACHE_LINE_BYTES) atomic_int stop, rounds;
	uint64_t kernel_change;
};

static const char *const operations[] = {
	"add",    "sub",      "or",      "and",     "xor",     "min",      "max",         "umin",
	"umax",   "exchange", "strong",  "weak",    "old_add", "old_sub",  "old_inc",     "old_dec",
	"old_or", "old_and",  "old_xor", "old_min", "old_max", "old_xchg", "old_cmpxchg",
};

/* Returns the host's change. */
static uint64_t add_while_the_kernel_works(struct shared *shared, bool wide)
{
	assert_eventually(shared->rounds);
	uint64_t change = 0, deadline_ns = deadline_after_ns(TEST_TIMEOUT_NS);
	for (int seen = shared->rounds, last = seen + ROUNDS; seen < last; seen = shared->rounds) {
		for (int i = 0; i < ADDITIONS_PER_LOOK; i++, change += HOST_ADDEND) {
			if (wide)
				shared->wide += HOST_ADDEND;
			else
				shared->narrow += HOST_ADDEND;
		}
		if (shared->rounds == seen)
			sched_yield();
		assert_true(clock_now_ns() < deadline_ns);
	}
	return change;
}

static void contend(cl_program program, const char *operation, bool wide)
{
	char name[32];
	snprintf(name, sizeof(name), "%s_%s", operation, wide ? "long" : "int");
	struct shared *shared = cl_test_svm(sizeof(*shared));
	cl_kernel kernel = cl_test_kernel(program, name);
	cl_test_set_svm(kernel, 0, &shared->wide);
	cl_test_set_svm(kernel, 1, &shared->stop);
	cl_test_set_svm(kernel, 2, &shared->rounds);
	cl_test_set_svm(kernel, 3, &shared->kernel_change);
	size_t one = 1;
	assert_cl(clEnqueueNDRangeKernel(cl.queue, kernel, 1, NULL, &one, NULL, 0, NULL, NULL));
	uint64_t host_change = add_while_the_kernel_works(shared, wide);
	shared->stop = 1;
	assert_cl(clFinish(cl.queue));

	uint64_t expected = host_change + shared->kernel_change;
	if (shared->wide != (wide ? expected : (uint32_t)expected))
		fail_msg("%s lost an update", name);
}

static void no_operation_loses_an_update(void **state)
{
	(void)state;
	cl_program program = cl_test_program(atomics_cl, "-cl-std=CL2.0");
	for (size_t i = 0; i < ARRAY_SIZE(operations); i++) {
		contend(program, operations[i], false);
		contend(program, operations[i], true);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = { cmocka_unit_test(no_operation_loses_an_update) };
	return cmocka_run_group_tests(tests, cl_test_setup, cl_test_teardown);
}
