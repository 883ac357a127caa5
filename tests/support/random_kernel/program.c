/* Puts a random program together, and runs it as C. */
#include <dlfcn.h>
#include <inttypes.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "prelude.cl.h"
#include "reference.h.h"
#include "tests/support/random_kernel/generator.h"
#include "util/blob.h"
#include "util/config.h"

#define PATH_BYTES 64

typedef void reference_kernel(const uint64_t *inputs, uint64_t *outputs);
typedef void reference_runner(reference_kernel *kernel, const uint64_t *inputs, uint64_t *outputs, size_t output_words);

/* Edge cases lie near zero and near powers of two. */
static uint64_t random_input(struct generator *generator)
{
	uint64_t bits = random_next(&generator->random);
	switch (pick(generator, 4)) {
	case 0:
		return (uint64_t)((int64_t)bits >> pick(generator, 64));
	case 1:
		return (UINT64_C(1) << (8 << pick(generator, 3) >> pick(generator, 2))) / 2 - pick(generator, 2);
	default:
		return bits;
	}
}

static void write_constants(FILE *out, const struct random_options *options)
{
	fprintf(out, "#define GROUP_SIZE %u\n#define ITEMS %u\n#define INPUT_MASK %d\n#define HALVES %d\n",
	        options->group_size, options->groups * options->group_size, RANDOM_INPUT_WORDS - 1, options->halves);
}

static bool generate(struct random_program *program)
{
	size_t size;
	struct generator generator = { .out = open_memstream(&program->source, &size),
		                       .random = { program->seed },
		                       .options = &program->options };
	if (!generator.out)
		return false;
	for (size_t i = 0; i < RANDOM_INPUT_WORDS; i++)
		program->inputs[i] = random_input(&generator);
	write_constants(generator.out, &program->options);
	fputs(prelude_cl, generator.out);
	for (unsigned kernel = 0; kernel < program->options.kernels; kernel++)
		write_kernel(&generator, kernel);
	return fclose(generator.out) == 0;
}

static bool write_reference(const struct random_program *program, const char *path)
{
	FILE *out = fopen(path, "w");
	if (!out)
		return false;
	write_constants(out, &program->options);
	fputs(reference_h, out);
	fputs(program->source, out);
	return fclose(out) == 0;
}

static bool compile_reference(char *source, char *library)
{
	static char use_lld[] = "--ld-path=" TANDEM_LLD;
	char *arguments[] = { TANDEM_CLANG,
		              "-O0",
		              "-w",
		              "-ffp-contract=off",
		              "-fexcess-precision=16",
		              "-fno-builtin",
		              "-shared",
		              "-fPIC",
		              use_lld,
		              source,
		              "-lm",
		              "-o",
		              library,
		              NULL };
	pid_t clang;
	int status;
	return posix_spawn(&clang, arguments[0], NULL, NULL, arguments, environ) == 0 &&
	       waitpid(clang, &status, 0) == clang && status == 0;
}

static bool run_reference(struct random_program *program, const char *path)
{
	void *library = dlopen(path, RTLD_NOW);
	if (!library)
		return false;
	reference_runner *run = dlsym(library, "run_reference");
	for (unsigned kernel = 0; kernel < program->options.kernels; kernel++) {
		char name[PATH_BYTES];
		snprintf(name, sizeof(name), "random_%u", kernel);
		run(dlsym(library, name), program->inputs, program->expected + kernel * program->output_words,
		    program->output_words);
	}
	dlclose(library);
	return true;
}

static bool compute_expected(struct random_program *program)
{
	char folder[] = "./random-kernel-XXXXXX", source[PATH_BYTES], library[PATH_BYTES];
	if (!mkdtemp(folder))
		return false;
	snprintf(source, sizeof(source), "%s/reference.c", folder);
	snprintf(library, sizeof(library), "%s/reference.so", folder);
	bool done = write_reference(program, source) && compile_reference(source, library) &&
	            run_reference(program, library);
	unlink(source);
	unlink(library);
	rmdir(folder);
	return done;
}

struct random_program *random_program_create(uint64_t seed, struct random_options options)
{
	struct random_program *program = calloc(1, sizeof(*program));
	if (program) {
		program->seed = seed;
		program->options = options;
		program->output_words =
		        RANDOM_COUNTER_COUNT + (size_t)options.groups * options.group_size * RANDOM_WORDS_PER_ITEM;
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

static void describe_word(size_t word)
{
	if (word < RANDOM_COUNTER_COUNT) {
		fprintf(stderr, "counter %zu", word);
		return;
	}
	size_t item = (word - RANDOM_COUNTER_COUNT) / RANDOM_WORDS_PER_ITEM;
	size_t place = (word - RANDOM_COUNTER_COUNT) % RANDOM_WORDS_PER_ITEM;
	if (place && (place - 1) / 2 < TYPE_COUNT)
		fprintf(stderr, "%s_%zu of item %zu", type_names[(place - 1) / 2], (place - 1) % 2, item);
	else
		fprintf(stderr, "%s of item %zu", place ? "padding" : "hash", item);
}

bool random_program_matches(const struct random_program *program, unsigned kernel, const uint64_t *outputs)
{
	enum {
		MOST_SHOWN = 8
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
			describe_word(word);
			fprintf(stderr, " is 0x%" PRIx64 ", not 0x%" PRIx64 "\n", outputs[word], expected[word]);
			shown++;
		}
	}
	return false;
}
