/* A location carries the cargo of its release sequence. A release loads it for each scope up to its own, and an acquire
 * unloads it for each scope up to its own, so the two connect only if each one's scope holds the other party.
 *
 * An atomic carries knowledge of the space that it lies in. It carries the other too if both sides are seq_cst, or are
 * fences with both flags. */
#include "check/model/atomic.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "check/model/access.h"
#include "check/model/handshake.h"
#include "check/model/lock.h"
#include "check/model/race.h"
#include "check/model/report.h"
#include "util/table.h"

#define BOTH_FENCES (FENCE_LOCAL | FENCE_GLOBAL)
#define SEVERAL_AGENTS UINT64_MAX

/* The part of a location's cargo that stays within one group. */
struct group_cargo {
	struct group_cargo *next;
	uint64_t group, time;
	struct clock *clocks[SCOPE_GROUP + 1];
};

struct location {
	struct table_link link;
	struct clock *device, *system;
	struct group_cargo *groups;
	uint64_t releaser; /* the agent that all the cargo is from */
	uint64_t value;
	struct record last_step;
	uint64_t poller;                   /* the agent that last loaded a value which it had loaded before */
	bool has_just_changed, is_kernels; /* the latter: one has used it */
	struct handover last_store;        /* and the last load of it */
};

static struct table locations;
/* What code without hooks may have acquired, such as another process. */
static struct clock *known_outside;

static struct location *location_at(uintptr_t key, bool creates)
{
	struct table_link *link = table_find(&locations, key);
	if (!link && creates)
		table_insert(&locations, link = &NEW(struct location)->link, key);
	return link ? container_of(link, struct location, link) : NULL;
}

static void clear_clocks(struct clock **clocks, unsigned count)
{
	for (unsigned i = 0; i < count; i++)
		clock_assign(&clocks[i], NULL);
}

static void remove_group(struct group_cargo **place)
{
	struct group_cargo *cargo = *place;
	*place = cargo->next;
	clear_clocks(cargo->clocks, ARRAY_SIZE(cargo->clocks));
	free(cargo);
}

static struct group_cargo *cargo_of_group(struct location *location, uint64_t group, bool creates)
{
	struct group_cargo **place = &location->groups;
	while (*place) {
		if (group_has_ended((*place)->group, (*place)->time))
			remove_group(place);
		else if ((*place)->group == group)
			return *place;
		else
			place = &(*place)->next;
	}
	if (creates)
		*(*place = NEW(struct group_cargo)) = (struct group_cargo){ .group = group, .time = present };
	return *place;
}

/* The host takes part only in the scope of the system. NULL where there is nothing, and nothing is to be made. */
static struct clock **hold_of(struct location *location, uint64_t agent, enum scope level, bool creates)
{
	if (level == SCOPE_SYSTEM)
		return &location->system;
	if (!is_in_kernel(agent))
		return NULL;
	if (level == SCOPE_DEVICE)
		return &location->device;
	struct group_cargo *cargo = cargo_of_group(location, group_of(agent), creates);
	return cargo ? &cargo->clocks[level] : NULL;
}

static enum space space_of_level(enum scope level)
{
	return level == CARGO_LOCAL ? SPACE_LOCAL : SPACE_GLOBAL;
}

static bool acquires(enum order order)
{
	return order != ORDER_RELAXED && order != ORDER_RELEASE;
}

static bool releases(enum order order)
{
	return order >= ORDER_RELEASE;
}

static void load_cargo(struct location *location, uint64_t agent, enum scope level, struct clock *clock)
{
	struct clock **hold = clock ? hold_of(location, agent, level, true) : NULL;
	if (!hold)
		return;
	clock_join(hold, clock);
	location->releaser = !location->releaser || location->releaser == agent ? agent : SEVERAL_AGENTS;
	if (level == SCOPE_SYSTEM)
		clock_join(host_is_seen ? &known_outside : &unseen_host.knows[SPACE_GLOBAL], clock);
}

/* Returns how far it released the space that it lies in. */
static enum scope release(struct party *party, struct location *location, enum space space, enum order order,
                          enum scope scope)
{
	const struct sync_state *sync = party->sync;
	bool bridges = order == ORDER_SEQ_CST && is_in_kernel(party->agent);
	enum scope reach = SCOPE_ITEM;
	for (enum space other = 0; other < SPACES && releases(order); other++)
		if (other == space || bridges)
			party_publish(party, other);
	for (enum scope level = 0; scope > SCOPE_ITEM && level <= scope; level++) {
		bool is_own = space_of_level(level) == space;
		struct clock *clock = NULL;
		if (releases(order) && (is_own || bridges))
			clock = party->knows[space_of_level(level)];
		else if (sync && (is_own || sync->last_release.flags == BOTH_FENCES))
			clock = sync->fenced.clocks[level];
		load_cargo(location, party->agent, level, clock);
		if (clock && is_own)
			reach = MAX(level, SCOPE_GROUP);
	}
	return reach;
}

