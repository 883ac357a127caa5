/* The GPU's address space. Every access of the GPU is translated here. */
#pragma once

#include "sim/memory/host.h"
#include "util/range_tree.h"

#define TLB_ENTRIES 1024

enum page_flags {
	PAGE_READABLE = 1 << 0,
	PAGE_WRITABLE = 1 << 1,
	PAGE_EXECUTABLE = 1 << 2,
	PAGE_COARSE = 1 << 3,
	PAGE_BORROWED = 1 << 4, /* the application's own, which it may have unmapped or protected unseen */
};

struct mapping {
	uint64_t start, end;
	uint8_t *host;
	unsigned flags;
	void *owner;
	struct range_node node;
};

struct page {
	uint64_t address, epoch;
	uint8_t *host;
	unsigned flags;
	struct l2_page *cached;
};

struct fault {
	uint64_t address;
	enum page_flags needed;
	bool present;
};

/* The flags of a page that no mapping covers, and that is the CPU's page of the same address; 0 to refuse it. */
typedef unsigned page_resolver(void *context, uint64_t address);

struct page_table {
	struct range_tree mappings;
	page_resolver *resolve;
	void *context;
	struct fault fault; /* why the last translation failed */
	uint64_t epoch;
	struct page tlb[TLB_ENTRIES];
};

void page_table_init(struct page_table *table, page_resolver *resolve, void *context);

/* Returns 0, -EINVAL if the range is taken, or -ENOMEM. */
int page_table_insert(struct page_table *table, const struct mapping *mapping);
void page_table_remove(struct page_table *table, uint64_t start);

/* A mapping that overlaps the range, or NULL. */
struct mapping *page_table_find(const struct page_table *table, uint64_t address, uint64_t bytes);

struct page *page_table_walk(struct page_table *table, uint64_t address, enum page_flags needed);

static inline void page_table_flush(struct page_table *table)
{
	table->epoch++;
}

static inline struct page *page_table_tlb_entry(struct page_table *table, uint64_t address)
{
	/* Large buffers start at multiples of a large power of two, and must not all collide. */
	uint64_t number = address / PAGE_BYTES;
	return &table->tlb[(number + number / (TLB_ENTRIES / 2) * 37) % TLB_ENTRIES];
}

/* NULL on a fault. The result lasts until the next translation. */
static inline struct page *page_table_translate(struct page_table *table, uint64_t address, enum page_flags needed)
{
	struct page *page = page_table_tlb_entry(table, address);
	if (likely(address - page->address < PAGE_BYTES && page->epoch == table->epoch && (page->flags & needed)))
		return page;
	return page_table_walk(table, address, needed);
}

/* These go past every cache, and are false on a fault. */
bool page_table_read(struct page_table *table, uint64_t address, void *out, size_t bytes);
bool page_table_write(struct page_table *table, uint64_t address, const void *data, size_t bytes);
bool page_table_fill(struct page_table *table, uint64_t address, uint64_t pattern, size_t bytes);

static inline size_t bytes_within(uint64_t address, size_t bytes, uint64_t block_bytes)
{
	return MIN(bytes, block_bytes - address % block_bytes);
}

/* range_next() for `bytes` from `address`. They may be none, or run past the end of the address space. */
static inline struct range_node *next_overlap(const struct range_tree *tree, uint64_t address, uint64_t bytes,
                                              const struct range_node *previous)
{
	return bytes ? range_next(tree, address, address + MIN(bytes - 1, ~address), previous) : NULL;
}
