#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tests/support/test.h"
#include "util/blob.h"
#include "util/list.h"
#include "util/percentile.h"
#include "util/random.h"

static void a_list_survives_removal_while_it_is_walked(void **state)
{
	(void)state;
	struct item {
		int value;
		struct list link;
	} items[5];
	struct list list = LIST_INITIALIZER(list);
	for (int i = 0; i < 5; i++) {
		items[i].value = i + 1;
		list_append(&list, &items[i].link);
	}
	list_for_each_safe (item, &list, struct item, link)
		if (item->value % 2)
			list_remove(&item->link);
	int digits = 0;
	list_for_each (item, &list, struct item, link)
		digits = 10 * digits + item->value;
	assert_int_equal(digits, 24);
}

static void a_blob_holds_all_of_a_pipe(void **state)
{
	(void)state;
	static char sent[200001];
	struct random random = { 1 };
	for (size_t i = 0; i < sizeof(sent); i++)
		sent[i] = (char)random_next(&random);
	int ends[2];
	assert_return_code(pipe(ends), errno);
	pid_t writer = fork();
	if (writer == 0)
		_exit(blob_write_fd(ends[1], (struct blob){ sent, sizeof(sent) }));
	close(ends[1]);

	struct blob received;
	assert_int_equal(blob_read_fd(ends[0], &received), 0);
	assert_int_equal(received.size, sizeof(sent));
	assert_memory_equal(received.data, sent, sizeof(sent));
	assert_int_equal(((char *)received.data)[received.size], '\0');
	free(received.data);
	close(ends[0]);
	waitpid(writer, NULL, 0);
	assert_int_equal(blob_read_file("/", &received), -EISDIR);
}

static void percentiles_interpolate(void **state)
{
	(void)state;
	double values[] = { 40, 10, 30, 20 };
	sort_doubles(values, ARRAY_SIZE(values));
	assert_float_equal(percentile(values, 4, 0), 10, 0);
	assert_float_equal(percentile(values, 4, 50), 25, 0);
	assert_float_equal(percentile(values, 4, 100), 40, 0);
	assert_float_equal(percentile(values, 1, 99), 10, 0);
}

/* Users keep seeds, to repeat a run. */
static void a_seed_gives_the_published_sequence(void **state)
{
	(void)state;
	struct random random = { 0 };
	assert_int_equal(random_next(&random), 0xe220a8397b1dcdaf);
	assert_int_equal(random_next(&random), 0x6e789e6aa1b965f4);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_list_survives_removal_while_it_is_walked),
		cmocka_unit_test(a_blob_holds_all_of_a_pipe),
		cmocka_unit_test(percentiles_interpolate),
		cmocka_unit_test(a_seed_gives_the_published_sequence),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
