/* A scenario, and what it needs of a driver. */
#pragma once

#include <stddef.h>

#define MAX_SCENARIOS 32

enum need {
	NEED_SVM_ATOMICS = 1 << 0,
	NEED_SEQ_CST = 1 << 1,
	NEED_OUT_OF_ORDER = 1 << 2,
	NEED_TANDEM = 1 << 3,
	NEED_STOPPABLE_KERNELS = 1 << 4,
	NEED_LEAVE_TO_RESET = 1 << 5, /* a CPU device, or --destructive */
};

struct rig;

/* Runs in a process of its own, round after round, for as long as rig_next_round() says so. */
typedef void scenario_fn(struct rig *rig);

struct scenario {
	const char *name, *summary;
	scenario_fn *run;
	unsigned needs;
};

/* Why the scenario cannot run where only `met` needs are met, or NULL. */
const char *scenario_obstacle(const struct scenario *scenario, unsigned met);
