/* A treap: ordered by start, end and the node's address, and balanced by a hash of that address. */
#include "util/range_tree.h"

#include "util/random.h"

static bool comes_after(const struct range_node *a, const struct range_node *b)
{
	if (a->first != b->first)
		return a->first > b->first;
	return a->last != b->last ? a->last > b->last : (uintptr_t)a > (uintptr_t)b;
}

static uint64_t priority(const struct range_node *node)
{
	return random_next(&(struct random){ (uintptr_t)node });
}

static struct range_node *updated(struct range_node *node)
{
	node->last_below = node->last;
	for (int side = 0; side < 2; side++)
		if (node->children[side])
			node->last_below = MAX(node->last_below, node->children[side]->last_below);
	return node;
}

static struct range_node *with(struct range_node *root, struct range_node *node)
{
	if (!root)
		return node;
	bool side = comes_after(node, root);
	struct range_node *child = root->children[side] = with(root->children[side], node);
	root->last_below = MAX(root->last_below, node->last); /* updated() would fetch the other child too */
	if (child != node || priority(child) <= priority(root))
		return root;
	root->children[side] = child->children[!side];
	child->children[!side] = updated(root);
	return updated(child);
}

static struct range_node *joined(struct range_node *low, struct range_node *high)
{
	if (!low || !high)
		return low ? low : high;
	if (priority(low) > priority(high)) {
		low->children[1] = joined(low->children[1], high);
		return updated(low);
	}
	high->children[0] = joined(low, high->children[0]);
	return updated(high);
}

static struct range_node *without(struct range_node *root, const struct range_node *node)
{
	if (root == node)
		return joined(root->children[0], root->children[1]);
	bool side = comes_after(node, root);
	root->children[side] = without(root->children[side], node);
	return node->last < root->last_below ? root : updated(root);
}

void range_insert(struct range_tree *tree, struct range_node *node, uint64_t first, uint64_t last)
{
	*node = (struct range_node){ .first = first, .last = last, .last_below = last };
	tree->root = with(tree->root, node);
}

void range_remove(struct range_tree *tree, struct range_node *node)
{
	tree->root = without(tree->root, node);
}

static struct range_node *search(struct range_node *node, uint64_t first, uint64_t last,
                                 const struct range_node *previous)
{
	for (; node && node->last_below >= first; node = node->children[0]) {
		if (node->first > last || (previous && !comes_after(previous, node)))
			continue;
		struct range_node *later = search(node->children[1], first, last, previous);
		if (later || node->last >= first)
			return later ? later : node;
	}
	return NULL;
}

struct range_node *range_next(const struct range_tree *tree, uint64_t first, uint64_t last,
                              const struct range_node *previous)
{
	return search(tree->root, first, last, previous);
}
