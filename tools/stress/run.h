/* One run of `tandem stress`: what was asked for, and what has come of it so far. */
#pragma once

#include "tools/supervisor/supervise.h"

#define REPORT_FORMAT_VERSION 1
#define EXIT_NOTHING_RAN 125 /* `git bisect run` skips the commit */

struct run {
	struct subject *subject;
	uint64_t seed;
	uint64_t duration_ns;             /* NO_DEADLINE if only the rounds limit the run */
	uint64_t first_round, last_round; /* of each scenario, from 1; the last is 0 if only the time limits the run */
	bool destructive, fail_fast, json;
	char start_time[sizeof("2000-01-01T00:00:00Z")];
	json_t *virtual_apu;                  /* its settings; NULL on a real machine */
	const char *report_path, *junit_path; /* each may be NULL */
	struct result results[MAX_SCENARIOS];
	size_t result_count;
	enum verdict verdict; /* running, then passed, failed or interrupted */
	const char *reason;   /* why it has not passed; NULL until that is known */
	bool lost_report;
	uint64_t saved_ns;
};

size_t run_count(const struct run *run, enum verdict verdict);

/* Runs the scenarios of `results` that have no `skip_reason`, reports on them, and returns the exit status. */
int run_scenarios(struct run *run);
