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

enum place {
	FIRST,
	LAST,
};

/* Adds to a list in the environment, and keeps the caller's items. */
static bool add_to_list(const char *variable, const char *separator, const char *item, enum place place)
{
	const char *callers = getenv(variable);
	if (!callers)
		callers = "";
	char *list;
	if (asprintf(&list, "%s%s%s", place == FIRST ? item : callers, *callers ? separator : "",
	             place == FIRST ? callers : item) < 0) {
		cli_error("out of memory");
		return false;
	}
	setenv(variable, list, 1);
	free(list);
	return true;
}

static bool add_to_search_path(const char *part, enum place place)
{
	char folder[PATH_MAX];
	if (!cli_find_part(part, folder))
		return false;
	if (strpbrk(folder, ":;")) {
		cli_error("LD_LIBRARY_PATH cannot hold %s; move Tandem to a path without ':' or ';'", folder);
		return false;
	}
	return add_to_list("LD_LIBRARY_PATH", ":", folder, place);
}

/* Neither LD_PRELOAD nor HSA_TOOLS_LIB takes a path as it is. Where need be, the search path finds the library. */
static bool add_library(const char *variable, const char *separator, const char *part)
{
	char path[PATH_MAX];
	return cli_find_part(part, path) &&
	       add_to_list(variable, separator, strpbrk(path, " \"\\") ? basename(path) : path, LAST);
}

/* The forwarder is preloaded last, so that the caller's wrappers of HSA's functions come before it. */
static bool replace_rocr(void)
{
	/* AMD's own builds of ROCr 6 read HSA_TOOLS_LIB only with this. */
	setenv("HSA_TOOLS_ROCPROFILER_V1_TOOLS", "1", 0);
	return add_to_search_path(PREFIX_HSA_FOLDER, FIRST) && add_library("LD_PRELOAD", ":", PREFIX_FORWARDER) &&
	       add_library("HSA_TOOLS_LIB", " ", PREFIX_WITNESS) &&
	       add_to_list("ASAN_OPTIONS", ":", "verify_asan_link_order=0", FIRST);
}

/* The bundle lends its ICD loader only where there is no other. Its own programs know it by another name. */
static bool lend_loader(void)
{
	char folder[PATH_MAX];
	return !prefix_path_or(PREFIX_LOADER_FOLDER, NULL, folder) ||
	       dlopen("libOpenCL.so.1", RTLD_LAZY | RTLD_LOCAL) || add_to_search_path(PREFIX_LOADER_FOLDER, LAST);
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
	if (!replace_rocr() || !lend_loader() || !cli_select_tandem_opencl())
		return EXIT_FAILURE;
	return cli_exec(argv + optind);
}
