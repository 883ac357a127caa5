/* `tandem sim` as a user meets it. */
#include <limits.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/inotify.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tests/support/process.h"
#include "tests/support/test.h"

#define SIM "bin/tandem", "sim"

static struct process process;
static const char *self;

static void rocminfo_lists_each_apu(void **state)
{
	(void)state;
	static const struct {
		const char *chip, *driver, *cus, *profile;
	} apus[] = {
		{ "gfx700", "linux-6.1-iommu", "Compute Unit:            8 ", "FULL_PROFILE" },
		{ "gfx801", "linux-6.1", "Compute Unit:            8 ", "BASE_PROFILE" },
		{ "gfx902", "mainline", "Compute Unit:            11 ", "BASE_PROFILE" },
		{ "gfx90c", "linux-6.12", "Compute Unit:            8 ", "BASE_PROFILE" },
		{ "gfx1035", "linux-6.12", "Compute Unit:            12 ", "BASE_PROFILE" },
	};
	for (size_t i = 0; i < ARRAY_SIZE(apus); i++) {
		process_run(&process,
		            COMMAND(SIM, "--gpu", apus[i].chip, "--driver", apus[i].driver, "--", "rocminfo"));
		assert_exit_status(&process, 0);
		assert_contains(process.output, apus[i].chip);
		const char *agent = strstr(process.output, apus[i].chip);
		assert_contains(agent, apus[i].cus);
		assert_contains(agent, apus[i].profile);
	}
}

static void xnack_shows_in_the_isa(void **state)
{
	(void)state;
	process_run(&process, COMMAND(SIM, "rocminfo"));
	assert_contains(process.output, "gfx90c:xnack+");
	process_run(&process, COMMAND(SIM, "--xnack", "off", "rocminfo"));
	assert_contains(process.output, "gfx90c:xnack-");
}

static void output_and_status_pass_through(void **state)
{
	(void)state;
	process_run(&process, COMMAND(SIM, "--", "sh", "-c", "echo out; echo err >&2; exit 7"));
	assert_exit_status(&process, 7);
	assert_string_equal(process.output, "out\n");
	assert_string_equal(process.errors, "err\n");
	process_run(&process, COMMAND(SIM, "sh", "-c", "kill -TERM $$"));
	assert_exit_status(&process, 128 + SIGTERM);
	process_run(&process, COMMAND(SIM, "no-such-program"));
	assert_exit_status(&process, 127);
}

static void signals_reach_the_command(void **state)
{
	(void)state;
	process_run(&process, COMMAND(SIM, "sh", "-c", "trap 'exit 5' TERM; kill $PPID; while :; do sleep 0.05; done"));
	assert_exit_status(&process, 5);
}

/* The kernel raises this one, as a terminal's are raised, but only for the process that asked. */
static void an_inherited_alarm_reaches_the_command(void **state)
{
	(void)state;
	char tandem[PATH_MAX];
	snprintf(tandem, sizeof(tandem), "%s/bin/tandem", getenv("TEST_PREFIX"));
	pid_t child = fork();
	if (child == 0) {
		alarm(1);
		execl(tandem, tandem, "sim", "sleep", "20", NULL);
		_exit(EXIT_FAILURE);
	}
	int status;
	assert_int_equal(waitpid(child, &status, 0), child);
	assert_int_equal(status, W_EXITCODE(0, SIGALRM));
}

/* Real-time signals do not merge, so each that is delivered counts. The second kind comes after all of the first. */
static int count_signals_to_the_group(void)
{
	sigset_t both;
	sigemptyset(&both);
	sigaddset(&both, SIGRTMIN);
	sigaddset(&both, SIGRTMIN + 1);
	sigprocmask(SIG_BLOCK, &both, NULL);
	for (int i = 0; i < 3; i++)
		kill(0, SIGRTMIN);
	kill(getppid(), SIGRTMIN);
	kill(getppid(), SIGRTMIN + 1);
	int count = 0;
	struct timespec timeout = timespec_from_ns(TEST_TIMEOUT_NS);
	while (sigtimedwait(&both, NULL, &timeout) == SIGRTMIN)
		count++;
	return count;
}

