/* tandem cc: compiles OpenCL C and SPIR-V ahead of time. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "compiler/client/compile.h"
#include "compiler/shared/host_targets.h"
#include "compiler/shared/spirv.h"
#include "sim/profile.h"
#include "tools/cc_constants.h"
#include "tools/cli/cli.h"
#include "tools/cli/commands.h"

static const char usage[] =
        "Usage: tandem cc [--target TARGET] [OPTION...] FILE... -o OUTPUT\n"
        "\n"
        "Compiles OpenCL C and links it into a code object, for hsa_code_object_reader_create_from_file()\n"
        "or clCreateProgramWithBinary(). A FILE is source, SPIR-V, an object or a library; '-' is standard\n"
        "input.\n"
        "\n"
        "  --target TARGET   host (this CPU; the default), x86-64, x86-64-v2 to x86-64-v4,\n"
        "                    or the GPU of an APU, such as gfx90c or gfx1103\n"
        "  -o, --output FILE where to write the result; '-' is standard output\n"
        "  -c                compile one source to an object, and do not link\n"
        "  -create-library   link into a library\n"
        "  --constant ID=VALUE\n"
        "                    set a specialisation constant of SPIR-V\n"
        "\n"
        "Other options are those of clBuildProgram(): -D NAME=VALUE, -I FOLDER, -cl-std=CL2.0, -g, -Werror, ...\n"
        "\n"
        "Example:\n"
        "  tandem cc --target gfx90c -cl-std=CL2.0 kernel.cl -o kernel.co\n";

struct invocation {
	const char *target, *output;
	enum compile_step step; /* the last one */
	bool wants_help;
	char *options;
	const char **files;
	size_t file_count;
	struct constant_option *constants;
	size_t constant_count;
};

/* The compiler splits its options into words again. */
static void write_quoted(FILE *options, const char *word)
{
	fputs(" \"", options);
	for (; *word; word++)
		fprintf(options, strchr("\"\\", *word) ? "\\%c" : "%c", *word);
	fputc('"', options);
}

static bool is_one_of(const char *word, const char *short_form, const char *long_form)
{
	return !strcmp(word, short_form) || !strcmp(word, long_form);
}

static const char *after_prefix(const char *word, const char *prefix)
{
	return strncmp(word, prefix, strlen(prefix)) != 0 ? NULL : word + strlen(prefix);
}

static bool takes_next_word(const char *word)
{
	return is_one_of(word, "-target", "--target") || is_one_of(word, "-o", "--output") || !strcmp(word, "-D") ||
	       !strcmp(word, "-U") || !strcmp(word, "-I") || !strcmp(word, "--constant");
}

/* getopt cannot do this: the compiler's own options have one dash and many letters. */
static void take_word(struct invocation *invocation, FILE *options, const char *word, const char *next)
{
	const char *value;
	if (is_one_of(word, "-target", "--target")) {
		invocation->target = next;
	} else if (is_one_of(word, "-o", "--output")) {
		invocation->output = next;
	} else if ((value = after_prefix(word, "--target="))) {
		invocation->target = value;
	} else if ((value = after_prefix(word, "--output=")) || (value = after_prefix(word, "-o"))) {
		invocation->output = value;
	} else if ((value = !strcmp(word, "--constant") ? next : after_prefix(word, "--constant="))) {
		invocation->constants[invocation->constant_count++] = (struct constant_option){ .text = value };
	} else if (is_one_of(word, "-h", "--help")) {
		invocation->wants_help = true;
	} else if (!strcmp(word, "-c")) {
		invocation->step = COMPILE_OBJECT;
	} else if (!strcmp(word, "-create-library")) {
		invocation->step = COMPILE_LINK_LIBRARY;
	} else if (word[0] != '-' || !word[1]) {
		invocation->files[invocation->file_count++] = word;
	} else {
		write_quoted(options, word);
		if (next)
			write_quoted(options, next);
	}
}

static int parse_arguments(char **words, struct invocation *invocation)
{
	size_t size;
	FILE *options = open_memstream(&invocation->options, &size);
	if (!options)
		return cli_error("out of memory");
	int status = EXIT_SUCCESS;
	while (*words && !status) {
		const char *word = *words++;
		if (!takes_next_word(word))
			take_word(invocation, options, word, NULL);
		else if (*words)
			take_word(invocation, options, word, *words++);
		else
			status = cli_usage_error("'%s' needs a value", word);
	}
	return fclose(options) ? cli_error("out of memory") : status;
}

static bool is_standard_stream(const char *path)
{
	return !strcmp(path, "-");
}

static bool is_same_file(const char *input, const char *output)
{
	struct stat a, b;
	if (is_standard_stream(output) || (is_standard_stream(input) ? fstat(STDIN_FILENO, &a) : stat(input, &a)))
		return false;
	return !stat(output, &b) && S_ISREG(a.st_mode) && a.st_dev == b.st_dev && a.st_ino == b.st_ino;
}

static int check_invocation(const struct invocation *invocation)
{
	if (!invocation->file_count)
		return cli_usage_error("no file to compile");
	if (!invocation->output)
		return cli_usage_error("no output file; name one with -o");
	if (invocation->step == COMPILE_OBJECT && invocation->file_count > 1)
		return cli_usage_error("-c takes one source file");
	for (size_t i = 0; i < invocation->file_count; i++)
		if (is_same_file(invocation->files[i], invocation->output))
			return cli_usage_error("the output would overwrite the input %s", invocation->files[i]);
	return EXIT_SUCCESS;
}

