#include "tools/supervisor/supervise.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>
#include <xxhash.h>

#include "sim/launch/launch.h"
#include "tools/cli/child.h"
#include "tools/supervisor/terminal.h"

#define TICK_NS (100 * NS_PER_MS)
#define STOPPED_NS (10 * TICK_NS) /* between two looks: we were stopped, and perhaps the scenario too */
#define REAP_INTERVAL_NS NS_PER_MS
/* Longer than a scenario's own waits, which can say more about what they missed. */
#define ROUND_DEADLINE_NS (LONGEST_PATIENCE_NS + 10 * NS_PER_S)
#define INTERRUPTION_GRACE_NS (3 * NS_PER_S)
#define KILL_GRACE_NS (5 * NS_PER_S)

const char *const verdict_names[VERDICT_COUNT] = {
	[VERDICT_NOT_RUN] = "not run", [VERDICT_RUNNING] = "running", [VERDICT_PASSED] = "passed",
	[VERDICT_FAILED] = "failed",   [VERDICT_SKIPPED] = "skipped", [VERDICT_INTERRUPTED] = "interrupted",
};

static const int interrupting_signals[] = { SIGINT, SIGTERM, SIGHUP };
static volatile sig_atomic_t caught_signal;

struct child {
	pid_t pid;
	int output; /* all that it and its driver print; -1 once that has ended */
	int status;
	struct progress *progress;
	uint64_t round_count;  /* that it is to run; 0 for no limit */
	size_t earlier_errors; /* of the virtual APU */
};

static void note_signal(int number)
{
	caught_signal = number;
}

static void handle_interruptions(void (*handler)(int))
{
	for (size_t i = 0; i < ARRAY_SIZE(interrupting_signals); i++) {
		bool under_nohup =
		        signal(interrupting_signals[i], handler) == SIG_IGN && interrupting_signals[i] == SIGHUP;
		if (under_nohup)
			signal(SIGHUP, SIG_IGN);
	}
}

void catch_interruptions(void)
{
	handle_interruptions(note_signal);
	signal(SIGCHLD, SIG_DFL); /* if it were ignored, there would be no status to collect */
}

int interruption(void)
{
	return caught_signal;
}

static _Noreturn void become_scenario(const struct scenario *scenario, struct rig *rig, int output)
{
	/* In a group of its own it gets no Ctrl-C, and so can end its round in order. */
	setpgid(0, 0);
	handle_interruptions(SIG_DFL);
	dup2(output, STDOUT_FILENO);
	dup2(output, STDERR_FILENO);
	scenario->run(rig);
	rig->progress->finished = true;
	_exit(EXIT_SUCCESS);
}

static bool start_child(struct child *child, const struct scenario *scenario, struct rig rig)
{
	int ends[2];
	if (!child->progress || pipe2(ends, O_CLOEXEC))
		return false;
	fflush(NULL);
	child->pid = fork_dependent_child();
	if (child->pid == 0) {
		/* By name, so that a scenario makes the same choices when it runs alone. */
		rig.seed = XXH64(scenario->name, strlen(scenario->name), rig.seed);
		rig.progress = child->progress;
		become_scenario(scenario, &rig, ends[1]);
	}
	if (child->pid > 0)
		setpgid(child->pid, 0); /* it may hang before it has done so itself */
	close(ends[1]);
	child->output = ends[0];
	return child->pid > 0;
}

/* Passes on what the child prints within `timeout_ns`. Returns whether there was any. */
static bool relay_output(struct child *child, uint64_t timeout_ns)
{
	struct pollfd source = { child->output, POLLIN, 0 };
	struct timespec timeout = timespec_from_ns(child->output < 0 ? MIN(timeout_ns, REAP_INTERVAL_NS) : timeout_ns);
	if (ppoll(&source, 1, &timeout, NULL) <= 0)
		return false;
	char text[PIPE_BUF];
	ssize_t count = read(child->output, text, sizeof(text));
	if (count > 0) {
		terminal_child_output(text, count);
	} else {
		close(child->output);
		child->output = -1;
	}
	return count > 0;
}

static bool has_ended(struct child *child)
{
	return waitpid(child->pid, &child->status, WNOHANG) == child->pid;
}

/* A process that is stuck in a driver may not die, and is then left behind. */
static void kill_child(struct child *child)
{
	kill(-child->pid, SIGKILL);
	uint64_t deadline_ns = deadline_after_ns(KILL_GRACE_NS);
	while (!has_ended(child) && clock_now_ns() < deadline_ns)
		sleep_ns(REAP_INTERVAL_NS);
}

static size_t count_errors_of_virtual_apu(void)
{
	struct launch launch;
	return launch_find(&launch) ? launch_count_errors(&launch) + launch_lacked_gpu(&launch) : 0;
}

