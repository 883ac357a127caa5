/* Device-side enqueue, for the host, the compiler and the built-in functions. All of it is in fine-grained memory.
 *
 * A launch from the host and all its descendants are a family. Each launch of a family that may enqueue gets an outbox,
 * in its argument hidden_completion_action. It writes its commands into cells of device queues, and lists them in the
 * outbox. The host reads that when the kernel has ended, which is late enough for every flag of enqueue_kernel().
 *
 * Each block that is enqueued is a kernel named FUNCTION BLOCK_KERNEL_INFIX NUMBER, with numbers from 0 on. It takes
 * the address of the block's literal, and then the block's local arguments. */
#pragma once

#include "kernels/abi/slot_pool.h"

#define BLOCK_KERNEL_INFIX ".block."
#define BLOCK_STORING_TIMES 0 /* every program that uses an outbox has it. Its literal is a struct times_literal */
#define TIMES_KERNEL_NAME "capture_event_profiling_info" BLOCK_KERNEL_INFIX "0"
#define NO_BLOCK 0xffffffffu /* of a marker */
#define BLOCK_MAX_BYTES 65536
#define BLOCK_LOCAL_ALIGNMENT 128

struct outbox {
	uint64_t default_queue;  /* a queue_t is the address of a pool of cells */
	uint64_t events;         /* the address of a pool of device events */
	uint64_t last_command;   /* the address of its first cell, or 0 */
	uint64_t last_set_event; /* of the user events that were set while a command waited for them, or 0 */
	uint32_t family;
	uint32_t local_memory_bytes; /* of the device */
	uint32_t has_made_events;
};

#define CELL_WORDS 15

/* A command runs through as many cells as it needs. */
struct queue_cell {
	uint64_t next; /* a slot of the same queue */
	uint64_t words[CELL_WORDS];
};

/* It is followed by a word for each event of the wait list, by one for the size of each local argument, and by what the
 * block has captured. */
struct device_command {
	uint64_t previous; /* in the outbox */
	uint64_t event;    /* or 0 */
	uint64_t offset[3];
	uint32_t size[3];
	uint32_t block, wait_count;
	uint16_t group_size[3]; /* zeros leave it to the host */
	uint16_t local_count, dimensions, capture_words;
};

/* How clang begins a block's literal. The captures follow. */
struct literal_header {
	uint32_t bytes, alignment;
	uint64_t function;
};

struct times_literal {
	struct literal_header header;
	uint64_t destination;
	uint64_t times_ns[2];
};

enum device_event_state {
	EVENT_IS_USERS = 1 << 0,
	EVENT_IS_AWAITED = 1 << 1,
	EVENT_IS_DONE = 1 << 2,
	EVENT_HAS_FAILED = 1 << 3,
};

#define TIMES_ARE_KNOWN 1

/* A clk_event_t has the generation in its upper half, and the slot in its lower. A command holds a reference to its own
 * event and to each that it waits for, and an outbox to each that it lists. */
struct device_event {
	uint32_t generation; /* never 0 */
	uint32_t references;
	uint32_t state;
	uint64_t previous_set;      /* in an outbox */
	uint64_t times_destination; /* 0, an address or TIMES_ARE_KNOWN. Whoever finds the other's value stores them */
	uint64_t times_ns[2];
};

/* A null pointer unless the event is alive, and the family's. */
static inline struct device_event *device_event_find(struct slot_pool *events, uint64_t handle, uint32_t family)
{
	if (!slot_pool_belongs(events, (uint32_t)handle, family))
		return 0;
	struct device_event *event = (struct device_event *)slot_pool_slots(events) + (uint32_t)handle;
	return event->generation == handle >> 32 ? event : 0;
}

/* Every decrement pairs with the last one, so that the slot's next taker comes after all its users. */
static inline void device_event_release(struct slot_pool *events, uint64_t handle, uint32_t family)
{
	struct device_event *event = device_event_find(events, handle, family);
	if (event && __atomic_fetch_sub(&event->references, 1, __ATOMIC_ACQ_REL) == 1)
		slot_pool_give(events, (uint32_t)handle);
}
