#include "tools/cc_constants.h"

#include <CL/cl_half.h>
#include <ctype.h>
#include <errno.h>
#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "compiler/shared/spirv.h"
#include "tools/cli/cli.h"

union value {
	uint64_t integer;
	cl_half half;
	float single;
	double wide;
};

/* An integer of SPIR-V has no sign, so it takes the values of both kinds. */
static bool parse_integer(const char *text, size_t bytes, union value *value)
{
	char *end;
	errno = 0;
	value->integer = strtoull(text, &end, strpbrk(text, "xX") ? 16 : 10);
	uint64_t highest = UINT64_MAX >> (sizeof(uint64_t) - bytes) * CHAR_BIT;
	return !errno && !*end && (*text == '-' ? -value->integer <= highest / 2 + 1 : value->integer <= highest);
}

static bool parse_real(const char *text, size_t bytes, union value *value)
{
	char *end;
	errno = 0;
	double given = strtod(text, &end), stored = value->wide = given;
	if (*end || (errno && isinf(given)))
		return false;
	if (bytes == sizeof(float))
		stored = value->single = strtof(text, NULL);
	else if (bytes == sizeof(cl_half))
		stored = cl_half_to_float(value->half = cl_half_from_double(given, CL_HALF_RTE));
	return isinf(given) || !isinf(stored);
}

static bool parse_value(const char *text, struct spirv_constant constant, union value *value)
{
	if (!*text || isspace((unsigned char)*text))
		return false;
	if (constant.kind != SPIRV_BOOLEAN)
		return (constant.kind == SPIRV_REAL ? parse_real : parse_integer)(text, constant.bytes, value);
	value->integer = !strcmp(text, "true") || !strcmp(text, "1");
	return value->integer || !strcmp(text, "false") || !strcmp(text, "0");
}

int set_constant(struct blob module, struct constant_option *option)
{
	static const char *const kinds[] = {
		[SPIRV_BOOLEAN] = "true or false",
		[SPIRV_INTEGER] = "an integer that fits its type",
		[SPIRV_REAL] = "a number that fits its type",
	};
	char *end;
	unsigned long id = strtoul(option->text, &end, 10);
	if (!isdigit((unsigned char)*option->text) || *end != '=' || id > UINT32_MAX)
		return cli_usage_error("--constant takes ID=VALUE, not '%s'", option->text);
	struct spirv_constant constant;
	if (!spirv_describe_constant(module, id, &constant))
		return EXIT_SUCCESS;
	union value value;
	if (!parse_value(end + 1, constant, &value))
		return cli_usage_error("the constant %lu takes %s, not '%s'", id, kinds[constant.kind], end + 1);
	spirv_set_constant(module, id, &value);
	option->was_set = true;
	return EXIT_SUCCESS;
}
