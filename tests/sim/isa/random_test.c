/* Usage: test_isa_random TARGET [FIRST_SEED SEEDS [CLANG_OPTIONS]]
 * Random kernels must give the same results on the shader cores as in C on the host. */
#include <stdio.h>
#include <stdlib.h>

#include "tests/sim/isa/machine.h"
#include "tests/support/random_kernel/random_kernel.h"
#include "tests/support/test.h"

static const struct target *target;
static uint64_t first_seed, seeds = 1;
static const char *clang_options = "";

static bool seed_matches(struct machine *machine, uint64_t seed)
{
	/* Each group has a full wave and a partial one. */
	struct random_options options = {
		.kernels = 5, .statements = 50, .groups = 2, .group_size = 80, .halves = true, .barriers = true
	};
	struct random_program *program = random_program_create(seed, options);
	assert_non_null(program);
	char text[256];
	snprintf(text, sizeof(text), RANDOM_BUILD_OPTIONS " %s", clang_options);
	machine_load_opencl(machine, program->source, text);

	bool matches = true;
	for (unsigned kernel = 0; kernel < options.kernels; kernel++) {
		uint64_t *outputs = calloc(program->output_words, sizeof(*outputs));
		snprintf(text, sizeof(text), "random_%u", kernel);
		machine_launch(machine, text, linear_grid(options.groups, options.group_size),
		               ARGUMENTS(program->inputs, outputs));
		matches &= random_program_matches(program, kernel, outputs);
		free(outputs);
	}
	random_program_destroy(program);
	return matches;
}

static void random_kernels_match_c(void **state)
{
	(void)state;
	struct machine *machine = machine_create(target);
	unsigned differing = 0;
	for (uint64_t seed = first_seed; seed < first_seed + seeds; seed++)
		differing += !seed_matches(machine, seed);
	machine_destroy(machine);
	assert_int_equal(differing, 0);
}

int main(int argc, char **argv)
{
	target = target_named(argc > 1 ? argv[1] : "");
	first_seed = argc > 2 ? strtoull(argv[2], NULL, 0) : (uint64_t)(target - targets);
	if (argc > 3)
		seeds = strtoull(argv[3], NULL, 0);
	if (argc > 4)
		clang_options = argv[4];
	const struct CMUnitTest tests[] = { cmocka_unit_test(random_kernels_match_c) };
	return cmocka_run_group_tests(tests, NULL, NULL);
}
