/* Makes each ioctl of the workload fail in turn. Usage: ioctl_failures CHIP DRIVER STRIDE */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "tests/support/process.h"
#include "tests/support/test.h"

#define FEWEST_IOCTLS 30

static const char *chip, *driver;
static unsigned stride;
static char code_object[] = "/tmp/tandem-workload-XXXXXX";

struct outcome {
	bool injected, lost_event_page;
	char first[16], second[16];
	int buffers, queues, events, descriptors;
};

static struct outcome run_workload(unsigned failing_ioctl)
{
	static struct process process;
	char fault[32];
	snprintf(fault, sizeof(fault), "ioctl-failure=%u", failing_ioctl);
	process_run(&process, COMMAND("env", "TANDEM_LOG=error", TANDEM, "sim", "--gpu", chip, "--driver", driver,
	                              "--inject", fault, "--", WORKLOAD, code_object));
	assert_exit_status(&process, EXIT_SUCCESS);
	struct outcome outcome = {
		.injected = strstr(process.errors, "injected"),
		.lost_event_page = strstr(process.errors, "an event page"),
	};
	// NOLINTNEXTLINE(bugprone-unchecked-string-to-number-conversion): our own output
	assert_int_equal(sscanf(process.output, "%15s %15s buffers %d queues %d events %d descriptors %d",
	                        outcome.first, outcome.second, &outcome.buffers, &outcome.queues, &outcome.events,
	                        &outcome.descriptors),
	                 6);
	return outcome;
}

/* The first ioctl is the thunk's, for KFD's version. If it fails, a newer thunk closes its descriptor and still keeps
 * the number, and has no call that makes it open another. The process then goes on with the CPU agent alone. */
static bool thunk_is_lost(unsigned failing_ioctl, const struct outcome *outcome)
{
	return THUNK_KEEPS_DESCRIPTOR && failing_ioctl == 1 && strcmp(outcome->first, "no-gpu") == 0 &&
	       strcmp(outcome->second, "no-gpu") == 0;
}

static void nothing_crashes_hangs_or_leaks(void **state)
{
	(void)state;
	static struct process compiler;
	process_run(&compiler, COMMAND(TANDEM, "cc", "--target", chip, "-cl-std=CL2.0", KERNELS, "-o", code_object));
	assert_exit_status(&compiler, EXIT_SUCCESS);
	struct outcome clean = run_workload(UINT16_MAX), outcome;
	assert_string_equal(clean.first, "done");
	assert_string_equal(clean.second, "done");
	assert_int_equal(clean.queues, 0);

	unsigned number = 1, failures = 0;
	for (; (outcome = run_workload(number)).injected; number += stride) {
		bool first_failed = strcmp(outcome.first, "done") != 0,
		     second_failed = strcmp(outcome.second, "done") != 0;
		failures += first_failed || second_failed;
		bool may_last = outcome.lost_event_page || thunk_is_lost(number, &outcome);
		if ((first_failed && second_failed && !may_last) || outcome.queues || outcome.buffers > clean.buffers ||
		    outcome.events > clean.events || outcome.descriptors > clean.descriptors)
			fail_msg("with ioctl %u failing: %s, %s; %+d buffers, %+d queues, %+d events, %+d descriptors",
			         number, outcome.first, outcome.second, outcome.buffers - clean.buffers, outcome.queues,
			         outcome.events - clean.events, outcome.descriptors - clean.descriptors);
	}
	print_message("%u ioctls were made to fail, and %u of them failed a call\n", (number - 1) / stride, failures);
	assert_true(number > FEWEST_IOCTLS && failures > 0);
}

int main(int argc, char **argv)
{
	if (argc != 4)
		return EXIT_FAILURE;
	chip = argv[1];
	driver = argv[2];
	stride = strtoul(argv[3], NULL, 10);
	close(mkstemp(code_object));
	const struct CMUnitTest tests[] = { cmocka_unit_test(nothing_crashes_hangs_or_leaks) };
	int failed = cmocka_run_group_tests(tests, NULL, NULL);
	unlink(code_object);
	return failed;
}
