#include "tests/compiler/host/random_lanes.h"

#include <stdio.h>
#include <string.h>

#include "util/macros.h"
#include "util/random.h"

#define STATEMENTS 14
#define MAX_DEPTH 3

/* Kernels come from a grammar. In a rule, a letter after $ stands for a random choice among that letter's rules. */
struct symbol {
	char letter;
	unsigned leaves; /* the first rules, which do not nest */
	const char *rules[28];
};

static const struct symbol grammar[] = {
	/* A small constant, a uniform int, and a type to load and store. */
	{ 'c', 10, { "1", "2", "3", "4", "5", "8", "16", "31", "32", "64" } },
	{ 'u', 5, { "$c", "$c", "n", "row", "turn" } },
	{ 't', 8, { "uchar", "short", "uint", "uint", "uint", "ulong", "uint2", "uchar4" } },
	/* An int that never overflows. */
	{ 'i',
	  7,
	  { "x",
	    "x",
	    "item",
	    "id",
	    "walk",
	    "$u",
	    "(v & 63)",
	    "($i + $u)",
	    "($i - $u)",
	    "($u - $i)",
	    "($i + $i)",
	    "($i - $i)",
	    "($i * $c)",
	    "($i / ($u + 1))",
	    "($i % ($u + 1))",
	    "($i >> 5)",
	    "($i & 31)",
	    "($i & -32)",
	    "(~$i)",
	    "clamp((int)$i, 0, 40 + $u)",
	    "(x == $u ? $u : $i)",
	    "($p ? $i : $i)" } },
	/* An index of any type, which may wrap around between lanes. */
	{ 'x',
	  3,
	  { "$i", "$i", "(uint)$i", "((uint)$i - $c)", "(long)$x", "((ulong)(uint)$i % 1000)", "((uint)$i & 255)",
	    "(uchar)$i", "((int)((uint)$i + 0x7ffffff0u) % 512)", "((long)((uint)$i - $c) - 0xffffff00)",
	    "((uint)$i >> 1)", "((long)(int)((uint)$i + 0x7fffffe0u) - 0x7fffff00)", "((ulong)$i * $c / $c)" } },
	{ 'p',
	  8,
	  { "($i < $u)", "($i >= $u)", "($i == $u)", "($i != $u)", "($u < $u)", "((uint)$i < $u)", "(v & $c)",
	    "(w % 3)", "($p && $p)", "($p || $p)", "($x > $c)" } },
	{ 'v',
	  5,
	  { "v", "w", "(uint)$i", "array[$u & 7]", "array[v & 7]", "($v * 33 + $v)", "($v ^ $v >> 3)",
	    "($v / ($v | 1))", "(uint)((int)$v % ((int)($v & 0xfff) + 1))", "($p ? $v : $v)", "rotate($v, $v)",
	    "called($v)", "(uint)((float)($v & 0xffff) * 0.5f)", "fold((uint4)($v, $v, v, w).wzxy * quad)" } },
	{ 's',
	  12,
	  { "LOAD($t, $x)", "LOAD($t, $x)", "LOAD($t, $x)", "STORE($t, 0, item, $v)",
	    "STORE($t, 1, ITEMS - 1 - item, $v)", "STORE($t, 2, (uint)item * 2 + 1, $v)", "v = $v;",
	    "w += $v; walk = $i % 1000;", "array[$v & 7] = $v;", "quad[$v & 3] += $v; quad = quad.yzwx;",
	    "atomic_add((global uint *)output, $v);", "if (MAY_LEAVE && $p) goto done;", "if ($p) { $s $s }",
	    "if ($p) { $s } else { $s $s }", "if ($p) { $s } else if ($p) { $s }",
	    "for (int turn = 0; turn < ($u & 3); turn++) { $s $l $s walk += $u; }",
	    "for (int turn = 0; turn < (v & 3) + (w & 1) && turn < 4; turn++) { $s $l $s }",
	    "for (int walk = x; walk < 90; walk += 32 + $u) { LOAD($t, walk) $l w ^= walk; }",
	    "switch ($i & 3) { case 0: $s case 1: $s break; default: $s }" } },
	{ 'l', 4, { "", "if ($p) break;", "if ($p) continue;", "if ($p) { v++; break; }" } },
	/* A statement that all work-items reach that have not left, and a way to leave. */
	{ 'g',
	  0,
	  { "$s", "$s", "$s", "$s", "$s", "$s", "$s", "$s", "$b", "if (n > $c) { $s $b }",
	    "for (int turn = 0; turn < 2 + (n & 1); turn++) { $s $b walk += $u; }",
	    "for (int turn = 0; turn < 5 + (n & 1); turn++) { $e $s if (turn % 3 == 2) { $b } w += turn; }" } },
	{ 'e', 2, { "", "if (MAY_LEAVE && (v + turn) % 16 == 0) goto done;" } },
};

