#include "check/model/race.h"

#include "check/model/atomic.h"
#include "check/model/channel.h"
#include "check/model/report.h"

#define KEPT_HANDOVERS 512

#define CURE_LIVE_MEMORY                                                                                               \
	"Allocate it with clSVMAlloc(CL_MEM_SVM_FINE_GRAIN_BUFFER | CL_MEM_SVM_ATOMICS), or touch it only while no "   \
	"kernel runs."

struct race {
	const struct access *access;
	struct record earlier, later;
	unsigned atomics; /* of the two */
	enum scope distance;
	const struct handover *flag;
};

struct cause {
	const char *rule, *summary, *cure;
};

static const struct cause flag_of_another = {
	"missing-barrier",
	"the flag speaks for one work-item, and the data is another's",
	"Put a barrier with CLK_GLOBAL_MEM_FENCE between the group's accesses and the flag.",
};

static struct handover handovers[KEPT_HANDOVERS];
static uint64_t handover_count;

void handover_note(const struct handover *handover)
{
	handovers[handover_count++ % KEPT_HANDOVERS] = *handover;
}

/* 2 for the same agent, 1 for one that a barrier could join it with. */
static unsigned likeness(uint64_t a, uint64_t b)
{
	return a == b ? 2 : group_of(a) == group_of(b);
}

/* A counter that many update: `from` stored to it, and `to` loaded what a third party left there. */
static const struct handover *find_counter(struct record from, struct record to, bool is_after)
{
	static struct handover joined;
	const struct handover *end = handovers + KEPT_HANDOVERS;
	const struct role *role = role_at(from.agent, from.time);
	uint64_t since = role ? role->since : present;
	for (const struct handover *first = handovers; first < end; first++) {
		if (!likeness(first->store.agent, from.agent) || (first->store.time >= from.time) != is_after ||
		    first->store.time < since)
			continue;
		for (const struct handover *last = handovers; last < end; last++) {
			if (last->address != first->address || !likeness(last->load.agent, to.agent) ||
			    last->load.time < first->store.time)
				continue;
			joined = *first;
			joined.load = last->load;
			return &joined;
		}
	}
	return NULL;
}

/* The flag that was stored first after `from`, or else the last before it, on its way to `to`. */
static const struct handover *find_flag(struct record from, struct record to, bool is_after)
{
	const struct handover *best = NULL;
	unsigned best_likeness = 0;
	const struct role *role = role_at(from.agent, from.time);
	for (uint64_t age = 1; role && age <= MIN(handover_count, KEPT_HANDOVERS); age++) {
		const struct handover *flag = &handovers[(handover_count - age) % KEPT_HANDOVERS];
		unsigned alike = likeness(flag->store.agent, from.agent) * likeness(flag->load.agent, to.agent);
		if (scope_between(from.agent, to.agent) == SCOPE_GROUP && alike < 4)
			continue;
		if (flag->store.time < role->since || flag->load.time > to.time ||
		    (flag->store.time >= from.time) != is_after)
			continue;
		if (alike > best_likeness || (alike && alike == best_likeness && is_after)) {
			best = flag;
			best_likeness = alike;
		}
	}
	return best || scope_between(from.agent, to.agent) <= SCOPE_GROUP ? best : find_counter(from, to, is_after);
}

static bool has_deed(const struct race *race, enum deed deed)
{
	return sites[race->earlier.site].deed == deed || sites[race->later.site].deed == deed;
}

static bool is_command(struct record record)
{
	const struct role *role = role_at(record.agent, record.time);
	return !is_in_kernel(record.agent) && (!role || !role->thread);
}

static bool is_child(struct record record)
{
	const struct role *role = role_at(record.agent, record.time);
	return role && role->kernel && sites[role->site].place;
}

static bool has_host_thread(const struct race *race)
{
	return (!is_in_kernel(race->earlier.agent) && !is_command(race->earlier)) ||
	       (!is_in_kernel(race->later.agent) && !is_command(race->later));
}

