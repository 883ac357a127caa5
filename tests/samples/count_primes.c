#include <stdlib.h>
#include <string.h>

#include "tests/support/process.h"
#include "tests/support/test.h"

static void counts_are_right(void **state)
{
	(void)state;
	static const struct {
		const char *limit, *line;
	} cases[] = {
		{ "1", "0 primes up to 1\n" },
		{ "61", "18 primes up to 61\n" },
		{ "100000", "9592 primes up to 100000\n" },
	};
	static struct process process;
	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		process_run(&process, COMMAND("libexec/tandem/samples/count_primes", "--device", getenv("TEST_DEVICE"),
		                              cases[i].limit));
		assert_exit_status(&process, 0);
		assert_string_equal(process.output, cases[i].line);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = { cmocka_unit_test(counts_are_right) };
	return cmocka_run_group_tests(tests, NULL, NULL);
}
