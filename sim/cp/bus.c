#include "sim/cp/bus.h"

#include "sim/cp/group.h"
#include "sim/cp/interrupts.h"
#include "sim/isa/atomic.h"

/* A load that keeps giving the same value is compared with memory this often, and reported after so many misses. */
#define REPEATS_PER_COMPARISON 64
#define STALE_SIGHTINGS_TO_REPORT 64

#define MESSAGE_DOORBELL_BITS 10
#define MESSAGE_MASK 0xffffffu

static void note_finding(struct group *group, enum rule rule, uint64_t pc, uint64_t address, const char *text)
{
	if (!group->finding.text)
		group->finding = (struct finding){ .rule = rule, .text = text, .pc = pc, .address = address };
}

/* Returns the watch of the instruction at `pc`, whose `repeats` is 0 unless it saw the same as last time. */
static struct watch *watch(struct group *group, uint64_t pc, uint64_t address, uint64_t value)
{
	struct wave *wave = &group->waves[group->running_wave];
	struct watch *entry = wave->watches;
	while (entry < wave->watches + WATCHES_PER_WAVE && entry->pc != pc)
		entry++;
	if (entry == wave->watches + WATCHES_PER_WAVE)
		entry = &wave->watches[wave->next_watch++ % WATCHES_PER_WAVE];

	if (entry->pc == pc && entry->address == address && entry->value == value) {
		entry->repeats++;
	} else {
		bool changed_it = entry->pc == pc && entry->address == address && entry->once_changed_it;
		*entry = (struct watch){ .pc = pc, .address = address, .value = value, .once_changed_it = changed_it };
		group->did_work = true;
	}
	return entry;
}

/* Why the value is not the latest that anyone has written, or NULL if it is. */
static const char *staleness(struct memory *memory, enum isa_path path, const struct watch *entry, size_t bytes)
{
	struct page *page = page_table_translate(&memory->table, entry->address, PAGE_READABLE);
	if (!page)
		return NULL;
	struct l2_page *copy = l2_page_of(&memory->l2, page);
	size_t offset = entry->address % PAGE_BYTES;
	if (copy && l2_is_stale(copy, offset, bytes))
		return "a kernel spins on coarse-grained memory, where it will never see what the host has "
		       "written; " FINE_GRAINED_CURE;
	if (host_load(copy ? l2_line(copy, offset) + offset % LINE_BYTES : page->host + offset, bytes) == entry->value)
		return NULL;
	if (path == ISA_PATH_SCALAR)
		return "a kernel spins on a scalar load, and the scalar cache keeps the old value for the whole "
		       "dispatch; read the flag with an atomic load, and not through a const or constant pointer";
	if (path == ISA_PATH_VECTOR)
		return "a kernel spins on a load that the first-level cache serves, so it will never see the new "
		       "value; read the flag with an atomic load whose scope includes the writer";
	return NULL;
}

static void watch_load(struct group *group, const struct isa_access *access)
{
	unsigned lane = __builtin_ctzll(access->lanes);
	uint64_t address = access->addresses[lane];
	size_t bytes = bytes_within(address, MIN(access->bytes, sizeof(uint64_t)), LINE_BYTES);
	uint64_t value = host_load((const char *)access->data + lane * access->data_stride, bytes);
	struct watch *entry = watch(group, access->pc, address, value);
	if (!entry->repeats)
		return;

	if (entry->repeats % REPEATS_PER_COMPARISON == 0) {
		const char *reason = staleness(&group->gpu->memory, access->path, entry, bytes);
		entry->stale_sightings = reason ? entry->stale_sightings + 1 : 0;
		if (entry->stale_sightings == STALE_SIGHTINGS_TO_REPORT)
			note_finding(group, RULE_STALE_DATA, access->pc, address, reason);
	}
	bool is_coherent = access->path == ISA_PATH_VECTOR_COHERENT || access->path == ISA_PATH_SCALAR_COHERENT;
	group->did_poll |= is_coherent || entry->stale_sightings >= STALE_SIGHTINGS_TO_REPORT;
}

/* Scratch belongs to one wave, so no cache can make a difference to it. */
static bool transfer_scratch(struct group *group, const struct isa_access *access, bool is_store)
{
	struct page_table *table = &group->gpu->memory.table;
	for (uint64_t lanes = access->lanes; lanes; lanes &= lanes - 1) {
		unsigned lane = __builtin_ctzll(lanes);
		uint64_t address = access->addresses[lane];
		void *data = (char *)access->data + lane * access->data_stride;
		if (!(is_store ? page_table_write(table, address, data, access->bytes)
		               : page_table_read(table, address, data, access->bytes)))
			return false;
	}
	return true;
}

