/* Runs one row on every driver, in turns, and compares Tandem with the rest. */
#pragma once

#include "tools/bench/rows.h"

#define MAX_ROUNDS 100

struct bench_settings {
	struct drivers drivers;
	cl_device_type device_type;
	unsigned rounds;
};

struct contender {
	const struct driver *driver;       /* NULL for the row's baseline */
	char failure[TRIAL_MESSAGE_BYTES]; /* empty if the figures hold */
	double median, p99;
	double round_medians[MAX_ROUNDS];
};

struct comparison {
	const struct row *row;
	struct contender contenders[MAX_DRIVERS + 1]; /* Tandem first */
	size_t contender_count;
	/* The baseline, or the driver with the best median. NULL if there is nothing to compare. */
	const struct contender *rival;
	/* Tandem over the rival: the median of the rounds' ratios, since the machine's speed drifts between rounds. */
	double ratio;
};

/* Returns how many comparisons it has made: two for a program, and otherwise one. */
size_t compare_row(const struct bench_settings *settings, const struct row *row, struct comparison *out);
