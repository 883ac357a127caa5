/* The host's half of printf in kernels. A kernel whose metadata lists hidden_printf_buffer takes the address of a
 * buffer there, in fine-grained memory; with a null address its printf calls fail and print nothing. */
#pragma once

#include <stddef.h>
#include <stdio.h>

/* Makes `buffer`, which is 8-byte aligned, an empty one. */
void printf_buffer_prepare(void *buffer, size_t bytes);

/* Prints each call that was completed, flushes `stream` and leaves the buffer empty, ready for another launch.
 * No kernel may still be using the buffer; one that was stopped halfway is fine. */
void printf_buffer_print(void *buffer, size_t bytes, FILE *stream);
