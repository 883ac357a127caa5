/* tandem selftest: its command line, and the climb through its steps. */
#include "sim/launch/launch.h"
#include "tools/cli/child.h"
#include "tools/cli/cli.h"
#include "tools/cli/commands.h"
#include "tools/selftest/report.h"
#include "tools/selftest/steps.h"
#include "tools/supervisor/report_file.h"
#include "tools/supervisor/terminal.h"

#define PATIENCE_NS (10 * NS_PER_S)

static const char usage[] =
        "Usage: tandem selftest [--device cpu|gpu] [--report FILE]\n"
        "\n"
        "Checks in small steps that Tandem works on this machine, and stops at the first that fails. Each step has a\n"
        "deadline, and every kernel ends by itself. At the end it measures a dispatch and a flag.\n"
        "\n"
        "  --device cpu|gpu  the device to test (default: the GPU if there is one)\n"
        "  --report FILE     keep the results on disk all through the run, so that they survive a reboot\n"
        "\n"
        "The report holds nothing personal. The exit status is 0 only if every step passed.\n";

/* Sets the verdict, and returns the exit status. */
static int climb(struct selftest *test)
{
	struct rig rig = { .subject = test->subject, .patience_ns = PATIENCE_NS, .bounds_kernels = true };
	for (size_t i = 0; i < step_count && !interruption(); i++) {
		struct result *result = &test->results[i];
		result->verdict = VERDICT_RUNNING;
		if (!selftest_save(test)) {
			result->verdict = VERDICT_NOT_RUN;
			test->verdict = VERDICT_FAILED;
			return EXIT_FAILURE;
		}
		supervise(result, rig, selftest_show_progress);
		selftest_show_step(test, i);
		if (result->verdict == VERDICT_FAILED) {
			test->verdict = VERDICT_FAILED;
			return result->only_on_virtual_apu ? EXIT_RULE_BROKEN : EXIT_FAILURE;
		}
	}
	test->verdict = interruption() ? VERDICT_INTERRUPTED : VERDICT_PASSED;
	return interruption() ? EXIT_SIGNAL_BASE + interruption() : EXIT_SUCCESS;
}

static int run_steps(struct selftest *test)
{
	struct launch launch;
	test->on_virtual_apu = launch_find(&launch);
	test->verdict = VERDICT_RUNNING;
	for (size_t i = 0; i < step_count; i++)
		test->results[i].scenario = &steps[i].scenario;
	catch_interruptions();
	terminal_open(stdout);
	if (!report_file_open(&test->report_path))
		return EXIT_FAILURE;

	int status = climb(test);
	selftest_show_summary(test);
	fflush(stdout);
	return selftest_save(test) ? status : EXIT_FAILURE;
}

int command_selftest(int argc, char **argv)
{
	static const struct option options[] = {
		{ "device", required_argument, NULL, 'd' },
		{ "report", required_argument, NULL, 'r' },
		{ "help", no_argument, NULL, 'h' },
		{ 0 },
	};
	struct selftest test = { .subject = map_shared(sizeof(struct subject)) };
	if (!test.subject)
		return cli_error("out of memory");
	test.subject->type = CL_DEVICE_TYPE_DEFAULT;
	for (int option; (option = cli_next_option(argc, argv, "h", options)) != -1;) {
		if (option == 'h') {
			fputs(usage, stdout);
			return EXIT_SUCCESS;
		}
		if (option == 'r')
			test.report_path = optarg;
		else if (option != 'd' || !cli_parse_device(optarg, &test.subject->type))
			return EXIT_USAGE;
	}
	if (optind < argc)
		return cli_usage_error("unexpected argument '%s'", argv[optind]);
	return cli_select_tandem_opencl() ? run_steps(&test) : EXIT_FAILURE;
}
