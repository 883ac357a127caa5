#include "check/model/access.h"

#include <string.h>

#include "check/model/race.h"
#include "check/model/report.h"

/* As a float it is a signalling NaN, and no byte of it is ASCII. */
#define POISON UINT32_C(0xffa3d5b9)
#define MAX_POISONED_BYTES ((size_t)256 << 20)

void poison(struct allocation *allocation)
{
	allocation->is_poisoned = allocation->bytes <= MAX_POISONED_BYTES;
	uint32_t *words = (uint32_t *)allocation->start;
	size_t count = allocation->is_poisoned ? allocation->bytes / sizeof(*words) : 0;
	for (size_t i = 0; i < count; i++)
		words[i] = POISON;
}

bool is_poison_pointer(uintptr_t pointer)
{
	return pointer >> 32 == POISON;
}

static bool has_poison(uintptr_t address)
{
	return *(const uint8_t *)address == (uint8_t)(POISON >> address % sizeof(uint32_t) * 8);
}

static bool was_seen_written(uintptr_t address)
{
	struct record write = shadow_last_write(address);
	return write.time && !(sites[write.site].code.flags & SITE_CARRIES);
}

/* One byte may match the pattern by chance, so the rest of its word must not show an unseen write either. */
static bool is_unwritten_byte(const struct allocation *allocation, uintptr_t address)
{
	uintptr_t word = address / sizeof(uint32_t) * sizeof(uint32_t);
	if (!has_poison(address) || !allocation_holds(allocation, word, sizeof(uint32_t)) || was_seen_written(address))
		return false;
	for (uintptr_t other = word; other < word + sizeof(uint32_t); other++)
		if (!has_poison(other) && !was_seen_written(other))
			return false;
	return true;
}

static bool reads_unwritten(const struct access *access)
{
	const struct allocation *allocation = access->allocation;
	const struct site *site = &sites[access->record.site];
	if (!allocation || !allocation->is_poisoned || !has_poison(access->address + access->bytes - 1) ||
	    allocation->freed.time || site->code.flags & SITE_OF_POINTER)
		return false;
	bool has_unseen_writes = !host_is_seen && (allocation->kind != MEMORY_BUFFER || allocation->was_mapped);
	if (has_unseen_writes && access->bytes < sizeof(uint32_t))
		return false;
	/* A structure or vector may have padding, or parts that are never used. So may what the host loads at once. */
	bool needs_all = site->code.flags & SITE_IN_BULK || !is_in_kernel(access->record.agent);
	for (size_t i = needs_all ? 0 : access->bytes - 1; i < access->bytes; i++)
		if (!is_unwritten_byte(allocation, access->address + i))
			return false;
	return true;
}

static void report_access(const struct access *access)
{
	report_deed(TAG_ACCESS, access->record, "%s of %zu bytes", describe_access(access->record), access->bytes);
}

void report_unwritten(const struct access *access, const char *where)
{
	if (!report_is_new("unwritten", access->record.site, 0))
		return;
	const char *name = sites[access->record.site].origin_name;
	report_begin(TAG_ERROR, "unwritten", "memory is read that nobody has written");
	report_deed(TAG_ACCESS, access->record, "%s", describe_access(access->record));
	if (where)
		report_text(TAG_MEMORY, 0, "in %s memory%s%s%s", where, *name ? ", through '" : "", name,
		            *name ? "'" : "");
	else
		report_memory(access->allocation, access->address);
	report_end("Write it first: memory does not start as zeros, and local memory starts anew in each group.");
}

void report_bounds(const struct access *access, const char *object, ptrdiff_t offset)
{
	if (!report_is_new("bounds", access->record.site, 0))
		return;
	report_begin(TAG_ERROR, "bounds", "an access is out of bounds");
	report_access(access);
	if (object)
		report_text(TAG_MEMORY, access->allocation ? access->allocation->made : 0, "at offset %td of %s",
		            offset, object);
	else
		report_memory(access->allocation, access->address);
	report_end("Check the index against the number of elements, or make the object larger.");
}

static void report_state(const struct access *access, const char *rule, const char *summary, struct record cause,
                         const char *verb, const char *cure)
{
	if (!report_is_new(rule, access->record.site, cause.site))
		return;
	report_begin(TAG_ERROR, rule, "%s", summary);
	report_access(access);
	if (cause.time)
		report_deed(TAG_ACCESS, cause, "%s", verb);
	const struct role *role = role_at(access->record.agent, present);
	if (role->kernel)
		report_text(TAG_NOTE, role->site, "kernel '%s' was enqueued here", role->kernel);
	report_memory(access->allocation, access->address);
	report_end(cure);
}

