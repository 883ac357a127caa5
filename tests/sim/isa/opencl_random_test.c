/* Random kernels through Tandem's own compiler, driver and runtime, and the whole of the virtual APU. */
#include <stdio.h>
#include <stdlib.h>

#include "tests/support/opencl.h"
#include "tests/support/random_kernel/random_kernel.h"

#define FIRST_SEED 100
#define SEEDS 6

static bool kernel_matches(struct random_program *program, cl_program built, unsigned index)
{
	char name[32];
	snprintf(name, sizeof(name), "random_%u", index);
	size_t bytes = program->output_words * sizeof(uint64_t);
	uint64_t *outputs = calloc(1, bytes);
	cl_mem in = cl_test_buffer(CL_MEM_COPY_HOST_PTR, sizeof(program->inputs), program->inputs);
	cl_mem out = cl_test_buffer(CL_MEM_COPY_HOST_PTR, bytes, outputs);
	cl_kernel kernel = cl_test_kernel(built, name);
	cl_test_set(kernel, 0, cl_mem, in);
	cl_test_set(kernel, 1, cl_mem, out);
	cl_test_run(kernel, (size_t)program->options.groups * program->options.group_size, program->options.group_size);
	cl_test_read(out, outputs, bytes);
	bool matches = random_program_matches(program, index, outputs);
	free(outputs);
	return matches;
}

static void random_kernels_match_c(void **state)
{
	(void)state;
	struct random_options options = {
		.kernels = 2, .statements = 50, .groups = 5, .group_size = 80, .barriers = true
	};
	unsigned differing = 0;
	for (uint64_t seed = FIRST_SEED; seed < FIRST_SEED + SEEDS; seed++) {
		struct random_program *program = random_program_create(seed, options);
		assert_non_null(program);
		cl_program built = cl_test_program(program->source, RANDOM_BUILD_OPTIONS);
		for (unsigned kernel = 0; kernel < options.kernels; kernel++)
			differing += !kernel_matches(program, built, kernel);
		random_program_destroy(program);
	}
	assert_int_equal(differing, 0);
}

int main(void)
{
	const struct CMUnitTest tests[] = { cmocka_unit_test(random_kernels_match_c) };
	return cmocka_run_group_tests(tests, cl_test_setup, cl_test_teardown);
}
