/* The hooks of a kernel's accesses. Private and local memory have a byte for each byte that says if it is written. */
#include <stdlib.h>
#include <string.h>

#include "check/kernel/run.h"
#include "check/model/access.h"
#include "check/model/atomic.h"
#include "check/model/channel.h"
#include "check/model/pace.h"
#include "check/model/race.h"

static struct item *take_step(struct run *run)
{
	if (unlikely(!--run->steps_left)) {
		run->progress += !run->item->fruitless_polls;
		item_stop(ITEM_GOING);
	}
	return run->item;
}

static void *nowhere(struct run *run, size_t bytes)
{
	if (bytes > run->nowhere.size) {
		free(run->nowhere.data);
		run->nowhere = (struct blob){ zeroed(bytes, 1), bytes };
	}
	return memset(run->nowhere.data, 0, bytes);
}

/* Whether any of the marks is `unwritten`, or for a vector or structure all. */
static bool shows_unwritten(const uint8_t *marks, size_t count, uint8_t unwritten, const struct check_site *site)
{
	bool in_bulk = site->flags & SITE_IN_BULK;
	for (size_t i = 0; i < count; i++)
		if ((marks[i] == unwritten) != in_bulk)
			return !in_bulk;
	return in_bulk;
}

static bool reads(const struct check_site *site)
{
	return site->operation != OPERATION_WRITE && site->operation != OPERATION_STORE &&
	       site->operation != OPERATION_EXCHANGE;
}

static void check_private(const struct item *item, uint32_t site, void *address, size_t bytes)
{
	uint8_t *is_unwritten = (uint8_t *)address + item->fiber->bytes;
	if (!reads(&sites[site].code)) {
		memset(is_unwritten, false, bytes);
	} else if (unlikely(shows_unwritten(is_unwritten, bytes, true, &sites[site].code))) {
		model_lock();
		report_unwritten(&(struct access){ .record = record_of(&item->party, site) }, "private");
		model_unlock();
	}
}

static void check_local(const struct access *access)
{
	struct group *group = this_run->item->group;
	size_t offset = access->address - (uintptr_t)group->memory;
	const struct check_site *site = &sites[access->record.site].code;
	if (reads(site) && unlikely(shows_unwritten(group->is_written + offset, access->bytes, false, site)))
		report_unwritten(access, "local");
	if (access_writes(access->kind)) {
		memset(group->is_written + offset, true, access->bytes);
		group->written_end = MAX(group->written_end, offset + access->bytes);
	}
	shadow_access(access, race_report);
}

static void check_shared(const struct access *access)
{
	if (access->space == SPACE_LOCAL)
		check_local(access);
	else
		access_by_kernel(access);
}

static void check_part(const struct item *item, const struct access *access, bool is_private)
{
	if (is_private)
		check_private(item, access->record.site, (void *)access->address, access->bytes);
	else
		check_shared(access);
}

static void check_lanes(const struct item *item, const struct access *whole, bool is_private)
{
	const struct check_site *site = &sites[whole->record.site].code;
	if (likely(!site->lanes)) {
		check_part(item, whole, is_private);
		return;
	}
	struct access part = *whole;
	for (unsigned lanes = site->lanes; lanes;) {
		unsigned first = __builtin_ctz(lanes), count = __builtin_ctz(~(lanes >> first));
		lanes &= ~0u << (first + count);
		part.address = whole->address + first * site->lane_bytes;
		part.bytes = count * site->lane_bytes;
		check_part(item, &part, is_private);
	}
}

/* Such an access needs no lock. */
static bool is_nobody_elses(const struct item *item, const struct check_site *site, const struct access *access,
                            uintptr_t origin)
{
	if (site->origin == ORIGIN_UNKNOWN)
		return fiber_holds(item->fiber, (void *)access->address) &&
		       fiber_holds(item->fiber, (void *)(access->address + access->bytes));
	return site->origin != ORIGIN_ARGUMENT && access->address - origin <= site->origin_bytes &&
	       access->bytes <= site->origin_bytes - (access->address - origin) &&
	       (site->origin != ORIGIN_VARIABLE || fiber_holds(item->fiber, (void *)origin));
}

