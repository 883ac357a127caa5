/* A page has a plane for its last plain writes, and four for each other kind of access, since those can be concurrent.
 * The first of the four has the latest access. One that it displaces and does not know goes to the second if it is of
 * the same group, to the third if of the same launch, and else to the last.
 *
 * A plane exists once it is used, and its cells are as wide as its accesses allow: a page for a transfer, four bytes
 * for an array of floats. */
#include "check/model/shadow.h"

#include <stdlib.h>

#include "check/model/lock.h"

#define PAGE_BYTES ((size_t)1 << SHADOW_PAGE_BITS)
#define TABLE_PAGES ((size_t)1 << SHADOW_TABLE_BITS)
#define DISTANCES 4
#define PLANES (1 + 3 * DISTANCES)
#define PLANES_OF(kind) (((1u << DISTANCES) - 1) << first_plane(kind))

struct shadow_page {
	uint16_t used; /* a bit for each plane */
	uint8_t shifts[PLANES];
	struct record *planes[PLANES];
};

/* The part of an access that lies in one page. */
struct piece {
	struct shadow_page *page;
	uintptr_t page_address;
	size_t start, end;
};

struct shadow_page **_Atomic shadow_tables[SHADOW_TABLES];
static struct shadow_page untouched;

static unsigned first_plane(enum access_kind kind)
{
	return kind == ACCESS_WRITE ? 0 : 1 + (kind - 1) * DISTANCES;
}

static enum access_kind kind_of_plane(unsigned plane)
{
	return (plane + DISTANCES - 1) / DISTANCES;
}

static struct shadow_page **place_of(uintptr_t address)
{
	uintptr_t page = address >> SHADOW_PAGE_BITS;
	struct shadow_page **_Atomic *table = &shadow_tables[(page >> SHADOW_TABLE_BITS) % SHADOW_TABLES];
	if (unlikely(!*table))
		*table = (struct shadow_page **)zeroed_pages(TABLE_PAGES * sizeof(struct shadow_page *));
	return &(*table)[page % TABLE_PAGES];
}

static size_t bytes_in_page(uintptr_t address, uintptr_t end)
{
	return MIN(end - address, PAGE_BYTES - address % PAGE_BYTES);
}

static struct piece piece_at(uintptr_t address, size_t bytes)
{
	struct shadow_page **place = place_of(address);
	if (unlikely(!*place || *place == &untouched))
		__atomic_store_n(place, NEW(struct shadow_page), __ATOMIC_RELAXED);
	size_t start = address % PAGE_BYTES;
	return (struct piece){ *place, address - start, start, start + bytes };
}

bool shadow_watches_any(uintptr_t address, size_t bytes)
{
	for (uintptr_t end = address + bytes; address < end; address += bytes_in_page(address, end))
		if (shadow_is_watched(address))
			return true;
	return false;
}

void shadow_watch(uintptr_t address, size_t bytes)
{
	for (uintptr_t end = address + bytes; address < end; address += bytes_in_page(address, end))
		if (!shadow_is_watched(address))
			__atomic_store_n(place_of(address), &untouched, __ATOMIC_RELAXED);
}

static void split_cells(struct shadow_page *page, unsigned plane, unsigned shift)
{
	struct record *cells = zeroed(PAGE_BYTES >> shift, sizeof(*cells)), *wider = page->planes[plane];
	for (size_t i = 0; wider && i < PAGE_BYTES >> shift; i++)
		cells[i] = wider[i >> (page->shifts[plane] - shift)];
	free(wider);
	page->planes[plane] = cells;
	page->shifts[plane] = shift;
	page->used |= 1u << plane;
}

/* Makes the piece whole cells, and returns their shift. */
static inline unsigned fit_cells(struct piece piece, unsigned plane)
{
	unsigned shift = __builtin_ctzl(piece.start | piece.end | PAGE_BYTES);
	if (unlikely(!piece.page->planes[plane] || shift < piece.page->shifts[plane]))
		split_cells(piece.page, plane, shift);
	return piece.page->shifts[plane];
}

static inline void fill(struct piece piece, unsigned plane, struct record record)
{
	unsigned shift = fit_cells(piece, plane);
	for (size_t i = piece.start >> shift; i < piece.end >> shift; i++)
		piece.page->planes[plane][i] = record;
}

