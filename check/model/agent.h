/* Who does something, and when.
 *
 * An actor is a host thread or a command. An agent is an actor, or a group of a launch, or a work-item of a group. A
 * clock that knows a launch or a group up to some time knows all its members up to then. Time is one counter for all,
 * which moves on with each release. */
#pragma once

#include "check/model/clock.h"
#include "check/model/site.h"

#define AGENT_ITEM_BITS 12
#define AGENT_MEMBER_BITS 42 /* the item's and the group's */
#define AGENT_BITS 56
#define MAX_GROUPS ((UINT64_C(1) << (AGENT_MEMBER_BITS - AGENT_ITEM_BITS)) - 1)
#define ITEM_COPIER ((1u << AGENT_ITEM_BITS) - 2) /* does a group's asynchronous copies */

extern uint64_t present;
/* Counts whatever may end someone's wait. */
extern uint64_t changes;

static inline uint64_t actor_of(uint64_t agent)
{
	return agent >> AGENT_MEMBER_BITS << AGENT_MEMBER_BITS;
}

static inline uint64_t group_of(uint64_t agent)
{
	return agent >> AGENT_ITEM_BITS << AGENT_ITEM_BITS;
}

static inline uint64_t group_agent(uint64_t actor, uint64_t index)
{
	return actor | (index % MAX_GROUPS + 1) << AGENT_ITEM_BITS;
}

static inline uint64_t item_agent(uint64_t group, unsigned index)
{
	return group | (index + 1);
}

static inline bool is_in_kernel(uint64_t agent)
{
	return agent != actor_of(agent);
}

static inline bool is_copier(uint64_t agent)
{
	return agent == item_agent(group_of(agent), ITEM_COPIER);
}

/* The narrowest scope that holds both. */
static inline enum scope scope_between(uint64_t a, uint64_t b)
{
	if (!is_in_kernel(a) || !is_in_kernel(b))
		return SCOPE_SYSTEM;
	return group_of(a) == group_of(b) ? SCOPE_GROUP : SCOPE_DEVICE;
}

/* One access. A time of 0 means none. */
struct record {
	uint64_t agent : AGENT_BITS, scope : 2, order : 3, is_commit : 1, is_for_sub_group : 1;
	uint64_t time : 64 - SITE_BITS, site : SITE_BITS;
};

/* Whether either atomic has the scope of a sub-group that the other is not in. */
static inline bool sub_group_parts(struct record a, struct record b)
{
	return (a.is_for_sub_group || b.is_for_sub_group) &&
	       (a.agent - 1) / HOST_SUB_GROUP_SIZE != (b.agent - 1) / HOST_SUB_GROUP_SIZE;
}

/* What an actor is, for reports. */
struct role {
	uint64_t since;
	unsigned thread;    /* its number, or 0 for a command */
	uint32_t site;      /* where a command was enqueued */
	const char *kernel; /* NULL for any other command */
	uint32_t dimensions, grid_size[3], group_size[3];
	uint64_t offset[3];
};

/* An actor takes the number of one that it knows to have ended, so clocks stay small. */
uint64_t actor_begin(const struct clock *known, struct role role);
/* Makes `known` tell that the actor has ended. */
void actor_end(uint64_t actor, struct clock **known);
/* NULL if it is too long ago. */
const struct role *role_at(uint64_t agent, uint64_t time);

void actor_set_oldest_group(uint64_t group);
bool group_has_ended(uint64_t group, uint64_t time);
