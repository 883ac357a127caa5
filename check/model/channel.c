/* A commit counts as a write that nobody may follow, until a claim takes its place. */
#include "check/model/channel.h"

#include <stdlib.h>
#include <tandem/channel/checker.h>

#include "check/model/access.h"
#include "check/model/lock.h"
#include "check/model/race.h"
#include "check/model/report.h"
#include "util/table.h"

#define CURE_MEMBERS                                                                                                   \
	"Set `senders` or `receivers` in its configuration to the number that use that side, or to TANDEM_MANY."

/* Finding a seat takes as long as there are seats. */
#define MOST_SEATS 1024

/* A side, under the address of its position, has a seat for each member. A newcomer needs one that is empty, or whose
 * last use it knows. */
struct side {
	struct table_link link;
	uint32_t seat_count; /* 0 if the side is not checked */
	struct record *seats;
};

static struct table sides;
static bool host_tells;

/* A host that does not tell of its claims may have handed the span on. */
bool commit_forbids(struct record commit, const struct party *party)
{
	return host_tells || actor_of(commit.agent) == actor_of(party->agent);
}

static struct side *side_at(uintptr_t position)
{
	struct table_link *link = table_find(&sides, position);
	if (!link)
		table_insert(&sides, link = &NEW(struct side)->link, position);
	return container_of(link, struct side, link);
}

/* The address may have been another channel's. */
static void set_seats(struct side *side, uint32_t count)
{
	if (side->seat_count == count)
		return;
	free(side->seats);
	side->seat_count = count;
	side->seats = zeroed(count, sizeof(*side->seats));
}

static struct open_port *port_of(struct party *party, uintptr_t position)
{
	struct open_port *ports = sync_of(party)->ports;
	for (struct open_port *port = ports; port < ports + KEPT_PORTS; port++)
		if (port->position == position)
			return port;
	return NULL;
}

/* Opening a port acquires the last commit, which would hide that only luck put the two in order. */
static void note_open(struct party *party, uintptr_t position, uint64_t members)
{
	set_seats(side_at(position), members <= MOST_SEATS ? members : 0);
	struct open_port *port = port_of(party, position);
	if (!port)
		port = &party->sync->ports[party->sync->port_count++ % KEPT_PORTS];
	port->position = position;
	port->has_seat = false;
	clock_assign(&port->knew, party->knows[SPACE_GLOBAL]);
}

/* The latest that `newcomer` knows, which leaves the most to others. */
static struct record *find_seat(const struct side *side, const struct party *newcomer)
{
	struct record *best = NULL;
	for (struct record *seat = side->seats; seat < side->seats + side->seat_count; seat++) {
		if (seat->agent == newcomer->agent)
			return seat;
		if ((!seat->time || party_knows(newcomer, *seat, SPACE_GLOBAL)) && (!best || seat->time > best->time))
			best = seat;
	}
	return best;
}

static void report_crowd(const struct side *side, struct record use)
{
	struct record rival = side->seats[0];
	if (!report_is_new("channel", rival.site, use.site))
		return;
	report_begin(TAG_ERROR, "channel", "a side of a channel has more members than the %u that it is configured for",
	             side->seat_count);
	if (rival.time)
		report_deed(TAG_ACCESS, rival, "one port is used");
	report_deed(TAG_ACCESS, use, "another port is used");
	report_memory(allocation_at(side->link.key), side->link.key);
	report_end(CURE_MEMBERS);
}

static void note_use(struct party *party, struct record use, uintptr_t position, bool has_moved)
{
	const struct side *side = side_at(position);
	if (!side->seat_count)
		return;
	struct party newcomer = *party;
	struct open_port *port = port_of(party, position);
	if (port && !port->has_seat)
		newcomer.knows[SPACE_GLOBAL] = port->knew;
	if (port)
		port->has_seat = true;
	struct record *seat = find_seat(side, &newcomer);
	if (!seat || (side->seat_count == 1 && has_moved))
		report_crowd(side, use);
	if (seat)
		*seat = use;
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
	else if (note == TANDEM_NOTE_SIDE_)
		set_seats(side_at(address), 0);
	else if (note == TANDEM_NOTE_OPEN_)
		note_open(party, address, number);
	else if (note == TANDEM_NOTE_USE_)
		note_use(party, record_of(party, site), address,
		         __atomic_load_n((uint32_t *)address, __ATOMIC_RELAXED) != number);
	else if (note == TANDEM_NOTE_TRY_)
		note_use(party, record_of(party, site), address, false);
	else if (note == TANDEM_NOTE_LEAVE_ && !number)
		report_extra_member(record_of(party, site), address);
}
