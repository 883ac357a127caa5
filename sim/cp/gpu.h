/* The GPU as one process sees it. One thread runs its packet processor and waves, a short step at a time, under a lock
 * that the driver takes between the steps. */
#pragma once

#include <stdatomic.h>

#include "sim/cp/clock.h"
#include "sim/cp/events.h"
#include "sim/memory/icache.h"
#include "sim/probe.h"
#include "sim/session.h"
#include "util/random.h"

struct compute_unit {
	uint32_t waves, vgpr_bytes, lds_bytes; /* in use */
	struct l1 vector_cache;
};

struct gpu {
	pthread_mutex_t lock;
	pthread_mutex_t loading; /* held, without `lock`, while the shader cores load LLVM */
	pthread_cond_t wake;
	atomic_uint lock_waiters;
	bool has_thread;

	struct events *events;
	struct memory memory;
	struct icache icache;
	struct random random;
	struct gpu_clock clock;

	/* Set by the driver. */
	uint64_t trap_handler, trap_memory, hidden_private_base;
	bool exceptions_go_to_runtime, has_svm_ranges;

	const struct queue *gws_queue; /* the one that has global wave sync, if any */
	struct isa_gws_barrier gws[ISA_GWS_BARRIERS];

	struct counts counts;

	struct list queues;
	uint32_t taken_slots;
	bool stopped; /* for good, by a fault or a reset */
	atomic_bool was_reset;
	uint64_t paused_until_ns, next_eviction_ns, next_suspend_ns;

	struct list late_interrupts;

	struct isa_core *core;
	bool wants_core;
	char core_problem[512];

	struct list groups; /* the resident ones, in the order of their turns */
	uint32_t group_count, next_cu;
	struct compute_unit cus[MAX_CUS];
};

void gpu_init(struct gpu *gpu, struct events *events, page_resolver *resolve, void *context);
int gpu_start(struct gpu *gpu);

void gpu_lock(struct gpu *gpu);
void gpu_unlock(struct gpu *gpu);
/* Whether the calling thread is inside the model already, where it must not take the lock again. */
bool gpu_is_entered(void);
/* Cuts a pause between two looks at the doorbells short. Needs no lock. */
void gpu_nudge(struct gpu *gpu);

/* Brings the GPU's thread to a point at which the process may fork. */
void gpu_freeze(struct gpu *gpu);
void gpu_thaw(struct gpu *gpu);
void gpu_abandon_in_child(struct gpu *gpu);

/* Reports the page table's last fault, stops every queue and tells the process. */
void gpu_page_fault(struct gpu *gpu, struct site site);
void gpu_stop_for_fault(struct gpu *gpu, struct fault fault);
void gpu_reset(struct gpu *gpu);

/* `caches` is a mask of enum isa_cache. */
void gpu_invalidate(struct gpu *gpu, unsigned caches);
void gpu_write_back(struct gpu *gpu, struct site site);
/* Reports an atomic on coarse-grained memory that the host also changed, if the L2 has met one. */
void gpu_check_atomics(struct gpu *gpu, struct site site);