void shadow_clear(uintptr_t address, size_t bytes)
{
	for (uintptr_t end = address + bytes; address < end; address += bytes) {
		bytes = bytes_in_page(address, end);
		if (!shadow_is_watched(address))
			continue;
		struct shadow_page **place = place_of(address), *page = *place;
		for (unsigned planes = page->used; planes; planes &= planes - 1) {
			if (bytes == PAGE_BYTES)
				free(page->planes[__builtin_ctz(planes)]);
			else
				fill(piece_at(address, bytes), __builtin_ctz(planes), (struct record){ 0 });
		}
		if (bytes < PAGE_BYTES)
			continue;
		__atomic_store_n(place, NULL, __ATOMIC_RELAXED);
		if (page != &untouched)
			free(page);
	}
}

/* In memory that the device caches, the host and a kernel are ordered only by the start and the end of the launch. */
static inline bool happens_before(struct record earlier, const struct access *access)
{
	const struct party *party = access->party;
	if (!access->is_cached || is_in_kernel(earlier.agent) == is_in_kernel(party->agent))
		return party_knows(party, earlier, access->space);
	const struct clock *clock = is_in_kernel(party->agent) ? party->launch_knows : party->knows[SPACE_GLOBAL];
	return clock_get(clock, actor_of(earlier.agent)) >= earlier.time ||
	       (actor_of(earlier.agent) == actor_of(party->agent) && earlier.time < party->since[SPACE_GLOBAL]);
}

static bool are_atomic_together(struct record earlier, const struct access *access)
{
	enum scope needed = scope_between(earlier.agent, access->record.agent);
	if (access->is_cached && is_in_kernel(earlier.agent) != is_in_kernel(access->record.agent))
		return false;
	return earlier.scope >= needed && access->record.scope >= needed && !sub_group_parts(earlier, access->record);
}

static unsigned conflicting_planes(enum access_kind kind)
{
	unsigned writes = 1 | PLANES_OF(ACCESS_ATOMIC_WRITE);
	return kind == ACCESS_READ || kind == ACCESS_ATOMIC_READ ? writes : (1u << PLANES) - 1;
}

static inline void keep(struct piece piece, const struct access *access)
{
	unsigned plane = first_plane(access->kind), shift = fit_cells(piece, plane);
	for (size_t i = piece.start >> shift; i < piece.end >> shift; i++) {
		struct record displaced = piece.page->planes[plane][i];
		piece.page->planes[plane][i] = access->record;
		if (!plane || !displaced.time || happens_before(displaced, access))
			continue;
		uint64_t agent = access->record.agent;
		unsigned distance = actor_of(displaced.agent) != actor_of(agent)   ? 3
		                    : group_of(displaced.agent) != group_of(agent) ? 2
		                                                                   : 1;
		fill((struct piece){ piece.page, 0, i << shift, (i + 1) << shift }, plane + distance, displaced);
	}
}

void shadow_access(const struct access *access, void (*race)(const struct access *access, struct record earlier,
                                                             enum access_kind kind, uintptr_t address))
{
	for (uintptr_t address = access->address, end = address + access->bytes; address < end;) {
		struct piece piece = piece_at(address, bytes_in_page(address, end));
		address += piece.end - piece.start;
		for (unsigned planes = race ? piece.page->used & conflicting_planes(access->kind) : 0; planes;
		     planes &= planes - 1) {
			unsigned plane = __builtin_ctz(planes), shift = piece.page->shifts[plane];
			bool are_atomic = MIN(access->kind, kind_of_plane(plane)) >= ACCESS_ATOMIC_WRITE;
			for (size_t i = piece.start >> shift; i <= (piece.end - 1) >> shift; i++) {
				struct record earlier = piece.page->planes[plane][i];
				if (earlier.time && !(are_atomic && are_atomic_together(earlier, access)) &&
				    (!happens_before(earlier, access) || unlikely(earlier.is_commit)))
					race(access, earlier, kind_of_plane(plane),
					     piece.page_address + MAX(i << shift, piece.start));
			}
		}
		keep(piece, access);
	}
}

struct record shadow_last_write(uintptr_t address)
{
	const struct shadow_page *page = *place_of(address);
	return page && page->planes[0] ? page->planes[0][address % PAGE_BYTES >> page->shifts[0]]
	                               : (struct record){ 0 };
}