static void *check_access(struct item *item, const struct party *party, uint32_t number, void *address,
                          const void *origin, size_t bytes)
{
	const struct check_site *site = &sites[number].code;
	struct access access = {
		.party = party,
		.record = { .agent = party->agent, .site = number },
		.kind = site->operation == OPERATION_WRITE ? ACCESS_WRITE : ACCESS_READ,
		.address = (uintptr_t)address,
		.bytes = bytes,
	};
	if (!bytes)
		return address;
	if (is_nobody_elses(item, site, &access, (uintptr_t)origin)) {
		if (site->origin <= ORIGIN_VARIABLE)
			check_lanes(item, &access, true);
		return address;
	}
	model_lock();
	access.record.time = present;
	bool is_inside = locate(item, &access, (uintptr_t)origin);
	if (is_inside)
		check_lanes(item, &access, false);
	model_unlock();
	if (!is_inside)
		return nowhere(item->group->run, bytes);
	if (site->flags & SITE_VOLATILE && access.kind == ACCESS_READ) {
		struct poll poll = { .record = access.record, .address = access.address };
		memcpy(&poll.value, address, MIN(bytes, sizeof(poll.value)));
		note_poll(item, poll);
	} else if (access.space == SPACE_GLOBAL) {
		note_work(item->group->run, access.address);
	}
	return address;
}

void *hook_access(uint64_t site, void *address, const void *origin, uint64_t bytes)
{
	struct run *run = this_run;
	struct item *item = take_step(run);
	return check_access(item, &item->party, run->first_site + site, address, origin, bytes);
}

uint64_t hook_atomic(uint64_t site, void *address, const void *origin, uint64_t operand, uint64_t expected,
                     uint64_t order, uint64_t failure_order, uint64_t scope)
{
	struct item *item = take_step(this_run);
	const struct check_site *code = &sites[site += this_run->first_site].code;
	struct atomic atomic = { code->operation, operand, expected, order, failure_order, valid_scope(scope) };
	struct access access = { .party = &item->party, .address = (uintptr_t)address, .bytes = code->atomic_bytes };
	if (is_nobody_elses(item, code, &access, (uintptr_t)origin)) {
		check_private(item, site, address, access.bytes);
		return atomic_perform(address, access.bytes, &atomic);
	}
	struct atomic_result result = { 0 };
	model_lock();
	access.record = record_of(&item->party, site);
	access.record.scope = atomic.scope;
	access.record.is_for_sub_group = scope == SCOPE_OF_SUB_GROUP;
	if (locate(item, &access, (uintptr_t)origin))
		result = atomic_step(&item->party, &access, &atomic, check_shared);
	model_unlock();
	if (result.has_partner)
		pace_await_partner(&access);
	if (result.has_changed)
		this_run->progress++;
	else if (code->operation != OPERATION_STORE)
		note_poll(item, (struct poll){ access.record, result.previous_store, access.address, result.before });
	return result.before;
}

void hook_fence(uint64_t site, uint64_t flags, uint64_t order, uint64_t scope)
{
	model_lock();
	fence_step(&this_run->item->party, this_run->first_site + site, valid_flags(flags), order, valid_scope(scope));
	model_unlock();
}

void hook_note(uint64_t site, uint64_t note, void *address, uint64_t number)
{
	model_lock();
	channel_note(&this_run->item->party, this_run->first_site + site, note, (uintptr_t)address, number);
	model_unlock();
}

void hook_signal(uint64_t handle)
{
	model_lock();
	sync_release(&this_run->item->party, handle);
	model_unlock();
}

/* The first work-item that gets here copies everything, in the name of an agent that only wait_group_events() waits
 * for.
 */
void hook_copy(uint64_t site, const struct check_copy *copy)
{
	struct item *item = this_run->item;
	item->copies_hash =
	        item->copies_hash * 31 + site + (uintptr_t)copy->to * 3 + (uintptr_t)copy->from * 5 + copy->count * 7;
	if (item->copies++ < item->group->copies)
		return;
	item->group->copies++;
	struct party copier = item->party;
	copier.agent = item_agent(item->group->party.agent, ITEM_COPIER);
	site += this_run->first_site;
	model_lock();
	item->group->last_copy = record_of(&copier, site);
	model_unlock();
	size_t bytes = copy->element_bytes;
	for (uint64_t i = 0; i < copy->count; i++) {
		const void *from = check_access(item, &copier, site + 1, copy->from + i * copy->from_stride * bytes,
		                                copy->from_origin, bytes);
		memmove(check_access(item, &copier, site, copy->to + i * copy->to_stride * bytes, copy->to_origin,
		                     bytes),
		        from, bytes);
	}
}

void hook_set_unwritten(void *address, uint64_t bytes, uint64_t is_unwritten)
{
	memset((char *)address + this_run->item->fiber->bytes, (int)is_unwritten, bytes);
}

void hook_use_variable(uint64_t site, uint64_t is_written)
{
	if (likely(is_written))
		return;
	model_lock();
	report_unwritten(&(struct access){ .record = record_of(&this_run->item->party, this_run->first_site + site) },
	                 "private");
	model_unlock();
}
