/* Choosing rules, and turning them into text. */
#include <inttypes.h>
#include <stdarg.h>
#include <string.h>

#include "tests/support/random_kernel/generator.h"

#define MAX_INDENT 5
#define MAX_LOOPS 2
#define MAX_BLOCK_STATEMENTS 3
/* After so many draws a kernel takes a rule that it shuns. */
#define PATIENCE 300

static const struct {
	const char *name;
	unsigned bytes;
} elements[ELEMENT_COUNT] = {
	{ "uchar", 1 }, { "char", 1 }, { "ushort", 2 }, { "short", 2 },  { "uint", 4 }, { "int", 4 },
	{ "ulong", 8 }, { "long", 8 }, { "float", 4 },  { "double", 8 }, { "half", 2 },
};

/* The choices that stay the same throughout one use of a rule. */
struct expansion {
	unsigned label, leader;
	struct random cell;
};

void emit(struct generator *generator, const char *format, ...)
{
	va_list arguments;
	va_start(arguments, format);
	if (generator->out)
		vfprintf(generator->out, format, arguments);
	va_end(arguments);
}

const char *element_name(enum element element)
{
	return elements[element].name;
}

static void emit_type(struct generator *generator, struct type type)
{
	generator->uses[type.element][type.width] |= generator->out != NULL;
	emit(generator, "%s", element_name(type.element));
	if (type.width > 1)
		emit(generator, "%u", type.width);
}

struct type pick_type(struct generator *generator, unsigned allowed, unsigned width)
{
	static const unsigned widths[] = { 1, 1, 1, 1, 1, 1, 1, 1, 1, 2, 2, 2, 2, 3, 3, 4, 4, 4, 8, 16 };
	const struct random_options *options = &generator->program->options;
	struct type type = { .width = width };
	while (!type.width || ((type.width == 3 || type.width > 4) && !options->needs_tandem))
		type.width = widths[pick(generator, ARRAY_SIZE(widths))];
	do
		type.element = pick(generator, options->halves ? ELEMENT_COUNT : HALF);
	while (!(allowed & ONLY(type.element)));
	return type;
}

int number_of_type(const struct generator *generator, struct type type)
{
	for (unsigned i = 0; i < generator->type_count; i++)
		if (generator->types[i].element == type.element && generator->types[i].width == type.width)
			return (int)i;
	return -1;
}

static const struct rule *pick_rule(struct generator *generator, const struct rule *rules, struct place place)
{
	unsigned count = 0, facts = place.facts | (place.type.width == 1 ? SCALAR : VECTOR);
	facts |= (place.type.width != 3 ? UNPADDED : 0) |
	         (number_of_type(generator, place.type) >= 0 ? HAS_VARIABLES : 0);
	while (rules[count].text)
		count++;
	for (unsigned draws = 0;; draws++) {
		unsigned index = pick(generator, count), needs = rules[index].needs;
		bool is_shunned = random_below(&(struct random){ generator->taste + index * count }, 5) < 3;
		bool has_element = !(needs & ELEMENTS) || (needs & ONLY(place.type.element));
		if (has_element && !(needs & ~ELEMENTS & ~facts) && (!is_shunned || draws > PATIENCE))
			return &rules[index];
	}
}

/* A part that is cut draws the same random numbers, so that the rest of the kernel stays as it was. */
static void expand_part(struct generator *generator, const struct symbol *symbol, struct place place)
{
	struct random_program *program = generator->program;
	unsigned number = program->part_count;
	bool is_counted = number < RANDOM_MAX_PARTS;
	program->part_count += is_counted;
	FILE *out = generator->out;
	if (is_counted && program->options.is_cut && program->options.is_cut[number]) {
		expand(generator, &(struct rule){ .text = symbol->stand_in }, place);
		generator->out = NULL;
	}
	bool is_statement = symbol == &statement_symbol;
	if (is_statement)
		emit(generator, "\n%*s", place.indent * 4, "");
	expand(generator, pick_rule(generator, symbol->branches, place), place);
	generator->out = out;
	if (is_counted)
		program->parts[number] = (struct random_part){ is_statement, program->part_count };
}

