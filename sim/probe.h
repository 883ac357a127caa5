/* What a test may ask of the virtual APU in its own process. The model's library exports it. */
#pragma once

#include <stdint.h>

#include "sim/settings.h"

#define PROBE_SYMBOL "tandem_sim_probe"

/* An X-macro. Each counts from the process's first use of the GPU, unless it says "now". */
#define COUNTS(X)                                                                                                      \
	X(queues) /* now */                                                                                            \
	X(most_queues)                                                                                                 \
	X(created_queues)                                                                                              \
	X(packets)                                                                                                     \
	X(dispatches)                                                                                                  \
	X(interrupts)                                                                                                  \
	X(system_acquires)                                                                                             \
	X(system_releases)                                                                                             \
	X(scratch_requests)                                                                                            \
	X(evictions)                                                                                                   \
	X(suspends)                                                                                                    \
	X(retry_faults)    /* pages that the GPU found only through XNACK */                                           \
	X(driver_bytes)    /* now: allocated from the driver's share of the system's memory */                         \
	X(carve_out_bytes) /* now */                                                                                   \
	X(pageable_bytes)  /* now: the process's own pages, lent to the driver as buffers */

#define COUNT_FIELD(name) uint64_t name;
struct counts {
	COUNTS(COUNT_FIELD)
};

struct probe {
	struct counts (*read_counts)(void);
	/* The next error of this rule fails nothing. */
	void (*expect_error)(enum rule rule);
};
