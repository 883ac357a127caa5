#include "sim/memory/page_table.h"

#include <errno.h>
#include <stdlib.h>

void page_table_init(struct page_table *table, page_resolver *resolve, void *context)
{
	table->resolve = resolve;
	table->context = context;
}

struct mapping *page_table_find(const struct page_table *table, uint64_t address, uint64_t bytes)
{
	struct range_node *node = next_overlap(&table->mappings, address, bytes, NULL);
	return node ? container_of(node, struct mapping, node) : NULL;
}

int page_table_insert(struct page_table *table, const struct mapping *mapping)
{
	if (page_table_find(table, mapping->start, mapping->end - mapping->start))
		return -EINVAL;
	struct mapping *entry = malloc(sizeof(*entry));
	if (!entry)
		return -ENOMEM;
	*entry = *mapping;
	range_insert(&table->mappings, &entry->node, entry->start, entry->end - 1);
	page_table_flush(table);
	return 0;
}

void page_table_remove(struct page_table *table, uint64_t start)
{
	struct mapping *entry = page_table_find(table, start, 1);
	range_remove(&table->mappings, &entry->node);
	free(entry);
	page_table_flush(table);
}

/* A borrowed page counts as writable only once a write has been tried, so that a read never dirties it. */
static unsigned confirm_borrowed(uint8_t *host, unsigned flags, enum page_flags needed)
{
	if ((needed & flags & PAGE_WRITABLE) && host_page_allows(host, true))
		return flags;
	return host_page_allows(host, false) ? flags & ~PAGE_WRITABLE : 0;
}

struct page *page_table_walk(struct page_table *table, uint64_t address, enum page_flags needed)
{
	uint64_t start = address - address % PAGE_BYTES;
	const struct mapping *mapping = page_table_find(table, start, PAGE_BYTES);
	uint8_t *host = mapping ? mapping->host + (start - mapping->start) : (uint8_t *)start;
	unsigned flags = mapping ? mapping->flags : table->resolve(table->context, start);
	if (flags & PAGE_BORROWED)
		flags = confirm_borrowed(host, flags, needed);
	if (!(flags & needed)) {
		table->fault = (struct fault){ .address = address, .needed = needed, .present = flags != 0 };
		return NULL;
	}
	struct page *page = page_table_tlb_entry(table, address);
	*page = (struct page){ .address = start, .epoch = table->epoch, .host = host, .flags = flags };
	return page;
}

bool page_table_read(struct page_table *table, uint64_t address, void *out, size_t bytes)
{
	for (size_t done = 0, piece; done < bytes; done += piece, address += piece) {
		const struct page *page = page_table_translate(table, address, PAGE_READABLE);
		if (!page)
			return false;
		piece = bytes_within(address, bytes - done, PAGE_BYTES);
		host_copy((char *)out + done, page->host + address % PAGE_BYTES, piece);
	}
	return true;
}

bool page_table_write(struct page_table *table, uint64_t address, const void *data, size_t bytes)
{
	for (size_t done = 0, piece; done < bytes; done += piece, address += piece) {
		const struct page *page = page_table_translate(table, address, PAGE_WRITABLE);
		if (!page)
			return false;
		piece = bytes_within(address, bytes - done, PAGE_BYTES);
		host_copy(page->host + address % PAGE_BYTES, (const char *)data + done, piece);
	}
	return true;
}

bool page_table_fill(struct page_table *table, uint64_t address, uint64_t pattern, size_t bytes)
{
	for (size_t piece; bytes; bytes -= piece, address += piece) {
		const struct page *page = page_table_translate(table, address, PAGE_WRITABLE);
		if (!page)
			return false;
		piece = bytes_within(address, bytes, PAGE_BYTES);
		host_fill(page->host + address % PAGE_BYTES, pattern, piece);
	}
	return true;
}
