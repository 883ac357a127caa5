/* Follows the protocol of kernels/abi/printf.h. A kernel writes the buffer, so nothing in it is trusted. */
#include "clshim/launch/printf.h"

#include <locale.h>
#include <stdatomic.h>
#include <string.h>

#include "clshim/launch/printf_format.h"
#include "util/float_environment.h"

static _Atomic uint64_t *used_words(const struct printf_reader *reader)
{
	return (_Atomic uint64_t *)&reader->buffer->used_words;
}

/* Acquire, paired with the release that completes a record. */
static uint64_t next_header(const struct printf_reader *reader)
{
	return atomic_load_explicit((_Atomic uint64_t *)&reader->buffer->words[reader->printed_words],
	                            memory_order_acquire);
}

/* Leaves zeros behind. After the kernel's end it also steps over the records that were cut short. */
static void print_records(struct printf_reader *reader, uint64_t end, bool has_ended, FILE *stream)
{
	while (reader->printed_words < end) {
		uint64_t header = next_header(reader), *record = &reader->buffer->words[reader->printed_words];
		uint64_t length = MAX(header & ~PRINTF_COMPLETE, 1); /* a record that was only reserved is all zeros */
		bool is_whole =
		        header & PRINTF_COMPLETE && header != PRINTF_FULL && length <= end - reader->printed_words;
		if (!is_whole && !has_ended)
			return;
		length = MIN(length, end - reader->printed_words);
		if (is_whole)
			printf_format(stream, record + 1, length - 1);
		reader->has_lost |= header == PRINTF_TOO_LONG;
		memset(record, 0, length * PRINTF_WORD_BYTES);
		reader->printed_words += length;
	}
}

/* The application's locale must not turn decimal points into commas, which separate a vector's elements,
 * and its rounding mode must not change a digit. */
static void print_in_c_locale(struct printf_reader *reader, uint64_t end, bool has_ended, FILE *stream)
{
	if (reader->printed_words >= end)
		return;
	locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);
	locale_t previous = uselocale(plain);
	fenv_t environment = use_default_float_environment();
	flockfile(stream);
	print_records(reader, end, has_ended, stream);
	fflush(stream);
	funlockfile(stream);
	fesetenv(&environment);
	uselocale(previous);
	if (plain)
		freelocale(plain);
}

void printf_reader_open(struct printf_reader *reader, void *buffer, size_t bytes)
{
	uint64_t capacity_words = (bytes - sizeof(struct printf_buffer)) / PRINTF_WORD_BYTES - 1;
	*reader = (struct printf_reader){ .buffer = buffer, .capacity_words = capacity_words };
	reader->buffer->capacity_words = capacity_words;
}

/* Both changes of `used_words` release, paired with the acquire of the next call: it finds the zeros. */
bool printf_reader_drain(struct printf_reader *reader, FILE *stream)
{
	uint64_t used = atomic_load_explicit(used_words(reader), memory_order_relaxed), before = reader->printed_words;
	print_in_c_locale(reader, MIN(used, reader->capacity_words), false, stream);
	bool has_printed = reader->printed_words != before;
	if (used > reader->capacity_words && next_header(reader) == PRINTF_FULL) {
		reader->buffer->words[reader->printed_words] = 0;
		reader->printed_words = 0;
		atomic_store_explicit(used_words(reader), 0, memory_order_release);
		return true;
	}
	if (used && used == reader->printed_words &&
	    atomic_compare_exchange_strong_explicit(used_words(reader), &used, 0, memory_order_release,
	                                            memory_order_relaxed))
		reader->printed_words = 0;
	return has_printed;
}

bool printf_reader_finish(struct printf_reader *reader, FILE *stream)
{
	uint64_t used = atomic_exchange(used_words(reader), 0);
	print_in_c_locale(reader, MIN(used, reader->capacity_words + 1), true, stream);
	bool is_complete = !reader->has_lost && used <= reader->capacity_words;
	*reader = (struct printf_reader){ .buffer = reader->buffer, .capacity_words = reader->capacity_words };
	reader->buffer->capacity_words = reader->capacity_words;
	return is_complete;
}
