/* A kernel: its launch, its types, and the variables around its statements. */
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "tests/support/random_kernel/generator.h"

#define ODD_SHAPE_ITEMS 256
#define FEWEST_ITEMS 24
#define MAX_EXPRESSION_DEPTH 3
#define RECORD_WORDS 2
/* For each type: two for each work-item in g, and one in h. */
#define CELLS_PER_ITEM 3
#define LAST_STATEMENT "((global uint *)(outputs + HASHES))[item] = hash;"

/* Only those that the kernel uses are declared. Each may use the ones above it. */
struct variable {
	const char *name, *declaration, *result;
};

// clang-format off
static const struct variable common_variables[] = {
	{ "x", "int x = get_global_id(ALONG);", NULL },
	{ "row", "int row = get_global_id(!ALONG);", NULL },
	{ "item", "int item = IS_PLAIN ? x : ALONG || $k % 2 ? ITEM_NUMBER : get_global_linear_id();", NULL },
	{ "group", "int group = GROUP_NUMBER;", NULL },
	{ "size", "int size = get_local_size(0) * get_local_size(1) * get_local_size(2);", NULL },
	{ "own", "int own = get_local_linear_id();", NULL },
	{ "n", "int n = WORD($k) % 100 + 1;", NULL },
	{ "hash", "uint hash = 0;", NULL },
	{ "left1", "int left1 = 0;", NULL },
	{ "left2", "int left2 = 0;", NULL },
	{ "walk", "int walk = x;", "walk" },
	{ "at", "global const uint *at = &WORD(item);", "(int)(at - &WORD(0))" },
	{ "tally", "LOCAL uint tally; if (own == 0) tally = 0; BARRIER();", NULL },
	{ "record", "struct record record = { inputs[item], n, 1, { 2, x } };", "record" },
	{ "records", "struct record records[2] = { { n }, { x, item } };", "records[item & 1]" },
	{ "local_records", "LOCAL struct record local_records[GROUP_SIZE]; local_records[own] = (struct record){ x };",
	  "local_records[own]" },
	{ "global_records", "global struct record *global_records = (global struct record *)(outputs + RECORDS);", NULL },
};

static const struct variable typed_variables[] = {
	{ "u", "@ u` = to_@(inputs[FIRST_UNIFORM + $k]);", "u`" },
	{ "a", "@ a` = to_@(inputs[item + $k]);", "a`" },
	{ "b", "@ b` = to_@(inputs[item * 3 + $k & 1023]);", "b`" },
	{ "p", "@ p`[8] = { a`, u`, b` };", "p`[item & 7]" },
	{ "l", "LOCAL @ l`[GROUP_SIZE]; l`[own] = a`;", "l`[own]" },
	{ "place", "int place` = PLACE($k);", NULL },
	{ "g", "global @ *g` = (global @ *)(outputs + CELLS(`));", NULL },
	{ "h", "global @ *h` = (global @ *)(outputs + CELLS(`)) + 2 * ITEMS + group * ENQUEUED_SIZE;", NULL },
};
// clang-format on

size_t most_items(const struct random_options *options)
{
	return options->groups ? align_up((size_t)options->groups * options->group_size, MAX_WIDTH) : ODD_SHAPE_ITEMS;
}

/* The counters, and for each work-item its hash, a record, and cells of the widest type. The prelude has the places. */
size_t output_words(const struct random_options *options)
{
	return COUNTER_WORDS + most_items(options) * (1 + RECORD_WORDS + MAX_TYPES * CELLS_PER_ITEM * MAX_WIDTH);
}

static bool draw_shape(struct generator *generator, struct random_shape *shape)
{
	static const unsigned sizes[3][12] = {
		{ 1, 3, 7, 8, 16, 20, 32, 32, 33, 64, 75, 128 },
		{ 1, 1, 2, 2, 2, 3, 3, 4, 8, 9, 16, 19 },
		{ 1, 1, 1, 1, 2, 2, 2, 2, 2, 3, 3, 5 },
	};
	size_t group_items = 1, items = 1, padded_items = 1;
	for (unsigned d = 0; d < 3; d++) {
		bool is_used = d < shape->dimensions;
		size_t group = is_used ? sizes[d][pick(generator, ARRAY_SIZE(sizes[d]))] : 1;
		size_t grid = is_used ? group * (1 + pick(generator, 3)) : 1;
		if (is_used && pick(generator, 2))
			grid += pick(generator, group);
		shape->group[d] = group;
		shape->grid[d] = grid;
		shape->offset[d] = is_used && !pick(generator, 3) ? pick(generator, 40) : 0;
		group_items *= group;
		items *= grid;
		padded_items *= divide_up(grid, group) * group;
	}
	return group_items <= MAX_GROUP_SIZE && items >= FEWEST_ITEMS && padded_items <= ODD_SHAPE_ITEMS;
}

static struct random_shape pick_shape(struct generator *generator)
{
	const struct random_options *options = &generator->program->options;
	struct random_shape shape = {
		1, { (size_t)options->groups * options->group_size, 1, 1 }, { options->group_size, 1, 1 }, { 0 }
	};
	if (options->groups)
		return shape;
	shape.dimensions = pick(generator, 2) ? 1 : 2 + !pick(generator, 3);
	while (!draw_shape(generator, &shape))
		continue;
	return shape;
}

