/* Running one kernel dispatch packet: checking it, and deciding whether helpers would pay. */
#pragma once

#include "runtime/agents/cpu/estimate.h"
#include "runtime/agents/cpu/lookout.h"

#define KNOWN_KERNEL_BITS 7

/* A kernel that the loader has vouched for. */
struct known_kernel {
	uint64_t kernel_object;
	uint64_t unloaded_kernels; /* the loader's count at that time */
	struct estimate estimate;
};

/* A queue's own, for the thread whose turn it is. Zeroed to begin with. */
struct dispatcher {
	struct job job;
	struct lookout lookout;
	const struct agent *agent;
	uint64_t start_ns;
	float surprise_ns; /* with this much work left, a dispatch that began alone is shared after all */
	uint32_t run_count;
	bool fills_cores;
	struct known_kernel known[1 << KNOWN_KERNEL_BITS];
};

/* False if the queue failed or was stopped. */
bool dispatch_run(struct dispatcher *dispatcher, struct runner *runner, const hsa_kernel_dispatch_packet_t *packet);

/* Whether the kernel's last dispatches foretell that this one takes less time than it would to wake a thread for it. */
bool dispatch_seems_brief(struct dispatcher *dispatcher, const hsa_kernel_dispatch_packet_t *packet);
