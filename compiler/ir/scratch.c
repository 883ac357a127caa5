#include "compiler/ir/scratch.h"

#include <stdlib.h>
#include <string.h>

#include "compiler/ir/text.h"

struct map_entry {
	struct table_link link;
	void *value;
};

void *scratch_alloc(size_t count, size_t size)
{
	return must_have(calloc(count ? count : 1, size));
}

static struct map_entry *find_entry(const struct map *map, const void *key)
{
	struct table_link *link = table_find(&map->table, (uintptr_t)key);
	return link ? container_of(link, struct map_entry, link) : NULL;
}

void *map_get(const struct map *map, const void *key)
{
	struct map_entry *entry = find_entry(map, key);
	return entry ? entry->value : NULL;
}

void map_set(struct map *map, const void *key, void *value)
{
	struct map_entry *entry = find_entry(map, key);
	if (!entry) {
		entry = scratch_new(struct map_entry, 1);
		table_insert(&map->table, &entry->link, (uintptr_t)key);
	}
	entry->value = value;
}

void array_push(struct array *array, void *item)
{
	if (array->count == array->capacity) {
		array->capacity = array->capacity * 2 + 4;
		void **items = scratch_new(void *, array->capacity);
		if (array->count)
			memcpy(items, array->items, array->count * sizeof(*items));
		array->items = items;
	}
	array->items[array->count++] = item;
}