static void pick_types(struct generator *generator)
{
	generator->types[0] = (struct type){ UINT, 1 };
	unsigned wanted = 2 + pick(generator, MAX_TYPES - 1);
	for (generator->type_count = 1; generator->type_count < wanted;) {
		struct type type = pick_type(generator, ELEMENTS, 0);
		if (number_of_type(generator, type) < 0)
			generator->types[generator->type_count++] = type;
	}
}

static unsigned pick_facts(struct generator *generator)
{
	const struct random_options *options = &generator->program->options;
	unsigned facts = TOGETHER | WRITING | (options->needs_tandem ? TANDEM : 0);
	bool has_barriers = options->barriers && pick(generator, 2);
	bool leaves = options->needs_tandem && !pick(generator, 4);
	return facts | (has_barriers ? BARRIERS : 0) | (leaves ? LEAVING : has_barriers ? TRADING : 0);
}

static bool is_in_word(char letter)
{
	return isalnum((unsigned char)letter) || letter == '_';
}

static bool mentions(const char *text, const char *name)
{
	for (const char *at = text; (at = strstr(at, name)); at++)
		if ((at == text || !is_in_word(at[-1])) && !is_in_word(at[strlen(name)]))
			return true;
	return false;
}

/* The body grows at both ends: a declaration goes before it, and the variable's last value into the hash after it. */
static void declare(struct generator *generator, char **body, const struct variable *variable, int number)
{
	char name[32];
	snprintf(name, sizeof(name), number < 0 ? "%s" : "%s%d", variable->name, number);
	struct place place = { .type = generator->types[MAX(number, 0)] };
	char *grown = NULL;
	size_t size;
	bool is_needed = mentions(*body, name) || mentions(LAST_STATEMENT, name);
	generator->out = is_needed ? open_memstream(&grown, &size) : NULL;
	emit(generator, "\n    ");
	expand(generator, &(struct rule){ .text = variable->declaration }, place);
	emit(generator, "%s", *body);
	if (variable->result) {
		emit(generator, "\n    hash = hash * 31 + hash_of(");
		expand(generator, &(struct rule){ .text = variable->result }, place);
		emit(generator, ");");
	}
	if (generator->out && !fclose(generator->out)) {
		free(*body);
		*body = grown;
	}
}

static char *write_body(struct generator *generator, unsigned facts)
{
	char *body = NULL;
	size_t size;
	generator->out = open_memstream(&body, &size);
	if (!generator->out)
		abort();
	unsigned most = generator->program->options.statements;
	for (generator->statements_left = (int)(most - pick(generator, most / 2 + 1)); generator->statements_left > 0;)
		write_statement(generator, (struct place){ .facts = facts, .indent = 1 });
	emit(generator, "\ndone:;");
	fclose(generator->out);

	for (unsigned number = generator->type_count; number-- > 0;)
		for (size_t i = ARRAY_SIZE(typed_variables); i-- > 0;)
			declare(generator, &body, &typed_variables[i], (int)number);
	for (size_t i = ARRAY_SIZE(common_variables); i-- > 0;)
		declare(generator, &body, &common_variables[i], -1);
	return body;
}

void write_kernel(struct generator *generator, unsigned index)
{
	struct random_program *program = generator->program;
	generator->random = (struct random){ program->seed * program->options.kernels + index };
	generator->taste = random_next(&generator->random);
	generator->expression_depth = pick(generator, MAX_EXPRESSION_DEPTH + 1);
	generator->labels = program->part_count = 0;
	const struct random_shape shape = program->shapes[index] = pick_shape(generator);
	pick_types(generator);
	unsigned facts = pick_facts(generator);

	emit(generator,
	     "\n/* A grid of %zu x %zu x %zu from (%zu, %zu, %zu), in %u dimensions and groups of %zu x %zu x %zu. "
	     "*/\n",
	     shape.grid[0], shape.grid[1], shape.grid[2], shape.offset[0], shape.offset[1], shape.offset[2],
	     shape.dimensions, shape.group[0], shape.group[1], shape.group[2]);
	if (!pick(generator, 5))
		emit(generator, "REQUIRED_SIZE(%zu, %zu, %zu)\n", shape.group[0], shape.group[1], shape.group[2]);
	const char *promise = pick(generator, 2) ? "restrict " : "";
	emit(generator, "kernel void random_%u(global const ulong *%sinputs, global ulong *%soutputs) {\n", index,
	     promise, promise);
	/* A kernel that needs no group's number lets neighbouring groups run as one. */
	emit(generator, "#undef FIRST_UNIFORM\n#define FIRST_UNIFORM %s\n", facts & BARRIERS ? "GROUP_NUMBER" : "0");
	/* In a plain launch the id itself is the index, so the vectoriser is sure that cells are adjacent. */
	emit(generator, "    enum { ALONG = %d, IS_PLAIN = %d };", shape.dimensions > 1 && !pick(generator, 3),
	     shape.dimensions == 1 && !shape.offset[0]);
	FILE *out = generator->out;
	char *body = write_body(generator, facts);
	generator->out = out;
	emit(generator, "%s\n    " LAST_STATEMENT "\n}\n", body);
	free(body);
}
