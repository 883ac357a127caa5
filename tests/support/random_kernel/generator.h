#pragma once

#include <stdio.h>

#include "tests/support/random_kernel/random_kernel.h"
#include "util/random.h"

enum type {
	UCHAR,
	CHAR,
	USHORT,
	SHORT,
	UINT,
	INT,
	ULONG,
	LONG,
	FLOAT,
	DOUBLE,
	USHORT2,
	UCHAR4,
	HALF, /* the optional ones come last */
	HALF2,
	TYPE_COUNT,
};

extern const char *const type_names[TYPE_COUNT];

/* Each type T has the variables T_0, which is the same in all of a group's work-items, and T_1. */
struct generator {
	FILE *out;
	struct random random;
	const struct random_options *options;
	unsigned statements_left;
	unsigned loops, indent;
	bool divergent; /* not all of the group's work-items may be here */
};

static inline unsigned pick(struct generator *generator, unsigned count)
{
	return (unsigned)random_below(&generator->random, count);
}

static inline unsigned type_count(const struct generator *generator)
{
	return generator->options->halves ? TYPE_COUNT : HALF;
}

void write_expression(struct generator *generator, enum type type, bool uniform);
void write_condition(struct generator *generator, bool uniform);
void write_kernel(struct generator *generator, unsigned index);