static struct cause narrow_scope(const struct race *race)
{
	return (struct cause){
		"scope",
		"the scope of an atomic or fence does not include the other side",
		race->distance == SCOPE_SYSTEM   ? "Give the kernel's atomics and fences memory_scope_all_svm_devices; "
		                                   "the default leaves out the host."
		: race->distance == SCOPE_DEVICE ? "Give the atomics and fences on both sides memory_scope_device; "
		                                   "mem_fence has only the group's."
		                                 : "Give the atomics and fences on both sides memory_scope_work_group.",
	};
}

static struct cause cached_memory(const struct race *race)
{
	if (race->atomics)
		return (struct cause){ "memory-kind",
			               "a flag between the host and a running kernel is in the wrong memory",
			               CURE_LIVE_MEMORY };
	if (race->flag || party_knows(race->access->party, race->earlier, SPACE_GLOBAL))
		return (struct cause){ "memory-kind",
			               "data between the host and a running kernel is in the wrong memory",
			               CURE_LIVE_MEMORY };
	return (struct cause){ "ownership", "the host touches memory that a kernel still owns",
		               "Touch it before the kernel is enqueued, or after clFinish or a wait for its event." };
}

/* A third party's store to the same flag, which the loader has seen since. */
static const struct handover *find_overwrite(const struct handover *flag)
{
	for (const struct handover *other = handovers; other < handovers + KEPT_HANDOVERS; other++)
		if (other->address == flag->address && other->load.agent == flag->load.agent &&
		    other->store.time > flag->store.time && other->store.agent != flag->store.agent &&
		    sites[other->store.site].code.operation == OPERATION_STORE)
			return other;
	return NULL;
}

static struct cause broken_flag(struct race *race)
{
	const struct handover *flag = race->flag;
	const struct sync_state *sync = race->access->party->sync;
	bool is_loader = flag->load.agent == race->later.agent;
	bool has_fence = is_loader && sync && sync->last_acquire.record.time >= flag->load.time;
	bool load_acquires = flag->load.order != ORDER_RELAXED && flag->load.order != ORDER_RELEASE;
	bool store_releases = flag->store.order >= ORDER_RELEASE;
	unsigned wanted_flag = race->access->space == SPACE_LOCAL ? FENCE_LOCAL : FENCE_GLOBAL;
	if (flag->is_cached && race->distance == SCOPE_SYSTEM)
		return (struct cause){ "memory-kind", "the flag that guards this data is in the wrong memory",
			               CURE_LIVE_MEMORY };
	if (flag->space != race->access->space ||
	    (!store_releases && flag->fence.record.time && !(flag->fence.flags & wanted_flag)) ||
	    (!load_acquires && has_fence && !(sync->last_acquire.flags & wanted_flag)))
		return (struct cause){
			"fence-flags", "the synchronisation covers only the other of local and global memory",
			"Put fences with both CLK_LOCAL_MEM_FENCE and CLK_GLOBAL_MEM_FENCE before the store "
			"and after the load."
		};
	if (!store_releases && flag->fence.record.time < race->earlier.time)
		return (struct cause){
			"missing-release", "the flag that guards this data is stored without release order",
			"Store the flag with memory_order_release, or put a release fence between the data "
			"and the flag."
		};
	if (!load_acquires && !has_fence && find_overwrite(flag)) {
		race->flag = find_overwrite(flag);
		return (struct cause){
			"missing-release", "a third party's store to the flag ends the release of this data",
			"Let it acquire the flag and store with release order, or change the flag with an "
			"exchange or another update."
		};
	}
	if (!load_acquires && !has_fence)
		return (struct cause){
			"missing-acquire", "the flag that guards this data is loaded without acquire order",
			"Load the flag with memory_order_acquire, or put an acquire fence between the flag "
			"and the data."
		};
	if (MIN(flag->released, flag->load.scope) < race->distance ||
	    (!load_acquires && sync->last_acquire.record.scope < race->distance))
		return narrow_scope(race);
	return flag_of_another;
}

