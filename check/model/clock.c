#include "check/model/clock.h"

#include "check/model/lock.h"

#define NODES_PER_BATCH 1024

static struct clock *spare; /* chained through the first child */

static struct clock *new_node(unsigned shift, uint64_t prefix)
{
	if (!spare) {
		spare = zeroed(NODES_PER_BATCH, sizeof(*spare));
		for (unsigned i = 1; i < NODES_PER_BATCH; i++)
			spare[i - 1].children[0] = &spare[i];
	}
	struct clock *node = spare;
	spare = node->children[0];
	*node = (struct clock){ .references = 1, .shift = shift, .prefix = prefix };
	return node;
}

static struct clock *hold(struct clock *node)
{
	if (node)
		node->references++;
	return node;
}

static void recycle(struct clock *node);

static inline void drop(struct clock *node)
{
	if (node && !--node->references)
		recycle(node);
}

static void recycle(struct clock *node)
{
	for (unsigned i = 0; node->shift && i < CLOCK_WAYS; i++)
		drop(node->children[i]);
	node->children[0] = spare;
	spare = node;
}

void clock_assign(struct clock **clock, struct clock *value)
{
	hold(value);
	drop(*clock);
	*clock = value;
}

static uint64_t first_key(const struct clock *node)
{
	return node->prefix << CLOCK_DIGIT_BITS << node->shift;
}

static bool covers(const struct clock *node, uint64_t key)
{
	return key >> node->shift >> CLOCK_DIGIT_BITS == node->prefix;
}

static unsigned digit(const struct clock *node, uint64_t key)
{
	return (key >> node->shift) % CLOCK_WAYS;
}

/* Makes the node one that nobody else sees. */
static struct clock *own(struct clock **place)
{
	struct clock *node = *place;
	if (node->references == 1)
		return node;
	struct clock *copy = new_node(node->shift, node->prefix);
	for (unsigned i = 0; i < CLOCK_WAYS; i++) {
		if (node->shift)
			copy->children[i] = hold(node->children[i]);
		else
			copy->times[i] = node->times[i];
	}
	node->references--;
	return *place = copy;
}

/* Puts a node above one that does not cover `key`, which does. */
static void widen(struct clock **place, uint64_t key)
{
	uint64_t first = first_key(*place);
	unsigned shift = (63 - __builtin_clzll(first ^ key)) / CLOCK_DIGIT_BITS * CLOCK_DIGIT_BITS;
	struct clock *parent = new_node(shift, key >> shift >> CLOCK_DIGIT_BITS);
	parent->children[digit(parent, first)] = *place;
	*place = parent;
}

void clock_set(struct clock **clock, uint64_t key, uint64_t time)
{
	for (;;) {
		if (!*clock)
			*clock = new_node(0, key >> CLOCK_DIGIT_BITS);
		else if (!covers(*clock, key))
			widen(clock, key);
		struct clock *node = own(clock);
		if (!node->shift) {
			node->times[digit(node, key)] = time;
			return;
		}
		clock = &node->children[digit(node, key)];
	}
}

static struct clock *joined(struct clock *a, struct clock *b);

/* Where the result equals one of the two it is that one, so that later joins find them shared. */
static struct clock *joined_alike(struct clock *a, struct clock *b)
{
	struct clock *node = new_node(a->shift, a->prefix);
	bool is_a = true, is_b = true;
	for (unsigned i = 0; i < CLOCK_WAYS; i++) {
		if (a->shift)
			node->children[i] = joined(a->children[i], b->children[i]);
		else
			node->times[i] = MAX(a->times[i], b->times[i]);
		is_a &= node->times[i] == a->times[i];
		is_b &= node->times[i] == b->times[i];
	}
	if (is_a || is_b)
		clock_assign(&node, is_b ? b : a);
	return node;
}

static struct clock *joined_apart(struct clock *wide, struct clock *narrow)
{
	struct clock *result = hold(wide);
	uint64_t key = first_key(narrow);
	if (!covers(wide, key))
		widen(&result, key);
	unsigned way = digit(result, key);
	struct clock *child = joined(result->children[way], narrow);
	if (child != result->children[way])
		clock_assign(&own(&result)->children[way], child);
	drop(child);
	return result;
}

static inline struct clock *joined(struct clock *a, struct clock *b)
{
	if (a == b || !a || !b)
		return hold(a ? a : b);
	if (a->shift == b->shift && a->prefix == b->prefix)
		return joined_alike(a, b);
	return a->shift > b->shift ? joined_apart(a, b) : joined_apart(b, a);
}

void clock_join(struct clock **clock, struct clock *other)
{
	struct clock *result = joined(*clock, other);
	drop(*clock);
	*clock = result;
}

void clock_forget(struct clock **clock, uint64_t key, unsigned bits)
{
	while (*clock && (*clock)->shift >= bits && covers(*clock, key)) {
		struct clock *node = own(clock);
		clock = &node->children[digit(node, key)];
	}
	if (*clock && (*clock)->shift < bits && first_key(*clock) >> bits == key >> bits)
		clock_assign(clock, NULL);
}