static const char *in_prefix(const char *part, char path[PATH_MAX])
{
	snprintf(path, PATH_MAX, "%s/%s", getenv("TEST_PREFIX"), part);
	return path;
}

static void a_signal_to_the_group_comes_once(void **state)
{
	(void)state;
	char tandem[PATH_MAX];
	process_run(&process, COMMAND("setsid", "--wait", in_prefix("bin/tandem", tandem), "sim", self, "count"));
	assert_exit_status(&process, 4);
}

static const char *const ways_to_start[] = { "execl", "execle", "execve", "execvp", "posix_spawn", "system" };

static int start_info_without_variables(const char *way)
{
	char tandem[PATH_MAX], *const arguments[] = { tandem, "info", NULL }, *const none[] = { NULL };
	in_prefix("bin/tandem", tandem);
	clearenv();
	pid_t child;
	int status = EXIT_FAILURE;
	if (!strcmp(way, "execl"))
		execl(tandem, tandem, "info", NULL);
	else if (!strcmp(way, "execle"))
		execle(tandem, tandem, "info", NULL, (char *[]){ "LD_PRELOAD=libm.so.6", NULL });
	else if (!strcmp(way, "execve"))
		execve(tandem, arguments, none);
	else if (!strcmp(way, "execvp"))
		execvp(tandem, arguments);
	else if (!strcmp(way, "posix_spawn") && !posix_spawn(&child, tandem, NULL, NULL, arguments, none))
		waitpid(child, &status, 0);
	else if (!setenv("TANDEM", tandem, true))
		status = system("\"$TANDEM\" info"); // NOLINT(bugprone-command-processor)
	return status != 0;
}

static void the_gpu_stays_when_the_environment_is_cleared(void **state)
{
	(void)state;
	char tandem[PATH_MAX];
	static const char *const options[] = { "-i", "-uLD_PRELOAD", "-uTANDEM_SIM_FOLDER", "LD_PRELOAD=libm.so.6" };
	for (size_t i = 0; i < ARRAY_SIZE(options); i++) {
		process_run(&process, COMMAND(SIM, "env", options[i], in_prefix("bin/tandem", tandem), "info"));
		assert_exit_status(&process, 0);
		assert_contains(process.output, "GPU agent: gfx90c");
	}
	for (size_t i = 0; i < ARRAY_SIZE(ways_to_start); i++) {
		process_run(&process, COMMAND(SIM, self, ways_to_start[i]));
		assert_exit_status(&process, 0);
		assert_contains(process.output, "GPU agent: gfx90c");
	}
}

static void a_gpu_that_cannot_start_fails_the_run(void **state)
{
	(void)state;
	static const char *const obstacles[] = {
		"trap '' XFSZ; ulimit -f 1000",
		"ulimit -f 1000",
		"ulimit -n 7",

		"ulimit -n 6",
		"rm \"$TANDEM_SIM_FOLDER/device.so\"",
		"TANDEM_SIM_FOLDER=$TANDEM_SIM_FOLDER/gone",
	};
	for (size_t i = 0; i < ARRAY_SIZE(obstacles); i++) {
		char script[256];
		snprintf(script, sizeof(script), "%s; exec \"$TEST_PREFIX/bin/tandem\" info", obstacles[i]);
		process_run(&process, COMMAND(SIM, "sh", "-c", script));
		assert_exit_status(&process, 86);
		assert_contains(process.errors, "cannot start the virtual APU");
	}
	process_run(&process, COMMAND(SIM, "sh", "-c", "ulimit -f 1000; env -i true"));
	assert_exit_status(&process, 0);
}

static void callers_preload_stays_first(void **state)
{
	(void)state;
	setenv("LD_PRELOAD", "libm.so.6", 1);
	process_run(&process, COMMAND(SIM, "printenv", "LD_PRELOAD"));
	unsetenv("LD_PRELOAD");
	assert_memory_equal(process.output, "libm.so.6:/", strlen("libm.so.6:/"));
}

