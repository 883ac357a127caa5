/* Laying out flags and channels in memory, on the host. */
#ifndef TANDEM_CHANNEL_INIT_H
#define TANDEM_CHANNEL_INIT_H

#include <stdlib.h>
#include <string.h>

#include "flag.h"
#include "piece.h"

#define TANDEM_CHANNEL_MAX_CAPACITY (1u << 28)

/* A number of senders or receivers that is not known. Such a channel is closed with tandem_channel_close(). */
#define TANDEM_MANY UINT32_MAX

/* As an element size: the channel carries records of any length, and its capacity is in bytes, at least 64. */
#define TANDEM_RECORDS UINT32_MAX

/* As an element size: the channel carries calls, whose requests and replies have at most `size` bytes. Its capacity is
 * how many can be under way, and it has any number of callers and servers. */
#define TANDEM_CALLS(size) (TANDEM_CALLS_BIT_ | (uint32_t)(size))
#define TANDEM_CALLS_BIT_ (1u << 31)

#define TANDEM_CALL_ALIGNMENT_ 64u /* so that two calls share no cache line */
#define TANDEM_FEWEST_RECORD_SLOTS_ 4u
#define TANDEM_DEFAULT_SPIN_NS_ 50000u

typedef struct {
	uint32_t element_size; /* in bytes, or TANDEM_RECORDS, or TANDEM_CALLS() */
	uint32_t capacity;     /* in elements: a power of two */
	/* How many threads, work-items or groups use each side at the same time. 0 means 1, which is the fastest. */
	uint32_t senders, receivers;
} tandem_channel_config;

TANDEM_FUNCTION_ uint64_t tandem_round_up_(uint64_t size, uint64_t step)
{
	return (size + step - 1) / step * step;
}

/* Fills in a zeroed head's sizes. Returns the bytes of the body, or 0 if the configuration is not valid. */
TANDEM_FUNCTION_ size_t tandem_measure_(tandem_channel *head, const tandem_channel_config *config)
{
	uint32_t size = config->element_size, capacity = config->capacity;
	if (!size || !capacity || (capacity & (capacity - 1)) || capacity > TANDEM_CHANNEL_MAX_CAPACITY)
		return 0;
	head->slot_size = size;
	head->slot_count = capacity;
	head->members[TANDEM_SENDERS] = config->senders ? config->senders : 1;
	head->members[TANDEM_RECEIVERS] = config->receivers ? config->receivers : 1;
	if (size == TANDEM_RECORDS) {
		head->kind = TANDEM_KIND_RECORDS_;
		head->slot_size = TANDEM_RECORD_SLOT_SIZE_;
		head->slot_count = capacity / TANDEM_RECORD_SLOT_SIZE_;
		if (head->slot_count < TANDEM_FEWEST_RECORD_SLOTS_)
			return 0;
	} else if (size & TANDEM_CALLS_BIT_) {
		head->kind = TANDEM_KIND_CALLS_;
		size = (size & ~TANDEM_CALLS_BIT_) + (uint32_t)sizeof(tandem_call_header_);
		head->slot_size = (uint32_t)tandem_round_up_(size, TANDEM_CALL_ALIGNMENT_);
		head->members[TANDEM_SENDERS] = head->members[TANDEM_RECEIVERS] = TANDEM_MANY;
	}

	head->slots_offset = sizeof(tandem_body_);
	bool shares_records = head->kind == TANDEM_KIND_RECORDS_ && head->members[TANDEM_RECEIVERS] > 1;
	for (uint32_t side = TANDEM_SENDERS; side <= TANDEM_RECEIVERS; side++) {
		if (head->members[side] == 1 && !shares_records)
			continue;
		head->marks_offset[side] = head->slots_offset;
		head->slots_offset +=
		        tandem_round_up_(head->slot_count * sizeof(tandem_atomic_), TANDEM_CHANNEL_ALIGNMENT);
	}
	return head->slots_offset + (size_t)head->slot_count * head->slot_size;
}

TANDEM_FUNCTION_ size_t tandem_body_size_(const tandem_channel_config *config)
{
	tandem_channel head;
	memset(&head, 0, sizeof(head));
	return tandem_measure_(&head, config);
}

