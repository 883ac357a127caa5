#pragma once

#include <stdint.h>
#include <stdio.h>

/* Prints the items of one record. A conversion without a fitting argument is printed as it stands. */
void printf_format(FILE *stream, const uint64_t *words, size_t count);
