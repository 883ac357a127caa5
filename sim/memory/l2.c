#include "sim/memory/l2.h"

#include <stdlib.h>
#include <string.h>

/* 64 MiB: far more than any chip has, so that nothing becomes coherent by luck. */
#define MAX_PAGES 16384
#define WORDS_PER_PAGE (PAGE_BYTES / sizeof(uint32_t))

struct l2_atomics {
	bool applied[WORDS_PER_PAGE];
	uint32_t host_value[WORDS_PER_PAGE]; /* at the time of the first */
};

void l2_init(struct l2 *l2, struct page_table *table)
{
	l2->table = table;
	list_init(&l2->pages);
	list_init(&l2->dirty_pages);
	list_init(&l2->spare_pages);
}

static struct l2_page **bucket_link(struct l2 *l2, const uint8_t *host)
{
	struct l2_page **link = &l2->buckets[(uintptr_t)host / PAGE_BYTES % L2_BUCKETS];
	while (*link && (*link)->host != host)
		link = &(*link)->next_in_bucket;
	return link;
}

static bool is_dirty(const struct l2_page *page, size_t offset)
{
	return page->dirty[offset / LINE_BYTES] >> (offset % LINE_BYTES) & 1;
}

static bool host_page_remains(const struct l2_page *page, bool write)
{
	return !page->is_borrowed || host_page_allows(page->host, write);
}

static bool is_filled(const struct l2_page *page, size_t offset)
{
	return page->filled >> (offset / LINE_BYTES) & 1;
}

bool l2_is_stale(const struct l2_page *page, size_t offset, size_t bytes)
{
	for (size_t at = offset; is_filled(page, offset) && at < offset + bytes; at++)
		if (!is_dirty(page, at) && host_load(page->host + at, 1) != page->data[at])
			return true;
	return false;
}

static bool any_line_is_stale(const struct l2_page *page)
{
	for (size_t offset = 0; offset < PAGE_BYTES; offset += LINE_BYTES) {
		if (!is_filled(page, offset) || page->dirty[offset / LINE_BYTES] == UINT64_MAX)
			continue;
		uint8_t line[LINE_BYTES];
		host_copy(line, page->host + offset, LINE_BYTES);
		if (memcmp(line, page->data + offset, LINE_BYTES) != 0 && l2_is_stale(page, offset, LINE_BYTES))
			return true;
	}
	return false;
}

/* Copies the bytes of a line that `mask` selects. */
static void copy_masked(uint8_t *to, const uint8_t *from, uint64_t mask)
{
	if (mask == UINT64_MAX) {
		host_copy(to, from, LINE_BYTES);
		return;
	}
	for (; mask; mask &= mask - 1)
		host_copy(to + __builtin_ctzll(mask), from + __builtin_ctzll(mask), 1);
}

static void check_atomic_word(struct l2 *l2, const struct l2_page *page, size_t word)
{
	size_t offset = word * sizeof(uint32_t);
	if (page->atomics->applied[word] &&
	    host_load(page->host + offset, sizeof(uint32_t)) != page->atomics->host_value[word])
		l2->contested_atomic = page->address + offset;
}

void l2_note_atomic(struct l2 *l2, struct l2_page *page, size_t offset, size_t bytes)
{
	if (l2_is_stale(page, offset, bytes))
		l2->contested_atomic = page->address + offset;
	if (!page->atomics)
		page->atomics = calloc(1, sizeof(*page->atomics));
	if (!page->atomics)
		return;
	for (size_t at = offset; at < offset + bytes; at += sizeof(uint32_t)) {
		size_t word = at / sizeof(uint32_t);
		check_atomic_word(l2, page, word);
		page->atomics->applied[word] = true;
		page->atomics->host_value[word] = host_load(page->host + at, sizeof(uint32_t));
	}
}

