#include "check/model/party.h"

#include "check/model/lock.h"

struct party unseen_host;
bool host_is_seen, has_unseen_kernels;
static struct list host_parties = LIST_INITIALIZER(host_parties);

struct sync_state *sync_of(struct party *party)
{
	return party->sync ? party->sync : (party->sync = NEW(struct sync_state));
}

void host_party_begin(struct party *party, struct clock *known)
{
	static unsigned thread_count;
	party->agent = actor_begin(known, (struct role){ .thread = ++thread_count });
	party_learn(party, known);
	list_append(&host_parties, &party->link);
}

struct clock *everything_of_host(void)
{
	static struct clock *everything;
	list_for_each (party, &host_parties, struct party, link)
		clock_join(&everything, party_publish(party, SPACE_GLOBAL));
	return everything;
}
