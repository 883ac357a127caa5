/* tandem stress: its command line. */
#include <stdio.h>
#include <string.h>
#include <strings.h>

#include "tools/cli/child.h"
#include "tools/cli/cli.h"
#include "tools/cli/commands.h"
#include "tools/stress/compare.h"
#include "tools/stress/run.h"
#include "tools/stress/scenarios/list.h"

#define DEFAULT_DURATION_NS (60 * NS_PER_S)
#define CONTINUE (-1)

/* A bit for each scenario. */
struct selection {
	uint64_t only, skipped;
};

static const char usage[] =
        "Usage: tandem stress [OPTION...]\n"
        "       tandem stress compare OLD NEW\n"
        "\n"
        "Stresses an OpenCL driver, above all where a running kernel talks to the host, and checks every result.\n"
        "'compare' shows what changed between two reports.\n"
        "\n"
        "  --device cpu|gpu  the device to stress (default: the GPU if there is one)\n"
        "  --platform NAME   another installed driver, by a part of its name or vendor (default: Tandem)\n"
        "  --duration TIME   for all scenarios together, such as 90s or 10m (default: 60s, or none with --rounds)\n"
        "  --rounds [M-]N    run rounds 1 to N of each scenario, or M to N\n"
        "  --seed N          repeat the random choices of an earlier run\n"
        "  --only NAME,...   run only these scenarios\n"
        "  --skip NAME,...   leave these scenarios out\n"
        "  --fail-fast       end the run at the first scenario that fails\n"
        "  --list            list the scenarios\n"
        "  --destructive     on a GPU, also run the scenarios that can reset it\n"
        "  --json            write the results as JSON, and the table to standard error\n"
        "  --junit FILE      write the results as JUnit XML\n"
        "  --report FILE     keep the JSON on disk all through the run, so that it survives a reboot\n"
        "\n"
        "The exit status is 0 only if something ran, and all that ran passed. If nothing ran it is 125, which\n"
        "'git bisect run' skips. Each failure comes with the command that repeats it.\n";

static void list_scenarios(void)
{
	for (const struct scenario *each = scenarios; each < scenarios + scenario_count; each++)
		printf("%-16s %s%s\n", each->name, each->summary,
		       each->needs & NEED_LEAVE_TO_RESET ? " (destructive)" : "");
}

static bool choose_scenarios(const char *option, char *list, uint64_t *chosen)
{
	const char *names[MAX_SCENARIOS + 1] = { NULL };
	for (size_t i = 0; i < scenario_count; i++)
		names[i] = scenarios[i].name;
	return cli_parse_choices(option, list, names, chosen);
}

/* 0 if there is no number that a report can hold. */
static uint64_t read_round(char **text)
{
	uint64_t round = **text >= '0' && **text <= '9' ? strtoull(*text, text, 10) : 0;
	return round <= INT64_MAX ? round : 0;
}

static bool parse_rounds(char *text, struct run *run)
{
	char *rest = text;
	run->first_round = 1;
	run->last_round = read_round(&rest);
	if (*rest == '-') {
		rest++;
		run->first_round = run->last_round;
		run->last_round = read_round(&rest);
	}
	if (!*rest && run->first_round && run->first_round <= run->last_round)
		return true;
	cli_usage_error(
	        "--rounds must be a count such as 500, or a rising range such as 490-500, from 1 to 2^63 - 1, not '%s'",
	        text);
	return false;
}

static bool take_option(int option, struct run *run, struct selection *selection)
{
	switch (option) {
	case 'd':
		return cli_parse_device(optarg, &run->subject->type);
	case 'p':
		run->subject->platform = strcasecmp(optarg, "Tandem") ? optarg : NULL;
		return true;
	case 't':
		return cli_parse_duration("--duration", optarg, &run->duration_ns);
	case 's':
		return cli_parse_number("--seed", optarg, &run->seed);
	case 'o':
		return choose_scenarios("--only", optarg, &selection->only);
	case 'S':
		return choose_scenarios("--skip", optarg, &selection->skipped);
	case 'n':
		return parse_rounds(optarg, run);
	case 'f':
		run->fail_fast = true;
		return true;
	case 'D':
		run->destructive = true;
		return true;
	case 'j':
		run->json = true;
		return true;
	case 'J':
		run->junit_path = optarg;
		return true;
	case 'r':
		run->report_path = optarg;
		return true;
	default:
		return false;
	}
}

/* Returns CONTINUE or an exit status. */
static int parse(int argc, char **argv, struct run *run)
{
	static const struct option options[] = {
		{ "device", required_argument, NULL, 'd' },
		{ "platform", required_argument, NULL, 'p' },
		{ "duration", required_argument, NULL, 't' },
		{ "seed", required_argument, NULL, 's' },
		{ "only", required_argument, NULL, 'o' },
		{ "list", no_argument, NULL, 'l' },
		{ "destructive", no_argument, NULL, 'D' },
		{ "json", no_argument, NULL, 'j' },
		{ "junit", required_argument, NULL, 'J' },
		{ "report", required_argument, NULL, 'r' },
		{ "rounds", required_argument, NULL, 'n' },
		{ "skip", required_argument, NULL, 'S' },
		{ "fail-fast", no_argument, NULL, 'f' },
		{ "help", no_argument, NULL, 'h' },
		{ 0 },
	};
	struct selection selection = { 0 };
	for (int option; (option = cli_next_option(argc, argv, "h", options)) != -1;) {
		if (option == 'h') {
			fputs(usage, stdout);
			return EXIT_SUCCESS;
		}
		if (option == 'l') {
			list_scenarios();
			return EXIT_SUCCESS;
		}
		if (!take_option(option, run, &selection))
			return EXIT_USAGE;
	}
	if (optind < argc)
		return cli_usage_error("unexpected argument '%s'", argv[optind]);
	for (size_t i = 0; i < scenario_count; i++) {
		if (selection.only && !(selection.only >> i & 1))
			continue;
		run->results[run->result_count++] =
		        (struct result){ .scenario = &scenarios[i],
			                 .skip_reason = selection.skipped >> i & 1 ? "--skip leaves it out" : NULL };
	}
	if (run->duration_ns == NO_DEADLINE && !run->last_round)
		run->duration_ns = DEFAULT_DURATION_NS;
	return CONTINUE;
}

int command_stress(int argc, char **argv)
{
	if (argc > 1 && !strcmp(argv[1], "compare"))
		return command_stress_compare(argc - 1, argv + 1);
	struct run run = {
		.subject = map_shared(sizeof(struct subject)),
		.seed = (uint32_t)clock_read_ns(CLOCK_REALTIME),
		.duration_ns = NO_DEADLINE,
		.first_round = 1,
	};
	if (!run.subject)
		return cli_error("out of memory");
	run.subject->type = CL_DEVICE_TYPE_DEFAULT;

	int status = parse(argc, argv, &run);
	return status == CONTINUE ? run_scenarios(&run) : status;
}
