/* The host's half of printf in kernels. A kernel whose metadata lists hidden_printf_buffer takes the address of a
 * buffer there, in fine-grained memory; with a null address its printf calls fail and print nothing. */
#pragma once

#include <stdio.h>

#include "kernels/abi/printf.h"
#include "util/macros.h"

struct printf_reader {
	struct printf_buffer *buffer;
	uint64_t capacity_words, printed_words;
	bool has_lost;
};

/* `buffer` is zeroed and 8-byte aligned. */
void printf_reader_open(struct printf_reader *reader, void *buffer, size_t bytes);

/* While the kernel runs: prints the calls that are complete, in order, and makes room. False if there were none. */
bool printf_reader_drain(struct printf_reader *reader, FILE *stream);

/* Once it has ended, even halfway: prints the rest, and leaves the buffer ready for another launch. False if the
 * kernel gave up a call. */
MUST_CHECK bool printf_reader_finish(struct printf_reader *reader, FILE *stream);
