#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "tools/cli/cli.h"
#include "tools/cli/commands.h"
#include "tools/cli/spelling.h"
#include "util/config.h"

static const struct command {
	const char *name;
	int (*run)(int argc, char **argv);
	const char *summary;
} commands[] = {
	{ "info", command_info, "Show what Tandem finds on this machine, or why there is no GPU" },
	{ "selftest", command_selftest, "Check in small steps that this machine works, and write a report to send us" },
	{ "run", command_run, "Run a program with Tandem as its HSA runtime and OpenCL platform" },
	{ "check", command_check, "Find races, memory errors and hangs in an OpenCL program" },
	{ "sim", command_sim, "Run a program above a virtual APU" },
	{ "waits", command_waits, "Show what a running program is waiting for" },
	{ "cc", command_cc, "Compile OpenCL C ahead of time" },
	{ "stress", command_stress, "Stress Tandem or another OpenCL driver, and check every result" },
	{ "bench", command_bench, "Measure Tandem beside the other OpenCL drivers" },
};

static void print_usage(FILE *out)
{
	fputs("Usage: tandem COMMAND [OPTION...]\n\n"
	      "An HSA runtime and OpenCL driver for AMD APUs.\n\n"
	      "Commands:\n",
	      out);
	for (size_t i = 0; i < ARRAY_SIZE(commands); i++)
		fprintf(out, "  %-10s%s\n", commands[i].name, commands[i].summary);
	fputs("\n'tandem COMMAND --help' describes a command, and 'tandem --version' prints the version.\n", out);
}

static int run_command(int argc, char **argv)
{
	struct spelling spelling = { .typed = argv[0] };
	for (size_t i = 0; i < ARRAY_SIZE(commands); i++) {
		if (!strcmp(argv[0], commands[i].name)) {
			cli_set_command(commands[i].name);
			optind = 0; /* makes getopt start afresh */
			return commands[i].run(argc, argv);
		}
		spelling_consider(&spelling, commands[i].name);
	}
	if (spelling.closest)
		return cli_usage_error("unknown command '%s'; did you mean '%s'?", argv[0], spelling.closest);
	return cli_usage_error("unknown command '%s'", argv[0]);
}

/* `tandem complete [COMMAND [OPTION]]` prints the commands, a command's options, or an option's values. */
static int complete(char **words)
{
	cli_begin_completion();
	if (words[0])
		return run_command(words[1] ? 3 : 1, (char *[]){ words[0], words[1], (char[]){ "" }, NULL });
	for (size_t i = 0; i < ARRAY_SIZE(commands); i++)
		puts(commands[i].name);
	return EXIT_SUCCESS;
}

static int dispatch(int argc, char **argv)
{
	static const struct option options[] = {
		{ "help", no_argument, NULL, 'h' },
		{ "version", no_argument, NULL, 'V' },
		{ 0 },
	};
	switch (cli_next_option(argc, argv, "+hV", options)) {
	case -1:
		break;
	case 'h':
		print_usage(stdout);
		return EXIT_SUCCESS;
	case 'V':
		puts("tandem " TANDEM_VERSION);
		return EXIT_SUCCESS;
	default:
		return EXIT_USAGE;
	}

	char **words = argv + optind;
	if (!words[0]) {
		print_usage(stderr);
		return EXIT_USAGE;
	}
	if (!strcmp(words[0], "complete"))
		return complete(words + 1);
	if (strcmp(words[0], "help") != 0)
		return run_command(argc - optind, words);
	if (words[1])
		return run_command(2, (char *[]){ words[1], "--help", NULL });
	print_usage(stdout);
	return EXIT_SUCCESS;
}

int main(int argc, char **argv)
{
	int status = dispatch(argc, argv);
	if (fflush(stdout) || ferror(stdout))
		return cli_error("cannot write to standard output: %s", strerror(errno));
	return status;
}
