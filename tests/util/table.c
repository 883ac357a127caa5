#include "util/table.h"

#include "tests/support/test.h"
#include "util/random.h"

#define MEMBERS 2000
#define KEYS 500
#define STEPS 20000

static struct member {
	struct table_link link;
	bool present;
} members[MEMBERS];

static uint64_t key_of(size_t member)
{
	return member % KEYS * CACHE_LINE_BYTES;
}

static void check_key(const struct table *table, size_t first_member)
{
	size_t expected = 0, found = 0;
	for (size_t i = first_member; i < MEMBERS; i += KEYS)
		expected += members[i].present;
	for (struct table_link *link = table_find(table, key_of(first_member)); link; link = table_find_next(link)) {
		assert_true(container_of(link, struct member, link)->present);
		assert_int_equal(link->key, key_of(first_member));
		found++;
	}
	assert_int_equal(found, expected);
}

static void release(struct table_link *link)
{
	container_of(link, struct member, link)->present = false;
}

static void it_agrees_with_an_array(void **state)
{
	(void)state;
	struct random random = { 1 };
	struct table table = { 0 };
	for (int step = 0; step < STEPS; step++) {
		size_t i = random_below(&random, MEMBERS);
		if (members[i].present)
			table_remove(&table, &members[i].link);
		else
			table_insert(&table, &members[i].link, key_of(i));
		members[i].present = !members[i].present;
		check_key(&table, i % KEYS);
		check_key(&table, random_below(&random, KEYS));
	}
	assert_true(table.count <= (size_t)1 << table.bucket_bits);
	table_clear(&table, release);
	assert_null(table.buckets);
	for (size_t i = 0; i < KEYS; i++)
		check_key(&table, i);
}

int main(void)
{
	const struct CMUnitTest tests[] = { cmocka_unit_test(it_agrees_with_an_array) };
	return cmocka_run_group_tests(tests, NULL, NULL);
}
