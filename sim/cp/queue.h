/* A hardware queue: its ring, its doorbell, and the amd_queue_t through which it talks to the runtime. */
#pragma once

#include <hsa/amd_hsa_queue.h>

#include "sim/cp/gpu.h"

#define PACKET_BYTES 64
#define MAX_SCRATCH_SLOTS (MAX_CUS * SCRATCH_SLOTS_PER_CU)

#define QUEUE_FIELD(queue, field) ((queue)->structure + offsetof(amd_queue_t, field))

/* The driver's exception codes. Each has its counterpart for queue_inactive_signal. */
enum queue_error {
	QUEUE_ERROR_ILLEGAL_INSTRUCTION = 4,
	QUEUE_ERROR_MEMORY_VIOLATION = 5,
	QUEUE_ERROR_DIMENSIONS = 16,
	QUEUE_ERROR_GROUP_SEGMENT = 17,
	QUEUE_ERROR_CODE_OBJECT = 18,
	QUEUE_ERROR_PACKET_FORMAT = 20,
	QUEUE_ERROR_GROUP_SIZE = 21,
	QUEUE_ERROR_REGISTERS = 22,
	QUEUE_ERROR_VENDOR_PACKET = 23,
};

enum scratch_state {
	SCRATCH_SETTLED,
	SCRATCH_REQUESTED,
	SCRATCH_IN_USE_ONCE,
	SCRATCH_BEING_RETURNED,
};

struct save_area_header {
	uint32_t wave_state[4], debug_offset, debug_bytes;
	uint64_t exceptions_address;
	uint32_t exception_event_id, reserved;
};

struct queue {
	struct list link;
	struct gpu *gpu;

	/* Set by the driver. */
	uint32_t id;
	uint64_t ring, read_index_address, write_index_address;
	uint32_t ring_bytes;
	uint64_t save_area;
	uint32_t save_area_bytes;
	uint8_t *doorbell;
	uint64_t cu_mask;

	uint64_t structure; /* the amd_queue_t; 0 until the first doorbell */
	bool paused, failed;
	bool has_slot;
	uint64_t slot_changed_ns;
	amd_queue_t copy; /* the firmware's: see queue_copy_fields() */

	uint64_t next_index; /* of the packet to read next */
	uint64_t rung_limit; /* packets below this have been announced */
	uint64_t read_index; /* as the runtime sees it */
	uint64_t read_index_due_ns;
	uint64_t ring_overdue_ns; /* when to warn of a packet that lies ready; 0 if none has been seen */
	struct list packets;      /* in flight, oldest first */
	struct packet *blocking;  /* the one of them that holds back the next */
	uint32_t packet_count;
	struct list saved_groups;
	uint64_t overwritten_bytes; /* of the context-save area */

	enum scratch_state scratch_state;
	bool scratch_slot_is_taken[MAX_SCRATCH_SLOTS];
};

/* For the driver. It has zeroed the queue and set its fields. */
void queue_attach(struct gpu *gpu, struct queue *queue);
void queue_detach(struct queue *queue);

/* Finds amd_queue_t and checks what the packet processor would rely on. */
bool queue_find_structure(struct queue *queue);
/* The firmware goes by a copy of the properties and the scratch fields. It takes one when the queue is put on the
 * hardware and when a request for scratch is answered, and reads the properties again at the very first packet. */
void queue_copy_fields(struct queue *queue);
uint32_t queue_packet_capacity(const struct queue *queue);

static inline struct site queue_site(const struct queue *queue)
{
	return (struct site){ .has_queue = true, .queue = queue->id };
}

/* The packet processor's own accesses, past every cache. Each is false on a page fault, which it has raised. */
bool queue_read(struct queue *queue, uint64_t address, void *out, size_t bytes);
bool queue_write(struct queue *queue, uint64_t address, const void *data, size_t bytes);
/* Reports if `site.address`, which the host and the GPU both poll, is coarse-grained. */
bool queue_check_fine_grained(struct queue *queue, const char *role, enum page_flags needed, struct site site);

/* Stops the queue for good, and tells the runtime. */
void queue_fail(struct queue *queue, enum queue_error error);
/* Passes exception bits on through the header of the context-save area. */
void queue_send_exceptions(struct queue *queue, uint64_t exceptions);
