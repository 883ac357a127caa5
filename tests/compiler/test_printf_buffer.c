/* The host's half of printf, on buffers as stopped or faulty kernels leave them. */
#include <stdlib.h>
#include <string.h>

#include "clshim/launch/printf.h"
#include "kernels/abi/printf.h"
#include "tests/support/test.h"
#include "util/random.h"

#define BUFFER_BYTES 512
#define DAMAGE_ROUNDS 5000

static struct printf_reader reader;
static bool was_complete;

static struct printf_buffer *new_buffer(void)
{
	struct printf_buffer *buffer = calloc(1, BUFFER_BYTES);
	assert_non_null(buffer);
	printf_reader_open(&reader, buffer, BUFFER_BYTES);
	return buffer;
}

static void add_item(struct printf_buffer *buffer, struct printf_item item, const void *bytes)
{
	buffer->words[buffer->used_words] = printf_item_encode(item);
	memcpy(&buffer->words[buffer->used_words + 1], bytes, item.bytes);
	buffer->used_words += printf_item_words(item.bytes);
}

static void add_record(struct printf_buffer *buffer, uint64_t complete, const char *format, int32_t argument)
{
	uint64_t start = buffer->used_words++;
	add_item(buffer, (struct printf_item){ PRINTF_STRING, 1, strlen(format) + 1 }, format);
	add_item(buffer, (struct printf_item){ PRINTF_INTEGER, sizeof(argument), sizeof(argument) }, &argument);
	buffer->words[start] = (buffer->used_words - start) | complete;
}

static char *print_to_text(bool has_ended)
{
	char *text;
	size_t size;
	FILE *stream = open_memstream(&text, &size);
	if (has_ended)
		was_complete = printf_reader_finish(&reader, stream);
	else
		printf_reader_drain(&reader, stream);
	fclose(stream);
	return text;
}

static void expect_printed(bool has_ended, const char *expected)
{
	char *text = print_to_text(has_ended);
	assert_string_equal(text, expected);
	free(text);
}

static void steps_over_calls_that_were_cut_short(void **state)
{
	(void)state;
	struct printf_buffer *buffer = new_buffer();
	add_record(buffer, PRINTF_COMPLETE, "first %d\n", 1);
	add_record(buffer, 0, "half written %d\n", 2);
	buffer->used_words += 5; /* only reserved */
	add_record(buffer, PRINTF_COMPLETE, "last %d\n", 4);
	buffer->used_words += BUFFER_BYTES; /* found no room */
	expect_printed(true, "first 1\nlast 4\n");
	assert_false(was_complete);
	expect_printed(true, "");
	assert_true(was_complete);
	free(buffer);
}

static void makes_room_only_when_all_is_printed(void **state)
{
	(void)state;
	struct printf_buffer *buffer = new_buffer();
	add_record(buffer, PRINTF_COMPLETE, "%d ", 1);
	uint64_t slow = buffer->used_words;
	add_record(buffer, 0, "%d ", 2);
	add_record(buffer, PRINTF_COMPLETE, "%d ", 3);
	buffer->words[buffer->used_words] = PRINTF_FULL;
	buffer->used_words += BUFFER_BYTES;
	expect_printed(false, "1 ");
	assert_true(buffer->used_words > buffer->capacity_words);
	buffer->words[slow] |= PRINTF_COMPLETE;
	expect_printed(false, "2 3 ");
	assert_int_equal(buffer->used_words, 0);
	expect_printed(true, "");
	assert_true(was_complete);
	free(buffer);
}

static void prints_unfit_conversions_as_they_stand(void **state)
{
	(void)state;
	struct printf_buffer *buffer = new_buffer();
	add_record(buffer, PRINTF_COMPLETE, "%s|", 1);
	add_record(buffer, PRINTF_COMPLETE, "%n|", 2);
	add_record(buffer, PRINTF_COMPLETE, "%d %5.2f|", 3);
	add_record(buffer, PRINTF_COMPLETE, "100%", 4);
	expect_printed(true, "%s|%n|3 %5.2f|100%");
	free(buffer);
}

static void recovers_from_any_damage(void **state)
{
	(void)state;
	struct random random = { 1 };
	struct printf_buffer *buffer = new_buffer();
	for (int round = 0; round < DAMAGE_ROUNDS; round++) {
		add_record(buffer, PRINTF_COMPLETE, "%-+v4hhd %s", round);
		add_record(buffer, PRINTF_COMPLETE, "%#.3lx%%", round);
		uint8_t *bytes = (uint8_t *)buffer->words;
		bytes[random_below(&random, buffer->used_words * PRINTF_WORD_BYTES)] = (uint8_t)random_next(&random);
		free(print_to_text(true));

		add_record(buffer, PRINTF_COMPLETE, "%04x", 0xabc);
		expect_printed(true, "0abc");
	}
	free(buffer);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(steps_over_calls_that_were_cut_short),
		cmocka_unit_test(makes_room_only_when_all_is_printed),
		cmocka_unit_test(prints_unfit_conversions_as_they_stand),
		cmocka_unit_test(recovers_from_any_damage),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
