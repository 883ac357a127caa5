/* Runs a scenario in a child process, so that a crash or a hang is only a result. */
#pragma once

#include "tools/rig/footprint.h"

enum verdict {
	VERDICT_NOT_RUN,
	VERDICT_RUNNING,
	VERDICT_PASSED,
	VERDICT_FAILED,
	VERDICT_SKIPPED,
	VERDICT_INTERRUPTED,
	VERDICT_COUNT,
};

extern const char *const verdict_names[VERDICT_COUNT];

struct result {
	const struct scenario *scenario;
	enum verdict verdict;
	const char *skip_reason;
	uint64_t allotted_ns, elapsed_ns, rounds;
	uint64_t latest_round; /* the number of the last that began, or 0 */
	uint64_t failed_round; /* 0 unless one round is to blame */
	struct footprint footprint;
	struct failure failure;
	struct latency latency;
	bool only_on_virtual_apu; /* its own checks held, and it failed for what `tandem sim` saw */
};

/* From now on SIGINT, SIGTERM and SIGHUP end the running scenario early. */
void catch_interruptions(void);

/* The signal that has come, or 0. */
int interruption(void);

typedef void progress_fn(const struct result *result);

/* Fills in the rest of `result` from its scenario and allotted time. What the child changes in the rig's subject, which
 * must be in shared memory, stays changed. `show_progress` may be NULL. */
void supervise(struct result *result, struct rig rig, progress_fn *show_progress);