static void nothing_is_left_behind(void **state)
{
	(void)state;
	process_run(&process,
	            COMMAND(SIM, "sh", "-c", "test -d \"$TANDEM_SIM_FOLDER\" && printf %s \"$TANDEM_SIM_FOLDER\""));
	assert_exit_status(&process, 0);
	assert_int_equal(access(process.output, F_OK), -1);
}

static void no_signal_leaves_the_folder_behind(void **state)
{
	(void)state;
	const int signals[] = { SIGTERM, SIGPIPE, SIGPROF, SIGRTMIN };
	for (size_t i = 0; i < ARRAY_SIZE(signals); i++) {
		char script[128];
		snprintf(script, sizeof(script), "printf %%s \"$TANDEM_SIM_FOLDER\"; kill -%d $PPID; exec sleep 20",
		         signals[i]);
		process_run(&process, COMMAND(SIM, "sh", "-c", script));
		assert_exit_status(&process, 128 + signals[i]);
		assert_contains(process.output, "tandem-sim-");
		assert_int_equal(access(process.output, F_OK), -1);
	}
}

static void the_next_run_removes_what_sigkill_left_and_no_more(void **state)
{
	(void)state;
	static const char script[] =
	        "PATH=$TEST_PREFIX/bin:$PATH; export TMPDIR=$(mktemp -d); mkdir \"$TMPDIR/tandem-sim-other\"; "
	        "tandem sim sh -c 'kill -KILL $PPID'; ls \"$TMPDIR\" | wc -l; "
	        "tandem sim sh -c 'tandem sim true; test -d \"$TANDEM_SIM_FOLDER\" && echo kept'; ls \"$TMPDIR\"; rm "
	        "-r \"$TMPDIR\"";
	process_run(&process, COMMAND("sh", "-c", script));
	assert_string_equal(process.output, "2\nkept\ntandem-sim-other\n");
}

static void terminate_once_the_folder_appears(void)
{
	char parent[] = P_tmpdir "/tandem-tmpdir-XXXXXX";
	assert_non_null(mkdtemp(parent));
	struct pollfd watch = { .fd = inotify_init1(IN_CLOEXEC), .events = POLLIN };
	assert_true(inotify_add_watch(watch.fd, parent, IN_CREATE) >= 0);
	setenv("TMPDIR", parent, 1);
	process_start(&process, COMMAND(SIM, "sleep", "20"), PROCESS_NO_TERMINAL);
	unsetenv("TMPDIR");
	assert_int_equal(poll(&watch, 1, TEST_TIMEOUT_NS / NS_PER_MS), 1);
	kill(process.pid, SIGTERM);
	process_finish(&process);
	close(watch.fd);
	assert_exit_status(&process, 128 + SIGTERM);
	assert_int_equal(rmdir(parent), 0);
}

static void nor_does_one_that_comes_while_it_is_filled(void **state)
{
	(void)state;
	/* The signal may come too late to show anything. */
	for (int attempt = 0; attempt < 10; attempt++)
		terminate_once_the_folder_appears();
}

static void prefix_may_have_a_space(void **state)
{
	(void)state;
	static const char script[] =
	        "set -e; top=$(mktemp -d); trap 'rm -r \"$top\"' EXIT; to=\"$top/my tandem\"; "
	        "mkdir -p \"$to/share/tandem\"; cp -a \"$TEST_PREFIX/bin\" \"$TEST_PREFIX/lib\" \"$to\"; "
	        "\"$to/bin/tandem\" sim -- rocminfo";
	process_run(&process, COMMAND("sh", "-c", script));
	assert_exit_status(&process, 0);
	assert_contains(process.output, "gfx90c");
}

