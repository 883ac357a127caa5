/* tandem run: starts a program with Tandem in place of any other HSA runtime and OpenCL driver. */
#include <stdio.h>
#include <stdlib.h>

#include "tools/cli/cli.h"
#include "tools/cli/commands.h"
#include "tools/cli/environment.h"

static const char usage[] = "Usage: tandem run [--] COMMAND [ARGUMENT...]\n"
                            "\n"
                            "Runs COMMAND with Tandem as its HSA runtime and its only OpenCL platform.\n"
                            "Python programs can import tandem.\n"
                            "COMMAND's output and exit status pass through.\n"
                            "\n"
                            "Examples:\n"
                            "  tandem run -- clinfo\n"
                            "  tandem sim -- tandem run -- ./my_program     on a virtual APU\n";

/* The forwarder is preloaded last, so that the caller's wrappers of HSA's functions come before it. */
static bool replace_rocr(void)
{
	/* AMD's own builds of ROCr 6 read HSA_TOOLS_LIB only with this. */
	setenv("HSA_TOOLS_ROCPROFILER_V1_TOOLS", "1", 0);
	return add_to_search_path(PREFIX_HSA_FOLDER, FIRST) && add_library("LD_PRELOAD", ":", PREFIX_FORWARDER) &&
	       add_library("HSA_TOOLS_LIB", " ", PREFIX_WITNESS) &&
	       add_to_list("ASAN_OPTIONS", ":", "verify_asan_link_order=0", FIRST);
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
	if (!replace_rocr() || !lend_loader() || !offer_python_module() || !cli_select_tandem_opencl())
		return EXIT_FAILURE;
	return cli_exec(argv + optind);
}
