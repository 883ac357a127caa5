#include "sim/cp/doorbell.h"

#include <inttypes.h>

#define MARK UINT64_C(0xd00be11dd00be11d)
#define DWORDS_PER_PACKET (PACKET_BYTES / sizeof(uint32_t))

void doorbell_arm_page(void *page)
{
	host_fill(page, MARK, all_doorbells_bytes());
}

static bool take_value(uint8_t *doorbell, uint64_t *value)
{
	uint64_t mark = doorbell_bytes() == sizeof(uint64_t) ? MARK : (uint32_t)MARK;
	do {
		*value = host_load(doorbell, doorbell_bytes());
	} while (*value != mark && !host_compare_exchange(doorbell, doorbell_bytes(), *value, mark));
	return *value != mark;
}

void doorbell_arm(struct queue *queue)
{
	uint64_t stale;
	take_value(queue->doorbell, &stale);
}

static void accept_last_index(struct queue *queue, uint64_t value, uint64_t write_index)
{
	struct site site = queue_site(queue);
	if (value >> 32 == MARK >> 32)
		report_error(RULE_DOORBELL, &site, "the doorbell was written with 32 bits; this chip's has 64");
	else if (value >= write_index)
		report_error(RULE_DOORBELL, &site,
		             "the doorbell was rung with %" PRIu64 " while the write index is %" PRIu64
		             "; it takes the index of the last packet",
		             value, write_index);
	queue->rung_limit = write_index;
}

/* The upper half of a 64-bit store lands in the next doorbell, which only shows if no queue has that one. */
static void check_legacy_width(struct queue *queue)
{
	list_for_each (other, &queue->gpu->queues, struct queue, link)
		if (other->id == queue->id + 1)
			return;
	struct site site = queue_site(queue);
	uint64_t spill;
	if (queue->id + 1 < DOORBELLS_PER_PROCESS && take_value(queue->doorbell + sizeof(uint32_t), &spill))
		report_error(RULE_DOORBELL, &site, "the doorbell was written with 64 bits; this chip's has 32");
}

/* The value is the write index or, if another producer has moved that since, lies a little behind it. */
static void accept_legacy(struct queue *queue, uint32_t value, uint64_t write_index)
{
	check_legacy_width(queue);
	uint64_t behind = (uint32_t)(write_index - value);
	bool is_well_formed = true;
	if (session.chip->doorbell == DOORBELL_DWORD_OFFSET) {
		uint32_t slots = queue->ring_bytes / PACKET_BYTES;
		is_well_formed = value % DWORDS_PER_PACKET == 0 && value / DWORDS_PER_PACKET < slots;
		behind = (write_index - value / DWORDS_PER_PACKET) % slots;
	}
	if (is_well_formed && write_index > queue->rung_limit && behind < write_index - queue->rung_limit) {
		queue->rung_limit = write_index - behind;
		return;
	}
	struct site site = queue_site(queue);
	report_error(
	        RULE_DOORBELL, &site,
	        "the doorbell was rung with %u after packet count %" PRIu64
	        ", and max_legacy_doorbell_dispatch_id_plus_1 is %" PRIu64 "; it takes %s, and must only go forward",
	        value, queue->rung_limit, write_index,
	        session.chip->doorbell == DOORBELL_NEXT_INDEX ? "that field's value"
	                                                      : "16 times that field modulo twice the ring's size");
	queue->rung_limit = MAX(queue->rung_limit, write_index);
}

bool doorbell_poll(struct queue *queue)
{
	uint64_t value, write_index;
	if (!take_value(queue->doorbell, &value) || session_injects(INJECT_LOST_DOORBELLS))
		return false;
	queue->ring_overdue_ns = 0;
	if (!queue->structure && !queue_find_structure(queue))
		queue->failed = true;
	if (queue->failed || !queue_read(queue, queue->write_index_address, &write_index, sizeof(write_index)))
		return true;
	if (session.chip->doorbell == DOORBELL_LAST_INDEX)
		accept_last_index(queue, value, write_index);
	else
		accept_legacy(queue, (uint32_t)value, write_index);
	return true;
}
