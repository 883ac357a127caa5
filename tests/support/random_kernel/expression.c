#include <inttypes.h>

#include "tests/support/random_kernel/generator.h"
#include "util/macros.h"

#define MAX_DEPTH 3

const char *const type_names[TYPE_COUNT] = { "uchar", "char",  "ushort", "short",   "uint",   "int",  "ulong",
	                                     "long",  "float", "double", "ushort2", "uchar4", "half", "half2" };

#define ONLY(type) (1u << (type))
enum {
	UNSIGNED = ONLY(UCHAR) | ONLY(USHORT) | ONLY(UINT) | ONLY(ULONG),
	INTEGER = UNSIGNED | ONLY(CHAR) | ONLY(SHORT) | ONLY(INT) | ONLY(LONG),
	WIDE_REAL = ONLY(FLOAT) | ONLY(DOUBLE),
	REAL = WIDE_REAL | ONLY(HALF),
	SCALAR = INTEGER | REAL,
	PACKED_INTEGER = ONLY(USHORT2) | ONLY(UCHAR4),
	ANY = SCALAR | PACKED_INTEGER | ONLY(HALF2),
};

/* In a pattern, @ is the name of the type, # the mask of a shift count, and % the unsigned type in which its arithmetic
 * wraps. $ and a letter is an operand: = of the same type, ? a condition, k a small constant, else see operand_types.
 */
static const struct pattern {
	unsigned types;
	const char *text;
} patterns[] = {
	{ ANY, "$? ? $= : $=" },
	{ ANY, "opaque($=)" },
	{ INTEGER, "(%)$= + (%)$=" },
	{ INTEGER, "(%)$= - (%)$=" },
	{ INTEGER, "(%)$= * (%)$=" },
	{ INTEGER, "(%)$= * (%)$= + (%)$=" },
	{ INTEGER, "(%)$= + (%)$= + (%)$=" },
	{ INTEGER, "-(%)$=" },
	{ INTEGER, "quotient($=, $=)" },
	{ INTEGER, "modulo($=, $=)" },
	{ INTEGER, "$= / ($k + 1)" },
	{ INTEGER | PACKED_INTEGER, "$= & $=" },
	{ INTEGER | PACKED_INTEGER, "$= | $=" },
	{ INTEGER | PACKED_INTEGER, "$= ^ $=" },
	{ INTEGER | PACKED_INTEGER, "$= & ~$=" },
	{ INTEGER | PACKED_INTEGER, "~($= ^ $=)" },
	{ INTEGER, "(%)$= << ($u & #)" },
	{ INTEGER, "((%)$= << ($k & #)) + (%)$=" },
	{ INTEGER, "$= >> ($u & #)" },
	{ INTEGER, "($= >> ($k & #)) & $k" },
	{ INTEGER, "(%)$= + $?" },
	{ INTEGER, "(%)$= - $?" },
	{ INTEGER, "min($=, $=)" },
	{ INTEGER, "max($=, $=)" },
	{ INTEGER, "max(min($=, $=), $=)" },
	/* With a literal operand, LLVM 22 loses the saturation on gfx8. */
	{ INTEGER, "add_sat(opaque($=), opaque($=))" },
	{ INTEGER, "sub_sat(opaque($=), opaque($=))" },
	{ INTEGER, "mul_hi($=, $=)" },
	/* ROCm's library lets these overflow for int and long. */
	{ INTEGER & ~(ONLY(INT) | ONLY(LONG)), "abs($=)" },
	{ INTEGER & ~(ONLY(INT) | ONLY(LONG)), "abs_diff($=, $=)" },
	{ INTEGER, "hadd($=, $=)" },
	{ INTEGER, "clz($=)" },
	{ INTEGER, "popcount($=)" },
	{ INTEGER, "rotate($=, $=)" },
	{ INTEGER, "bitselect($=, $=, $=)" },
	{ INTEGER, "convert_@_sat(number($w))" },
	{ INTEGER, "hash_of($a)" },
	{ SCALAR, "$n" },
	{ SCALAR, "$n >> 8" },
	{ SCALAR, "$p.y" },
	{ SCALAR, "$q.z" },
	{ ONLY(UINT), "($u & 0xffffff) * ($u & 0xffffff) + $u" },
	{ ONLY(INT), "(uint)($i >> 8) * (uint)($i >> 8)" },
	{ ONLY(UINT), "__builtin_bswap32($u)" },
	{ ONLY(UINT), "__builtin_bitreverse32($u)" },
	{ ONLY(UINT), "dot_bytes($q, $q) + $u" },
	{ ONLY(ULONG), "(ulong)$u * $u + $=" },
	{ ONLY(LONG), "(long)$i * $i" },
	{ ONLY(ULONG), "inputs[$u & INPUT_MASK]" },
	{ ONLY(UCHAR) | ONLY(CHAR) | ONLY(USHORT) | ONLY(SHORT), "((global const @ *)inputs)[$u & INPUT_MASK]" },
	{ REAL | PACKED_INTEGER | ONLY(HALF2), "$= + $=" },
	{ REAL | PACKED_INTEGER | ONLY(HALF2), "$= - $=" },
	{ REAL | PACKED_INTEGER | ONLY(HALF2), "$= * $=" },
	{ REAL | PACKED_INTEGER | ONLY(HALF2), "-$=" },
	{ REAL | ONLY(HALF2), "fma($=, $=, $=)" },
	{ REAL, "fabs($=)" },
	{ REAL, "-fabs($=)" },
	{ REAL, "floor($=)" },
	{ REAL, "ceil($=)" },
	{ REAL, "trunc($=)" },
	{ REAL, "rint($=)" },
	{ REAL, "fmin($=, $=) + (@)0" }, /* the sum settles the sign of a zero */
	{ REAL, "fmax($=, $=) + (@)0" },
	{ REAL, "fmin(fmax($=, (@)0), (@)1) + (@)0" },
	{ REAL, "copysign($=, number($=))" },
	{ REAL, "ldexp($=, $i >> 27)" },
	{ REAL, "(@)($i >> 22) * (@)0.125f" },
	{ REAL, "to_@($l)" },
	{ WIDE_REAL, "$= / $=" },
	{ WIDE_REAL, "sqrt(fabs($=))" },
	{ WIDE_REAL, "$r" },
	{ WIDE_REAL, "fma((@)$r, (@)$r, $=)" },
	{ ONLY(HALF), "$f" },
	{ ONLY(HALF), "$g.y" },
	{ ONLY(USHORT2), "$= << ($= & (ushort)15)" },
	{ ONLY(USHORT2), "$= >> ($= & (ushort)15)" },
	{ ONLY(USHORT2), "$= * $= + $=" },
	{ ONLY(USHORT2), "(@){ $n, $n }" },
	{ ONLY(USHORT2) | ONLY(HALF2), "$=.yx" },
	{ ONLY(USHORT2) | ONLY(HALF2), "(@){ $=.y, $=.x }" },
	{ ONLY(UCHAR4), "(@){ $=.w, $n, $=.x, $=.y }" },
	{ ONLY(HALF2), "(@){ $h, $h }" },
};

