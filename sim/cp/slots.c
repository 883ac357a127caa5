#include "sim/cp/slots.h"

#include "sim/cp/doorbell.h"
#include "sim/cp/preemption.h"
#include "sim/cp/scheduler.h"
#include "util/clock.h"

#define TURN_NS (5 * NS_PER_MS)

static void connect(struct queue *queue, uint64_t now_ns)
{
	queue->has_slot = true;
	queue->slot_changed_ns = now_ns;
	queue->gpu->taken_slots++;
	queue_copy_fields(queue);
}

static void disconnect(struct queue *queue, uint64_t now_ns)
{
	queue->gpu->taken_slots -= queue->has_slot;
	queue->has_slot = false;
	queue->slot_changed_ns = now_ns;
}

void slots_admit(struct queue *queue)
{
	struct counts *counts = &queue->gpu->counts;
	uint32_t slots = chip_hardware_queues(session.chip);
	counts->created_queues++;
	if (++counts->queues == slots + 1 && counts->most_queues == slots)
		report_warning(RULE_QUEUE_SLOTS, NULL,
		               "the process has more queues than the %u that %s runs at once, so they take turns",
		               slots, session.chip->name);
	counts->most_queues = MAX(counts->most_queues, counts->queues);
	if (queue->gpu->taken_slots < slots)
		connect(queue, clock_now_ns());
}

void slots_release(struct queue *queue)
{
	queue->gpu->counts.queues--;
	disconnect(queue, 0);
}

static bool has_work(const struct queue *queue)
{
	return !queue->paused && !queue->failed && (queue->packet_count || queue->next_index < queue->rung_limit);
}

static bool is_first_in_line(const struct queue *queue)
{
	list_for_each (other, &queue->gpu->queues, struct queue, link)
		if (!other->has_slot && has_work(other) && other->slot_changed_ns < queue->slot_changed_ns)
			return false;
	return true;
}

/* An idle queue, or else the one whose turn has been over for longest. Waves that cannot be saved keep their slot. */
static struct queue *choose_victim(struct gpu *gpu, uint64_t now_ns)
{
	struct queue *victim = NULL;
	list_for_each (queue, &gpu->queues, struct queue, link) {
		if (!queue->has_slot || (!session_has_cwsr() && scheduler_holds_waves_of(queue)))
			continue;
		if (!has_work(queue))
			return queue;
		if (queue->slot_changed_ns + TURN_NS <= now_ns &&
		    (!victim || queue->slot_changed_ns < victim->slot_changed_ns))
			victim = queue;
	}
	return victim;
}

bool slots_contend(struct queue *queue, uint64_t now_ns)
{
	doorbell_poll(queue);
	if (!has_work(queue) || !is_first_in_line(queue))
		return false;
	if (queue->gpu->taken_slots == chip_hardware_queues(session.chip)) {
		struct queue *victim = choose_victim(queue->gpu, now_ns);
		if (!victim)
			return false;
		preempt_by_saving(victim);
		disconnect(victim, now_ns);
	}
	connect(queue, now_ns);
	return true;
}
