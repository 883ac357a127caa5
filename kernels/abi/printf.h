/* The printf buffer, for the host, the compiler and the built-in function. It is an array of 64-bit words, all zero
 * at first but for the header.
 *
 * A call reserves a record by adding to `used_words`, and fills it. The record's first word is its length in words,
 * to which the call adds PRINTF_COMPLETE last of all. Items follow: the format, then the arguments. An item is a word
 * that describes it, then its bytes, padded to whole words. So a record needs nothing else to be printed.
 *
 * The host prints records while the kernel runs. A call that finds no room waits until the host has printed all and has
 * set `used_words` to 0 again. The first such call writes PRINTF_FULL in place of its record, so that the host knows
 * where they end; there is one word for that beyond the capacity. Kernels of format version 1 give up instead, and
 * `used_words` then stays above the capacity. */
#pragma once

#include <stdint.h>

#define PRINTF_WORD_BYTES 8
#define PRINTF_COMPLETE ((uint64_t)1 << 63)
#define PRINTF_FULL PRINTF_COMPLETE
#define PRINTF_TOO_LONG (PRINTF_COMPLETE | 1) /* stands for a record that the buffer could never hold */

struct printf_buffer {
	uint64_t capacity_words;
	uint64_t used_words; /* passes the capacity when calls find no room */
	uint64_t words[];
};

enum printf_kind {
	PRINTF_INTEGER,
	PRINTF_FLOAT,
	PRINTF_POINTER,
	PRINTF_STRING, /* with its NUL */
};

struct printf_item {
	uint16_t kind;
	uint16_t element_bytes; /* less than `bytes` in a vector */
	uint32_t bytes;
};

static inline uint64_t printf_item_encode(struct printf_item item)
{
	return item.kind | (uint64_t)item.element_bytes << 16 | (uint64_t)item.bytes << 32;
}

static inline struct printf_item printf_item_decode(uint64_t word)
{
	return (struct printf_item){ (uint16_t)word, (uint16_t)(word >> 16), (uint32_t)(word >> 32) };
}

/* With the word that describes it. */
static inline uint32_t printf_item_words(uint32_t bytes)
{
	return 1 + (uint32_t)(((uint64_t)bytes + PRINTF_WORD_BYTES - 1) / PRINTF_WORD_BYTES);
}
