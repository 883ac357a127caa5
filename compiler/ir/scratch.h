/* Memory for the passes. The process lives for one build, so none of it is freed. */
#pragma once

#include <stddef.h>

#include "util/table.h"

/* Zeroed. Without memory the compiler process ends, with a message for the build log. */
void *scratch_alloc(size_t count, size_t size);

#define scratch_new(type, count) ((type *)scratch_alloc(count, sizeof(type)))

/* From pointers to pointers. A zeroed map is empty. */
struct map {
	struct table table;
};

void *map_get(const struct map *map, const void *key); /* NULL if there is none */
void map_set(struct map *map, const void *key, void *value);

/* A growing array of pointers. A zeroed one is empty. */
struct array {
	void **items;
	unsigned count, capacity;
};

void array_push(struct array *array, void *item);

/* Also visits items that are pushed meanwhile. None may be NULL. */
// NOLINTBEGIN(bugprone-macro-parentheses): `item` is being declared
#define array_for_each(type, item, array)                                                                              \
	for (unsigned item##_index = 0, item##_going = 1; item##_going; item##_going = 0)                              \
		for (type item; item##_index < (array)->count && (item = (array)->items[item##_index]); item##_index++)
// NOLINTEND(bugprone-macro-parentheses)
