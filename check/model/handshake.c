/* One side is a store that changes a word from 0, and the first load of another word after it. Two sides match if each
 * loads what the other stores, and neither store happens before the other side's load.
 *
 * A side that waits until the other's flag is up comes to no harm from an old value. So a side counts only once it is
 * settled, by having gone on without looking again. Nor does it count if its next store is to the same word and does
 * not lower it: that is a counter, which the other side will read again. */
#include "check/model/handshake.h"

#include <stdlib.h>

#include "check/model/lock.h"
#include "check/model/race.h"
#include "check/model/report.h"

#define KEPT_SIDES 4096
#define LOADS_PER_STORE 2

struct side {
	uintptr_t stored, loaded;
	struct record store, load;
	struct clock *knew; /* before the load */
	enum scope fence;   /* of a seq_cst fence between the two */
	bool saw_down, looked_again, is_harmless, is_settled;
};

/* A party's last raising of a flag. */
struct handshake {
	struct side raised;
	uintptr_t seen_up; /* a flag of which no older value can be read any more */
	unsigned load_count;
	struct side *sides[LOADS_PER_STORE];
	struct handshake *earlier; /* one that no load has followed yet, as in Peterson's lock */
};

/* A side that finds its place taken displaces the older one. */
static struct side sides[KEPT_SIDES];

static struct side *place_of(uintptr_t stored, uintptr_t loaded)
{
	return &sides[(stored * 31 + loaded) * UINT64_C(0x9e3779b97f4a7c15) >> 32 & (KEPT_SIDES - 1)];
}

static bool is_sequential(const struct side *side, enum scope needed)
{
	return side->fence >= needed || (side->store.order == ORDER_SEQ_CST && side->load.order == ORDER_SEQ_CST);
}

static bool is_ordered(const struct side *first, const struct side *second)
{
	return first->store.agent == second->store.agent || clock_knows(second->knew, first->store);
}

static void report_side(const struct side *side)
{
	report_deed(TAG_ACCESS, side->store, "%s", describe_access(side->store));
	report_deed(TAG_ACCESS, side->load, "then %s", describe_access(side->load));
}

/* A kernel's loop that ended at its first look, because the flag was up, would have waited for it. */
static bool is_harmless(const struct side *side)
{
	return side->is_harmless ||
	       (!side->saw_down && !side->looked_again && sites[side->load.site].code.flags & SITE_WAITS);
}

static void settle(struct side *side)
{
	side->is_settled = true;
	const struct side *other = place_of(side->loaded, side->stored);
	if (!other->is_settled || other->stored != side->loaded || other->loaded != side->stored || is_harmless(side) ||
	    is_harmless(other) || is_ordered(side, other) || is_ordered(other, side))
		return;
	enum scope needed = scope_between(side->store.agent, other->store.agent);
	if ((is_sequential(side, needed) && is_sequential(other, needed)) ||
	    !report_is_new("seq-cst", side->load.site, other->load.site))
		return;
	report_begin(TAG_WARNING, "seq-cst",
	             "each side sets its own flag and then reads the other's, and both may read the old value");
	report_side(other);
	report_side(side);
	report_memory(allocation_at(side->stored), side->stored);
	report_end("Give all four memory_order_seq_cst, or put a seq_cst fence between the store and the load on both "
	           "sides.");
}

static bool is_still(const struct side *side, const struct handshake *handshake)
{
	return side->store.time == handshake->raised.store.time && !side->is_settled;
}

static void end(struct handshake **place)
{
	for (struct handshake *handshake; (handshake = *place); free(handshake)) {
		for (unsigned i = 0; i < handshake->load_count; i++)
			if (is_still(handshake->sides[i], handshake))
				settle(handshake->sides[i]);
		*place = handshake->earlier;
	}
}

void handshake_end(struct party *party)
{
	end(&party->sync->handshake);
}

static void note_load(struct handshake *handshake, const struct access *access, uint64_t value, struct clock *knew)
{
	bool is_known = access->address == handshake->raised.stored;
	for (unsigned i = 0; i < handshake->load_count; i++) {
		struct side *side = handshake->sides[i];
		if (!is_still(side, handshake))
			continue;
		side->looked_again |= sites[side->load.site].code.loop == sites[access->record.site].code.loop;
		side->is_harmless |=
		        side->saw_down && side->loaded == access->address && side->load.site == access->record.site;
		is_known |= side->loaded == access->address;
	}
	if (is_known || handshake->load_count == LOADS_PER_STORE)
		return;
	struct side *side = place_of(handshake->raised.stored, access->address);
	clock_assign(&side->knew, NULL);
	*side = handshake->raised;
	clock_assign(&side->knew, knew);
	side->loaded = access->address;
	side->load = access->record;
	side->saw_down = !value;
	side->is_harmless = value && access->address == handshake->seen_up;
	handshake->sides[handshake->load_count++] = side;
}

static void note_counting(const struct handshake *handshake)
{
	for (unsigned i = 0; i < handshake->load_count; i++)
		handshake->sides[i]->is_harmless |= is_still(handshake->sides[i], handshake);
}

void handshake_step(struct party *party, const struct access *access, uint64_t before, uint64_t after)
{
	/* Channels leave the fence out on purpose, and make up for it with short sleeps. */
	if (sites[access->record.site].is_ours)
		return;
	struct handshake *last = party->sync ? party->sync->handshake : NULL;
	if (before == after) {
		if (sites[access->record.site].code.operation == OPERATION_STORE)
			return;
		for (; last; last = last->earlier)
			note_load(last, access, before, party->knows[access->space]);
		party->seen_up = before ? access->address : party->seen_up;
		return;
	}
	if (last && last->raised.stored == access->address && before && after)
		note_counting(last);
	if (last && (last->load_count || last->raised.stored == access->address))
		handshake_end(party);
	else if (last && !before)
		end(&last->earlier);
	if (before)
		return;
	struct handshake *handshake = NEW(struct handshake);
	handshake->raised = (struct side){ .stored = access->address, .store = access->record };
	handshake->seen_up = party->seen_up;
	handshake->earlier = sync_of(party)->handshake;
	party->sync->handshake = handshake;
}

void handshake_fence(struct party *party, struct fence fence)
{
	for (struct handshake *handshake = party->sync->handshake; handshake; handshake = handshake->earlier)
		handshake->raised.fence = MAX(handshake->raised.fence, fence.record.scope);
}

void handshakes_settle(void)
{
	for (struct side *side = sides; side < sides + KEPT_SIDES; side++)
		if (side->stored && !side->is_settled)
			settle(side);
}
