/* Puts a random program together, and runs it as C. */
#include <inttypes.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "prelude.cl.h"
#include "reference.h.h"
#include "tests/support/random_kernel/generator.h"
#include "util/blob.h"
#include "util/config.h"

#define PATH_BYTES 64

/* Edge cases lie near zero and near powers of two. */
static uint64_t random_input(struct generator *generator)
{
	uint64_t bits = random_next(&generator->random);
	unsigned kind = pick(generator, 4), width = 8 << pick(generator, 4);
	if (kind == 0)
		return (uint64_t)((int64_t)bits >> pick(generator, 64));
	return kind == 1 ? (UINT64_C(1) << (width - 1)) - pick(generator, 2) : bits;
}

static void write_constants(FILE *out, const struct random_program *program)
{
	fprintf(out, "#define GROUP_SIZE %d\n#define ITEMS %zu\n#define HALVES %d\n", MAX_GROUP_SIZE,
	        most_items(&program->options), program->options.halves);
	fprintf(out, "#define INPUT_BYTES %zu\n#define COUNTER_WORDS %d\n#define OUTPUT_WORDS %zu\n",
	        sizeof(program->inputs), COUNTER_WORDS, program->output_words);
}

static void write_vector_helpers(FILE *out, const struct generator *generator)
{
	for (enum element element = 0; element < ELEMENT_COUNT; element++)
		for (int width = 2; width <= MAX_WIDTH; width++)
			if (generator->uses[element][width])
				fprintf(out, "FOR_%s_VECTOR(%s, %d, s%.*s)\n",
				        ONLY(element) & REAL ? "REAL" : "INTEGER", element_name(element), width, width,
				        "0123456789abcdef");
}

static bool generate(struct random_program *program)
{
	char *kernels = NULL;
	size_t size;
	struct generator generator = { .out = open_memstream(&kernels, &size), .program = program };
	if (!generator.out)
		return false;
	for (size_t i = 0; i < RANDOM_INPUT_WORDS; i++)
		program->inputs[i] = random_input(&generator);
	for (unsigned kernel = 0; kernel < program->options.kernels; kernel++)
		write_kernel(&generator, kernel);

	FILE *out = fclose(generator.out) ? NULL : open_memstream(&program->source, &size);
	if (out) {
		write_constants(out, program);
		fputs(prelude_cl, out);
		write_vector_helpers(out, &generator);
		fputs(kernels, out);
	}
	free(kernels);
	return out && fclose(out) == 0;
}

static void write_main(FILE *out, const struct random_program *program)
{
	fputs("int main(void) {\n    static const _Alignas(128) ulong inputs[] = {", out);
	for (size_t i = 0; i < RANDOM_INPUT_WORDS; i++)
		fprintf(out, " 0x%" PRIx64 ",", program->inputs[i]);
	fputs(" };\n    return 0", out);
	for (unsigned kernel = 0; kernel < program->options.kernels; kernel++) {
		const struct random_shape *shape = &program->shapes[kernel];
		const size_t *sizes[] = { shape->grid, shape->group, shape->offset };
		fprintf(out, "\n        || run_launch(inputs, (struct launch){ random_%u", kernel);
		for (size_t i = 0; i < ARRAY_SIZE(sizes); i++)
			fprintf(out, ", { %zu, %zu, %zu }", sizes[i][0], sizes[i][1], sizes[i][2]);
		fputs(" })", out);
	}
	fputs(";\n}\n", out);
}

static bool write_reference(const struct random_program *program, const char *path)
{
	FILE *out = fopen(path, "w");
	if (!out)
		return false;
	write_constants(out, program);
	fputs(reference_h, out);
	fputs(program->source, out);
	write_main(out, program);
	return fclose(out) == 0;
}

