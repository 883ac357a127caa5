#include "compiler/driver/options.h"

#include <ctype.h>
#include <string.h>

#include "compiler/driver/words.h"
#include "compiler/shared/binary.h"
#include "compiler/shared/check_names.h"

#define COMPILING (1 << COMPILE_BUILD | 1 << COMPILE_OBJECT)
#define LINKING (1 << COMPILE_LINK_LIBRARY | 1 << COMPILE_LINK_EXECUTABLE)
#define ALWAYS (COMPILING | LINKING)

static const struct known_option {
	const char *name;
	unsigned steps;
	bool for_clang;
	uint32_t flags;
} known_options[] = {
	{ "-cl-std=CL1.0", COMPILING, true, 0 },
	{ "-cl-std=CL1.1", COMPILING, true, 0 },
	{ "-cl-std=CL1.2", COMPILING, true, 0 },
	{ "-cl-std=CL2.0", COMPILING, true, 0 },
	{ "-cl-std=CL3.0", COMPILING, true, 0 },
	{ "-cl-single-precision-constant", COMPILING, true, 0 },
	{ "-cl-uniform-work-group-size", COMPILING, true, 0 },
	{ "-cl-fp32-correctly-rounded-divide-sqrt", COMPILING, true, OBJECT_CORRECTLY_ROUNDED },
	{ "-cl-mad-enable", COMPILING, true, 0 },
	{ "-cl-denorms-are-zero", ALWAYS, true, OBJECT_DENORMALS_ARE_ZERO },
	{ "-cl-no-signed-zeros", ALWAYS, true, 0 },
	{ "-cl-no-signed-zeroes", ALWAYS, false, 0 }, /* as the standard spells it for linking */
	{ "-cl-finite-math-only", ALWAYS, true, OBJECT_FINITE_MATH_ONLY },
	{ "-cl-unsafe-math-optimizations", ALWAYS, true, OBJECT_UNSAFE_MATH },
	{ "-cl-fast-relaxed-math", ALWAYS, true, OBJECT_FINITE_MATH_ONLY | OBJECT_UNSAFE_MATH },
	{ "-cl-no-subgroup-ifp", ALWAYS, false, OBJECT_NO_SUB_GROUP_PROGRESS },
	{ "-cl-kernel-arg-info", ALWAYS, false, 0 }, /* it is always kept */
	{ "-cl-strict-aliasing", COMPILING, false, 0 },
	{ "-cl-opt-disable", COMPILING, false, OBJECT_NOT_OPTIMIZED },
	{ "-O0", COMPILING, false, OBJECT_NOT_OPTIMIZED },
	{ "-O1", COMPILING, false, 0 },
	{ "-O2", COMPILING, false, 0 },
	{ "-O3", COMPILING, false, 0 },
	{ "-g", ALWAYS, true, OBJECT_DEBUG_INFO },
	{ "-tandem-explain", ALWAYS, false, OBJECT_EXPLAINED },
	{ "-w", COMPILING, true, 0 },
	{ "-create-library", 1 << COMPILE_LINK_LIBRARY, false, 0 },
	{ "-enable-link-options", 1 << COMPILE_LINK_LIBRARY, false, 0 },
};

static bool take_known(const char *word, enum compile_step step, struct options *options)
{
	for (size_t i = 0; i < ARRAY_SIZE(known_options); i++) {
		const struct known_option *known = &known_options[i];
		if (strcmp(word, known->name) != 0)
			continue;
		if (!(known->steps & 1u << step))
			return report_error("the option '%s' does not apply to this step of a build", word);
		options->flags |= known->flags;
		if (text_starts_with(word, "-cl-std="))
			options->standard = word;
		else if (known->for_clang)
			text_list_add_once(&options->clang, word);
		return true;
	}
	if (text_starts_with(word, "-cl-std="))
		return report_error("unknown version in '%s': choose CL1.0, CL1.1, CL1.2, CL2.0 or CL3.0", word);
	if (word[0] != '-')
		return report_error("'%s' is not an option; a value with spaces needs double quotes", word);
	return report_error("unknown option '%s'", word);
}

/* A comma would make it -Wl, -Wa or -Wp, which pass anything on. */
static bool is_warning_option(const char *word)
{
	return text_starts_with(word, "-W") && !strchr(word, ',');
}

static bool takes_value(const char *word)
{
	return text_starts_with(word, "-D") || text_starts_with(word, "-U") || text_starts_with(word, "-I");
}

static bool take_value(char letter, const char *value, struct options *options)
{
	if (!value || !*value)
		return report_error("the option '-%c' needs a value", letter);
	if (letter == 'I')
		text_list_add(&options->folders, value);
	else if (isalpha((unsigned char)*value) || *value == '_')
		text_list_add(&options->macros_and_warnings, text_format("-%c%s", letter, value));
	else
		return report_error("'%s' after '-%c' is not the name of a macro", value, letter);
	return true;
}

bool options_parse(const char *text, enum compile_step step, struct options *options)
{
	*options = (struct options){ .standard = "-cl-std=CL1.2" };
	if (text_starts_with(text, UTF8_BYTE_ORDER_MARK))
		text += strlen(UTF8_BYTE_ORDER_MARK);
	struct text_list words = { 0 };
	if (!split_words(text, &words))
		return false;

	bool compiling = COMPILING & 1u << step;
	for (size_t i = 0; i < words.count; i++) {
		const char *word = words.items[i];
		if (compiling && takes_value(word)) {
			if (!take_value(word[1], word[2] ? word + 2 : words.items[++i], options))
				return false;
		} else if (compiling && is_warning_option(word)) {
			text_list_add(&options->macros_and_warnings, word);
		} else if (!strcmp(word, CHECK_OPTION)) {
			options->is_checked = true;
		} else if (!take_known(word, step, options)) {
			return false;
		}
	}
	return true;
}
