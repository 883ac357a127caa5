#include <stdlib.h>
#include <string.h>

#include "tests/support/process.h"
#include "tests/support/test.h"

static void the_device_finds_what_other_searches_do(void **state)
{
	(void)state;
	static const struct {
		const char *nodes, *seed, *line;
	} cases[] = {
		{ "1", "1", "reached 1 of 1 nodes in 1 levels; the search in C agrees\n" },
		{ "3000", "7", "reached 2926 of 3000 nodes in 69 levels; the search in C agrees\n" },
	};
	static struct process process;
	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		process_run(&process, COMMAND("libexec/tandem/samples/search_graph", "--device", getenv("TEST_DEVICE"),
		                              cases[i].nodes, cases[i].seed));
		assert_exit_status(&process, 0);
		assert_string_equal(process.output, cases[i].line);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = { cmocka_unit_test(the_device_finds_what_other_searches_do) };
	return cmocka_run_group_tests(tests, NULL, NULL);
}
