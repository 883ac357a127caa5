/* The steps of `tandem selftest`, in their order. Each needs only what those before it have shown to work. */
#pragma once

#include "tools/rig/scenario.h"

struct step {
	struct scenario scenario;
	const char *advice; /* what to try if it fails */
};

extern const struct step steps[];
extern const size_t step_count;

/* The first finds the subject. */
scenario_fn step_driver, step_memory, step_barrier, step_interrupt;
scenario_fn step_compiler, step_kernel, step_scratch, step_local_memory, step_flag_to_host, step_flag_to_kernel;
scenario_fn step_timestamps, step_dispatch_latency, step_flag_latency;
