/* Telling a work-item that waits from one that works. Work touches memory that was not touched lately, and waiting
 * reads the same value from the same place again and again. */
#include "check/kernel/run.h"
#include "check/model/report.h"
#include "util/clock.h"

#define RECENT_BITS 9
#define POLLS_OF_A_TIMEOUT 500

/* Two ways for each hash, or two places of one loop could drive each other out for ever. */
static THREAD_LOCAL uint64_t (*recent)[2];

static bool is_new(uint64_t key)
{
	if (unlikely(!recent))
		recent = zeroed(1 << RECENT_BITS, sizeof(*recent));
	uint64_t *ways = recent[key * UINT64_C(0x9e3779b97f4a7c15) >> (64 - RECENT_BITS)];
	if (ways[0] == key || ways[1] == key)
		return false;
	ways[1] = ways[0];
	ways[0] = key;
	return true;
}

void note_work(struct run *run, uintptr_t address)
{
	run->progress += is_new(address);
}

void note_poll(struct item *item, struct poll poll)
{
	struct run *run = item->group->run;
	if (is_new(~poll.address + poll.value * UINT64_C(0xff51afd7ed558ccd))) {
		item->fruitless_polls = 0;
		run->progress++;
		return;
	}
	/* One in a loop of its own function says more than one that is not. */
	if (!item->fruitless_polls++ || sites[poll.record.site].code.loop || !sites[item->poll.record.site].code.loop)
		item->poll = poll;
	run->has_polled = true;
	model_give_way();
	if (item->fruitless_polls % run->patience == 0)
		item_stop(ITEM_POLLING);
}

/* A lock whose holder is parked is never released, and a bound on the loop only hides that. */
static void report_lock_in_wave(const struct item *item, uint32_t loop)
{
	const struct poll *poll = &item->poll;
	const struct item *holder = parked_lane(item, loop);
	if (!holder || poll->last_store.agent != holder->party.agent || sites[poll->record.site].is_ours ||
	    sites[poll->record.site].code.loop != loop)
		return;
	model_lock();
	if (report_is_new("hang", poll->record.site, 0)) {
		report_begin(TAG_ERROR, "hang",
		             "a work-item gives up waiting for a lock that a lane of its own wave holds");
		report_deed(TAG_ACCESS, poll->record, "%s, again and again,", describe_access(poll->record));
		report_deed(TAG_NOTE, poll->last_store, "the lock was taken");
		report_end(CURE_LOCK_IN_WAVE);
	}
	model_unlock();
}

void hook_leave_loop(uint64_t site)
{
	struct item *item = this_run->item;
	if (item->fruitless_polls >= POLLS_OF_A_TIMEOUT)
		report_lock_in_wave(item, site);
	item->site = site;
	if (item->group->item_count > 1)
		item_stop(ITEM_PARKED);
}

void hook_sleep(uint64_t ns)
{
	for (uint64_t end = ns ? deadline_after_ns(ns) : 0; end && clock_now_ns() < end;)
		item_stop(ITEM_POLLING);
}

uint32_t hook_doze(const uint32_t *word, uint64_t is_shared, uint64_t seen, uint64_t ns)
{
	this_run->progress += is_shared; /* another process may end the wait */
	uint64_t start = clock_now_ns(), slept = 0;
	for (; slept < ns && __atomic_load_n(word, __ATOMIC_RELAXED) == seen; slept = clock_now_ns() - start)
		item_stop(ITEM_POLLING);
	return MIN(slept, ns);
}

static void describe_poller(struct stall *stall, const struct item *item, const struct item *parked)
{
	const struct group *group = item->group;
	stall->poll = item->poll.record;
	stall->last_store = item->poll.last_store;
	stall->address = item->poll.address;
	stall->is_local = group_holds(group, item->poll.address);
	stall->value = item->poll.value;
	if (parked)
		stall->parked = record_of(&parked->party, group->run->first_site + parked->site);
	stall->lanes_behind = 0;
	for (const struct item *other = group->items; other < group->items + group->item_count; other++) {
		if (other->state == ITEM_AT_BARRIER)
			stall->at_barrier = record_of(&other->party, other->site);
		stall->lanes_behind +=
		        other->state == ITEM_BEHIND && (other - group->items) / group->run->wave_lanes ==
		                                               (item - group->items) / group->run->wave_lanes;
	}
}

void describe_stall(struct stall *stall, const struct group *groups)
{
	for (const struct group *group = groups; group; group = group->next) {
		for (const struct item *item = group->items; item < group->items + group->item_count; item++) {
			if (item->state == ITEM_BEHIND || item->state > ITEM_POLLING || !item->poll.record.time)
				continue;
			const struct item *parked = parked_lane(item, sites[item->poll.record.site].code.loop);
			if (!stall->poll.time || (parked && !stall->parked.time))
				describe_poller(stall, item, parked);
		}
	}
}
