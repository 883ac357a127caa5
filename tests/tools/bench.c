/* That the benchmark runs and that its own checks of the results hold. No figure is judged here. */
#include <jansson.h>
#include <string.h>

#include "tests/support/process.h"
#include "tests/support/test.h"

static struct process tandem;

static void every_row_gives_right_results_and_a_figure(void **state)
{
	(void)state;
	process_run(&tandem, COMMAND("bin/tandem", "bench", "--list"));
	size_t row_count = 0;
	for (const char *line = tandem.output; (line = strchr(line, '\n')); line++)
		row_count++;
	assert_true(row_count > 0);
	assert_contains(tandem.output, "\nsub-group-reduction ");
	process_run(&tandem, COMMAND("bin/tandem", "bench", "--no-peers", "--rounds", "1", "--json"));
	assert_exit_status(&tandem, 0);
	json_t *report = json_loads(tandem.output, 0, NULL);
	const json_t *rows = json_object_get(report, "rows");
	assert_int_equal(json_integer_value(json_object_get(report, "format_version")), 1);
	assert_int_equal(json_array_size(rows), row_count);
	for (size_t i = 0; i < json_array_size(rows); i++) {
		const char *name;
		double median, p99;
		assert_int_equal(json_unpack(json_array_get(rows, i), "{s[{ss sF sF}]}", "results", "name", &name,
		                             "median", &median, "p99", &p99),
		                 0);
		assert_contains(name, "Tandem");
		assert_true(median > 0 && p99 >= median);
	}
	json_decref(report);
}

static void a_row_with_a_baseline_has_a_ratio(void **state)
{
	(void)state;
	process_run(&tandem, COMMAND("bin/tandem", "bench", "--no-peers", "--rounds", "1", "--only", "flag"));
	assert_exit_status(&tandem, 0);
	assert_contains(tandem.output, "two plain threads");
	assert_contains(tandem.output, "  ratio ");
	assert_null(strstr(tandem.output, "Kernel:"));
}

static void peers_are_found_and_named_whatever_their_bytes(void **state)
{
	(void)state;
	static const char script[] =
	        "top=$(mktemp -d); trap 'rm -r \"$top\"' EXIT; export XDG_DATA_HOME=\"$top/[data]\"; "
	        "to=$XDG_DATA_HOME/tandem/peers/odd/etc/OpenCL/vendors; mkdir -p \"$to\"; "
	        "printf '\\357\\273\\277%s \\r\\n' " NAMED_PLATFORM
	        " >\"$to/odd.icd\"; echo /gone.so >\"$to/gone.icd\"; "
	        "\"$TEST_PREFIX/bin/tandem\" bench --rounds 1 --only idle --json";
	setenv("TEST_PLATFORM_NAME", "Größe\xae\U0010FFFF\xf4\x90\x80\x80", true);
	process_run(&tandem, COMMAND("sh", "-c", script));
	assert_exit_status(&tandem, 0);
	assert_contains(tandem.output, "\"name\": \"Größe\uFFFD\U0010FFFF\uFFFD\uFFFD\uFFFD\uFFFD OpenCL 1.2\"");
	assert_contains(tandem.errors, "the driver '/gone.so' is left out");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(every_row_gives_right_results_and_a_figure),
		cmocka_unit_test(a_row_with_a_baseline_has_a_ratio),
		cmocka_unit_test(peers_are_found_and_named_whatever_their_bytes),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