static const char prelude[] =
        "#define LOAD(T, index) \\\n"
        "	if ((index) >= 0 && (index) < INPUT_BYTES / sizeof(T)) w = w * 5 + fold(((global const T "
        "*)input)[index]);\n"
        "#define STORE(T, part, index, value) \\\n"
        "	((global T *)(output + (part * 8 + sizeof(T)) * ITEMS * 16))[index] += (T)(value);\n"
        "#define FOLD(T, sum) static __attribute__((overloadable)) uint fold(T a) { return sum; }\n"
        "FOLD(uchar, a) FOLD(short, a) FOLD(uint, a) FOLD(ulong, a ^ a >> 32) FOLD(uint2, a.x - a.y)\n"
        "FOLD(uchar4, a.x + a.y * a.z - a.w) FOLD(uint4, a.x + a.y * a.z - a.w)\n"
        "static __attribute__((noinline)) uint called(uint a) { return a * a + 1; }\n";

struct writer {
	FILE *out;
	struct random random;
	bool has_barriers;
};

static bool is_statement_symbol(char letter)
{
	return strchr("gsle", letter);
}

/* Statements and the expressions in them each nest up to MAX_DEPTH. */
static void expand(struct writer *writer, const char *rule, bool is_statement, unsigned depth);

static void expand_symbol(struct writer *writer, char letter, unsigned depth)
{
	const struct symbol *symbol = grammar;
	while (symbol->letter != letter)
		symbol++;
	unsigned choices = depth < MAX_DEPTH ? ARRAY_SIZE(symbol->rules) : symbol->leaves;
	const char *rule = NULL;
	while (!rule)
		rule = symbol->rules[random_below(&writer->random, choices)];
	expand(writer, rule, is_statement_symbol(letter), depth + 1);
}

static void expand(struct writer *writer, const char *rule, bool is_statement, unsigned depth)
{
	for (; *rule; rule++) {
		if (*rule != '$')
			fputc(*rule, writer->out);
		else if (*++rule != 'b')
			expand_symbol(writer, *rule, is_statement && !is_statement_symbol(*rule) ? 1 : depth);
		else if (writer->has_barriers)
			fputs("shared[id] = v; barrier(CLK_LOCAL_MEM_FENCE); v ^= shared[size - 1 - id] + w;"
			      "barrier(CLK_LOCAL_MEM_FENCE);",
			      writer->out);
	}
}

static void write_kernel(struct writer *writer, unsigned index)
{
	unsigned along = !random_below(&writer->random, 4), across = !along;
	writer->has_barriers = !random_below(&writer->random, 3);
	bool may_leave = !writer->has_barriers || random_below(&writer->random, 2);
	fprintf(writer->out,
	        "kernel void lanes_%u(global const char *input, global char *output, long argument) {\n"
	        "int n = argument, x = get_global_id(%u), row = get_global_id(%u) + 1, turn = 7, walk = x;\n"
	        "int item = (get_global_id(2) * get_global_size(%u) + row - 1 - get_global_offset(%u)) *\n"
	        "    get_global_size(%u) + x - get_global_offset(%u), id = %s, \n"
	        "size = get_local_size(0) * get_local_size(1) * get_local_size(2);\n"
	        "uint v = item * 2654435761u >> 7, w = n, array[8] = { 0 }; uint4 quad = (uint4)(1, v, n, x);\n"
	        "local uint shared[ITEMS]; enum { MAY_LEAVE = %d };\n",
	        index, along, across, across, across, along, along,
	        writer->has_barriers ? "get_local_linear_id()" : "x + 3", may_leave);
	/* Then even a work-item that leaves at once has written what the others read. */
	expand(writer, "$b", true, 0);
	for (unsigned i = 0; i < STATEMENTS; i++) {
		expand(writer, "$g", true, 0);
		fputc('\n', writer->out);
	}
	fputs("done: STORE(uint, 3, item, v ^ w * 3 ^ walk ^ array[w & 7] ^ fold(quad))\n}\n", writer->out);
}

char *random_lanes_source(uint64_t seed, unsigned kernels)
{
	char *text;
	size_t size;
	struct writer writer = { .out = open_memstream(&text, &size), .random = { seed } };
	fprintf(writer.out, "#define ITEMS %d\n#define INPUT_BYTES %d\n%s", LANES_MAX_ITEMS, LANES_INPUT_BYTES,
	        prelude);
	for (unsigned i = 0; i < kernels; i++)
		write_kernel(&writer, i);
	fclose(writer.out);
	return text;
}
