/* Kernels grow from a grammar. In the text of a rule,
 *
 *   @ is the type at hand, and ` the number of the kernel's variables of that type;
 *   $ and a character is an operand, a block or another choice, as expand_escape() lists them.
 *
 * A kernel has a few types. For type number 1, say, u1 is a variable that is the same in a whole group, a1 and b1 are
 * any, and p1, l1, g1 and h1 are arrays of cells: see the declarations in kernel.c. Type 0 is uint.
 *
 * Between two barriers a cell belongs to one work-item, or all only read it. That is why there are no races. */
#pragma once

#include <stdio.h>

#include "tests/support/random_kernel/random_kernel.h"
#include "util/macros.h"
#include "util/random.h"

#define MAX_TYPES 4
#define MAX_WIDTH 16
#define MAX_GROUP_SIZE 128
#define COUNTER_WORDS 16

/* Each unsigned integer comes just before its signed one. */
enum element {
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
	HALF, /* the optional one comes last */
	ELEMENT_COUNT,
};

struct type {
	enum element element;
	unsigned width;
};

/* What a rule asks of its place: one of the elements that it names, if any, and all of the facts. */
#define ONLY(element) (1u << (element))
enum {
	UNSIGNED = ONLY(UCHAR) | ONLY(USHORT) | ONLY(UINT) | ONLY(ULONG),
	INTEGER = UNSIGNED | ONLY(CHAR) | ONLY(SHORT) | ONLY(INT) | ONLY(LONG),
	WIDE_REAL = ONLY(FLOAT) | ONLY(DOUBLE),
	REAL = WIDE_REAL | ONLY(HALF),
	ELEMENTS = INTEGER | REAL,

	SCALAR = 1 << 11,
	VECTOR = 1 << 12,
	UNPADDED = 1 << 13,       /* not of three elements */
	HAS_VARIABLES = 1 << 14,  /* the type is one of the kernel's */
	UNIFORM = 1 << 15,        /* the value, or the statement's effect, must be the same in the whole group */
	VARYING = 1 << 16,        /* it need not */
	TOGETHER = 1 << 17,       /* all of the group's work-items come here */
	TANDEM = 1 << 18,         /* see needs_tandem */
	BARRIERS = 1 << 19,       /* the kernel has them, and local memory */
	LEAVING = 1 << 20,        /* work-items may leave the kernel early, so each keeps to its cells */
	TRADING = 1 << 21,        /* none does, and there are barriers, so cells can change hands */
	WRITING = 1 << 22,        /* a work-item may write its own cells */
	READING = 1 << 23,        /* or else it may read those of its whole group */
	UNIFORM_LOOP = 1 << 24,   /* the innermost loop is one in which the work-items stay together */
	DIVERGENT_LOOP = 1 << 25, /* or one in which they may part */
	BEFORE_LABEL = 1 << 26,
	NESTS = 1 << 27, /* there is room for blocks */
	LOOPS = 1 << 28, /* and for a loop */
};

struct rule {
	unsigned needs;
	const char *text;
};

/* Each list of rules ends with one that has no text. */
struct symbol {
	const struct rule *leaves, *branches;
	const char *stand_in; /* for one that is cut */
};

extern const struct symbol value_symbol, condition_symbol, int_symbol, index_symbol, statement_symbol;
extern const struct rule cell_rules[];

struct generator {
	FILE *out; /* NULL within a part that is cut */
	struct random random;
	struct random_program *program;
	bool uses[ELEMENT_COUNT][MAX_WIDTH + 1]; /* the types of the whole program */

	/* Of the kernel at hand */
	struct type types[MAX_TYPES];
	unsigned type_count, expression_depth, labels;
	int statements_left;
	uint64_t taste; /* each kernel shuns most rules, so that the rest meet often */
};

struct place {
	struct type type;
	unsigned facts, depth; /* of expressions, how much deeper they may go */
	unsigned indent, loops, label;
};

static inline unsigned pick(struct generator *generator, unsigned count)
{
	return (unsigned)random_below(&generator->random, count);
}

/* expand.c */
void emit(struct generator *generator, const char *format, ...) PRINTF_LIKE(2, 3);
const char *element_name(enum element element);
int number_of_type(const struct generator *generator, struct type type); /* -1 unless it is the kernel's */
struct type pick_type(struct generator *generator, unsigned elements, unsigned width); /* any width for 0 */
void expand(struct generator *generator, const struct rule *rule, struct place place);
void write_statement(struct generator *generator, struct place place);

/* kernel.c */
size_t most_items(const struct random_options *options);
size_t output_words(const struct random_options *options);
void write_kernel(struct generator *generator, unsigned index);