static struct cause no_flag(const struct race *race)
{
	if (is_command(race->earlier) || is_command(race->later))
		return has_host_thread(race)
		               ? (struct cause){ "ownership", "the host touches memory that a command still uses",
			                         "Make the call blocking, or wait for its event first." }
		               : (struct cause){
			                 "race", "two commands use the same memory, and neither waits for the other",
			                 "Put them in one in-order queue, or one's event in the other's wait list."
		                 };
	if (race->distance == SCOPE_GROUP && is_copier(race->earlier.agent))
		return (struct cause){ "race", "memory is used while an asynchronous copy may still be under way",
			               "Call wait_group_events first." };
	if (race->distance == SCOPE_GROUP)
		return (struct cause){
			"missing-barrier",
			"two work-items of a group use the same memory with no barrier between",
			race->access->space == SPACE_LOCAL ? "Put barrier(CLK_LOCAL_MEM_FENCE) between the two, even "
			                                     "within a wave, or use atomics."
			                                   : "Put barrier(CLK_GLOBAL_MEM_FENCE) between the two, even "
			                                     "within a wave, or use atomics.",
		};
	if (race->distance == SCOPE_SYSTEM)
		return (struct cause){
			"race",
			is_in_kernel(race->earlier.agent) || is_in_kernel(race->later.agent)
			        ? "the host and a kernel use the same memory, and nothing orders them"
			        : "two host threads use the same memory, and nothing orders them",
			"Wait for the other's end, or hand the data over with a release store and an acquire "
			"load of a flag, which must itself be atomic."
		};
	if (actor_of(race->earlier.agent) == actor_of(race->later.agent))
		return (struct cause){ "race", "two work-groups use the same memory, and nothing orders them",
			               "Use atomics, or a second launch: a barrier does not reach beyond its group." };
	if (is_child(race->earlier) || is_child(race->later))
		return (struct cause){ "race",
			               "an enqueued kernel and another use the same memory, and nothing orders them",
			               "To follow its parent, give the child CLK_ENQUEUE_FLAGS_WAIT_KERNEL. To follow "
			               "another child, put that one's event in its wait list." };
	return (struct cause){ "race", "two kernels use the same memory, and neither waits for the other",
		               "Put them in one in-order queue, or one's event in the other's wait list." };
}

/* Either access may be the one that the flag should have followed. */
static struct cause flag_too_early(struct race *race)
{
	struct record late = race->earlier;
	if (!(race->flag = find_flag(late, race->later, false)))
		race->flag = find_flag(late = race->later, race->earlier, false);
	if (!race->flag)
		return no_flag(race);
	if (race->flag->store.agent != late.agent)
		return flag_of_another;
	return (struct cause){ "early-flag", "the data is used after the flag that hands it over was set",
		               "Finish with the data first, and set the flag after that." };
}

static bool is_volatile(struct record record)
{
	return sites[record.site].code.flags & SITE_VOLATILE;
}

static struct cause find_cause(struct race *race)
{
	if (has_deed(race, DEED_FREE))
		return (struct cause){
			"free-in-use", "memory is freed while it may still be in use",
			"Wait for the command with clFinish or its event, and only then free the memory."
		};
	if (has_deed(race, DEED_CLAIM) || has_deed(race, DEED_COMMIT))
		return (struct cause){
			"channel", "a span of a channel is touched outside its reservation",
			"Touch a span only between its reserve and its commit, and only as the member that "
			"reserved it."
		};
	if (has_deed(race, DEED_MAP))
		return (struct cause){
			"mapped", "memory is used while it is being mapped or unmapped",
			"Let the map wait for the commands that use it, use the pointer only once the map is "
			"complete, and let later commands wait for the unmap."
		};
	if (!race->atomics)
		race->flag = find_flag(race->earlier, race->later, true);
	if (race->access->is_cached && is_in_kernel(race->earlier.agent) != is_in_kernel(race->later.agent) &&
	    (has_host_thread(race) || race->atomics || party_knows(race->access->party, race->earlier, SPACE_GLOBAL)))
		return cached_memory(race);
	if (race->atomics == 2)
		return narrow_scope(race);
	if (race->flag)
		return broken_flag(race);
	if (race->atomics || (race->distance > SCOPE_GROUP && (is_volatile(race->earlier) || is_volatile(race->later))))
		return (struct cause){
			"plain-flag", "a plain or volatile access meets another party's access",
			"Make every access to it atomic: release to set a flag, and acquire to read it."
		};
	return flag_too_early(race);
}