static void a_broken_rule_fails_the_run_whatever_hides_it(void **state)
{
	(void)state;
	static const char script[] = "\"$0\" 'mapped_buffer_cannot_be_freed ' >/dev/null 2>&1; echo $?";
	process_run(&process, COMMAND(SIM, "sh", "-c", script, SCENARIOS));
	assert_exit_status(&process, 86);
	assert_string_equal(process.output, "0\n");
	assert_contains(process.errors, "broke a rule");
	process_run(&process, COMMAND(SIM, "--fail-fast", "sh", "-c", script, SCENARIOS));
	assert_string_equal(process.output, "86\n");
	process_run(&process, COMMAND(SIM, "--allow", "fork,memory-lifetime", "sh", "-c", script, SCENARIOS));
	assert_exit_status(&process, 0);
}

static char *order_of_groups(const char *seed)
{
	process_run(&process, COMMAND(SIM, "--seed", seed, SCENARIOS, "groups_run_once_each_in_no_order "));
	assert_contains(process.output, "order: ");
	return strdup(process.output);
}

static void the_seed_decides_the_schedule(void **state)
{
	(void)state;
	char *first = order_of_groups("1"), *again = order_of_groups("1"), *other = order_of_groups("2");
	assert_string_equal(first, again);
	assert_string_not_equal(first, other);
	free(first);
	free(again);
	free(other);
}

static void list_shows_what_can_be_chosen(void **state)
{
	(void)state;
	process_run(&process, COMMAND(SIM, "--list"));
	assert_exit_status(&process, 0);
	static const char *const names[] = {
		"gfx700", "gfx1151", "40 CUs", "linux-6.1-iommu", "stale-data", "eviction"
	};
	for (size_t i = 0; i < ARRAY_SIZE(names); i++)
		assert_contains(process.output, names[i]);
}

static void bad_options_are_explained(void **state)
{
	(void)state;
	static const char *const cases[][3] = {
		{ "--gpu=gfx42", "--seed=1", "unknown chip 'gfx42'" },
		{ "--driver=hurd", "--seed=1", "unknown driver 'hurd'" },
		{ "--gpu=gfx1151", "--driver=linux-6.1", "does not support gfx1151" },
		{ "--gpu=gfx90c", "--driver=linux-6.1-iommu", "does not support gfx90c" },
		{ "--gpu=gfx1103", "--xnack=on", "gfx1103 has no XNACK" },
		{ "--inject=eviction=3", "--seed=1", "takes no number" },
		{ "--inject=reset=0", "--seed=1", "counts from 1" },
		{ "--allow=doorbel", "--seed=1", "doorbell" },
		{ "--seed=many", "--seed=1", "--seed" },
	};
	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		process_run(&process, COMMAND(SIM, cases[i][0], cases[i][1], "true"));
		assert_exit_status(&process, 2);
		assert_contains(process.errors, cases[i][2]);
	}
	process_run(&process, COMMAND(SIM));
	assert_exit_status(&process, 2);
}

int main(int argc, char **argv)
{
	self = argv[0];
	if (argc > 1)
		return strcmp(argv[1], "count") ? start_info_without_variables(argv[1]) : count_signals_to_the_group();
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(rocminfo_lists_each_apu),
		cmocka_unit_test(xnack_shows_in_the_isa),
		cmocka_unit_test(output_and_status_pass_through),
		cmocka_unit_test(signals_reach_the_command),
		cmocka_unit_test(an_inherited_alarm_reaches_the_command),
		cmocka_unit_test(a_signal_to_the_group_comes_once),
		cmocka_unit_test(the_gpu_stays_when_the_environment_is_cleared),
		cmocka_unit_test(a_gpu_that_cannot_start_fails_the_run),
		cmocka_unit_test(callers_preload_stays_first),
		cmocka_unit_test(nothing_is_left_behind),
		cmocka_unit_test(no_signal_leaves_the_folder_behind),
		cmocka_unit_test(the_next_run_removes_what_sigkill_left_and_no_more),
		cmocka_unit_test(nor_does_one_that_comes_while_it_is_filled),
		cmocka_unit_test(prefix_may_have_a_space),
		cmocka_unit_test(a_broken_rule_fails_the_run_whatever_hides_it),
		cmocka_unit_test(the_seed_decides_the_schedule),
		cmocka_unit_test(list_shows_what_can_be_chosen),
		cmocka_unit_test(bad_options_are_explained),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
