/* Usage: test_generated [--list] FIRST COUNT TARGET...
 *
 * Tries COUNT generated kernels, from number FIRST on, on each target (see trial.h). Each must give what the same text
 * gives as C, and so all targets agree with each other. The first kernel that does not is cut down as far as it still
 * fails, and saved as random-NUMBER.cl. With --list, all that fail are only named. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "tests/compiler/generated/trial.h"
#include "util/blob.h"

/* Starting the compilers costs about as much as compiling one kernel. */
#define KERNELS_PER_BUILD 8
#define KERNELS_PER_REPORT 200
#define STATEMENTS 10

static const char *const complaints[] = {
	[DIFFERS] = "gives other results than C",
	[FAILS] = "fails to build or to run",
	[CRASHES_OR_SPINS] = "crashes or spins",
};

static struct random_program *create(uint64_t first, unsigned kernels, const bool *is_cut)
{
	struct random_options options = {
		.kernels = kernels, .statements = STATEMENTS, .barriers = true, .needs_tandem = true, .is_cut = is_cut
	};
	struct random_program *program = random_program_create(first / kernels, options);
	if (!program)
		exit(EXIT_FAILURE);
	return program;
}

static enum verdict try_alone(uint64_t number, const bool *is_cut, const char *target, bool is_quiet)
{
	struct random_program *program = create(number, 1, is_cut);
	enum verdict verdict = try_program(program, target, is_quiet);
	random_program_destroy(program);
	return verdict;
}

static void save(const struct random_program *program)
{
	char path[64];
	snprintf(path, sizeof(path), "random-%" PRIu64 ".cl", program->seed);
	if (!blob_write_file(path, (struct blob){ program->source, strlen(program->source) }))
		printf("it is saved as %s\n", path);
}

/* Cuts each statement, and then each part of those that remain, unless the kernel no longer fails alike without it. */
static void reduce(uint64_t number, const char *target, enum verdict verdict)
{
	static bool is_cut[RANDOM_MAX_PARTS];
	struct random_program *whole = create(number, 1, NULL);
	for (int pass = 0; pass < 2; pass++) {
		for (unsigned part = 0; part < whole->part_count;
		     part = is_cut[part] ? whole->parts[part].end : part + 1) {
			if (is_cut[part] || (pass == 0 && !whole->parts[part].is_statement))
				continue;
			is_cut[part] = true;
			is_cut[part] = try_alone(number, is_cut, target, true) == verdict;
		}
	}
	random_program_destroy(whole);

	struct random_program *reduced = create(number, 1, is_cut);
	try_program(reduced, target, false);
	printf("reduced, it is:\n%s", strstr(reduced->source, "/* A grid of"));
	save(reduced);
	random_program_destroy(reduced);
}

static void find_culprits(const struct random_program *program, const char *target, bool only_lists)
{
	uint64_t first = program->seed * program->options.kernels;
	bool is_found = false;
	for (uint64_t number = first; number < first + program->options.kernels; number++) {
		enum verdict verdict = try_alone(number, NULL, target, true);
		if (verdict == AGREES)
			continue;
		is_found = true;
		printf("kernel %" PRIu64 " %s on %s\n", number, complaints[verdict], target);
		if (!only_lists) {
			reduce(number, target, verdict);
			return;
		}
	}
	if (!is_found) {
		printf("the program of the kernels from %" PRIu64 " failed on %s, but none fails alone\n", first,
		       target);
		save(program);
	}
}

static bool read_number(const char *text, uint64_t *number)
{
	char *end;
	*number = strtoull(text, &end, 10);
	return *text >= '0' && *text <= '9' && !*end;
}

int main(int argc, char **argv)
{
	bool only_lists = argc > 1 && !strcmp(argv[1], "--list");
	char **words = argv + 1 + only_lists;
	uint64_t first, count, failures = 0;
	if (argc < 4 + only_lists || !read_number(words[0], &first) || !read_number(words[1], &count)) {
		fputs("Usage: test_generated [--list] FIRST COUNT TARGET[,OPTION]...\n", stderr);
		return 2;
	}
	/* No build comes twice, and thousands would push the user's own out of the cache. */
	setenv("XDG_CACHE_HOME", "/dev/null", true);

	for (uint64_t done = 0; done < count && (only_lists || !failures);) {
		bool fills_build = (first + done) % KERNELS_PER_BUILD == 0 && count - done >= KERNELS_PER_BUILD;
		struct random_program *program = create(first + done, fills_build ? KERNELS_PER_BUILD : 1, NULL);
		for (char **target = words + 2; *target && (only_lists || !failures); target++) {
			if (try_program(program, *target, false) != AGREES) {
				failures++;
				find_culprits(program, *target, only_lists);
			}
		}
		done += program->options.kernels;
		random_program_destroy(program);
		if ((first + done) % KERNELS_PER_REPORT == 0 && done < count)
			printf("%" PRIu64 " kernels tried\n", done);
	}
	if (!failures)
		printf("the %" PRIu64 " kernels from number %" PRIu64 " agree\n", count, first);
	return failures > 0;
}