static bool has_broken_rule(const struct child *child)
{
	return count_errors_of_virtual_apu() > child->earlier_errors;
}

/* From 0 to 1, by whichever limit is nearer. */
static double part_done(const struct child *child, const struct result *result)
{
	double of_time = (double)result->elapsed_ns / (double)result->allotted_ns;
	double of_rounds = child->round_count ? (double)result->rounds / (double)child->round_count : 0;
	return MAX(of_time, of_rounds);
}

/* Returns false if the child had to be killed. */
static bool watch(struct child *child, struct result *result, progress_fn *show_progress)
{
	uint64_t start_ns = clock_now_ns(), deadline_ns = start_ns + ROUND_DEADLINE_NS, next_tick_ns = start_ns;
	for (bool interrupted = false, broke_rule = false; !has_ended(child);) {
		uint64_t now_ns = clock_now_ns(), rounds = child->progress->rounds;
		uint64_t absent_ns = now_ns - start_ns - result->elapsed_ns;
		if (absent_ns > STOPPED_NS)
			deadline_ns += absent_ns;
		result->elapsed_ns = now_ns - start_ns;
		if (rounds != result->rounds && !interrupted)
			deadline_ns = now_ns + ROUND_DEADLINE_NS;
		result->rounds = rounds;
		result->latest_round = child->progress->round;
		if (interruption() && !interrupted) {
			interrupted = true;
			deadline_ns = now_ns + INTERRUPTION_GRACE_NS;
		}
		if (now_ns > deadline_ns) {
			kill_child(child);
			return false;
		}
		if (now_ns >= next_tick_ns) {
			next_tick_ns = now_ns + TICK_NS;
			/* Setting up is no part of the steady state. */
			if (rounds)
				footprint_sample(&result->footprint, child->pid, part_done(child, result));
			/* Going on would only lengthen the run that repeats it. */
			broke_rule = has_broken_rule(child);
			if (show_progress)
				show_progress(result);
		}
		bool time_is_up = interrupted || broke_rule || result->elapsed_ns >= result->allotted_ns;
		child->progress->stop = time_is_up;
		relay_output(child, time_is_up ? TICK_NS : MIN(TICK_NS, result->allotted_ns - result->elapsed_ns));
	}
	return true;
}

static enum verdict judge(const struct child *child, bool ended, struct result *result)
{
	struct failure *failure = &result->failure;
	*failure = child->progress->failure;
	if (child->progress->failed)
		return VERDICT_FAILED;
	if (!ended && interruption())
		return VERDICT_INTERRUPTED;
	if (!ended) {
		snprintf(failure->expected, MESSAGE_BYTES, "it ends, or ends a round, within %" PRIu64 " s",
		         ROUND_DEADLINE_NS / NS_PER_S);
		snprintf(failure->seen, MESSAGE_BYTES, "a hang; the process was killed");
		return VERDICT_FAILED;
	}
	if (!child->progress->finished || child->status) {
		snprintf(failure->expected, MESSAGE_BYTES, "its process runs to its end");
		describe_wait_status(child->status, failure->seen);
		return VERDICT_FAILED;
	}
	if (!footprint_is_flat(&result->footprint, failure))
		return VERDICT_FAILED;
	return interruption() ? VERDICT_INTERRUPTED : VERDICT_PASSED;
}

static void blame_for_virtual_apu(struct result *result)
{
	result->verdict = VERDICT_FAILED;
	result->only_on_virtual_apu = true;
	result->failure = (struct failure){ .during = "any part of it",
		                            .expected = "the virtual APU starts, and no rule of the hardware is broken",
		                            .seen = "tandem sim reported an error, on standard error" };
}

void supervise(struct result *result, struct rig rig, progress_fn *show_progress)
{
	struct child child = { .output = -1,
		               .progress = map_shared(sizeof(struct progress)),
		               .round_count = rig.last_round - rig.rounds_left_out,
		               .earlier_errors = count_errors_of_virtual_apu() };
	if (start_child(&child, result->scenario, rig)) {
		bool ended = watch(&child, result, show_progress);
		while (relay_output(&child, 0))
			continue;
		result->rounds = child.progress->rounds;
		result->latest_round = child.progress->round;
		result->latency = child.progress->latency;
		result->verdict = judge(&child, ended, result);
		if (result->verdict == VERDICT_FAILED && !child.progress->finished)
			result->failed_round = result->latest_round;
		if (result->verdict != VERDICT_FAILED && has_broken_rule(&child))
			blame_for_virtual_apu(result);
	} else {
		result->failure = (struct failure){ .during = "starting", .expected = "a process starts" };
		snprintf(result->failure.seen, MESSAGE_BYTES, "%s", strerror(errno));
		result->verdict = VERDICT_FAILED;
	}
	if (child.output >= 0)
		close(child.output);
	if (child.progress)
		munmap(child.progress, sizeof(*child.progress));
}
