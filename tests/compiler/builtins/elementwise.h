/* Checks built-in functions that work element by element, at special values and at seeded random ones. */
#pragma once

#include "tests/compiler/builtins/values.h"

/* One element of a call. */
struct sample {
	long double x, y, z; /* the operands */
	long double r, s;    /* the results */
};

#define STATEMENT_BYTES 256

struct call {
	/* OpenCL C that sets r, and perhaps s, from x, y and z. W(a, b) is the name with the width between a and b. */
	char statement[STATEMENT_BYTES];
	enum type x, y, z, r, s;
	bool (*is_right)(const struct call *call, const struct sample *sample);
	const void *detail; /* for is_right() */
};

/* Whether the device may take this value for zero. */
bool may_flush(enum type type, long double value);

/* Each call is made with scalars and with one width of vector, and the widths take turns. */
void check_calls(const struct call *calls, size_t count);
/* Each call is made with every width. */
void check_calls_at_every_width(const struct call *calls, size_t count);

/* Takes a test program's options:
 *
 *     -w         make every call with every width
 *     -r ROUNDS  try that many sets of random values
 *     -p PART    make only the calls whose statements contain PART
 *     -t TYPE    make only the calls that take or give TYPE; without this or -w, all but those of half */
void elementwise_configure(int argc, char **argv);
