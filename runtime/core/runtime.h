/* What hsa_init() opens. It does not change until the last hsa_shut_down(). */
#pragma once

#include <stdatomic.h>

#include "runtime/core/driver.h"
#include "util/clock.h"

#define HSA_VERSION_MAJOR 1
#define HSA_VERSION_MINOR 1
#define RUNTIME_MAX_AGENTS (DRIVER_MAX_GPUS + 1)

enum runtime_state {
	RUNTIME_CLOSED,
	RUNTIME_OPENING,
	RUNTIME_OPEN,
	RUNTIME_FORKED, /* this is the child of an open runtime: its threads, and perhaps its memory, are not here */
};

struct runtime {
	_Atomic enum runtime_state state;
	struct driver *driver;
	struct agent *agents[RUNTIME_MAX_AGENTS]; /* the GPUs, then the CPU */
	uint32_t agent_count;
	struct agent *cpu;
	char no_gpu_reason[SENTENCE_BYTES];
};

extern struct runtime runtime;

static inline bool runtime_is_open(void)
{
	/* Acquire, paired with hsa_init(), which fills the other fields first. */
	return atomic_load_explicit(&runtime.state, memory_order_acquire) == RUNTIME_OPEN;
}

/* For the calls that have no status to return. */
static inline bool runtime_is_forked(void)
{
	return unlikely(atomic_load_explicit(&runtime.state, memory_order_relaxed) == RUNTIME_FORKED);
}

/* HSA's system clock, which is also KFD's. */
static inline uint64_t system_time_ns(void)
{
	return clock_read_ns(CLOCK_BOOTTIME);
}

/* What a call returns unless runtime_is_open(). */
hsa_status_t fail_closed(void);

/* What a call returns when agent_from_handle() finds nothing, which it does too in a closed runtime. */
hsa_status_t fail_agent(hsa_agent_t handle);

/* Checks the arguments of a call that iterates over something of an agent's. NULL, with the cause in *status. */
static inline const struct agent *agent_to_iterate(hsa_agent_t handle, const void *callback, hsa_status_t *status)
{
	const struct agent *agent = agent_from_handle(handle);
	if (!agent)
		*status = fail_agent(handle);
	else
		*status = callback ? HSA_STATUS_SUCCESS : fail_null("callback");
	return callback ? agent : NULL;
}

/* Checks a list of agents that the application passed. */
MUST_CHECK hsa_status_t agents_check(const hsa_agent_t *agents, uint32_t count);

void system_events_close(void);
