/* tandem bench: measures Tandem beside the other OpenCL drivers of this machine. */
#include <stdio.h>
#include <stdlib.h>

#include "tools/bench/programs.h"
#include "tools/bench/report.h"
#include "tools/cli/cli.h"
#include "tools/cli/commands.h"

#define DEFAULT_ROUNDS 9
#define MAX_ROWS 64 /* the bits of `chosen_rows` */
#define GO_ON (-1)

_Static_assert(2 * MAX_PROGRAMS <= MAX_ROWS, "a program has two comparisons");

static const char usage[] =
        "Usage: tandem bench [OPTION...]\n"
        "\n"
        "Measures Tandem and every other installed OpenCL driver in turns, checks each result, and prints\n"
        "medians, 99th percentiles and Tandem's ratio to the best of the others.\n"
        "\n"
        "  --device cpu|gpu  the kind of device (default: cpu)\n"
        "  --programs DIR    take as rows the builds and kernels of the programs in DIR\n"
        "  --only ROW,...    measure only these rows\n"
        "  --list            list the rows\n"
        "  --rounds N        turns that each driver takes in a row (default: 9; 1 for programs)\n"
        "  --no-peers        measure Tandem alone\n"
        "  --json            print JSON\n"
        "\n"
        "The exit status is 1 if Tandem failed a row.\n";

struct request {
	struct bench_settings settings;
	const struct row *rows;
	size_t row_count;
	uint64_t chosen_rows; /* none means all */
	bool no_peers, json;
};

static bool choose_rows(struct request *request, char *list)
{
	const char *names[MAX_ROWS + 1] = { 0 };
	for (size_t i = 0; i < request->row_count; i++)
		names[i] = request->rows[i].name;
	return cli_parse_choices("--only", list, names, &request->chosen_rows);
}

/* Returns GO_ON or the exit status. */
static int choose_programs(struct request *request, const char *folder)
{
	if (cli_is_completing())
		return EXIT_SUCCESS;
	if (request->chosen_rows)
		return cli_usage_error("--programs must come before --only");
	request->rows = programs_find(folder, &request->row_count);
	return request->rows ? GO_ON : EXIT_FAILURE;
}

static bool choose_rounds(struct request *request, const char *text)
{
	uint64_t rounds;
	if (!cli_parse_number("--rounds", text, &rounds))
		return false;
	if (rounds < 1 || rounds > MAX_ROUNDS) {
		cli_usage_error("--rounds must be from 1 to %d", MAX_ROUNDS);
		return false;
	}
	request->settings.rounds = (unsigned)rounds;
	return true;
}

/* Returns GO_ON or the exit status. */
static int apply_option(struct request *request, int option)
{
	switch (option) {
	case 'd':
		return cli_parse_device(optarg, &request->settings.device_type) ? GO_ON : EXIT_USAGE;
	case 'p':
		return choose_programs(request, optarg);
	case 'o':
		return choose_rows(request, optarg) ? GO_ON : EXIT_USAGE;
	case 'r':
		return choose_rounds(request, optarg) ? GO_ON : EXIT_USAGE;
	case 'n':
		request->no_peers = true;
		return GO_ON;
	case 'j':
		request->json = true;
		return GO_ON;
	case 'l':
		for (size_t i = 0; i < request->row_count; i++)
			printf("%-20s %s\n", request->rows[i].name, request->rows[i].title);
		return EXIT_SUCCESS;
	case 'h':
		fputs(usage, stdout);
		return EXIT_SUCCESS;
	default:
		return EXIT_USAGE;
	}
}

static int run_rows(const struct request *request)
{
	static struct comparison comparisons[MAX_ROWS];
	size_t count = 0;
	int status = EXIT_SUCCESS;
	if (!request->json)
		print_drivers(&request->settings);
	for (size_t i = 0; i < request->row_count; i++) {
		if (request->chosen_rows && !(request->chosen_rows >> i & 1))
			continue;
		struct comparison *comparison = &comparisons[count];
		count += compare_row(&request->settings, &request->rows[i], comparison);
		if (comparison->contenders[0].failure[0])
			status = EXIT_FAILURE;
		while (!request->json && comparison < comparisons + count)
			print_comparison(comparison++);
	}
	if (request->json)
		print_json_report(&request->settings, comparisons, count);
	else
		print_summary(comparisons, count);
	return status;
}

int command_bench(int argc, char **argv)
{
	static const struct option options[] = {
		{ "device", required_argument, NULL, 'd' },
		{ "only", required_argument, NULL, 'o' },
		{ "rounds", required_argument, NULL, 'r' },
		{ "no-peers", no_argument, NULL, 'n' },
		{ "json", no_argument, NULL, 'j' },
		{ "list", no_argument, NULL, 'l' },
		{ "programs", required_argument, NULL, 'p' },
		{ "help", no_argument, NULL, 'h' },
		{ 0 },
	};
	struct request request = { .settings = { .device_type = CL_DEVICE_TYPE_CPU },
		                   .rows = rows,
		                   .row_count = row_count };
	for (int option; (option = cli_next_option(argc, argv, "h", options)) != -1;) {
		int status = apply_option(&request, option);
		if (status != GO_ON)
			return status;
	}
	if (optind < argc)
		return cli_usage_error("unexpected argument '%s'", argv[optind]);
	if (!request.settings.rounds)
		request.settings.rounds = request.rows == rows ? DEFAULT_ROUNDS : 1;
	if (!drivers_find(&request.settings.drivers, request.settings.device_type, !request.no_peers))
		return EXIT_FAILURE;
	return run_rows(&request);
}
