/* The process's connection to KFD, and its GPUs.
 *
 * KFD keeps a process's address space, event page and faults until the process ends, whatever is closed. So the
 * connection is made once and outlives hsa_shut_down(), which only takes away the queues and the threads. */
#pragma once

#include <hsakmt.h>
#include <pthread.h>
#include <stdatomic.h>

#include "chips/apu.h"
#include "runtime/agents/kfd/chores.h"
#include "runtime/agents/kfd/clock.h"
#include "runtime/agents/kfd/interrupts.h"
#include "runtime/agents/kfd/ioctl.h"
#include "runtime/core/driver.h"
#include "util/list.h"
#include "util/table.h"

#define GPU_PAGE_BYTES 4096
#define MAX_GROUP_SIZE 1024
#define CAUSE_BYTES 384

enum doorbell_type {
	DOORBELL_DWORD_OFFSET, /* 32 bits: where in the doubled ring the next packet starts */
	DOORBELL_NEXT_INDEX,   /* 32 bits */
	DOORBELL_LAST_INDEX,   /* 64 bits */
};

/* Where a queue's waves are saved when it is preempted. All zero on gfx7, which cannot do that. */
struct save_area_sizes {
	uint32_t bytes; /* the control stack included */
	uint32_t control_stack_bytes, debugger_bytes;
};

/* See service.h. The lock is held by the queue's user, and nobody else waits for it. */
struct service {
	pthread_mutex_t lock;
	struct gpu_queue *queue;
	uint64_t due_ns; /* when to give it back */
};

/* See lull.h. */
struct lull {
	pthread_mutex_t wanted;
	pthread_rwlock_t doorbells;
};

/* See resets.h. */
struct reset_witness {
	bool exists;
	int fd;
	uint32_t context;
	_Atomic uint64_t doubt_until_ns; /* 0 while there is no doubt */
};

struct gpu {
	struct agent agent;
	struct kfd *kfd;
	const struct apu *apu;
	uint32_t id; /* KFD's; the thunk's is agent.properties.node */
	uint32_t render_minor;
	_Atomic int thunk_render_fd; /* negative until it is needed */
	bool shared_node;            /* the old topology: one node with the CPU, whose page tables the GPU walks */
	bool first_gpu;              /* of all, ours or not: the thunk allocates the host's memory in its name */
	bool debug_firmware, has_wave_sync, has_svm;
	enum doorbell_type doorbell_type;
	uint32_t scratch_slots_per_cu;
	uint64_t group_aperture, private_aperture;
	/* What the chip needs, and the smaller sizes that a KFD from before the chip insists on. */
	struct save_area_sizes save_area, usual_save_area;
	uint64_t carve_out_bytes; /* 0 unless it is large enough to be worth using */

	struct gpu_clock clock;
	void *trap_memory;     /* NULL until kfd_start() */
	uint8_t *scratch_pool; /* gfx7 and gfx8 only */

	pthread_mutex_t doorbell_lock; /* for mapping them, which the first queue does */
	uint8_t *doorbells;

	pthread_mutex_t lock;      /* for the next four; never held while KFD is asked */
	struct list queues;        /* those that KFD runs */
	struct list abandoned;     /* destroyed, but left in KFD until there is a lull */
	struct list scratch_order; /* the scratch blocks of the pool, by address */
	uint64_t scratch_bytes;    /* of all queues */
	pthread_cond_t unpinned;
	_Atomic uint32_t queue_count; /* of all that are in KFD */

	struct service service;
	struct lull lull;
	struct reset_witness reset_witness;

	/* Set once, after `loss_cause`: a page fault or a reset has ended this process's use of the GPU. */
	_Atomic hsa_status_t loss;
	char loss_cause[CAUSE_BYTES];
};

struct kfd {
	struct driver driver;
	pid_t process; /* that made the connection; 0 if there is none */
	int fd;        /* a descriptor of our own, for what the thunk does not do or does wrong */
	uint32_t minor_version;
	bool has_gpu_page_tables; /* false if every GPU is on a shared node: all memory is then simply the host's */
	bool several_cpu_nodes, has_other_gpus;
	struct gpu gpus[DRIVER_MAX_GPUS];
	uint32_t gpu_nodes[DRIVER_MAX_GPUS];
	struct interrupts interrupts;
	struct chores chores;

	pthread_mutex_t buffers_lock;
	struct table aliases, movables; /* see aliases.h and movable.h */

	pthread_mutex_t start_lock;
	bool passes_exceptions;
	bool started; /* ready for queues */
};

/* Sets up what only queues need, if that has not been done: trap handlers and the threads. */
hsa_status_t kfd_start(struct kfd *kfd);

// NOLINTBEGIN(bugprone-macro-parentheses): `name` is declared here
#define for_each_gpu(name, kfd)                                                                                        \
	for (struct gpu *name = (kfd)->gpus; name < (kfd)->gpus + (kfd)->driver.gpu_count; name++)
// NOLINTEND(bugprone-macro-parentheses)

static inline struct kfd *kfd_of(struct driver *driver)
{
	return container_of(driver, struct kfd, driver);
}

static inline struct gpu *gpu_of(struct agent *agent)
{
	return container_of(agent, struct gpu, agent);
}

static inline bool gpu_saves_waves(const struct gpu *gpu)
{
	return gpu->agent.properties.can_stop_kernels;
}