static int run_compiler(const struct compile_request *request, struct blob *output)
{
	struct compile_result result;
	enum compile_status status = compile(request, &result);
	if (result.log)
		fputs(result.log, stderr);
	free(result.log);
	*output = result.output;
	if (status == COMPILE_OUT_OF_MEMORY)
		return cli_error("out of memory");
	if (status == COMPILE_BAD_OPTIONS)
		return EXIT_USAGE;
	return status == COMPILE_OK ? EXIT_SUCCESS : EXIT_FAILURE;
}

static int specialize(const struct invocation *invocation, struct blob module)
{
	spirv_to_host_order(module);
	int status = EXIT_SUCCESS;
	for (size_t i = 0; i < invocation->constant_count && !status; i++)
		status = set_constant(module, &invocation->constants[i]);
	return status;
}

static int check_constants_were_set(const struct invocation *invocation)
{
	for (size_t i = 0; i < invocation->constant_count; i++)
		if (!invocation->constants[i].was_set)
			return cli_usage_error("no SPIR-V module has the constant of '%s'",
			                       invocation->constants[i].text);
	return EXIT_SUCCESS;
}

/* Takes a source as far as `step`. An object or a library stays as it is. */
static int compile_file(const struct invocation *invocation, const char *path, enum compile_step step, struct blob *out)
{
	bool from_input = is_standard_stream(path);
	struct blob contents;
	int error = from_input ? blob_read_fd(STDIN_FILENO, &contents) : blob_read_file(path, &contents);
	if (error)
		return cli_error("cannot read %s: %s", path, strerror(-error));
	if (is_binary(contents)) {
		*out = contents;
		const char *problem = object_problem(contents, invocation->target);
		return problem ? cli_error("%s %s", path, problem) : EXIT_SUCCESS;
	}

	struct compile_request request = {
		.step = step,
		.target = invocation->target,
		.options = invocation->options,
		.source_kind = is_spirv(contents) ? SOURCE_SPIRV : SOURCE_OPENCL_C,
		.source = contents,
		.source_name = from_input ? NULL : path,
		.output_path = is_standard_stream(invocation->output) ? NULL : invocation->output,
	};
	int status = request.source_kind == SOURCE_SPIRV ? specialize(invocation, contents) : EXIT_SUCCESS;
	if (!status)
		status = run_compiler(&request, out);
	free(contents.data);
	return status;
}

static int write_output(const char *path, struct blob output)
{
	int error = is_standard_stream(path) ? blob_write_fd(STDOUT_FILENO, output) : blob_replace_file(path, output);
	return error ? cli_error("cannot write %s: %s", path, strerror(-error)) : EXIT_SUCCESS;
}

static int link_and_write(const struct invocation *invocation, const struct blob *parts)
{
	if (invocation->step == COMPILE_OBJECT ||
	    binary_kind_for_target(parts[0], invocation->target) == BINARY_CODE_OBJECT)
		return write_output(invocation->output, parts[0]);
	struct compile_request request = {
		.step = invocation->step,
		.target = invocation->target,
		.inputs = parts,
		.input_count = invocation->file_count,
	};
	struct blob linked;
	int status = run_compiler(&request, &linked);
	if (!status)
		status = write_output(invocation->output, linked);
	free(linked.data);
	return status;
}

static int build(const struct invocation *invocation)
{
	struct blob *parts = calloc(invocation->file_count, sizeof(*parts));
	if (!parts)
		return cli_error("out of memory");
	bool in_one_go = invocation->step == COMPILE_LINK_EXECUTABLE && invocation->file_count == 1;
	int status = EXIT_SUCCESS;
	for (size_t i = 0; i < invocation->file_count && !status; i++)
		status = compile_file(invocation, invocation->files[i], in_one_go ? COMPILE_BUILD : COMPILE_OBJECT,
		                      &parts[i]);
	if (!status)
		status = check_constants_were_set(invocation);
	if (!status)
		status = link_and_write(invocation, parts);
	for (size_t i = 0; i < invocation->file_count; i++)
		free(parts[i].data);
	free(parts);
	return status;
}

/* What cli_next_option() does for the other commands. The virtual APU has every chip that the compiler has. */
static int complete(const char *option)
{
	if (!option) {
		puts("--target=\n--output=\n--constant=\n--help");
	} else if (!strcmp(option, "--target")) {
		puts(HOST_TARGET);
		for (unsigned level = 1; level <= HIGHEST_X86_64_LEVEL; level++)
			puts(host_target_of_level(level));
		for (const struct chip *chip = chips; chip->name; chip++)
			puts(chip->name);
	}
	return EXIT_SUCCESS;
}

int command_cc(int argc, char **argv)
{
	if (cli_is_completing())
		return complete(argv[1]);
	const char *files[argc];
	struct constant_option constants[argc];
	struct invocation invocation = {
		.target = "host", .step = COMPILE_LINK_EXECUTABLE, .files = files, .constants = constants
	};
	int status = parse_arguments(argv + 1, &invocation);
	if (!status && invocation.wants_help)
		fputs(usage, stdout);
	else if (!status && !(status = check_invocation(&invocation)))
		status = build(&invocation);
	free(invocation.options);
	return status;
}