static void write_operand(struct generator *generator, const struct symbol *symbol, struct place place)
{
	if (!pick(generator, 8))
		place.facts = (place.facts & ~VARYING) | UNIFORM;
	emit(generator, "(");
	if (place.depth && pick(generator, 4)) {
		place.depth--;
		expand_part(generator, symbol, place);
	} else {
		place.depth = 0;
		expand(generator, pick_rule(generator, symbol->leaves, place), place);
	}
	emit(generator, ")");
}

/* A value of `type`, converted to `result`. */
static void write_value(struct generator *generator, struct type type, struct type result, struct place place)
{
	place.type = type;
	generator->uses[type.element][type.width] |= generator->out != NULL;
	emit(generator, type.width > 1 ? "AS(" : "((");
	emit_type(generator, result);
	emit(generator, type.width > 1 ? ", " : ")");
	write_operand(generator, &value_symbol, place);
	emit(generator, ")");
}

/* Mostly of one of the kernel's types, so that values flow between its variables. */
static void write_any_value(struct generator *generator, unsigned allowed, unsigned width, struct place place)
{
	struct type type = generator->types[pick(generator, generator->type_count)];
	if (!(allowed & ONLY(type.element)) || (width && type.width != width) || !pick(generator, 4))
		type = pick_type(generator, allowed, width);
	write_value(generator, type, type, place);
}

/* The unsigned type in which the arithmetic of an integer wraps. */
static struct type wrapping_type(struct type type)
{
	enum element element = type.element & ~1u;
	return (struct type){ type.width == 1 ? MAX(element, UINT) : element, type.width };
}

/* Some are the instruction set's inline constants, and some need a literal. */
static void write_constant(struct generator *generator, struct type type)
{
	static const char *const reals[] = { "0", "0.5f", "1", "-1", "2", "-4", "3", "0.1f", "-1000", "0x1p-14f" };
	emit(generator, "(%s)", element_name(type.element));
	if (ONLY(type.element) & REAL) {
		emit(generator, "%s", reals[pick(generator, ARRAY_SIZE(reals))]);
	} else if (pick(generator, 2)) {
		emit(generator, "%d", (int)pick(generator, 100) - 20);
	} else {
		int64_t bits = (int64_t)random_next(&generator->random);
		emit(generator, "0x%" PRIx64 "ul", (uint64_t)(bits >> pick(generator, 64)));
	}
}

static void write_swizzle(struct generator *generator, unsigned width, unsigned count)
{
	for (unsigned i = 0; width > 1 && i < count; i++)
		emit(generator, i ? "%x" : ".s%x", pick(generator, width));
}

static void write_cell(struct generator *generator, struct random choice, struct place place)
{
	struct random kept = generator->random;
	generator->random = choice;
	place.depth = 0;
	expand(generator, pick_rule(generator, cell_rules, place), place);
	generator->random = kept;
}

/* The letter tells what kind of block it is: see expand_escape(). */
static void write_block(struct generator *generator, char letter, unsigned label, struct place place)
{
	if (place.facts & VARYING)
		place.facts &= ~TOGETHER;
	if (letter == 'L' || letter == 'G' || letter == 'R')
		place.facts &= ~(UNIFORM_LOOP | DIVERGENT_LOOP);
	place.loops += letter == 'L' || letter == 'G';
	if (letter == 'L') {
		place.facts |= place.facts & VARYING ? DIVERGENT_LOOP : UNIFORM_LOOP;
	} else if (letter == 'R') {
		place.facts = (place.facts & ~WRITING) | READING;
	} else if (letter == 'B') {
		place.facts |= BEFORE_LABEL;
		place.label = label;
	}

	emit(generator, "{");
	place.indent++;
	unsigned count = 1 + pick(generator, MAX_BLOCK_STATEMENTS);
	do
		write_statement(generator, place);
	while (--count && generator->statements_left > 0);
	emit(generator, "\n%*s}", (place.indent - 1) * 4, "");
}

