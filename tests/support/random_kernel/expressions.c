/* The rules for values, conditions and indices. None has an effect. */
#include "tests/support/random_kernel/generator.h"

#define OWN (HAS_VARIABLES | VARYING)
#define WORD (ONLY(UINT) | SCALAR)

// clang-format off
static const struct rule value_leaves[] = {
	{ 0, "(@)$C" },
	{ 0, "to_@(inputs[$k])" },
	{ 0, "(@)(u0 >> $c % 32)" },
	{ VARYING, "to_@(inputs[item + $k])" },
	{ VARYING, "(@)a0" },
	{ HAS_VARIABLES, "u`" },
	{ OWN, "a`" },
	{ OWN, "a`" },
	{ OWN, "b`" },
	{ OWN, "b`" },
	{ OWN, "$m" },
	{ OWN | BARRIERS, "own == $K ? l`[$K] : u`" },
	{ OWN | READING, "l`[(uint)$I % size]" },
	{ OWN | READING, "l`[size - 1 - own]" },
	{ OWN | READING | UNPADDED, "h`[(own + $k) % size]" },
	{ HAS_VARIABLES | READING, "l`[$k % size]" },
	{ HAS_VARIABLES | READING, "l`[0]" },
	{ HAS_VARIABLES | READING | UNPADDED, "h`[0]" },
	{ INTEGER | SCALAR | READING, "tally" },
	{ SCALAR, "$I" },
	{ INTEGER | SCALAR | VARYING | TANDEM, "*at" },
	{ 0 },
};

/* $U is an operand in the type $W, in which it wraps. */
static const struct rule value_branches[] = {
	{ 0, "$? ? $= : $=" },
	{ 0, "opaque($=)" },
	{ 0, "$n" },
	{ INTEGER, "$U + $U" },
	{ INTEGER, "$U - $U" },
	{ INTEGER, "$U * $U" },
	{ INTEGER, "$U * $U + $U" },
	{ INTEGER, "$U + $U + $U" },
	{ INTEGER, "-$U" },
	{ INTEGER, "quotient($=, $=)" },
	{ INTEGER, "modulo($=, $=)" },
	{ INTEGER, "$= / (@)($k + 1)" },
	{ INTEGER, "$= & $=" },
	{ INTEGER, "$= | $=" },
	{ INTEGER, "$= ^ $=" },
	{ INTEGER, "$= & ~$=" },
	{ INTEGER, "~($= ^ $=)" },
	{ INTEGER, "$U << ($U & ($W)$#)" },
	{ INTEGER, "($U << ($W)($k & $#)) + $U" },
	{ INTEGER, "$= >> ($= & (@)$#)" },
	{ INTEGER, "($= >> (@)($k & $#)) & (@)$k" },
	{ INTEGER, "$U + ($W)!$?" },
	{ INTEGER, "$U - ($W)!$?" },
	{ INTEGER, "min($=, $=)" },
	{ INTEGER, "max($=, $=)" },
	{ INTEGER, "max(min($=, $=), $=)" },
	/* With a literal operand, plain LLVM 22 loses the saturation on gfx8. */
	{ INTEGER, "add_sat(opaque($=), opaque($=))" },
	{ INTEGER, "sub_sat(opaque($=), opaque($=))" },
	{ INTEGER | TANDEM, "add_sat($=, $=)" },
	{ INTEGER | TANDEM, "sub_sat($=, $=)" },
	{ INTEGER, "mul_hi($=, $=)" },
	/* ROCm's library lets these overflow for int and long. */
	{ INTEGER & ~(ONLY(INT) | ONLY(LONG)), "abs($=)" },
	{ INTEGER & ~(ONLY(INT) | ONLY(LONG)), "abs_diff($=, $=)" },
	{ INTEGER, "hadd($=, $=)" },
	{ INTEGER, "clz($=)" },
	{ INTEGER, "popcount($=)" },
	{ INTEGER, "rotate($=, $=)" },
	{ INTEGER, "bitselect($=, $=, $=)" },
	{ INTEGER | SCALAR, "convert_@_sat(number($w))" },
	{ INTEGER | SCALAR, "hash_of($*)" },
	{ INTEGER | UNPADDED, "LOAD(@, $X, $=)" },
	{ INTEGER | UNPADDED, "LOAD(@, $X, (@)0)" },
	{ INTEGER | UNPADDED, "LOAD(@, $I, (@)1)" },
	{ INTEGER | UNPADDED, "((global const @ *)inputs)[$u % (INPUT_BYTES / sizeof(@))]" },
	{ SCALAR, "$n >> 8" },
	{ SCALAR, "$V.y" },
	{ SCALAR, "$V[$u & 1]" },
	{ WORD, "($u & 0xffffff) * ($u & 0xffffff) + $u" },
	{ WORD, "__builtin_bswap32($u)" },
	{ WORD, "__builtin_bitreverse32($u)" },
	{ WORD, "dot_bytes($u, $u) + $u" },
	{ ONLY(INT) | SCALAR, "(uint)($i >> 8) * (uint)($i >> 8)" },
	{ ONLY(ULONG) | SCALAR, "(ulong)$u * $u + $=" },
	{ ONLY(LONG) | SCALAR, "(long)$i * $i" },
	{ REAL, "$= + $=" },
	{ REAL, "$= - $=" },
	{ REAL, "$= * $=" },
	{ REAL, "-$=" },
	{ REAL, "fma($=, $=, $=)" },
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
	{ REAL, "to_@($l)" },
	{ REAL | SCALAR, "ldexp($=, $i >> 27)" },
	{ REAL | SCALAR, "(@)($i >> 22) * (@)0.125f" },
	{ WIDE_REAL, "$= / $=" },
	{ WIDE_REAL, "sqrt(fabs($=))" },
	{ WIDE_REAL, "$r" },
	{ WIDE_REAL | SCALAR, "fma((@)$r, (@)$r, $=)" },
	{ ONLY(HALF) | SCALAR, "(float)$r" },
	{ VECTOR, "$=$z" },
	{ VECTOR, "(@)$E" },
	{ VECTOR, "$= $~ $= ? $= : $=" },
	{ VECTOR, "$= $~ $=" },
	{ 0 },
};

