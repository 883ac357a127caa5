/* An intrusive hash table with 64-bit keys: handles, addresses, or hashes of names. Members may share a key.
 * A zeroed table is empty, an empty one holds no memory, and inserting never fails. The caller locks. */
#pragma once

#include "util/macros.h"

struct table_link {
	struct table_link *next;
	uint64_t key;
};

struct table {
	struct table_link **buckets; /* NULL while `first_bucket` is the only one */
	struct table_link *first_bucket;
	size_t count;
	unsigned bucket_bits;
};

void table_insert(struct table *table, struct table_link *link, uint64_t key);
void table_remove(struct table *table, struct table_link *link);

/* A member with `key`, then the others with the same key. NULL at the end. */
struct table_link *table_find(const struct table *table, uint64_t key);
struct table_link *table_find_next(const struct table_link *link);

/* Empties the table. If `release` is not NULL it gets each member, and may free it. */
void table_clear(struct table *table, void (*release)(struct table_link *link));
