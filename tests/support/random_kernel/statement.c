#include <stdarg.h>

#include "tests/support/random_kernel/generator.h"
#include "util/macros.h"

#define MAX_INDENT 4
#define MAX_LOOPS 2
#define MAX_BLOCK_STATEMENTS 4

_Static_assert(2 * TYPE_COUNT + 1 <= RANDOM_WORDS_PER_ITEM, "room for each variable and the hash");

/* Small ones stay in registers, which are indexed; the others need a stack. */
static const struct {
	enum type type;
	unsigned length;
} arrays[] = { { UINT, 16 }, { ULONG, 37 }, { UCHAR, 67 }, { SHORT, 41 } };

static void write_statement(struct generator *generator);

PRINTF_LIKE(2, 3) static void start_line(struct generator *generator, const char *format, ...)
{
	fprintf(generator->out, "\n%*s", generator->indent * 4, "");
	va_list arguments;
	va_start(arguments, format);
	vfprintf(generator->out, format, arguments);
	va_end(arguments);
}

static bool pick_uniform(struct generator *generator)
{
	return !generator->divergent && !pick(generator, 3);
}

static void write_block(struct generator *generator, bool uniform)
{
	bool was_divergent = generator->divergent;
	generator->divergent |= !uniform;
	generator->indent++;
	fputs(" {", generator->out);
	for (unsigned count = 1 + pick(generator, MAX_BLOCK_STATEMENTS); count && generator->statements_left; count--)
		write_statement(generator);
	generator->indent--;
	generator->divergent = was_divergent;
	start_line(generator, "}");
}

/* The hash keeps a value in the results when its variable is overwritten. */
static void write_assignment(struct generator *generator)
{
	enum type type = pick(generator, type_count(generator));
	bool uniform = pick_uniform(generator);
	start_line(generator, "%s_%d = ", type_names[type], !uniform);
	write_expression(generator, type, uniform);
	fprintf(generator->out, "; hash = hash * 31 + hash_of(%s_%d);", type_names[type], !uniform);
}

static void write_if(struct generator *generator)
{
	bool uniform = pick_uniform(generator);
	start_line(generator, "if (");
	write_condition(generator, uniform);
	fputc(')', generator->out);
	write_block(generator, uniform);
	if (pick(generator, 2)) {
		fputs(" else", generator->out);
		write_block(generator, uniform);
	}
}

static void write_switch(struct generator *generator)
{
	bool uniform = pick_uniform(generator);
	start_line(generator, "switch (");
	write_expression(generator, UINT, uniform);
	fputs(" % 4) {", generator->out);
	for (unsigned i = 0; i < 3; i++) {
		start_line(generator, "case %u:", i);
		write_block(generator, uniform);
		if (pick(generator, 3))
			fputs(" break;", generator->out);
	}
	start_line(generator, "}");
}

static void write_loop(struct generator *generator)
{
	bool uniform = pick_uniform(generator);
	unsigned depth = ++generator->loops;
	start_line(generator, "for (uint left%u = ", depth);
	write_expression(generator, UINT, uniform);
	fprintf(generator->out, " %% 5; left%u; left%u--) {", depth, depth);
	start_line(generator, "uint_%d += left%u;", !uniform, depth);
	write_block(generator, uniform);
	fputs(" if (", generator->out);
	write_condition(generator, uniform);
	fputs(pick(generator, 2) ? ") break;" : ") continue;", generator->out);
	write_block(generator, uniform);
	fputs(" }", generator->out);
	generator->loops--;
}

static void write_array_access(struct generator *generator)
{
	unsigned index = pick(generator, ARRAY_SIZE(arrays));
	const char *type = type_names[arrays[index].type];
	start_line(generator, "%s_array[", type);
	write_expression(generator, UINT, pick(generator, 2));
	fprintf(generator->out, " %% %u] = ", arrays[index].length);
	write_expression(generator, arrays[index].type, false);
	fprintf(generator->out, "; %s_1 ^= %s_array[", type, type);
	write_expression(generator, UINT, pick(generator, 2));
	fprintf(generator->out, " %% %u];", arrays[index].length);
}

/* Each counter has its own operation, so that the order does not matter. */
static void write_atomic(struct generator *generator)
{
	static const char *const operations[RANDOM_COUNTER_COUNT] = { "add", "sub", "xor", "max" };
	unsigned counter = pick(generator, RANDOM_COUNTER_COUNT);
	start_line(generator, "atomic_%s((global uint *)&outputs[%u], ", operations[counter], counter);
	write_expression(generator, UINT, pick(generator, 2));
	fputs(");", generator->out);
}

static void write_exchange(struct generator *generator)
{
	start_line(generator, "ulong_1 ^= exchange(shared, hash, ");
	write_expression(generator, UINT, false);
	fputs(");", generator->out);
}

static void write_statement(struct generator *generator)
{
	enum {
		IF,
		OTHER_IF,
		SWITCH,
		LOOP,
		ARRAY,
		ATOMIC,
		EXCHANGE,
		KINDS = 18
	};
	unsigned kind = pick(generator, KINDS);
	bool may_nest = generator->indent < MAX_INDENT;
	generator->statements_left--;
	if ((kind == IF || kind == OTHER_IF) && may_nest)
		write_if(generator);
	else if (kind == SWITCH && may_nest)
		write_switch(generator);
	else if (kind == LOOP && may_nest && generator->loops < MAX_LOOPS)
		write_loop(generator);
	else if (kind == ARRAY)
		write_array_access(generator);
	else if (kind == ATOMIC)
		write_atomic(generator);
	else if (kind == EXCHANGE && generator->options->barriers && !generator->divergent)
		write_exchange(generator);
	else
		write_assignment(generator);
}

static void write_variables(struct generator *generator)
{
	start_line(generator, "local ulong shared[GROUP_SIZE];");
	start_line(generator, "uint item = get_global_id(0), group = get_group_id(0);");
	start_line(generator, "ulong hash = item;");
	for (unsigned type = 0; type < type_count(generator); type++) {
		const char *name = type_names[type];
		start_line(generator, "%s %s_0 = to_%s(inputs[(group + %u) & INPUT_MASK]);", name, name, name,
		           pick(generator, RANDOM_INPUT_WORDS));
		start_line(generator, "%s %s_1 = to_%s(inputs[(item * %u + %u) & INPUT_MASK]);", name, name, name,
		           type * 2 + 1, pick(generator, RANDOM_INPUT_WORDS));
	}
	for (size_t i = 0; i < ARRAY_SIZE(arrays); i++) {
		const char *name = type_names[arrays[i].type];
		start_line(generator, "%s %s_array[%u] = { %s_1, %s_0 };", name, name, arrays[i].length, name, name);
	}
}

void write_kernel(struct generator *generator, unsigned index)
{
	generator->indent = 0;
	start_line(generator,
	           "kernel void random_%u(global const ulong *restrict inputs, global ulong *restrict outputs) {",
	           index);
	generator->indent = 1;
	write_variables(generator);
	for (generator->statements_left = generator->options->statements; generator->statements_left;)
		write_statement(generator);

	start_line(generator, "outputs += %d + item * %d;", RANDOM_COUNTER_COUNT, RANDOM_WORDS_PER_ITEM);
	start_line(generator, "*outputs++ = hash;");
	for (unsigned variable = 0; variable < 2 * type_count(generator); variable++)
		start_line(generator, "*outputs++ = hash_of(%s_%u);", type_names[variable / 2], variable % 2);
	fputs("\n}\n", generator->out);
}