static bool run(char *const *arguments, int output)
{
	posix_spawn_file_actions_t actions;
	posix_spawn_file_actions_init(&actions);
	posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
	pid_t child;
	int status;
	/* No environment, which may preload the virtual APU or a sanitizer. */
	bool ran = posix_spawn(&child, arguments[0], &actions, NULL, arguments, (char *[]){ NULL }) == 0 &&
	           waitpid(child, &status, 0) == child && status == 0;
	posix_spawn_file_actions_destroy(&actions);
	return ran;
}

static bool run_reference(struct random_program *program, char *source, char *executable)
{
	static char use_lld[] = "--ld-path=" TANDEM_LLD;
	char *clang[] = { TANDEM_CLANG,
		          "-O0",
		          "-w",
		          "-ffp-contract=off",
		          "-fexcess-precision=16",
		          "-fno-builtin",
		          use_lld,
		          source,
		          "-lm",
		          "-o",
		          executable,
		          NULL };
	int results = memfd_create("results", MFD_CLOEXEC);
	ssize_t bytes = program->options.kernels * program->output_words * sizeof(uint64_t);
	bool done = run(clang, STDERR_FILENO) && run((char *[]){ executable, NULL }, results) &&
	            pread(results, program->expected, bytes, 0) == bytes;
	close(results);
	return done;
}

static bool compute_expected(struct random_program *program)
{
	char folder[] = "./random-kernel-XXXXXX", source[PATH_BYTES], executable[PATH_BYTES];
	if (!mkdtemp(folder))
		return false;
	snprintf(source, sizeof(source), "%s/reference.c", folder);
	snprintf(executable, sizeof(executable), "%s/reference", folder);
	if (!write_reference(program, source) || !run_reference(program, source, executable)) {
		fprintf(stderr, "cannot compile and run %s\n", source);
		return false;
	}
	unlink(source);
	unlink(executable);
	rmdir(folder);
	return true;
}

struct random_program *random_program_create(uint64_t seed, struct random_options options)
{
	struct random_program *program = calloc(1, sizeof(*program));
	if (program && options.kernels <= RANDOM_MAX_KERNELS && options.group_size <= MAX_GROUP_SIZE) {
		program->seed = seed;
		program->options = options;
		program->output_words = output_words(&options);
		program->expected = calloc(options.kernels * program->output_words, sizeof(uint64_t));
		if (program->expected && generate(program) && compute_expected(program))
			return program;
	}
	fprintf(stderr, "cannot make the random program of seed %" PRIu64 " and run it as C\n", seed);
	random_program_destroy(program);
	return NULL;
}

void random_program_destroy(struct random_program *program)
{
	if (!program)
		return;
	free(program->source);
	free(program->expected);
	free(program);
}

static void describe_word(const struct random_program *program, size_t word)
{
	if (word < COUNTER_WORDS)
		fprintf(stderr, "counter %zu", word);
	else if (word < COUNTER_WORDS + most_items(&program->options))
		fprintf(stderr, "the pair of hashes from item %zu", (word - COUNTER_WORDS) * 2);
	else
		fprintf(stderr, "word %zu, among the cells,", word);
}

bool random_program_matches(const struct random_program *program, unsigned kernel, const uint64_t *outputs)
{
	enum {
		MOST_SHOWN = 4
	};
	const uint64_t *expected = program->expected + kernel * program->output_words;
	if (!memcmp(outputs, expected, program->output_words * sizeof(*outputs)))
		return true;

	char path[PATH_BYTES];
	snprintf(path, sizeof(path), "random-%" PRIu64 ".cl", program->seed);
	blob_write_file(path, (struct blob){ program->source, strlen(program->source) });
	fprintf(stderr, "random_%u of %s differs from C:\n", kernel, path);
	for (size_t word = 0, shown = 0; word < program->output_words && shown < MOST_SHOWN; word++) {
		if (outputs[word] != expected[word]) {
			describe_word(program, word);
			fprintf(stderr, " is 0x%" PRIx64 ", not 0x%" PRIx64 "\n", outputs[word], expected[word]);
			shown++;
		}
	}
	return false;
}