static const unsigned operand_types[128] = {
	['a'] = ANY,        ['n'] = INTEGER,     ['r'] = REAL,          ['w'] = WIDE_REAL,
	['i'] = ONLY(INT),  ['u'] = ONLY(UINT),  ['l'] = ONLY(ULONG),   ['f'] = ONLY(FLOAT),
	['h'] = ONLY(HALF), ['g'] = ONLY(HALF2), ['p'] = ONLY(USHORT2), ['q'] = ONLY(UCHAR4),
};

struct expression {
	enum type type;
	bool uniform;
	unsigned depth;
};

static void write_node(struct generator *generator, struct expression expression);

static enum type pick_type(struct generator *generator, unsigned types)
{
	enum type type;
	do
		type = pick(generator, type_count(generator));
	while (!(types & ONLY(type)));
	return type;
}

/* Some are the instruction set's inline constants, and some need a literal. */
static void write_constant(struct generator *generator, enum type type)
{
	static const char *const reals[] = { "0", "0.5f", "1", "-1", "2", "-4", "3", "0.1f", "-1000", "0x1p-14f" };
	if (ONLY(type) & REAL)
		fputs(reals[pick(generator, ARRAY_SIZE(reals))], generator->out);
	else if ((ONLY(type) & INTEGER) && pick(generator, 2))
		fprintf(generator->out, "%d", (int)pick(generator, 100) - 20);
	else
		fprintf(generator->out, "to_%s(0x%" PRIx64 "ul)", type_names[type],
		        (uint64_t)((int64_t)random_next(&generator->random) >> pick(generator, 64)));
}

static void write_comparison(struct generator *generator, struct expression expression)
{
	static const char *const operators[] = { " < ", " <= ", " == ", " != ", " >= ", " > " };
	expression.type = pick_type(generator, SCALAR);
	fputs(pick(generator, 4) ? "(" : "!(", generator->out);
	write_node(generator, expression);
	fputs(operators[pick(generator, ARRAY_SIZE(operators))], generator->out);
	write_node(generator, expression);
	fputc(')', generator->out);
}

static void write_operand(struct generator *generator, char letter, struct expression expression)
{
	expression.depth--;
	expression.uniform |= !pick(generator, 8);
	if (letter == '?') {
		write_comparison(generator, expression);
	} else if (letter == 'k') {
		fprintf(generator->out, "%u", pick(generator, 70));
	} else {
		if (letter != '=')
			expression.type = pick_type(generator, operand_types[(int)letter]);
		write_node(generator, expression);
	}
}

static void write_pattern(struct generator *generator, struct expression expression)
{
	const struct pattern *pattern;
	do
		pattern = &patterns[pick(generator, ARRAY_SIZE(patterns))];
	while (!(pattern->types & ONLY(expression.type)));

	bool is_long = expression.type == ULONG || expression.type == LONG;
	for (const char *at = pattern->text; *at; at++) {
		if (*at == '$')
			write_operand(generator, *++at, expression);
		else if (*at == '@')
			fputs(type_names[expression.type], generator->out);
		else if (*at == '%')
			fputs(is_long ? "ulong" : "uint", generator->out);
		else if (*at == '#')
			fputs(is_long ? "63" : "31", generator->out);
		else
			fputc(*at, generator->out);
	}
}

static void write_node(struct generator *generator, struct expression expression)
{
	const char *type = type_names[expression.type];
	fprintf(generator->out, "((%s)(", type);
	if (expression.depth && pick(generator, 5))
		write_pattern(generator, expression);
	else if (pick(generator, 5))
		fprintf(generator->out, "%s_%d", type, !expression.uniform);
	else
		write_constant(generator, expression.type);
	fputs("))", generator->out);
}

void write_expression(struct generator *generator, enum type type, bool uniform)
{
	write_node(generator, (struct expression){ type, uniform, 1 + pick(generator, MAX_DEPTH) });
}

void write_condition(struct generator *generator, bool uniform)
{
	write_comparison(generator, (struct expression){ .uniform = uniform, .depth = 1 });
}
