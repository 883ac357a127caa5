#include "util/table.h"

#include <stdlib.h>

#define GOLDEN_RATIO_64 UINT64_C(0x9e3779b97f4a7c15)
#define FIRST_BUCKET_CAPACITY 8
#define MIN_BUCKET_BITS 5

static size_t bucket_count(const struct table *table)
{
	return (size_t)1 << table->bucket_bits;
}

static size_t bucket_index(const struct table *table, uint64_t key)
{
	return (key * GOLDEN_RATIO_64) >> (64 - table->bucket_bits);
}

static struct table_link **bucket_of(struct table *table, uint64_t key)
{
	return table->buckets ? &table->buckets[bucket_index(table, key)] : &table->first_bucket;
}

static void push(struct table_link **chain, struct table_link *link)
{
	link->next = *chain;
	*chain = link;
}

/* Takes every member out, and returns them as one chain. */
static struct table_link *take_all(struct table *table)
{
	struct table_link *all = table->first_bucket;
	for (size_t i = 0; table->buckets && i < bucket_count(table); i++) {
		for (struct table_link *link = table->buckets[i], *next; link; link = next) {
			next = link->next;
			push(&all, link);
		}
	}
	free(table->buckets);
	*table = (struct table){ 0 };
	return all;
}

/* Without memory the chains just get longer. */
static void grow(struct table *table)
{
	struct table grown = { .count = table->count, .bucket_bits = MAX(table->bucket_bits + 1, MIN_BUCKET_BITS) };
	grown.buckets = calloc(bucket_count(&grown), sizeof(*grown.buckets));
	if (!grown.buckets)
		return;
	for (struct table_link *link = take_all(table), *next; link; link = next) {
		next = link->next;
		push(bucket_of(&grown, link->key), link);
	}
	*table = grown;
}

void table_insert(struct table *table, struct table_link *link, uint64_t key)
{
	if (table->count >= MAX(bucket_count(table), FIRST_BUCKET_CAPACITY))
		grow(table);
	link->key = key;
	push(bucket_of(table, key), link);
	table->count++;
}

void table_remove(struct table *table, struct table_link *link)
{
	struct table_link **place = bucket_of(table, link->key);
	while (*place != link)
		place = &(*place)->next;
	*place = link->next;
	if (--table->count == 0) {
		free(table->buckets);
		*table = (struct table){ 0 };
	}
}

static struct table_link *find_in_chain(struct table_link *link, uint64_t key)
{
	while (link && link->key != key)
		link = link->next;
	return link;
}

struct table_link *table_find(const struct table *table, uint64_t key)
{
	return find_in_chain(table->buckets ? table->buckets[bucket_index(table, key)] : table->first_bucket, key);
}

struct table_link *table_find_next(const struct table_link *link)
{
	return find_in_chain(link->next, link->key);
}

void table_clear(struct table *table, void (*release)(struct table_link *link))
{
	for (struct table_link *link = take_all(table), *next; link && release; link = next) {
		next = link->next;
		release(link);
	}
}