static void acquire(struct party *party, struct location *location, enum space space, enum order order,
                    enum scope scope)
{
	/* The widest first, since it mostly holds the others. */
	for (int level = scope; scope > SCOPE_ITEM && level >= 0; level--) {
		struct clock **hold = hold_of(location, party->agent, level, false);
		if (!hold || !*hold)
			continue;
		if (acquires(order) && (space_of_level(level) == space || order == ORDER_SEQ_CST))
			clock_join(&party->knows[space_of_level(level)], *hold);
		else
			clock_join(&sync_of(party)->pending[space].clocks[level], *hold);
	}
}

static void end_release_sequence(struct location *location)
{
	clock_assign(&location->device, NULL);
	clock_assign(&location->system, NULL);
	while (location->groups)
		remove_group(&location->groups);
	location->releaser = 0;
}

static uint64_t truncated(uint64_t value, size_t bytes)
{
	return bytes < sizeof(value) ? value & ((UINT64_C(1) << bytes * 8) - 1) : value;
}

static int64_t with_sign(uint64_t value, size_t bytes)
{
	unsigned unused = 64 - bytes * 8;
	return (int64_t)(value << unused) >> unused;
}

/* A NaN loses against any number. */
#define RETURN_FLOAT_RESULT(type)                                                                                      \
	do {                                                                                                           \
		type old, other, result;                                                                               \
		memcpy(&old, &before, sizeof(type));                                                                   \
		memcpy(&other, &operand, sizeof(type));                                                                \
		bool keeps_old =                                                                                       \
		        isnan((double)other) || (operation == OPERATION_FLOAT_MIN ? old <= other : old >= other);      \
		result = operation == OPERATION_FLOAT_ADD        ? old + other                                         \
		         : operation == OPERATION_FLOAT_SUBTRACT ? old - other                                         \
		         : keeps_old                             ? old                                                 \
		                                                 : other;                                              \
		memcpy(&before, &result, sizeof(type));                                                                \
		return before;                                                                                         \
	} while (0)

static uint64_t float_result_of(uint64_t before, uint64_t operand, size_t bytes, enum operation operation)
{
	if (bytes == sizeof(double))
		RETURN_FLOAT_RESULT(double);
	if (bytes == sizeof(float))
		RETURN_FLOAT_RESULT(float);
	RETURN_FLOAT_RESULT(_Float16);
}

static uint64_t result_of(uint64_t before, size_t bytes, const struct atomic *atomic)
{
	uint64_t operand = truncated(atomic->operand, bytes);
	bool is_less = with_sign(operand, bytes) < with_sign(before, bytes);
	switch (atomic->operation) {
	case OPERATION_LOAD:
		return before;
	case OPERATION_COMPARE_EXCHANGE:
		return before == truncated(atomic->expected, bytes) ? operand : before;
	case OPERATION_ADD:
		return truncated(before + operand, bytes);
	case OPERATION_SUBTRACT:
		return truncated(before - operand, bytes);
	case OPERATION_AND:
		return before & operand;
	case OPERATION_OR:
		return before | operand;
	case OPERATION_XOR:
		return before ^ operand;
	case OPERATION_NAND:
		return truncated(~(before & operand), bytes);
	case OPERATION_MIN:
		return is_less ? operand : before;
	case OPERATION_MAX:
		return is_less ? before : operand;
	case OPERATION_UNSIGNED_MIN:
		return MIN(before, operand);
	case OPERATION_UNSIGNED_MAX:
		return MAX(before, operand);
	case OPERATION_FLOAT_ADD:
	case OPERATION_FLOAT_SUBTRACT:
	case OPERATION_FLOAT_MIN:
	case OPERATION_FLOAT_MAX:
		return float_result_of(before, operand, bytes, atomic->operation);
	default:
		return operand;
	}
}

/* With real atomics, since code that the checker does not see may use the same word. */
#define PERFORM(type)                                                                                                  \
	do {                                                                                                           \
		type before = __atomic_load_n((type *)address, __ATOMIC_SEQ_CST), after;                               \
		while ((after = result_of(before, bytes, atomic)) != before &&                                         \
		       !__atomic_compare_exchange_n((type *)address, &before, after, false, __ATOMIC_SEQ_CST,          \
		                                    __ATOMIC_SEQ_CST))                                                 \
			continue;                                                                                      \
		return before;                                                                                         \
	} while (0)

