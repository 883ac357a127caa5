/* An intrusive tree of ranges that may overlap, such as addresses. A zeroed tree is empty, inserting never fails, and
 * each call takes logarithmic time. The caller locks. */
#pragma once

#include "util/macros.h"

struct range_node {
	uint64_t first, last; /* both belong to the range */
	uint64_t last_below;  /* the greatest `last` of this node and those under it */
	struct range_node *children[2];
};

struct range_tree {
	struct range_node *root;
};

void range_insert(struct range_tree *tree, struct range_node *node, uint64_t first, uint64_t last);
void range_remove(struct range_tree *tree, struct range_node *node);

/* Goes through the ranges that have a point from `first` to `last`, the latest start first. `previous` is NULL at
 * first, and may have been removed since. NULL at the end. */
struct range_node *range_next(const struct range_tree *tree, uint64_t first, uint64_t last,
                              const struct range_node *previous);

/* Of the ranges that hold `point`, the longest of those that start nearest to it. */
static inline struct range_node *range_find(const struct range_tree *tree, uint64_t point)
{
	return range_next(tree, point, point, NULL);
}
