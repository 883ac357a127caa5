/* The second-level cache, which holds coarse-grained memory alone. It keeps each line that the GPU has touched for as
 * long as the rules allow: the host's writes arrive with a system acquire, and the GPU's leave with a system release.
 */
#pragma once

#include "sim/memory/page_table.h"
#include "util/list.h"

#define L2_BUCKETS 16384

struct l2_page {
	struct list link, dirty_link;
	struct l2_page *next_in_bucket;
	uint8_t *host;    /* its key: two addresses of one page share a copy */
	uint64_t address; /* the first of them, for reports */
	bool is_borrowed;
	uint64_t compared_at_launch;
	bool host_wrote;                /* memory had changed under it by that launch */
	struct l2_atomics *atomics;     /* if atomics have been applied since it was last written back */
	uint64_t filled;                /* a bit for each line of `data` that has been fetched */
	uint64_t dirty[LINES_PER_PAGE]; /* a bit for each byte */
	uint8_t data[PAGE_BYTES];
};

struct l2 {
	struct page_table *table;
	struct list pages, dirty_pages, spare_pages;
	size_t page_count;
	uint64_t launch;           /* counts dispatches */
	uint64_t contested_atomic; /* the address of a word that both the CPU and an atomic changed; else 0 */
	struct l2_page *buckets[L2_BUCKETS];
};

void l2_init(struct l2 *l2, struct page_table *table);
struct l2_page *l2_fetch(struct l2 *l2, struct page *page);

/* The copy of a page, or NULL if the GPU works on the memory itself. */
static inline struct l2_page *l2_page_of(struct l2 *l2, struct page *page)
{
	if (!(page->flags & PAGE_COARSE))
		return NULL;
	if (likely(page->cached && page->cached->compared_at_launch == l2->launch))
		return page->cached;
	return l2_fetch(l2, page);
}

/* The copy of the line that holds `offset`. A line is fetched at its first use, and not with its neighbours: HIP
 * counts on that when it writes each launch's arguments to fresh lines, with no system acquire. */
static inline uint8_t *l2_line(struct l2_page *page, size_t offset)
{
	size_t line = offset / LINE_BYTES, start = line * LINE_BYTES;
	if (!(page->filled >> line & 1)) {
		host_copy(page->data + start, page->host + start, LINE_BYTES);
		page->filled |= UINT64_C(1) << line;
	}
	return page->data + start;
}

/* The bytes lie within one line. */
static inline void l2_mark_dirty(struct l2 *l2, struct l2_page *page, size_t offset, size_t bytes)
{
	if (unlikely(list_empty(&page->dirty_link)))
		list_append(&l2->dirty_pages, &page->dirty_link);
	page->dirty[offset / LINE_BYTES] |= (UINT64_MAX >> (LINE_BYTES - bytes)) << (offset % LINE_BYTES);
}

/* Whether the host has changed any of these bytes, of one line, since they were fetched, and the GPU has not. */
bool l2_is_stale(const struct l2_page *page, size_t offset, size_t bytes);

/* Call before an atomic is applied to the copy. */
void l2_note_atomic(struct l2 *l2, struct l2_page *page, size_t offset, size_t bytes);

void l2_write_back(struct l2 *l2);
void l2_invalidate(struct l2 *l2);

/* Writes back and drops whole pages that are about to be unmapped. */
void l2_evict(struct l2 *l2, const uint8_t *host, uint64_t bytes);
