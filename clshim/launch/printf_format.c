/* Formats the records of kernels/abi/printf.h. A kernel wrote them, so nothing in them is trusted. */
#include "clshim/launch/printf_format.h"

#include <CL/cl_half.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "kernels/abi/printf.h"
#include "util/macros.h"

#define FLAGS "-+ #0"
#define DIGITS "0123456789"

struct words {
	const uint64_t *next, *end;
};

struct value {
	struct printf_item item;
	const char *bytes;
};

struct conversion {
	char flags[sizeof(FLAGS)];
	int width, precision; /* a negative precision is none */
	unsigned integer_bytes;
	char letter;
};

static bool take_value(struct words *words, struct value *value)
{
	if (words->next == words->end)
		return false;
	*value = (struct value){ printf_item_decode(*words->next), (const char *)(words->next + 1) };
	const struct printf_item *item = &value->item;
	if (printf_item_words(item->bytes) > (size_t)(words->end - words->next))
		return false;
	words->next += printf_item_words(item->bytes);
	if (!item->bytes || !item->element_bytes || item->element_bytes > sizeof(uint64_t) ||
	    item->bytes % item->element_bytes)
		return false;
	return item->kind != PRINTF_STRING || value->bytes[item->bytes - 1] == '\0';
}

static uint64_t element_bits(const struct value *value, uint32_t offset)
{
	uint64_t bits = 0;
	memcpy(&bits, value->bytes + offset, value->item.element_bytes);
	return bits;
}

/* A width or a precision. */
static int parse_number(const char **format, struct words *arguments)
{
	struct value value;
	if (**format == '*') {
		++*format;
		return take_value(arguments, &value) ? (int)element_bits(&value, 0) : 0;
	}
	size_t length = strspn(*format, DIGITS);
	unsigned long number = length ? strtoul(*format, NULL, 10) : 0;
	*format += length;
	return (int)MIN(number, INT_MAX);
}

static unsigned parse_length(const char **format)
{
	static const struct {
		const char *modifier;
		unsigned bytes;
	} lengths[] = { { "hh", 1 }, { "hl", 4 }, { "h", 2 }, { "ll", 8 }, { "l", 8 }, { "z", 8 } };
	for (size_t i = 0; i < ARRAY_SIZE(lengths); i++) {
		size_t length = strlen(lengths[i].modifier);
		if (!strncmp(*format, lengths[i].modifier, length)) {
			*format += length;
			return lengths[i].bytes;
		}
	}
	return sizeof(int32_t);
}

/* `*format` is just past the '%'. */
static struct conversion parse_conversion(const char **format, struct words *arguments)
{
	struct conversion conversion = { .precision = -1 };
	for (; **format && strchr(FLAGS, **format); ++*format)
		if (!strchr(conversion.flags, **format))
			conversion.flags[strlen(conversion.flags)] = **format;
	conversion.width = parse_number(format, arguments);
	if (**format == '.') {
		++*format;
		conversion.precision = parse_number(format, arguments);
	}
	if (**format == 'v') /* the argument knows its own length */
		*format += 1 + strspn(*format + 1, DIGITS);
	conversion.integer_bytes = parse_length(format);
	conversion.letter = **format;
	if (conversion.letter)
		++*format;
	return conversion;
}

static bool fits(char letter, enum printf_kind kind)
{
	static const char *const letters[] = {
		[PRINTF_INTEGER] = "diouxXcp",
		[PRINTF_FLOAT] = "fFeEgGaA",
		[PRINTF_POINTER] = "diouxXp",
		[PRINTF_STRING] = "s",
	};
	return kind < ARRAY_SIZE(letters) && strchr(letters[kind], letter);
}

static double real_from_bits(uint64_t bits, unsigned bytes)
{
	union {
		uint64_t bits;
		float narrow;
		double wide;
	} real = { bits };
	if (bytes == sizeof(cl_half))
		return cl_half_to_float((cl_half)bits);
	return bytes == sizeof(float) ? real.narrow : real.wide;
}

static long long integer_from_bits(uint64_t bits, unsigned bytes, bool is_signed)
{
	unsigned unused = (sizeof(bits) - bytes) * CHAR_BIT;
	return is_signed ? (int64_t)(bits << unused) >> unused : (int64_t)(bits << unused >> unused);
}

static void print_element(FILE *stream, const struct conversion *conversion, const struct value *value, uint32_t offset)
{
	char letter = conversion->letter;
	bool is_integer = strchr("diouxX", letter);
	char format[sizeof("%" FLAGS "*.*llx")];
	snprintf(format, sizeof(format), "%%%s*.*%s%c", conversion->flags, is_integer ? "ll" : "", letter);

	int width = conversion->width, precision = conversion->precision;
	uint64_t bits = element_bits(value, offset);
	unsigned bytes = value->item.element_bytes;
	if (is_integer) {
		bytes = MIN(bytes, conversion->integer_bytes);
		fprintf(stream, format, width, precision, integer_from_bits(bits, bytes, strchr("di", letter)));
	} else if (letter == 'c') {
		fprintf(stream, format, width, precision, (int)(unsigned char)bits);
	} else if (letter == 'p') {
		fprintf(stream, format, width, precision, (void *)(uintptr_t)bits);
	} else if (letter == 's') {
		fprintf(stream, format, width, precision, value->bytes);
	} else {
		fprintf(stream, format, width, precision, real_from_bits(bits, bytes));
	}
}

static bool print_conversion(FILE *stream, const struct conversion *conversion, struct words *arguments)
{
	if (conversion->letter == '%')
		return fputc('%', stream) != EOF;
	struct value value;
	if (!conversion->letter || !take_value(arguments, &value) || !fits(conversion->letter, value.item.kind))
		return false;
	uint32_t step = value.item.kind == PRINTF_STRING ? value.item.bytes : value.item.element_bytes;
	for (uint32_t offset = 0; offset < value.item.bytes; offset += step) {
		if (offset)
			fputc(',', stream);
		print_element(stream, conversion, &value, offset);
	}
	return true;
}

void printf_format(FILE *stream, const uint64_t *words, size_t count)
{
	struct words items = { words, words + count };
	struct value first;
	if (!take_value(&items, &first) || first.item.kind != PRINTF_STRING)
		return;
	for (const char *format = first.bytes; *format;) {
		const char *start = format++;
		if (*start == '%') {
			struct conversion conversion = parse_conversion(&format, &items);
			if (print_conversion(stream, &conversion, &items))
				continue;
		}
		fwrite(start, 1, format - start, stream);
	}
}