static void write_page_back(struct l2 *l2, struct l2_page *page)
{
	if (!list_empty(&page->dirty_link) && host_page_remains(page, true)) {
		for (size_t word = 0; page->atomics && word < WORDS_PER_PAGE; word++)
			check_atomic_word(l2, page, word);
		for (size_t line = 0; line < LINES_PER_PAGE; line++)
			copy_masked(page->host + line * LINE_BYTES, page->data + line * LINE_BYTES, page->dirty[line]);
	}
	memset(page->dirty, 0, sizeof(page->dirty));
	list_remove(&page->dirty_link);
	free(page->atomics);
	page->atomics = NULL;
}

static void drop_page(struct l2 *l2, struct l2_page *page)
{
	write_page_back(l2, page);
	*bucket_link(l2, page->host) = page->next_in_bucket;
	list_remove(&page->link);
	list_append(&l2->spare_pages, &page->link);
	l2->page_count--;
	page_table_flush(l2->table);
}

static struct l2_page *take_spare_page(struct l2 *l2)
{
	if (list_empty(&l2->spare_pages)) {
		struct l2_page *fresh = l2->page_count < MAX_PAGES ? calloc(1, sizeof(*fresh)) : NULL;
		if (fresh || list_empty(&l2->pages))
			return fresh;
		drop_page(l2, list_first(&l2->pages, struct l2_page, link));
	}
	struct l2_page *page = list_first(&l2->spare_pages, struct l2_page, link);
	list_remove(&page->link);
	return page;
}

static struct l2_page *add_page(struct l2 *l2, const struct page *source)
{
	struct l2_page *page = take_spare_page(l2);
	if (!page)
		return NULL;
	page->address = source->address;
	page->host = source->host;
	page->is_borrowed = source->flags & PAGE_BORROWED;
	page->compared_at_launch = l2->launch;
	page->host_wrote = false;
	page->next_in_bucket = NULL;
	page->filled = 0;
	list_init(&page->dirty_link);
	list_append(&l2->pages, &page->link);
	*bucket_link(l2, page->host) = page;
	l2->page_count++;
	return page;
}

struct l2_page *l2_fetch(struct l2 *l2, struct page *page)
{
	struct l2_page *copy = *bucket_link(l2, page->host);
	if (!copy) {
		copy = add_page(l2, page);
	} else if (copy->compared_at_launch != l2->launch) {
		copy->compared_at_launch = l2->launch;
		copy->host_wrote = any_line_is_stale(copy);
	}
	page->cached = copy;
	return copy;
}

void l2_write_back(struct l2 *l2)
{
	list_for_each_safe (page, &l2->dirty_pages, struct l2_page, dirty_link)
		write_page_back(l2, page);
}

static void refresh_clean_bytes(struct l2_page *page)
{
	if (!host_page_remains(page, false))
		return;
	for (size_t line = 0; line < LINES_PER_PAGE; line++) {
		if (page->dirty[line])
			copy_masked(page->data + line * LINE_BYTES, page->host + line * LINE_BYTES, ~page->dirty[line]);
		else
			page->filled &= ~(UINT64_C(1) << line);
	}
	page->host_wrote = false;
}

void l2_invalidate(struct l2 *l2)
{
	list_for_each_safe (page, &l2->pages, struct l2_page, link) {
		if (list_empty(&page->dirty_link))
			drop_page(l2, page);
		else
			refresh_clean_bytes(page);
	}
}

/* Goes through the range or through the cache, whichever is smaller. */
void l2_evict(struct l2 *l2, const uint8_t *host, uint64_t bytes)
{
	if (bytes / PAGE_BYTES < l2->page_count) {
		for (uint64_t offset = 0; offset < bytes; offset += PAGE_BYTES) {
			struct l2_page *page = *bucket_link(l2, host + offset);
			if (page)
				drop_page(l2, page);
		}
		return;
	}
	list_for_each_safe (page, &l2->pages, struct l2_page, link)
		if ((uintptr_t)page->host - (uintptr_t)host < bytes)
			drop_page(l2, page);
}