void report_memory_of(const struct access *access, uintptr_t address)
{
	const char *name = sites[access->record.site].origin_name;
	if (access->allocation || (access->space == SPACE_GLOBAL && !(name && *name)))
		report_memory(access->allocation, address);
	else
		report_text(TAG_MEMORY, 0, "in %s memory%s%s%s", access->space == SPACE_LOCAL ? "local" : "global",
		            *name ? ", through '" : "", name, *name ? "'" : "");
}

static void report_launch(struct record record)
{
	const struct role *role = role_at(record.agent, record.time);
	if (role && role->kernel)
		report_text(TAG_NOTE, role->site, "kernel '%s' was enqueued here", role->kernel);
}

static void report_flag(const struct race *race)
{
	const struct handover *flag = race->flag;
	const struct sync_state *sync = race->access->party->sync;
	if (flag->fence.record.time >= race->earlier.time)
		report_deed(TAG_NOTE, flag->fence.record, "before the flag: %s", describe_access(flag->fence.record));
	report_deed(TAG_NOTE, flag->store, "the flag: %s", describe_access(flag->store));
	report_deed(TAG_NOTE, flag->load, "the flag: %s", describe_access(flag->load));
	if (sync && sync->last_acquire.record.time >= flag->load.time)
		report_deed(TAG_NOTE, sync->last_acquire.record, "after the flag: %s",
		            describe_access(sync->last_acquire.record));
}

void race_report(const struct access *access, struct record earlier, enum access_kind kind, uintptr_t address)
{
	struct race race = {
		.access = access,
		.earlier = earlier,
		.later = access->record,
		.atomics = (kind >= ACCESS_ATOMIC_WRITE) + (access->kind >= ACCESS_ATOMIC_WRITE),
		.distance = scope_between(earlier.agent, access->record.agent),
	};
	/* In the application's own memory, what its threads do to each other is ThreadSanitizer's business. */
	bool is_opencl_memory = access->allocation && access->allocation->kind != MEMORY_HOST_POINTER &&
	                        access->allocation->kind != MEMORY_HEAP;
	if (!is_opencl_memory && !is_in_kernel(earlier.agent) && !is_in_kernel(race.later.agent) &&
	    !is_command(earlier) && !is_command(race.later))
		return;
	if (earlier.is_commit && party_knows(access->party, earlier, SPACE_GLOBAL) &&
	    (sites[race.later.site].deed == DEED_FREE || is_command(race.later) ||
	     !commit_forbids(earlier, access->party)))
		return;
	if (kind == ACCESS_ATOMIC_WRITE && race.atomics == 1 && !(access->is_cached && race.distance == SCOPE_SYSTEM) &&
	    atomic_write_is_past(access->party, earlier, address))
		return;
	if (!report_is_new("race", earlier.site, race.later.site))
		return;
	sites[earlier.site].has_raced = sites[race.later.site].has_raced = true;
	struct cause cause = find_cause(&race);
	report_begin(TAG_ERROR, cause.rule, "%s", cause.summary);
	report_deed(TAG_ACCESS, earlier, "%s", describe_access(earlier));
	report_deed(TAG_ACCESS, race.later, "%s of %zu bytes", describe_access(race.later), access->bytes);
	if (race.flag) {
		report_flag(&race);
	} else if (actor_of(earlier.agent) != actor_of(race.later.agent)) {
		report_launch(earlier);
		report_launch(race.later);
	}
	report_memory_of(access, address);
	report_end(cause.cure);
}