static bool expand_operand(struct generator *generator, char letter, struct place place)
{
	static const unsigned scalars[128] = {
		['a'] = ELEMENTS, ['u'] = ONLY(UINT), ['i'] = ONLY(INT), ['l'] = ONLY(ULONG), ['w'] = WIDE_REAL,
	};
	static const unsigned of_same_width[128] = { ['n'] = INTEGER, ['r'] = WIDE_REAL };
	static const struct symbol *const symbols[128] = {
		['?'] = &condition_symbol,
		['I'] = &int_symbol,
		['X'] = &index_symbol,
	};
	int at = (unsigned char)letter;
	if (scalars[at])
		write_any_value(generator, scalars[at], 1, place);
	else if (of_same_width[at])
		write_any_value(generator, of_same_width[at], place.type.width, place);
	else if (symbols[at])
		write_operand(generator, symbols[at], place);
	else if (letter == '=' || letter == 'U')
		write_value(generator, place.type, letter == 'U' ? wrapping_type(place.type) : place.type, place);
	else if (letter == 'E') /* one element */
		write_any_value(generator, ONLY(place.type.element), 1, place);
	else if (letter == 'V') /* a vector of such */
		write_any_value(generator, ONLY(place.type.element), 2 << pick(generator, 2), place);
	else if (letter == '*') /* of any type */
		write_any_value(generator, ELEMENTS, 0, place);
	else
		return false;
	return true;
}

static void expand_escape(struct generator *generator, char letter, const struct expansion *expansion,
                          struct place place)
{
	static const char *const comparisons[] = { "<", "<=", "==", "!=", ">=", ">" };
	static const unsigned strides[] = { 1, 2, 3, 4, 5, 8, 16, 31, 32, 64 };
	if (expand_operand(generator, letter, place))
		return;
	switch (letter) {
	case 's': /* a block of statements */
	case 'L': /* the body of a loop */
	case 'G': /* the same for a loop made by goto, which has no break */
	case 'R': /* one that only reads cells, and that no jump leaves, since a barrier must follow */
	case 'B': /* one that may jump to the rule's label */
		write_block(generator, letter, expansion->label, place);
		break;
	case 'm': /* a cell of the work-item's, the same one throughout the rule */
		write_cell(generator, expansion->cell, place);
		break;
	case 'C':
		write_constant(generator, place.type);
		break;
	case 'k':
		emit(generator, "%u", pick(generator, 70));
		break;
	case 'c':
		emit(generator, "%u", strides[pick(generator, ARRAY_SIZE(strides))]);
		break;
	case 'K': /* the work-item that leads */
		emit(generator, "%u", expansion->leader);
		break;
	case '~':
		emit(generator, "%s", comparisons[pick(generator, ARRAY_SIZE(comparisons))]);
		break;
	case 'W':
		emit_type(generator, wrapping_type(place.type));
		break;
	case '#': /* the mask of a shift's count */
		emit(generator, "%u", elements[wrapping_type(place.type).element].bytes * 8 - 1);
		break;
	case 'N':
		emit(generator, "%u", place.type.width);
		break;
	case 'e':
		write_swizzle(generator, place.type.width, 1);
		break;
	case 'z':
		write_swizzle(generator, place.type.width, place.type.width);
		break;
	case '>': /* the counter of the rule's own loop */
		emit(generator, "left%u", place.loops + 1);
		break;
	case '<': /* and that of the loop around it */
		emit(generator, "left%u", place.loops);
		break;
	case ':': /* the rule's own label */
		emit(generator, "label%u", expansion->label);
		break;
	case '^': /* and the one that ends the block */
		emit(generator, "label%u", place.label);
		break;
	}
}

void expand(struct generator *generator, const struct rule *rule, struct place place)
{
	struct expansion expansion = { 0 };
	if (strchr(rule->text, '$')) {
		expansion.label = generator->labels++;
		expansion.leader = pick(generator, 2) ? 0 : pick(generator, 10);
		expansion.cell.state = random_next(&generator->random);
	}
	for (const char *at = rule->text; *at; at++) {
		if (*at == '$')
			expand_escape(generator, *++at, &expansion, place);
		else if (*at == '@')
			emit_type(generator, place.type);
		else if (*at == '`')
			emit(generator, "%d", number_of_type(generator, place.type));
		else
			emit(generator, "%c", *at);
	}
}

void write_statement(struct generator *generator, struct place place)
{
	place.type = generator->types[pick(generator, generator->type_count)];
	place.depth = pick(generator, generator->expression_depth + 1);
	place.facts &= ~(UNIFORM | VARYING | NESTS | LOOPS);
	place.facts |= (place.facts & TOGETHER) && !pick(generator, 3) ? UNIFORM : VARYING;
	if (--generator->statements_left > 0 && place.indent < MAX_INDENT)
		place.facts |= NESTS | (place.loops < MAX_LOOPS ? LOOPS : 0);
	expand_part(generator, &statement_symbol, place);
}
