/* A scenario's HSA calls, checked. */
#pragma once

#include <hsa/hsa.h>

#include "tools/rig/rig.h"

#define CHECK_HSA(rig, call) rig_check_hsa(rig, call, #call)

struct rig_agent {
	struct rig *rig;
	hsa_agent_t agent;
	hsa_region_t fine_grained;
	uint32_t smallest_queue;
	uint64_t patience_ticks;
};

void rig_check_hsa(struct rig *rig, hsa_status_t status, const char *call);

/* Starts the runtime, and finds the subject's agent. */
struct rig_agent rig_open_agent(struct rig *rig);

hsa_queue_t *agent_new_queue(const struct rig_agent *device, uint32_t size);
hsa_signal_t agent_new_signal(const struct rig_agent *device, hsa_signal_value_t value);

/* Submits a packet that waits until `after` is 0, and then subtracts 1 from `completion`. */
void rig_submit_barrier(struct rig *rig, hsa_queue_t *queue, hsa_signal_t after, hsa_signal_t completion);

/* Sleeps until the signal is 0. It fails if only its timeout wakes it. */
void agent_await_zero(const struct rig_agent *device, hsa_signal_t signal);
