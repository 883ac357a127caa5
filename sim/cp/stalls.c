#include "sim/cp/stalls.h"

#include <inttypes.h>

#include "sim/cp/group.h"

/* Fewer may be left over from a loop that has ended. */
#define REPEATS_OF_A_SPIN 1000

static bool explain_spin(struct group *group, const struct watch *watch)
{
	if (watch->repeats < REPEATS_OF_A_SPIN || watch->stale_sightings)
		return false;
	const struct page *page = page_table_translate(&group->gpu->memory.table, watch->address, PAGE_READABLE);
	bool is_coarse = page && (page->flags & PAGE_COARSE);
	if (!is_coarse && !watch->once_changed_it)
		return false;

	struct site site = group_site(group, watch->pc);
	site.address = watch->address;
	if (watch->once_changed_it)
		report_warning(RULE_PROGRESS, &site,
		               "a wave seems to wait for a lock that it took itself: its lanes run in lockstep, so the "
		               "holder cannot go on; release the lock inside the loop, or let one lane take it");
	else
		report_warning(RULE_STALE_DATA, &site,
		               "a kernel spins on coarse-grained memory, where it and the host do not see each other's "
		               "writes while it runs; " FINE_GRAINED_CURE);
	return true;
}

static bool explain_group(struct group *group)
{
	for (const struct wave *wave = group->waves; wave < group->waves + group->wave_count; wave++)
		for (size_t i = 0; i < WATCHES_PER_WAVE && !wave->is_done; i++)
			if (explain_spin(group, &wave->watches[i]))
				return true;
	return false;
}

static void explain_full_gpu(const struct queue *queue)
{
	struct dispatch *dispatch = queue->blocking ? queue->blocking->dispatch : NULL;
	if (!dispatch || !dispatch->is_prepared || queue->paused || queue->failed)
		return;
	struct site site = dispatch_site(dispatch);
	report_warning(RULE_PROGRESS, &site,
	               "all %u resident work-groups are waiting, and %" PRIu64
	               " more cannot start until one ends; a group must not wait for one that may not be resident",
	               queue->gpu->group_count, dispatch->group_count - dispatch->launched_groups);
}

void stalls_explain(struct gpu *gpu)
{
	list_for_each (group, &gpu->groups, struct group, link)
		if (explain_group(group))
			break;
	list_for_each (queue, &gpu->queues, struct queue, link)
		explain_full_gpu(queue);
}

static void explain_missing_ring(const struct queue *queue)
{
	struct site site = queue_site(queue);
	site.has_packet = true;
	site.packet = queue->next_index;
	report_warning(RULE_DOORBELL, &site,
	               "a packet lies ready, but the doorbell has not been rung since its header was written");
}

void stalls_watch_doorbells(struct gpu *gpu, uint64_t now_ns)
{
	list_for_each (queue, &gpu->queues, struct queue, link) {
		if (!packets_await_doorbell(queue)) {
			queue->ring_overdue_ns = 0;
		} else if (!queue->ring_overdue_ns) {
			queue->ring_overdue_ns = now_ns + STUCK_NS;
		} else if (now_ns >= queue->ring_overdue_ns) {
			queue->ring_overdue_ns = NO_DEADLINE;
			explain_missing_ring(queue);
		}
	}
}
