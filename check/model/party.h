/* What one host thread, transfer or work-item knows: all that happens before its next step. */
#pragma once

#include "check/model/agent.h"
#include "util/list.h"

/* OpenCL has one order of happening before for each. */
enum space {
	SPACE_GLOBAL,
	SPACE_LOCAL,
	SPACES
};

/* Knowledge on its way from releases to acquires. That of global memory is kept by the scope that it reaches. That of
 * local memory never leaves the group, and takes the place of SCOPE_ITEM. */
#define CARGO_LOCAL SCOPE_ITEM

struct cargo {
	struct clock *clocks[SCOPES];
};

struct fence {
	struct record record;
	unsigned flags;
};

#define KEPT_PORTS 4

/* A port of a channel, and what its party knew when it opened it. */
struct open_port {
	uintptr_t position;
	struct clock *knew;
	bool has_seat;
};

/* What only a party that uses atomics or fences has. */
struct sync_state {
	struct cargo fenced;          /* what its relaxed stores release */
	struct cargo pending[SPACES]; /* what its relaxed loads, of an object in that space, leave for a fence */
	struct fence last_release, last_acquire;
	struct handshake *handshake;
	struct open_port ports[KEPT_PORTS];
	unsigned port_count;
};

struct party {
	uint64_t agent;
	struct clock *knows[SPACES];
	/* Of a work-item: what its launch knew at the start, and when its launch and its group started. */
	const struct clock *launch_knows;
	uint64_t since[SPACES];
	struct sync_state *sync;
	uintptr_t seen_up; /* the last atomic that it found not to be 0 */
	struct list link;  /* of the host's */
};

static inline struct record record_of(const struct party *party, uint32_t site)
{
	return (struct record){ .agent = party->agent, .time = present, .site = site };
}

static inline bool clock_knows(const struct clock *clock, struct record record)
{
	if (clock_get(clock, actor_of(record.agent)) >= record.time)
		return true;
	if (!is_in_kernel(record.agent))
		return false;
	return (!is_copier(record.agent) && clock_get(clock, group_of(record.agent)) >= record.time) ||
	       clock_get(clock, record.agent) >= record.time;
}

static inline bool party_knows(const struct party *party, struct record record, enum space space)
{
	if (record.agent == party->agent)
		return true;
	/* Local memory was an ended group's before, and the number of the actor an ended command's. */
	if (record.time < party->since[space] &&
	    (space == SPACE_LOCAL || actor_of(record.agent) == actor_of(party->agent)))
		return true;
	return clock_knows(party->knows[space], record);
}

/* Adds the party's own past to what it knows, and returns that for others to learn. */
static inline struct clock *party_publish(struct party *party, enum space space)
{
	clock_set(&party->knows[space], party->agent, present++);
	return party->knows[space];
}

static inline void party_learn(struct party *party, struct clock *clock)
{
	clock_join(&party->knows[SPACE_GLOBAL], clock);
}

/* A host that was not built with -fsanitize=thread is one party, of which only the OpenCL calls are seen. It is taken
 * to acquire all that it could, and to have released all that it knows wherever a value changes unseen. */
extern struct party unseen_host;
extern bool host_is_seen;
/* Whether a kernel has run that has no hooks. */
extern bool has_unseen_kernels;

struct sync_state *sync_of(struct party *party); /* makes it if need be */

void host_party_begin(struct party *party, struct clock *known);
/* All that the host's threads have done and know, for what follows in a way that the checker cannot see. */
struct clock *everything_of_host(void);
