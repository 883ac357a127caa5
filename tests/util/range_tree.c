/* The tree of ranges, against a plain array. */
#include "util/range_tree.h"
#include "tests/support/test.h"
#include "util/random.h"

#define NODES 200
#define STEPS 20000
#define POINTS 500

static unsigned depth_of(const struct range_node *node)
{
	if (!node)
		return 0;
	unsigned low = depth_of(node->children[0]), high = depth_of(node->children[1]);
	return 1 + MAX(low, high);
}

static void finds_exactly_the_ranges_that_overlap(void **state)
{
	(void)state;
	static struct range_node nodes[NODES];
	bool is_in[NODES] = { false };
	struct range_tree tree = { 0 };
	struct random random = { 1 };
	for (int step = 0; step < STEPS; step++) {
		size_t n = random_below(&random, NODES), expected = 0, found = 0;
		uint64_t first = random_below(&random, POINTS),
		         last = first + random_below(&random, step % 7 ? 4 : 100);
		if ((is_in[n] = !is_in[n]))
			range_insert(&tree, &nodes[n], first, last);
		else
			range_remove(&tree, &nodes[n]);

		first = random_below(&random, POINTS);
		last = first + random_below(&random, 3);
		for (size_t i = 0; i < NODES; i++)
			expected += is_in[i] && nodes[i].first <= last && nodes[i].last >= first;
		uint64_t previous_start = UINT64_MAX;
		for (struct range_node *node = NULL; (node = range_next(&tree, first, last, node)); found++) {
			assert_true(is_in[node - nodes] && node->first <= MIN(last, previous_start) &&
			            node->last >= first);
			previous_start = node->first;
		}
		assert_int_equal(found, expected);
	}
}

static void stays_shallow_when_filled_in_order(void **state)
{
	(void)state;
	static struct range_node nodes[1 << 16];
	struct range_tree tree = { 0 };
	for (size_t i = 0; i < ARRAY_SIZE(nodes); i++)
		range_insert(&tree, &nodes[i], i, i);
	assert_in_range(depth_of(tree.root), 17, 80);
	assert_ptr_equal(range_find(&tree, 1234), &nodes[1234]);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(finds_exactly_the_ranges_that_overlap),
		cmocka_unit_test(stays_shallow_when_filled_in_order),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
