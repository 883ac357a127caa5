/* One run of `tandem stress`: what was asked for, and what has come of it so far. */
#pragma once

#include "tools/supervisor/supervise.h"

#define REPORT_FORMAT_VERSION 1
#define REPEAT_COMMAND_BYTES 2048

struct run {
	struct subject *subject;
	uint64_t seed, duration_ns;
	bool destructive, json;
	const char *report_path, *junit_path; /* each may be NULL */
	struct result results[MAX_SCENARIOS];
	size_t result_count;
	enum verdict verdict; /* running, then passed, failed or interrupted */
	const char *reason;   /* why it has not passed; NULL until that is known */
};

size_t run_count(const struct run *run, enum verdict verdict);

/* The command that makes the same choices as a scenario did, for long enough to reach its last round. */
const char *run_repeat_command(const struct run *run, const struct result *result, char text[REPEAT_COMMAND_BYTES]);

/* Runs the scenarios of `results`, reports on them, and returns the exit status. */
int run_scenarios(struct run *run);
