/* tandem run: starts a program with Tandem in place of any other HSA runtime and OpenCL driver. */
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "tools/cli/cli.h"
#include "tools/cli/commands.h"

static const char usage[] = "Usage: tandem run [--] COMMAND [ARGUMENT...]\n"
                            "\n"
                            "Runs COMMAND with Tandem as its HSA runtime and its only OpenCL platform.\n"
                            "COMMAND's output and exit status pass through.\n"
                            "\n"
                            "Examples:\n"
                            "  tandem run -- clinfo\n"
                            "  tandem sim -- tandem run -- ./my_program     on a virtual APU\n";

/* Puts a folder of the prefix before or behind the caller's. */
static bool add_to_search_path(const char *part, bool first)
{
	char folder[PATH_MAX];
	if (!cli_find_part(part, folder))
		return false;
	if (strpbrk(folder, ":;")) {
		cli_error("LD_LIBRARY_PATH cannot hold %s; move Tandem to a path without ':' or ';'", folder);
		return false;
	}

	const char *callers = getenv("LD_LIBRARY_PATH");
	if (!callers)
		callers = "";
	char *search_path;
	if (asprintf(&search_path, "%s%s%s", first ? folder : callers, *callers ? ":" : "", first ? callers : folder) <
	    0) {
		cli_error("out of memory");
		return false;
	}
	setenv("LD_LIBRARY_PATH", search_path, 1);
	free(search_path);
	return true;
}

/* The bundle lends its ICD loader only where there is no other. Its own programs know it by another name. */
static bool lend_loader(void)
{
	char folder[PATH_MAX];
	return !prefix_path_or(PREFIX_LOADER_FOLDER, NULL, folder) ||
	       dlopen("libOpenCL.so.1", RTLD_LAZY | RTLD_LOCAL) || add_to_search_path(PREFIX_LOADER_FOLDER, false);
}

int command_run(int argc, char **argv)
{
	static const struct option options[] = { { "help", no_argument, NULL, 'h' }, { 0 } };
	int option = cli_next_option(argc, argv, "+h", options);
	if (option == 'h') {
		fputs(usage, stdout);
		return EXIT_SUCCESS;
	}
	if (option != -1)
		return EXIT_USAGE;
	if (optind == argc)
		return cli_usage_error("no command to run");
	if (!add_to_search_path(PREFIX_HSA_FOLDER, true) || !lend_loader() || !cli_select_tandem_opencl())
		return EXIT_FAILURE;
	return cli_exec(argv + optind);
}
