/* Without an argument, runs each scenario through `tandem sim` and itself. With a scenario's name, plays that one. */
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "tests/sim/driver/scenario.h"
#include "tests/support/process.h"
#include "util/blob.h"

#define MAX_SCENARIOS 256
#define MAX_WORDS 16
#define EXIT_RULE_BROKEN 86

static const struct scenario *const tables[] = {
	memory_scenarios, queue_scenarios,   cache_scenarios,      dispatch_scenarios,
	event_scenarios,  process_scenarios, scheduling_scenarios, sharing_scenarios,
};

static char own_path[PATH_MAX];
static int real_errors, captured_errors;

void expect_report(void)
{
	real_errors = dup(STDERR_FILENO);
	captured_errors = memfd_create("errors", 0);
	dup2(captured_errors, STDERR_FILENO);
}

void await_report(void)
{
	char text[PAGE];
	ssize_t length;
	uint64_t deadline = deadline_after_ns(TEST_TIMEOUT_NS);
	while ((length = pread(captured_errors, text, sizeof(text), 0)) <= 0 && clock_now_ns() < deadline)
		sleep_ns(NS_PER_MS);
	dup2(real_errors, STDERR_FILENO);
	assert_true(length > 0);
	blob_write_fd(real_errors, (struct blob){ text, length });
}

static void play(void **state)
{
	const struct scenario *scenario = *state;
	if (!strstr(scenario->options, "kfd-"))
		client_open();
	scenario->run();
}

static void supervise(void **state)
{
	const struct scenario *scenario = *state;
	char options[128], *rest = options;
	snprintf(options, sizeof(options), "%s", scenario->options);
	const char *words[MAX_WORDS] = { "bin/tandem", "sim" };
	size_t count = 2;
	while (rest && *rest)
		words[count++] = strsep(&rest, " ");
	words[count++] = own_path;
	words[count] = scenario->name;

	static struct process process;
	process_run(&process, words);
	const char *first = scenario->expected[0];
	assert_exit_status(&process, first && strstr(first, "error [") ? EXIT_RULE_BROKEN : 0);
	assert_contains(process.output, "[       OK ]");
	if (!first && strstr(process.errors, "tandem sim"))
		fail_msg("nothing should have been reported:\n%s", process.errors);
	for (size_t i = 0; i < MAX_EXPECTED_TEXTS && scenario->expected[i]; i++)
		assert_contains(process.errors, scenario->expected[i]);
}

int main(int argc, char **argv)
{
	if (!realpath("/proc/self/exe", own_path))
		return EXIT_FAILURE;
	static struct CMUnitTest tests[MAX_SCENARIOS];
	size_t count = 0;
	for (size_t i = 0; i < ARRAY_SIZE(tables); i++)
		for (const struct scenario *row = tables[i]; row->name && count < MAX_SCENARIOS; row++)
			if (argc == 1 || strcmp(argv[1], row->name) == 0)
				tests[count++] = (struct CMUnitTest){ row->name, argc == 1 ? supervise : play,
					                              .initial_state = (void *)row };
	if (!count || count == MAX_SCENARIOS) {
		fputs(count ? "there are too many scenarios\n" : "there is no such scenario\n", stderr);
		return EXIT_FAILURE;
	}
	cmocka_set_test_filter(getenv("TEST_FILTER"));
	return _cmocka_run_group_tests("scenarios", tests, count, NULL, NULL);
}
