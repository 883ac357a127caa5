#include "tools/rig/rig.h"

#include <errno.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tools/cli/child.h"
#include "util/thread.h"

#define SPINS_BEFORE_SLEEP 4096
#define SHORTEST_SLEEP_NS (50 * NS_PER_US)
#define KERNEL_GRACE_NS (200 * NS_PER_MS)

/* Each is meant to be a second or two on a GPU, where a poll is a trip to memory. Linux waits 9 s for a kernel that it
 * cannot preempt. The CPU polls faster, holds up nobody, and may have to share its core with the host's thread. */
#define GPU_POLLS (UINT64_C(1) << 20)
#define GPU_CHANNEL_TIMEOUT (UINT64_C(1) << 25)
#define CPU_POLLS (UINT64_C(1) << 29)

struct random rig_random_of_round(const struct rig *rig, uint64_t round)
{
	struct random mixer = { rig->seed + round - 1 };
	return (struct random){ random_next(&mixer) };
}

bool rig_next_round(struct rig *rig)
{
	struct progress *progress = rig->progress;
	if (progress->round) {
		progress->rounds++;
		if (progress->stop || progress->round == rig->last_round)
			return false;
	}
	progress->round = rig->rounds_left_out + progress->rounds + 1;
	rig->random = rig_random_of_round(rig, progress->round);
	if (rig->go)
		*rig->go = 0;
	return true;
}

uint32_t rig_pick(struct rig *rig, uint32_t lowest, uint32_t highest)
{
	return lowest + random_below(&rig->random, (uint64_t)highest - lowest + 1);
}

uint32_t rig_pick_or_zero(struct rig *rig, uint32_t highest)
{
	uint32_t factor = rig_pick(rig, 0, 1);
	return factor * rig_pick(rig, 1, highest);
}

void rig_describe(struct rig *rig, const char *format, ...)
{
	if (rig->progress->failed)
		return;
	va_list arguments;
	va_start(arguments, format);
	vsnprintf(rig->progress->failure.during, MESSAGE_BYTES, format, arguments);
	va_end(arguments);
}

static void release_kernels(struct rig *rig)
{
	if (rig->go)
		*rig->go = UINT32_MAX;
	if (rig->channel)
		tandem_channel_cancel(rig->channel);
	sleep_ns(KERNEL_GRACE_NS);
}

void rig_fail(struct rig *rig, const char *expected, const char *seen_format, ...)
{
	if (!atomic_exchange(&rig->progress->failed, true)) {
		struct failure *failure = &rig->progress->failure;
		snprintf(failure->expected, MESSAGE_BYTES, "%s", expected);
		va_list arguments;
		va_start(arguments, seen_format);
		vsnprintf(failure->seen, MESSAGE_BYTES, seen_format, arguments);
		va_end(arguments);
		size_t length = strlen(failure->seen);
		snprintf(failure->seen + length, MESSAGE_BYTES - length, "%s", rig->driver_message);
	}
	release_kernels(rig);
	_exit(EXIT_FAILURE);
}

void rig_expect(struct rig *rig, int64_t seen, int64_t expected, const char *format, ...)
{
	if (seen == expected)
		return;
	char what[MESSAGE_BYTES / 2], sentence[MESSAGE_BYTES];
	va_list arguments;
	va_start(arguments, format);
	vsnprintf(what, sizeof(what), format, arguments);
	va_end(arguments);
	snprintf(sentence, sizeof(sentence), "%s is %" PRId64, what, expected);
	rig_fail(rig, sentence, "it is %" PRId64, seen);
}

void rig_expect_status(struct rig *rig, tandem_status seen, tandem_status expected, const char *what)
{
	if (seen == expected)
		return;
	char sentence[MESSAGE_BYTES];
	snprintf(sentence, sizeof(sentence), "%s ends with \"%s\"", what, tandem_status_text(expected));
	rig_fail(rig, sentence, "it ends with \"%s\"", tandem_status_text(seen));
}

void rig_await(struct rig *rig, atomic_uint *counter, uint32_t value, const char *what)
{
	uint64_t deadline_ns = deadline_after_ns(rig->patience_ns);
	/* Acquire, paired with the release that advances the counter. */
	for (uint32_t spins = 0, seen; (seen = atomic_load_explicit(counter, memory_order_acquire)) < value; spins++) {
		if (spins < SPINS_BEFORE_SLEEP)
			cpu_relax();
		else if (clock_now_ns() < deadline_ns)
			sleep_ns(SHORTEST_SLEEP_NS);
		else
			rig_expect(rig, seen, value, "within %" PRIu64 " s, %s", rig->patience_ns / NS_PER_S, what);
	}
}

uint64_t rig_kernel_polls(const struct rig *rig)
{
	return !rig->bounds_kernels ? UINT64_MAX : rig->subject->is_gpu ? GPU_POLLS : CPU_POLLS;
}

uint64_t rig_kernel_timeout(const struct rig *rig)
{
	return !rig->bounds_kernels ? TANDEM_FOREVER : rig->subject->is_gpu ? GPU_CHANNEL_TIMEOUT : CPU_POLLS;
}

void *rig_allocate(struct rig *rig, size_t bytes)
{
	void *memory = calloc(1, bytes);
	if (!memory)
		rig_fail(rig, "the host has memory", "it has no %zu bytes", bytes);
	return memory;
}

pthread_t rig_start_thread(struct rig *rig, void *(*run)(void *), void *argument)
{
	pthread_t thread;
	int error = pthread_create(&thread, NULL, run, argument);
	if (error)
		rig_fail(rig, "a thread starts", "%s", strerror(error));
	return thread;
}

pid_t rig_fork(struct rig *rig)
{
	pid_t pid = fork_dependent_child();
	if (pid < 0)
		rig_fail(rig, "fork succeeds", "%s", strerror(errno));
	return pid;
}

void rig_expect_end(struct rig *rig, pid_t pid, int expected_status)
{
	int status = 0;
	TEMP_FAILURE_RETRY(waitpid(pid, &status, 0));
	if (status == expected_status)
		return;
	char expected[MESSAGE_BYTES], seen[MESSAGE_BYTES];
	describe_wait_status(expected_status, expected);
	describe_wait_status(status, seen);
	rig_fail(rig, expected, "%s", seen);
}

void dawdle(struct random *random, uint64_t limit_ns)
{
	const unsigned most_halvings = 12;
	uint64_t scale_ns = limit_ns >> random_below(random, most_halvings);
	uint64_t ns = random_below(random, scale_ns);
	if (ns > SHORTEST_SLEEP_NS) {
		sleep_ns(ns);
		return;
	}
	for (uint64_t deadline_ns = deadline_after_ns(ns); clock_now_ns() < deadline_ns;)
		cpu_relax();
}

void describe_wait_status(int status, char text[MESSAGE_BYTES])
{
	if (WIFSIGNALED(status))
		snprintf(text, MESSAGE_BYTES, "it was ended by signal %d (%s)", WTERMSIG(status),
		         strsignal(WTERMSIG(status)));
	else
		snprintf(text, MESSAGE_BYTES, "it exited with status %d", WEXITSTATUS(status));
}
