/* tandem bench --programs: what it makes of the meter's readings, and whom it blames when results differ. */
#include <jansson.h>
#include <string.h>

#include "tests/support/process.h"
#include "tests/support/test.h"
#include "tools/bench/readings.h"

static struct process tandem;

static void first_launch_counts_as_build_for_what_it_takes_more(void **state)
{
	(void)state;
	const struct launch_kind build = { 0 }, often = { 1, .kernel = "a" }, once = { 1, .kernel = "b" };
	const struct launch_kind larger = { 1, .global_size = { 9 }, .kernel = "a" };
	struct reading readings[] = {
		{ build, 0, 1000, 0 },     { often, 2000, 2010, 0 }, { often, 1000, 1515, 0 },
		{ once, 3000, 3007, 0 },   { build, 4000, 4200, 0 }, { larger, 5000, 5100, 0 },
		{ larger, 6000, 6300, 0 }, { often, 7000, 7020, 0 },
	};
	struct program_times times = readings_add_up(readings, ARRAY_SIZE(readings));
	assert_int_equal(times.build_ns, 1000 + 200 + 500);
	assert_int_equal(times.kernel_ns, 3 * 15 + 7 + 400);
}

/* Runs one program: a script that has a kernel run, and then does `ending`. Tandem runs the kernel of every driver, and
 * the peers `odd` and `even` have only their names. */
static void bench(const char *ending, const char *options)
{
	static const char script[] =
	        "top=$(mktemp -d); trap 'rm -r \"$top\"' EXIT; cd \"$top\"; export XDG_DATA_HOME=\"$top/a b:c\" "
	        "TMPDIR=tmp; "
	        "mkdir tmp programs; for peer in odd even; do to=$XDG_DATA_HOME/tandem/peers/$peer/etc/OpenCL/vendors; "
	        "mkdir -p \"$to\"; ln -s " NAMED_PLATFORM " $peer.so; echo \"$top/$peer.so\" >\"$to/peer.icd\"; done; "
	        "echo notes >programs/README; printf '%s\\n' '#!/bin/sh' 'driver=$OCL_ICD_VENDORS' "
	        "'\"$TEST_PREFIX/bin/tandem\" run \"$TEST_PREFIX/libexec/tandem/tandem-first-result\" gpu 7 "
	        ">/dev/null' "
	        "\"$1\" >'programs/my program'; chmod +x programs/my*; "
	        "\"$TEST_PREFIX/bin/tandem\" bench --programs programs $2; status=$?; rmdir tmp && exit $status; exit "
	        "9";
	setenv("TEST_PLATFORM_NAME", "Peer", true);
	process_run(&tandem, COMMAND("sh", "-c", script, "sh", ending, options));
}

#define ONE "printf '\\0\\0\\200\\77'"
#define NEARLY_ONE "printf '\\0\\100\\200\\77'"
#define TWO "printf '\\0\\0\\0\\100'"

static void peer_that_disagrees_is_no_rival(void **state)
{
	(void)state;
	bench("case $driver in *tandem-opencl.so) " ONE ";; *even.so) " NEARLY_ONE ";; *) " TWO ";; esac", "--json");
	assert_exit_status(&tandem, 0);
	assert_contains(tandem.output, "result 0 is 2, where another driver has 1");
	json_t *report = json_loads(tandem.output, 0, NULL);
	const char *rival, *worst;
	double kernels_ratio, build_ratio, kernels_mean, build_mean;
	assert_int_equal(json_unpack(report, "{s[{ss sF} {sF}!] s{s{sF} s{sF ss}}}", "rows", "rival", &rival, "ratio",
	                             &kernels_ratio, "ratio", &build_ratio, "groups", "program_kernels",
	                             "geometric_mean", &kernels_mean, "program_builds", "geometric_mean", &build_mean,
	                             "worst_row", &worst),
	                 0);
	assert_contains(rival, "Peer");
	assert_string_equal(worst, "my program-build");
	assert_in_range(1000 * kernels_mean / kernels_ratio, 999, 1000);
	assert_in_range(1000 * build_mean / build_ratio, 999, 1000);
	json_decref(report);
}

static void tandem_fails_if_no_peer_agrees(void **state)
{
	(void)state;
	bench("case $driver in *tandem-opencl.so) " TWO ";; *) " ONE ";; esac", "");
	assert_exit_status(&tandem, 1);
	assert_contains(tandem.output, "failed: result 0 is 2, where another driver has 1");
	assert_null(strstr(tandem.output, "Geometric mean"));
}

static void program_keeps_its_library_path_on_a_peer(void **state)
{
	(void)state;
	setenv("LD_LIBRARY_PATH", "/my/libraries", true);
	bench("case $LD_LIBRARY_PATH in */my/libraries) " ONE ";; *) exit 3;; esac", "");
	unsetenv("LD_LIBRARY_PATH");
	assert_exit_status(&tandem, 0);
	assert_null(strstr(tandem.output, "failed"));
}

static void program_that_fails_has_no_figure(void **state)
{
	(void)state;
	bench("exit 3", "--no-peers");
	assert_exit_status(&tandem, 1);
	assert_contains(tandem.output, "failed: the program failed");
}

static void folder_without_programs_is_refused(void **state)
{
	(void)state;
	process_run(&tandem, COMMAND("bin/tandem", "bench", "--programs", "/no/such/folder"));
	assert_exit_status(&tandem, 1);
	assert_contains(tandem.errors, "'/no/such/folder': No such file");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(first_launch_counts_as_build_for_what_it_takes_more),
		cmocka_unit_test(peer_that_disagrees_is_no_rival),
		cmocka_unit_test(tandem_fails_if_no_peer_agrees),
		cmocka_unit_test(program_keeps_its_library_path_on_a_peer),
		cmocka_unit_test(program_that_fails_has_no_figure),
		cmocka_unit_test(folder_without_programs_is_refused),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
