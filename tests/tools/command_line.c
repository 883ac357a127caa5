/* The tandem command itself, and `tandem run`. */
#include <stdlib.h>
#include <string.h>

#include "tests/support/process.h"
#include "tests/support/test.h"
#include "util/config.h"

#define TANDEM "bin/tandem"

static struct process tandem;

static void every_command_has_help(void **state)
{
	(void)state;
	static const char *const commands[] = { "info", "selftest", "run", "sim", "cc", "stress", "bench" };
	static struct process overview;
	process_run(&overview, COMMAND(TANDEM, "--help"));
	assert_exit_status(&overview, 0);
	for (size_t i = 0; i < ARRAY_SIZE(commands); i++) {
		assert_contains(overview.output, commands[i]);
		process_run(&tandem, COMMAND(TANDEM, commands[i], "--help"));
		assert_exit_status(&tandem, 0);
		assert_ptr_equal(strstr(tandem.output, commands[i]), tandem.output + strlen("Usage: tandem "));
	}
	process_run(&tandem, COMMAND(TANDEM, "--version"));
	assert_string_equal(tandem.output, "tandem " TANDEM_VERSION "\n");
}

static void a_mistake_gets_a_hint(void **state)
{
	(void)state;
	const struct {
		const char *const *command;
		const char *hint;
	} mistakes[] = {
		{ COMMAND(TANDEM), "Commands:" },
		{ COMMAND(TANDEM, "inof"), "did you mean 'info'?" },
		{ COMMAND(TANDEM, "frobnicate"), "Try 'tandem --help'" },
		{ COMMAND(TANDEM, "info", "--jsno"), "did you mean '--json'?" },
		{ COMMAND(TANDEM, "info", "--json=yes"), "takes no value" },
		{ COMMAND(TANDEM, "run"), "no command to run" },
		{ COMMAND(TANDEM, "bench", "--rounds"), "needs a value" },
		{ COMMAND(TANDEM, "bench", "--rounds", "-1"), "whole number" },
		{ COMMAND(TANDEM, "bench", "--only", "flag,stensil"), "did you mean 'stencil'?" },
		{ COMMAND(TANDEM, "stress", "--duration", "10x"), "such as 200ms" },
	};
	for (size_t i = 0; i < ARRAY_SIZE(mistakes); i++) {
		process_run(&tandem, mistakes[i].command);
		assert_exit_status(&tandem, 2);
		assert_contains(tandem.errors, mistakes[i].hint);
		assert_string_equal(tandem.output, "");
	}
}

static void run_passes_output_and_status_through(void **state)
{
	(void)state;
	process_run(&tandem, COMMAND(TANDEM, "run", "--", "sh", "-c", "echo out; echo err >&2; exit 7"));
	assert_exit_status(&tandem, 7);
	assert_string_equal(tandem.output, "out\n");
	assert_string_equal(tandem.errors, "err\n");

	process_run(&tandem, COMMAND(TANDEM, "run", "tandem-no-such-program"));
	assert_exit_status(&tandem, 127);
	assert_contains(tandem.errors, "cannot run 'tandem-no-such-program'");
}

static void run_keeps_the_callers_libraries(void **state)
{
	(void)state;
	setenv("LD_LIBRARY_PATH", "/callers/own", 1);
	setenv("LD_PRELOAD", "libm.so.6", 1);
	process_run(&tandem, COMMAND(TANDEM, "run", "sh", "-c", "echo $LD_LIBRARY_PATH $LD_PRELOAD"));
	unsetenv("LD_LIBRARY_PATH");
	unsetenv("LD_PRELOAD");
	assert_contains(tandem.output, "/lib/tandem/hsa:/callers/own libm.so.6:");
}

static void run_offers_tandem_alone(void **state)
{
	(void)state;
	process_run(&tandem, COMMAND(TANDEM, "run", "clinfo", "--list"));
	assert_contains(tandem.output, "Platform #0: Tandem");
	assert_null(strstr(tandem.output, "Platform #1"));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(every_command_has_help),
		cmocka_unit_test(a_mistake_gets_a_hint),
		cmocka_unit_test(run_passes_output_and_status_through),
		cmocka_unit_test(run_keeps_the_callers_libraries),
		cmocka_unit_test(run_offers_tandem_alone),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
