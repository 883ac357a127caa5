/* One run of `tandem selftest`, and what it tells people and programs. */
#pragma once

#include "tools/supervisor/supervise.h"

struct selftest {
	struct subject *subject;
	const char *report_path; /* may be NULL */
	bool on_virtual_apu;
	struct result results[MAX_SCENARIOS]; /* one for each step */
	enum verdict verdict;                 /* running, then passed, failed or interrupted */
};

/* For the terminal. */
void selftest_show_progress(const struct result *result);
void selftest_show_step(const struct selftest *test, size_t index);
void selftest_show_summary(const struct selftest *test);

/* Writes and syncs the file of --report. If it cannot, it says why. */
bool selftest_save(struct selftest *test);