static bool check_alive(const struct access *access)
{
	struct record freed = access->allocation->freed;
	if (!freed.time)
		return true;
	if (party_knows(access->party, freed, SPACE_GLOBAL))
		report_state(access, "use-after-free", "memory is used after it was freed", freed, "freed",
		             "Free it only after its last use, and set the kernel's arguments anew.");
	else
		race_report(access, freed, ACCESS_WRITE, access->address);
	return false;
}

void check_written(const struct access *access)
{
	if (likely(!reads_unwritten(access)))
		return;
	report_unwritten(access, NULL);
	/* The program goes on with what it would have found without the checker. */
	memset((void *)access->address, 0, access->bytes);
}

void check_unmapped(const struct access *access)
{
	const struct mapping *mapping = allocation_is_coarse(access->allocation) && access->allocation->was_mapped
	                                        ? mapping_at(access->address, access->bytes)
	                                        : NULL;
	if (mapping && (mapping->writes || access_writes(access->kind)))
		report_state(access, "mapped", "a command uses memory that the host has mapped", mapping->record,
		             mapping->writes ? "mapped for writing" : "mapped for reading",
		             "Unmap it before the command, or use fine-grained SVM.");
}

void access_by_kernel(const struct access *access)
{
	if (access->allocation) {
		if (!check_alive(access))
			return;
		check_unmapped(access);
		if (access->kind == ACCESS_READ)
			check_written(access);
	}
	shadow_access(access, race_report);
}

static bool knows_a_mapping(const struct access *access)
{
	const struct mapping *mapping = NULL;
	while ((mapping = mapping_after(access->address, access->bytes, mapping)))
		if (party_knows(access->party, mapping->record, SPACE_GLOBAL))
			return true;
	return false;
}

/* Where the application has lent its own memory, the pointer stays good between commands. */
static void check_mapped(const struct access *access)
{
	if (!allocation_is_coarse(access->allocation) || access->allocation->kind == MEMORY_HOST_POINTER)
		return;
	const struct mapping *mapping = mapping_at(access->address, access->bytes);
	if (!mapping && access->kind >= ACCESS_ATOMIC_WRITE)
		report_state(access, "memory-kind", "the host uses a flag in coarse-grained memory",
		             (struct record){ 0 }, NULL,
		             "Allocate it with clSVMAlloc(CL_MEM_SVM_FINE_GRAIN_BUFFER | CL_MEM_SVM_ATOMICS).");
	else if (!mapping)
		report_state(access, "ownership", "the host touches coarse-grained memory that it has not mapped",
		             (struct record){ 0 }, NULL,
		             "Touch it only between a completed map and its unmap, or use fine-grained SVM.");
	else if (!mapping->writes && access_writes(access->kind))
		report_state(access, "ownership", "the host writes to memory that it has mapped only for reading",
		             mapping->record, "mapped for reading", "Map it with CL_MAP_WRITE.");
	else if (!mapping->writes && !knows_a_mapping(access)) /* one for writing shows as a race */
		report_state(access, "mapped", "the host uses a mapping that may not be complete", mapping->record,
		             "mapped for reading", "Make the map blocking, or wait for its event first.");
}

/* A buffer in the application's memory may be a part of a larger object. */
static bool check_inside(const struct access *access)
{
	if (access->allocation->kind == MEMORY_HOST_POINTER ||
	    allocation_holds(access->allocation, access->address, access->bytes))
		return true;
	report_bounds(access, NULL, 0);
	return false;
}

void access_by_host(const struct access *access)
{
	if (access->allocation) {
		if (!check_alive(access) || !check_inside(access))
			return;
		check_mapped(access);
		if (access->kind == ACCESS_READ && !(sites[access->record.site].code.flags & SITE_IN_BULK))
			check_written(access);
	}
	shadow_access(access, race_report);
}

void access_by_command(const struct access *access)
{
	if (access->allocation && (!check_alive(access) || !check_inside(access)))
		return;
	shadow_access(access, race_report);
}

void access_free(const struct party *party, uint32_t site, struct allocation *allocation)
{
	struct access access = access_to(party, site_variant(site, DEED_FREE, OPERATION_WRITE, 0), ACCESS_WRITE,
	                                 allocation->start, allocation->bytes, allocation);
	if (allocation->freed.time) {
		report_state(&access, "use-after-free", "memory is freed twice", allocation->freed, "freed",
		             "Free it once.");
		return;
	}
	shadow_access(&access, race_report);
	allocation->freed = access.record;
	shadow_clear(allocation->start, allocation->bytes);
	shadow_watch(allocation->start, allocation->bytes);
}