uint64_t atomic_perform(void *address, size_t bytes, const struct atomic *atomic)
{
	// NOLINTBEGIN(bugprone-macro-parentheses)
	switch (bytes) {
	case sizeof(uint8_t):
		PERFORM(uint8_t);
	case sizeof(uint16_t):
		PERFORM(uint16_t);
	case sizeof(uint32_t):
		PERFORM(uint32_t);
	default:
		PERFORM(uint64_t);
	}
	// NOLINTEND(bugprone-macro-parentheses)
}

/* The host wrote it since the kernel's last step, and cannot have waited for that step. */
static void report_unseen_store(const struct access *access, struct record step)
{
	if (host_is_seen || has_unseen_kernels || !is_in_kernel(step.agent) ||
	    (step.scope == SCOPE_SYSTEM && !access->is_cached) || step.time < access->party->since[SPACE_GLOBAL] ||
	    actor_of(step.agent) != actor_of(access->party->agent) || party_knows(&unseen_host, step, SPACE_GLOBAL) ||
	    !report_is_new("scope", step.site, 0))
		return;
	report_begin(TAG_ERROR, access->is_cached ? "memory-kind" : "scope", "the host writes a flag that %s",
	             access->is_cached ? "a running kernel uses, in the wrong memory"
	                               : "a kernel uses with a scope that leaves it out");
	report_deed(TAG_ACCESS, step, "%s", describe_access(step));
	report_text(TAG_NOTE, 0, "the host's line is known only if it is built with -fsanitize=thread");
	report_memory_of(access, access->address);
	report_end(access->is_cached ? "Allocate it with clSVMAlloc(CL_MEM_SVM_FINE_GRAIN_BUFFER | CL_MEM_SVM_ATOMICS)."
	                             : "Give the kernel's atomics memory_scope_all_svm_devices.");
}

static void notice_unseen_store(struct location *location, const struct access *access, uint64_t before)
{
	struct record step = location->last_step;
	if (access->space == SPACE_LOCAL || (step.time ? location->value == before : host_is_seen))
		return;
	if (step.time && shadow_last_write(access->address).time >= step.time) {
		end_release_sequence(location);
		location->last_store = (struct handover){ 0 };
		return;
	}
	report_unseen_store(access, step);
	changes++;
	if (!access->is_cached) {
		clock_join(&location->system, everything_of_host());
		clock_join(&location->system, known_outside);
		location->releaser = SEVERAL_AGENTS;
	}
}

static void note_load(struct location *location, struct record load)
{
	struct handover *last = &location->last_store;
	if (!last->store.time || last->store.agent == load.agent ||
	    (last->load.agent == load.agent && last->load.site == load.site))
		return;
	last->load = load;
	handover_note(last);
}

/* One that polls is awaited at once. Others only where the step comes again, as in a lock that both sides take in turn.
 */
static bool has_partner(const struct location *location, const struct access *store)
{
	struct site *site = &sites[store->record.site];
	uint64_t agent = store->record.agent;
	bool is_polled = location->poller && actor_of(location->poller) != actor_of(agent);
	bool is_shared = is_in_kernel(agent) ? host_is_seen && store->space == SPACE_GLOBAL && !store->is_cached
	                                     : location->is_kernels;
	if (!store->record.site || !(is_polled || is_shared) || site->paced_stores == PACED_STORES)
		return false;
	return site->paced_stores++ || is_polled;
}

uint64_t atomic_last_agent(uintptr_t address)
{
	return location_at(address, true)->last_step.agent;
}

bool atomic_write_is_past(const struct party *party, struct record write, uintptr_t address)
{
	const struct location *location = location_at(address, false);
	if (!location || !location->releaser)
		return false;
	struct record step = location->last_step;
	return step.time > write.time && sites[step.site].code.operation != OPERATION_STORE &&
	       party_knows(party, step, location->last_store.space);
}

