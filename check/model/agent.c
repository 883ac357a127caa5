#include "check/model/agent.h"

#include "check/model/lock.h"

#define MAX_ACTORS (1u << (AGENT_BITS - AGENT_MEMBER_BITS))
/* Beyond this, numbers are taken over from ended actors that are not known, whose races with the new one go unseen. */
#define USUAL_ACTORS 512
#define KEPT_ROLES 64

struct actor {
	uint64_t ended; /* 0 while it runs */
	uint64_t oldest_group;
	uint64_t role_count;
	struct role roles[KEPT_ROLES];
};

uint64_t present = 1, changes;
static struct actor *actors[MAX_ACTORS];
static uint64_t actor_count = 1;

static struct actor *actor_at(uint64_t agent)
{
	return actors[agent >> AGENT_MEMBER_BITS];
}

static uint64_t free_number(const struct clock *known)
{
	uint64_t oldest = 0;
	for (uint64_t i = 1; i < actor_count; i++) {
		if (!actors[i]->ended)
			continue;
		if (clock_get(known, i << AGENT_MEMBER_BITS) >= actors[i]->ended)
			return i;
		if (!oldest || actors[i]->ended < actors[oldest]->ended)
			oldest = i;
	}
	if (oldest && actor_count >= USUAL_ACTORS)
		return oldest;
	actors[actor_count] = must_exist(actor_count + 1 < MAX_ACTORS ? NEW(struct actor) : NULL);
	return actor_count++;
}

uint64_t actor_begin(const struct clock *known, struct role role)
{
	uint64_t agent = free_number(known) << AGENT_MEMBER_BITS;
	struct actor *actor = actor_at(agent);
	role.since = ++present;
	actor->ended = actor->oldest_group = 0;
	actor->roles[actor->role_count++ % KEPT_ROLES] = role;
	return agent;
}

void actor_end(uint64_t actor, struct clock **known)
{
	clock_forget(known, actor, AGENT_MEMBER_BITS);
	clock_set(known, actor, actor_at(actor)->ended = present++);
	changes++;
}

const struct role *role_at(uint64_t agent, uint64_t time)
{
	const struct actor *actor = actor_at(agent);
	for (uint64_t age = 1; actor && age <= MIN(actor->role_count, KEPT_ROLES); age++) {
		const struct role *role = &actor->roles[(actor->role_count - age) % KEPT_ROLES];
		if (role->since <= time)
			return role;
	}
	return NULL;
}

void actor_set_oldest_group(uint64_t group)
{
	actor_at(group)->oldest_group = group;
}

bool group_has_ended(uint64_t group, uint64_t time)
{
	const struct actor *actor = actor_at(group);
	return actor->ended || group < actor->oldest_group || time < role_at(group, present)->since;
}
