/* Values of OpenCL C's scalar types. Each is held as a long double, which is exact for all of them. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum type {
	NONE,
	CHAR,
	UCHAR,
	SHORT,
	USHORT,
	INT,
	UINT,
	LONG,
	ULONG,
	HALF,
	FLOAT,
	DOUBLE,
};

const char *type_name(enum type type);
unsigned type_bits(enum type type);
/* These four are for the integer types. */
bool is_signed(enum type type);
long double lowest(enum type type);
long double highest(enum type type);
long double wrap(enum type type, uint64_t bits); /* from the low bits */

/* These are for the real types. The largest finite value is below 2 to the power of top_exponent(). */
bool is_real(enum type type);
int digits_of(enum type type);
int top_exponent(enum type type);
long double epsilon_of(enum type type);
long double least_normal(enum type type);
long double round_to(enum type type, long double value); /* in the current direction */

/* Zeros differ by their signs, and all NaNs are the same. */
bool is_same(long double a, long double b);

long double load_value(enum type type, const void *array, size_t index); /* 0 for NONE */
void store_value(enum type type, void *array, size_t index, long double value);

size_t special_count(enum type type);
long double special_value(enum type type, size_t index); /* they repeat */

/* These favour what is hard: ties, the neighbours of powers of two, and both ends of the range. */
void seed_values(unsigned seed);
long double random_value(enum type type);