struct atomic_result atomic_step(struct party *party, struct access *access, const struct atomic *atomic,
                                 void (*check)(const struct access *access))
{
	void *address = (void *)access->address;
	size_t bytes = access->bytes;
	enum scope scope = access->space == SPACE_LOCAL ? MIN(atomic->scope, SCOPE_GROUP) : atomic->scope;
	access->record.scope = scope;
	/* Memory that the device caches carries nothing between a kernel and the host. */
	if (access->is_cached && is_in_kernel(party->agent))
		scope = MIN(scope, SCOPE_DEVICE);
	access->record.order = MIN(atomic->order, ORDER_SEQ_CST);
	if (check && atomic->operation != OPERATION_STORE && atomic->operation != OPERATION_EXCHANGE)
		check_written(access);

	uint64_t before = atomic_perform(address, bytes, atomic), after = result_of(before, bytes, atomic);
	bool fails = atomic->operation == OPERATION_COMPARE_EXCHANGE && before != truncated(atomic->expected, bytes);
	bool writes = atomic->operation != OPERATION_LOAD && !fails;
	enum order order = access->record.order = MIN(fails ? atomic->failure_order : atomic->order, ORDER_SEQ_CST);
	access->kind = writes ? ACCESS_ATOMIC_WRITE : ACCESS_ATOMIC_READ;
	struct location *location = location_at(access->address, true);
	struct atomic_result result = { before, after != before, .previous_store = location->last_store.store };
	if (check)
		notice_unseen_store(location, access, before);
	access->record.time = present;
	if (check)
		handshake_step(party, access, before, after);

	if (atomic->operation != OPERATION_STORE) {
		if (!sub_group_parts(location->last_store.store, access->record))
			acquire(party, location, access->space, order, scope);
		note_load(location, access->record);
	} else if (location->releaser != party->agent) {
		end_release_sequence(location);
	}
	if (check)
		check(access);
	if (writes) {
		location->last_store = (struct handover){
			.store = access->record,
			.fence = party->sync ? party->sync->last_release : (struct fence){ .flags = 0 },
			.released = release(party, location, access->space, order, scope),
			.address = access->address,
			.space = access->space,
			.is_cached = access->is_cached,
		};
	}
	result.has_partner = result.has_changed && has_partner(location, access);
	if (!result.has_changed && atomic->operation != OPERATION_STORE && location->last_step.agent == party->agent &&
	    !location->has_just_changed)
		location->poller = party->agent;
	location->has_just_changed = result.has_changed;
	location->is_kernels |= is_in_kernel(party->agent);
	location->value = after;
	location->last_step = access->record;
	changes += result.has_changed;
	present++; /* so that reports can tell what came before it from what came after */
	return result;
}

void fence_step(struct party *party, uint32_t site, unsigned flags, enum order order, enum scope scope)
{
	struct sync_state *sync = sync_of(party);
	struct fence fence = { record_of(party, site), flags &= BOTH_FENCES };
	fence.record.order = order = MIN(order, ORDER_SEQ_CST);
	fence.record.scope = scope;
	const bool covers[SPACES] = { [SPACE_GLOBAL] = flags & FENCE_GLOBAL, [SPACE_LOCAL] = flags & FENCE_LOCAL };
	unsigned levels = scope == SCOPE_ITEM ? 0 : scope + 1;
	if (acquires(order)) {
		sync->last_acquire = fence;
		for (enum scope level = 0; level < levels; level++)
			for (enum space space = 0; space < SPACES; space++)
				if (covers[space] && covers[space_of_level(level)])
					clock_join(&party->knows[space_of_level(level)],
					           sync->pending[space].clocks[level]);
	}
	if (releases(order)) {
		sync->last_release = fence;
		for (enum space space = 0; space < SPACES; space++)
			if (covers[space])
				party_publish(party, space);
		for (enum scope level = 0; level < levels; level++)
			if (covers[space_of_level(level)])
				clock_assign(&sync->fenced.clocks[level], party->knows[space_of_level(level)]);
	}
	if (order == ORDER_SEQ_CST)
		handshake_fence(party, fence);
}

void sync_release(struct party *party, uintptr_t key)
{
	load_cargo(location_at(key, true), party->agent, SCOPE_SYSTEM, party_publish(party, SPACE_GLOBAL));
}

void sync_acquire(struct party *party, uintptr_t key)
{
	const struct location *location = location_at(key, false);
	if (location)
		party_learn(party, location->system);
}

void party_end(struct party *party)
{
	clear_clocks(party->knows, SPACES);
	if (!party->sync)
		return;
	handshake_end(party);
	clear_clocks(party->sync->fenced.clocks, SCOPES);
	for (enum space space = 0; space < SPACES; space++)
		clear_clocks(party->sync->pending[space].clocks, SCOPES);
	for (unsigned i = 0; i < KEPT_PORTS; i++)
		clock_assign(&party->sync->ports[i].knew, NULL);
	free(party->sync);
	party->sync = NULL;
}