static bool load(void *owner, const struct isa_access *access)
{
	struct group *group = owner;
	struct memory *memory = &group->gpu->memory;
	if (access->is_scratch)
		return transfer_scratch(group, access, false);
	if (!access->lanes)
		return true;

	bool is_scalar = access->path == ISA_PATH_SCALAR || access->path == ISA_PATH_SCALAR_COHERENT;
	struct l1 *cache = is_scalar ? &group->dispatch->scalar_cache : &group->cu->vector_cache;
	bool is_cached = access->path == ISA_PATH_SCALAR || access->path == ISA_PATH_VECTOR ||
	                 (!is_scalar && session_injects(INJECT_STALE_FLAGS));
	for (uint64_t lanes = is_cached ? 0 : access->lanes; lanes; lanes &= lanes - 1)
		l1_drop_line(cache, access->addresses[__builtin_ctzll(lanes)]);
	memory->missed_acquire = 0;
	if (!memory_load(memory, is_cached ? cache : NULL, access))
		return false;
	if (unlikely(memory->missed_acquire))
		note_finding(
		        group, RULE_STALE_DATA, access->pc, memory->missed_acquire,
		        "a kernel read an old copy of coarse-grained memory; after the host's write, a packet needs an "
		        "acquire fence of system scope");
	watch_load(group, access);
	return true;
}

static bool store(void *owner, const struct isa_access *access)
{
	struct group *group = owner;
	if (access->is_scratch)
		return session_injects(INJECT_LOST_SCRATCH) || transfer_scratch(group, access, true);
	group->did_work = true;
	return memory_store(&group->gpu->memory, &group->cu->vector_cache, access);
}

static uint64_t apply_to_low_half(uint64_t old, const void *operands)
{
	return (old & ~(uint64_t)UINT32_MAX) | (uint32_t)atomic_apply(old, operands);
}

static bool atomic(void *owner, uint64_t pc, uint64_t address, uint32_t bytes, isa_atomic_fn *apply,
                   const void *operands, uint64_t *old)
{
	struct group *group = owner;
	struct memory *memory = &group->gpu->memory;
	struct atomic_update update = { .address = address, .bytes = bytes, .apply = apply, .operands = operands };
	if (session_injects(INJECT_TORN_ATOMICS))
		update.apply = apply_to_low_half;
	l1_drop_line(&group->cu->vector_cache, address);
	if (!memory_atomic(memory, &update))
		return false;
	*old = update.old_value;
	struct watch *entry = watch(group, pc, address, update.old_value);
	if (update.new_value != update.old_value)
		group->did_work = entry->once_changed_it = true;
	else if (entry->repeats)
		group->did_poll = true;
	return true;
}

static size_t fetch(void *owner, uint64_t address, void *out, size_t bytes)
{
	struct group *group = owner;
	struct icache *cache = &group->gpu->icache;
	cache->stale_fetch = 0;
	size_t fetched = icache_fetch(cache, &group->gpu->memory, address, out, bytes);
	if (cache->stale_fetch)
		note_finding(
		        group, RULE_STALE_CODE, address, cache->stale_fetch,
		        "a wave runs code that has been replaced; after loading code, invalidate the instruction cache "
		        "with ACQUIRE_MEM");
	return fetched;
}

static void invalidate(void *owner, unsigned caches)
{
	struct group *group = owner;
	if (caches & ISA_CACHE_VECTOR && !session_injects(INJECT_STALE_FLAGS))
		l1_invalidate(&group->cu->vector_cache);
	if (caches & ISA_CACHE_SCALAR)
		l1_invalidate(&group->dispatch->scalar_cache);
	gpu_invalidate(group->gpu, caches & ISA_CACHE_INSTRUCTION);
}

static void interrupt(void *owner, uint32_t m0, bool in_trap_handler)
{
	struct group *group = owner;
	struct gpu *gpu = group->gpu;
	uint32_t message = m0 & MESSAGE_MASK;
	uint32_t doorbell_id = message & ((1u << MESSAGE_DOORBELL_BITS) - 1);
	uint32_t exceptions = message >> MESSAGE_DOORBELL_BITS;
	if (in_trap_handler && exceptions && gpu->exceptions_go_to_runtime && chip_generation(session.chip) >= 9) {
		list_for_each (queue, &gpu->queues, struct queue, link) {
			if (queue->id == doorbell_id) {
				queue_send_exceptions(queue, exceptions);
				return;
			}
		}
	}
	interrupts_raise(gpu, message);
}

static uint64_t read_clock(void *owner)
{
	const struct group *group = owner;
	return gpu_clock_stamp(&group->gpu->clock);
}

const struct isa_bus shader_bus = {
	.fetch = fetch,
	.load = load,
	.store = store,
	.atomic = atomic,
	.invalidate = invalidate,
	.interrupt = interrupt,
	.clock = read_clock,
};
