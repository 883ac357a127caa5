/* Random kernels: the vector code must give what plain code gives. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "compiler/shared/host_targets.h"
#include "tests/compiler/host/program.h"
#include "tests/compiler/host/random_lanes.h"
#include "tests/support/random_kernel/random_kernel.h"
#include "util/random.h"
#include "util/x86_64_level.h"

#define KERNELS 4
#define NAME_BYTES 32

static uint64_t first_seed, last_seed;

/* Mostly this processor's own level. One that it cannot run is still compiled. */
static unsigned level_for(uint64_t seed)
{
	return seed % 3 ? x86_64_level() : 1 + seed / 3 % HIGHEST_X86_64_LEVEL;
}

static void arithmetic_matches_c(void **state)
{
	(void)state;
	for (uint64_t seed = first_seed; seed <= last_seed; seed++) {
		struct random_options options = {
			.kernels = 1, .statements = 25, .groups = 2, .group_size = 43, .barriers = seed % 2
		};
		struct random_program *random = random_program_create(seed, options);
		assert_non_null(random);
		struct program program =
		        program_build(random->source, host_target_of_level(level_for(seed)), RANDOM_BUILD_OPTIONS);
		uint64_t *outputs = calloc(random->output_words, sizeof(*outputs));
		struct range range = { .grid = { options.groups * options.group_size },
			               .group = { options.group_size } };
		if (level_for(seed) <= x86_64_level()) {
			RUN(&program, "random_0", range, random->inputs, outputs);
			assert_true(random_program_matches(random, 0, outputs));
		}
		free(outputs);
		program_free(&program);
		random_program_destroy(random);
	}
}

/* Between two pages that fault, so that no inactive lane gets away with a read. */
static const uint8_t *guarded_input(void)
{
	size_t page = getpagesize();
	uint8_t *pages = mmap(NULL, LANES_INPUT_BYTES + 2 * page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	assert_int_equal(mprotect(pages + page, LANES_INPUT_BYTES, PROT_READ | PROT_WRITE), 0);
	struct random random = { 1 };
	for (size_t i = 0; i < LANES_INPUT_BYTES; i++)
		pages[page + i] = random_next(&random);
	return pages + page;
}

static bool results_agree(const struct program programs[2], const char *name, const uint8_t *input, uint64_t seed)
{
	static const struct range ranges[] = {
		{ .grid = { 256 }, .group = { 64 } },
		{ .grid = { 203 }, .group = { 75 }, .offset = { 5 } },
		{ .grid = { 48, 5 }, .group = { 16, 2 } },
		{ .grid = { 5, 24, 2 }, .group = { 3, 19, 2 } },
	};
	static uint8_t outputs[2][LANES_OUTPUT_BYTES];
	struct random random = { seed };
	for (unsigned run = 0; run < 4 * ARRAY_SIZE(ranges); run++) {
		uintptr_t n = 1 + random_below(&random, 100);
		memset(outputs, 0, sizeof(outputs));
		for (unsigned i = 0; i < 2; i++)
			RUN(&programs[i], name, ranges[run % ARRAY_SIZE(ranges)], input, outputs[i], (void *)n);
		if (memcmp(outputs[0], outputs[1], LANES_OUTPUT_BYTES) != 0)
			return false;
	}
	return true;
}

static void lanes_match_unoptimised_code(void **state)
{
	(void)state;
	const uint8_t *input = guarded_input();
	for (uint64_t seed = first_seed; seed <= last_seed; seed++) {
		char *source = random_lanes_source(seed, KERNELS);
		struct program programs[] = {
			program_build(source, host_target_of_level(level_for(seed)), "-cl-std=CL2.0 -w"),
			program_build(source, "host", "-cl-std=CL2.0 -w -cl-opt-disable"),
		};
		for (unsigned kernel = 0; kernel < KERNELS && level_for(seed) <= x86_64_level(); kernel++) {
			char name[NAME_BYTES];
			snprintf(name, sizeof(name), "lanes_%u", kernel);
			if (results_agree(programs, name, input, seed))
				continue;
			write_text_file("random_lanes.cl", source);
			fail_msg("seed %" PRIu64 ": %s of random_lanes.cl gives other results when optimised", seed,
			         name);
		}
		program_free(&programs[0]);
		program_free(&programs[1]);
		free(source);
	}
}

int main(void)
{
	const char *seeds = getenv("TEST_SEEDS");
	char *dash;
	first_seed = strtoull(seeds ? seeds : "1", &dash, 10);
	last_seed = *dash ? strtoull(dash + 1, NULL, 10) : first_seed;
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(lanes_match_unoptimised_code),
		cmocka_unit_test(arithmetic_matches_c),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
