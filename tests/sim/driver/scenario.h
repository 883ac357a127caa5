/* A scenario runs in a process of its own under `tandem sim`. It asserts what the GPU does, and its row says what the
 * virtual APU must report. */
#pragma once

#include <errno.h>

#include "tests/sim/driver/kernels.h"

#define MAX_EXPECTED_TEXTS 4

struct scenario {
	const char *name;
	void (*run)(void);
	const char *options;
	const char *expected[MAX_EXPECTED_TEXTS]; /* parts of standard error; with none, it must be silent */
};

#define SCENARIO(function, options, ...)                                                                               \
	{                                                                                                              \
		#function " " options, function, options,                                                              \
		{                                                                                                      \
			__VA_ARGS__                                                                                    \
		}                                                                                                      \
	}

/* Each ends with a NULL name. */
extern const struct scenario memory_scenarios[], queue_scenarios[], cache_scenarios[], dispatch_scenarios[],
        event_scenarios[], process_scenarios[], scheduling_scenarios[], sharing_scenarios[];

/* Forks, and fails unless the child passes. */
void in_child(void (*run)(void));

/* Call the first before provoking a report that has no other effect. The second waits for it. */
void expect_report(void);
void await_report(void);
