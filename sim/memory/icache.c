#include "sim/memory/icache.h"

#include <stdlib.h>
#include <string.h>

struct code_page {
	struct list link;
	uint64_t address;
	uint64_t fetched_lines, stale_lines;
	bool is_unmapped;
	uint8_t data[PAGE_BYTES];
};

void icache_init(struct icache *cache)
{
	list_init(&cache->pages);
}

void icache_invalidate(struct icache *cache)
{
	list_for_each_safe (page, &cache->pages, struct code_page, link)
		free(page);
	list_init(&cache->pages);
}

/* The line that a fetch that misses would find, or NULL on a fault. */
static const uint8_t *line_in_memory(struct memory *memory, uint64_t address)
{
	struct page *page = page_table_translate(&memory->table, address, PAGE_EXECUTABLE);
	if (!page)
		return NULL;
	struct l2_page *copy = l2_page_of(&memory->l2, page);
	size_t offset = address % PAGE_BYTES - address % LINE_BYTES;
	return copy ? l2_line(copy, offset) : page->host + offset;
}

static struct code_page *cached_page(struct icache *cache, uint64_t address)
{
	list_for_each (page, &cache->pages, struct code_page, link)
		if (address - page->address < PAGE_BYTES)
			return page;
	struct code_page *page = calloc(1, sizeof(*page));
	if (page) {
		page->address = address - address % PAGE_BYTES;
		list_append(&cache->pages, &page->link);
	}
	return page;
}

size_t icache_fetch(struct icache *cache, struct memory *memory, uint64_t address, void *out, size_t bytes)
{
	size_t done = 0;
	for (size_t piece; done < bytes; done += piece, address += piece) {
		const uint8_t *source = line_in_memory(memory, address);
		struct code_page *page = source ? cached_page(cache, address) : NULL;
		if (!page)
			break;
		size_t line = address % PAGE_BYTES / LINE_BYTES;
		if (!(page->fetched_lines >> line & 1))
			host_copy(page->data + line * LINE_BYTES, source, LINE_BYTES);
		page->fetched_lines |= UINT64_C(1) << line;
		if (page->stale_lines >> line & 1)
			cache->stale_fetch = address;
		piece = bytes_within(address, bytes - done, LINE_BYTES);
		memcpy((char *)out + done, page->data + address % PAGE_BYTES, piece);
	}
	return done;
}

static uint64_t differing_lines(const struct code_page *page, struct memory *memory)
{
	uint64_t differing = 0;
	for (uint64_t lines = page->fetched_lines; lines; lines &= lines - 1) {
		size_t line = __builtin_ctzll(lines);
		uint8_t now[LINE_BYTES];
		const uint8_t *source = line_in_memory(memory, page->address + line * LINE_BYTES);
		if (!source)
			return 0;
		host_copy(now, source, LINE_BYTES);
		if (memcmp(now, page->data + line * LINE_BYTES, LINE_BYTES) != 0)
			differing |= UINT64_C(1) << line;
	}
	return differing;
}

bool icache_compare(struct icache *cache, struct memory *memory)
{
	bool changed = false;
	list_for_each (page, &cache->pages, struct code_page, link) {
		bool is_mapped = page_table_translate(&memory->table, page->address, PAGE_EXECUTABLE);
		uint64_t stale_lines = differing_lines(page, memory);
		changed |= (stale_lines & ~page->stale_lines) || (!is_mapped && !page->is_unmapped);
		page->stale_lines = stale_lines;
		page->is_unmapped = !is_mapped;
	}
	return changed;
}
