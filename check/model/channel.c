/* A commit counts as a write that nobody may follow, until a claim takes its place. */
#include "check/model/channel.h"

#include <tandem/channel/checker.h>

#include "check/model/access.h"
#include "check/model/lock.h"
#include "check/model/race.h"
#include "check/model/report.h"
#include "util/table.h"

#define CURE_MEMBERS                                                                                                   \
	"Set `senders` or `receivers` in its configuration to the number that use that side, or to TANDEM_MANY."

/* A side with one member, under the address of its position. */
struct lone_side {
	struct table_link link;
	struct record last_use;
};

static struct table lone_sides;
static bool host_tells;

/* A host that does not tell of its claims may have handed the span on. */
bool commit_forbids(struct record commit, const struct party *party)
{
	return host_tells || actor_of(commit.agent) == actor_of(party->agent);
}

static struct lone_side *side_at(uintptr_t position)
{
	struct table_link *link = table_find(&lone_sides, position);
	if (!link)
		table_insert(&lone_sides, link = &NEW(struct lone_side)->link, position);
	return container_of(link, struct lone_side, link);
}

/* Opening a port acquires the last commit, which would hide that only luck put the two in order. */
static void note_open(struct party *party, uintptr_t position)
{
	struct record last = side_at(position)->last_use;
	if (last.time && !party_knows(party, last, SPACE_GLOBAL)) {
		sync_of(party)->shared_side = position;
		party->sync->rival = last;
	} else if (party->sync && party->sync->shared_side == position) {
		party->sync->shared_side = 0;
	}
}

static void note_use(struct party *party, struct record use, uintptr_t position, uint32_t expected)
{
	struct lone_side *side = side_at(position);
	struct record rival = side->last_use;
	side->last_use = use;
	if (party->sync && party->sync->shared_side == position)
		rival = party->sync->rival;
	else if (__atomic_load_n((uint32_t *)position, __ATOMIC_RELAXED) == expected &&
	         (!rival.time || party_knows(party, rival, SPACE_GLOBAL)))
		return;
	if (!report_is_new("channel", rival.site, use.site))
		return;
	report_begin(TAG_ERROR, "channel", "a side of a channel that is configured for one member has several");
	if (rival.time)
		report_deed(TAG_ACCESS, rival, "one port is used");
	report_deed(TAG_ACCESS, use, "another port is used");
	report_memory(allocation_at(position), position);
	report_end(CURE_MEMBERS);
}

static void report_extra_member(struct record leave, uintptr_t address)
{
	if (!report_is_new("channel", leave.site, 0))
		return;
	report_begin(TAG_ERROR, "channel", "more members are done with a channel than it is configured for");
	report_deed(TAG_ACCESS, leave, "one too many is done");
	report_memory(allocation_at(address), address);
	report_end(CURE_MEMBERS);
}

static void note_span(struct party *party, uint32_t site, bool commits, uintptr_t address, size_t bytes)
{
	if (!bytes || !shadow_is_watched(address))
		return;
	struct access access =
	        access_to(party, site_variant(site, commits ? DEED_COMMIT : DEED_CLAIM, OPERATION_WRITE, SITE_CARRIES),
	                  ACCESS_WRITE, address, bytes, allocation_at(address));
	access.record.is_commit = commits;
	shadow_access(&access, commits ? race_report : NULL);
}

void channel_note(struct party *party, uint32_t site, unsigned note, uintptr_t address, uint64_t number)
{
	host_tells |= !is_in_kernel(party->agent);
	if (note <= TANDEM_NOTE_COMMIT_)
		note_span(party, site, note == TANDEM_NOTE_COMMIT_, address, number);
	else if (note == TANDEM_NOTE_OPEN_)
		note_open(party, address);
	else if (note == TANDEM_NOTE_USE_)
		note_use(party, record_of(party, site), address, number);
	else if (note == TANDEM_NOTE_LEAVE_ && !number)
		report_extra_member(record_of(party, site), address);
}