static const struct rule condition_leaves[] = {
	{ 0, "n $~ $k" },
	{ 0, "u0 & $c" },
	{ VARYING, "a0 & $c" },
	{ VARYING, "b0 % 3" },
	{ VARYING, "WORD(item + $k) & 1" },
	{ VARYING, "WORD(item + $k) & 3" },
	{ VARYING, "x $~ $k" },
	{ VARYING, "item < n" },
	{ VARYING | TANDEM, "*at & 2" },
	{ VARYING | BARRIERS, "own $~ $K" },
	{ VARYING | DIVERGENT_LOOP, "WORD(item + $<) & 2" },
	{ UNIFORM_LOOP, "$< & 1" },
	{ 0 },
};

static const struct rule condition_branches[] = {
	{ 0, "$=$e $~ $=$e" },
	{ 0, "!($=$e $~ $=$e)" },
	{ 0, "$I $~ $I" },
	{ 0, "(uint)$I < n" },
	{ 0, "$X > $c" },
	{ 0, "$u & $c" },
	{ 0, "$? && $?" },
	{ 0, "$? || $?" },
	{ 0 },
};

/* Ints that never overflow. Most are linear in the work-item's id, or nearly so, which the vectoriser builds on. */
static const struct rule int_leaves[] = {
	{ 0, "$c" },
	{ 0, "n" },
	{ UNIFORM_LOOP, "$<" },
	{ VARYING | DIVERGENT_LOOP, "$<" },
	{ VARYING, "x" },
	{ VARYING, "x" },
	{ VARYING, "row" },
	{ VARYING, "item" },
	{ VARYING, "walk" },
	{ VARYING, "(int)(a0 & 63)" },
	{ VARYING | BARRIERS, "own" },
	{ 0 },
};

static const struct rule int_branches[] = {
	{ 0, "$I + $I" },
	{ 0, "$I - $I" },
	{ 0, "$I + n" },
	{ 0, "n - $I" },
	{ 0, "$I * $c" },
	{ 0, "$I / (n + $k)" },
	{ 0, "$I % (n + $k)" },
	{ 0, "$I / $c" },
	{ 0, "$I % $c" },
	{ 0, "$I >> 5" },
	{ 0, "$I & 31" },
	{ 0, "$I & -32" },
	{ 0, "~$I" },
	{ 0, "min(max($I, 0), 40 + n)" },
	{ 0, "$? ? $I : $I" },
	{ VARYING, "x == $k ? n : $I" },
	{ VARYING | TANDEM, "x $~ $k ? x : x + n" },
	{ 0 },
};

/* Indices of any type, which may wrap around between neighbouring work-items. */
static const struct rule index_leaves[] = {
	{ 0, "$I" },
	{ 0, "(uint)$I" },
	{ 0, "(uint)$I - $c" },
	{ 0 },
};

static const struct rule index_branches[] = {
	{ 0, "$I" },
	{ 0, "(long)$X" },
	{ 0, "(ulong)(uint)$I % 1000" },
	{ 0, "(uint)$I & 255" },
	{ 0, "(uchar)$I" },
	{ 0, "(int)((uint)$I + 0x7ffffff0u) % 512" },
	{ 0, "(long)((uint)$I - $c) - 0xffffff00" },
	{ 0, "(uint)$I >> 1" },
	{ 0, "(long)(int)((uint)$I + 0x7fffffe0u) - 0x7fffff00" },
	{ 0, "(ulong)$I * $c / $c" },
	{ 0 },
};

const struct rule cell_rules[] = {
	{ 0, "p`[$I & 7]" },
	{ UNPADDED, "g`[place`]" },
	{ UNPADDED, "g`[place`]" },
	{ UNPADDED | TANDEM, "*($I & 1 ? (@ *)&p`[1] : (@ *)&g`[place`])" },
	{ BARRIERS, "l`[own]" },
	{ BARRIERS, "l`[own]" },
	{ BARRIERS | UNPADDED, "h`[own]" },
	{ BARRIERS | TANDEM, "*($I & 1 ? (@ *)&p`[2] : (@ *)&l`[own])" },
	{ WORD, "record.word" },
	{ WORD, "records[$I & 1].word" },
	{ WORD | BARRIERS, "local_records[own].word" },
	{ 0 },
};
// clang-format on

const struct symbol value_symbol = { value_leaves, value_branches, "(@)n" };
const struct symbol condition_symbol = { condition_leaves, condition_branches, "n" };
const struct symbol int_symbol = { int_leaves, int_branches, "n" };
const struct symbol index_symbol = { index_leaves, index_branches, "n" };
