/* An agent runs AQL queues. This is all that the rest of the runtime knows of the CPU agent and the KFD agents. */
#pragma once

#include <hsa/amd_hsa_queue.h>
#include <hsa/amd_hsa_signal.h>
#include <tandem/hsa_ext.h>

#include "runtime/core/rocr.h"
#include "runtime/core/status.h"

struct agent;
struct queue; /* the core's side of a queue */

struct agent_properties {
	hsa_device_type_t type;
	hsa_profile_t profile;
	char name[64]; /* "gfx90c", or the CPU's model */
	char product_name[64];
	char target[64];     /* TANDEM_AGENT_INFO_COMPILER_TARGET */
	char isa_name[64];   /* "amdgcn-amd-amdhsa--gfx90c:xnack-" */
	uint8_t elf_machine; /* of code for `name`, which is not `target` under HSA_OVERRIDE_GFX_VERSION */
	uint32_t node;
	uint32_t chip_id, asic_revision, pci_location, pci_domain, firmware_version;
	uint32_t driver_id, driver_family; /* KFD's number for the GPU, and amdgpu's for its family */
	uint32_t compute_units, simds_per_cu, waves_per_cu, wavefront_size, shader_engines, arrays_per_engine;
	uint32_t max_clock_mhz, memory_clock_mhz, memory_width_bits;
	uint32_t cache_bytes[4], cache_line_bytes;
	uint32_t max_group_size, group_segment_bytes, concurrent_groups;
	uint32_t hardware_queues, max_queues, min_queue_packets, max_queue_packets;
	uint64_t memory_bytes;     /* of the coarse-grained pool, of which a GPU has a view of its own */
	uint64_t ticks_per_second; /* the nominal rate of start_ts and end_ts */
	bool system_sharing, sharing_on_request, can_stop_kernels, cooperative_queues;
};

/* The agent's side of a queue, which it embeds in a structure of its own. */
struct agent_queue {
	/* In memory that the agent allocates. It fills every field that its packet processor reads, base_address and
	 * size too, and marks every packet INVALID. The core then sets doorbell_signal, type, features and id. */
	amd_queue_t *shared;
	/* One word that lies AMD_QUEUE_LATER_BYTES after *shared, through which the core finds its side from an
	 * hsa_queue_t. */
	struct queue **owner;
	/* The agent fills these fields of the doorbell signal, so that kernels can ring it too. With the kind
	 * AMD_SIGNAL_KIND_USER it stays an ordinary signal. */
	amd_signal_kind64_t doorbell_kind;
	void *doorbell_address;
	/* The read index passes a packet just when it has finished. That is not so on a GPU. */
	bool exact_read_index;
};

struct interval {
	uint64_t start, end;
};

/* Every slot but one is filled. Failures go through fail(), and a failed create leaves nothing behind. */
struct agent_ops {
	/* `owner` is for queue_fail(). `private_bytes` is a hint of the scratch that one work-item will need. */
	hsa_status_t (*queue_create)(struct agent *agent, struct queue *owner, uint32_t packet_count,
	                             uint32_t private_bytes, struct agent_queue **out);
	/* Announces the packets up to `index`, with release order. Any number of threads may ring at once. */
	void (*queue_ring)(struct agent_queue *queue, uint64_t index);
	/* Stops for good, even a spinning kernel. The agent then touches none of the queue's packets or signals. */
	hsa_status_t (*queue_halt)(struct agent_queue *queue);
	void (*queue_destroy)(struct agent_queue *queue); /* only once halted */
	/* The core has checked both. The mask has whole words, and names at least one of the agent's units and no
	 * other. */
	hsa_status_t (*queue_set_cu_mask)(struct agent_queue *queue, uint32_t bit_count, const uint32_t *mask);
	hsa_status_t (*queue_set_priority)(struct agent_queue *queue, hsa_amd_queue_priority_t priority);
	/* Lets the groups of a new queue's dispatches meet at a barrier. Only for an agent with cooperative_queues. */
	hsa_status_t (*queue_make_cooperative)(struct agent_queue *queue);
	/* As tandem_queue_withdraw(), for a queue that is running and has one producer. */
	hsa_status_t (*queue_withdraw)(struct agent_queue *queue, uint64_t from);
	/* Ties a segment of newly loaded machine code to the agent's trap handler. */
	hsa_status_t (*link_code)(struct agent *agent, void *code, size_t bytes);
	/* For the packets that are submitted from now on. */
	hsa_status_t (*queue_set_profiling)(struct agent_queue *queue, bool enable);
	/* Makes newly written code safe to run. */
	hsa_status_t (*invalidate_code_caches)(struct agent *agent);
	/* Turns a start_ts and its end_ts of this agent into system time: nanoseconds of CLOCK_BOOTTIME. The first
	 * call, and the first after a suspend, may wait for the GPU. */
	struct interval (*ticks_to_ns)(struct agent *agent, struct interval ticks);
};

struct agent {
	const struct agent_ops *ops;
	struct agent_properties properties;
	_Atomic tandem_save_area_t save_area; /* the first queue may settle it */
};

/* Zero for NULL. */
static inline hsa_agent_t agent_handle(const struct agent *agent)
{
	return (hsa_agent_t){ (uintptr_t)agent };
}

/* NULL unless the runtime is open and `handle` is one of its agents. */
struct agent *agent_from_handle(hsa_agent_t handle);