/* Returns the bytes that such a channel takes, or 0 if the configuration is not valid. */
TANDEM_FUNCTION_ size_t tandem_channel_size(const tandem_channel_config *config)
{
	size_t bytes = tandem_body_size_(config);
	return bytes ? offsetof(tandem_channel, own_body) + bytes : 0;
}

/* Under a watchdog a sleeping kernel looks up often enough to show that it is well. */
TANDEM_FUNCTION_ void tandem_init_control_(tandem_control_ *control)
{
	const uint64_t looks_per_limit = 8, ns_per_ms = 1000000;
	const char *limit = getenv("TANDEM_WATCHDOG_MS");
	uint64_t limit_ms = limit ? (uint32_t)strtoul(limit, NULL, 10) : 0;
	uint64_t look_ns = limit_ms * ns_per_ms / looks_per_limit;
	control->version = TANDEM_CHANNEL_VERSION;
	control->state = limit_ms ? TANDEM_WATCHED_BIT_ : 0;
	control->longest_sleep_ns =
	        limit_ms && look_ns < TANDEM_LONGEST_SLEEP_NS_ ? (uint32_t)look_ns : TANDEM_LONGEST_SLEEP_NS_;
	control->spin_ns = TANDEM_DEFAULT_SPIN_NS_;
}

/* Makes the head of a valid configuration. `body` is NULL unless that lies in a file. */
TANDEM_FUNCTION_ tandem_channel *tandem_init_head_(void *memory, const tandem_channel_config *config, void *body)
{
	tandem_channel *channel = (tandem_channel *)memset(memory, 0, sizeof(tandem_channel));
	tandem_init_control_(&channel->control);
	tandem_measure_(channel, config);
	channel->control.is_shared = body != NULL;
	channel->body_offset = (uintptr_t)(body ? body : (void *)&channel->own_body) - (uintptr_t)channel;
	return channel;
}

/* The body's fixed part is zeroed. */
TANDEM_FUNCTION_ tandem_channel *tandem_init_body_(tandem_channel *channel)
{
	/* Positions wrap after the first lap, so that wrapping is not left to long runs. */
	uint32_t start = 0u - channel->slot_count;
	tandem_note_(TANDEM_NOTE_INIT_, tandem_offset_(channel, channel->body_offset + channel->slots_offset),
	             (uint64_t)channel->slot_count * channel->slot_size);
	for (uint32_t side = TANDEM_SENDERS; side <= TANDEM_RECEIVERS; side++) {
		tandem_gate_ gate = tandem_channel_gate_(channel, side);
		tandem_index_ *index = tandem_index_of_(gate, side);
		tandem_note_(TANDEM_NOTE_SIDE_, &index->position.low, 0);
		index->position.low = index->turn = start;
		index->position.eras = start >> TANDEM_ERA_BITS_;
		gate.common->members_left[side] = channel->own_body.common.members_left[side] = channel->members[side];
		tandem_atomic_ *marks = tandem_marks_(channel, gate, side);
		for (uint32_t slot = 0; marks && slot < channel->slot_count; slot++)
			marks[slot] = tandem_stamp_(start, false);
	}
	return channel;
}

/* Makes a channel in tandem_channel_size() bytes of fine-grained memory, aligned to TANDEM_CHANNEL_ALIGNMENT. No driver
 * knows of it, so waiters back off instead of being woken, and a kernel's fault does not reach them. Returns NULL if
 * the memory or the configuration is not valid. */
TANDEM_FUNCTION_ tandem_channel *tandem_channel_init(void *memory, const tandem_channel_config *config)
{
	if (!memory || (uintptr_t)memory % TANDEM_CHANNEL_ALIGNMENT || !tandem_body_size_(config))
		return NULL;
	return tandem_init_body_(tandem_init_head_(memory, config, NULL));
}

/* Makes a flag in sizeof(tandem_flag) bytes of your own, as tandem_channel_init() makes a channel. It starts at 0. */
TANDEM_FUNCTION_ tandem_flag *tandem_flag_init(void *memory)
{
	if (!memory || (uintptr_t)memory % TANDEM_CHANNEL_ALIGNMENT)
		return NULL;
	tandem_flag *flag = (tandem_flag *)memset(memory, 0, sizeof(tandem_flag));
	tandem_init_control_(&flag->control);
	return flag;
}

#endif
