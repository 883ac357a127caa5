#include "tools/cli/cli.h"

#include <ctype.h>
#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

#include "tools/cli/spelling.h"
#include "util/clock.h"
#include "util/opencl.h"
#include "util/text.h"

#define EXIT_NOT_EXECUTABLE 126
#define EXIT_NOT_FOUND 127

static char command_name[32] = "tandem";
static bool is_completing;

void cli_set_command(const char *name)
{
	snprintf(command_name, sizeof(command_name), "tandem %s", name);
}

PRINTF_LIKE(1, 0) static void report(const char *format, va_list arguments)
{
	fprintf(stderr, "%s: ", command_name);
	vfprintf(stderr, format, arguments);
	fputc('\n', stderr);
}

int cli_error(const char *format, ...)
{
	va_list arguments;
	va_start(arguments, format);
	report(format, arguments);
	va_end(arguments);
	return EXIT_FAILURE;
}

int cli_usage_error(const char *format, ...)
{
	va_list arguments;
	va_start(arguments, format);
	report(format, arguments);
	va_end(arguments);
	fprintf(stderr, "Try '%s --help'.\n", command_name);
	return EXIT_USAGE;
}

void cli_begin_completion(void)
{
	is_completing = true;
}

bool cli_is_completing(void)
{
	return is_completing;
}

static void report_long_option(const char *word, const struct option *options)
{
	char name[SPELLING_MAX_LENGTH];
	snprintf(name, sizeof(name), "%.*s", (int)strcspn(word + 2, "="), word + 2);
	struct spelling spelling = { .typed = name };
	for (const struct option *option = options; option->name; option++)
		spelling_consider(&spelling, option->name);

	if (!spelling.closest)
		cli_usage_error("unknown option '--%s'", name);
	else if (!strcmp(spelling.closest, name))
		cli_usage_error("option '--%s' takes no value", name);
	else
		cli_usage_error("unknown option '--%s'; did you mean '--%s'?", name, spelling.closest);
}

int cli_next_option(int argc, char **argv, const char *letters, const struct option *options)
{
	/* A leading ':' makes getopt silent, and tells a missing value from an unknown option. */
	bool stop_at_operand = letters[0] == '+';
	char silent_letters[64];
	snprintf(silent_letters, sizeof(silent_letters), "%s:%s", stop_at_operand ? "+" : "",
	         letters + stop_at_operand);

	int option = getopt_long(argc, argv, silent_letters, options, NULL);
	if (is_completing && (option == -1 || !optarg)) {
		for (; argc == 1 && options->name; options++)
			printf("--%s%s\n", options->name, options->has_arg ? "=" : "");
		exit(EXIT_SUCCESS);
	}
	if (option != ':' && option != '?')
		return option;

	const char *word = argv[optind - 1];
	if (option == ':')
		cli_usage_error("option '%s' needs a value", word);
	else if (!strncmp(word, "--", 2))
		report_long_option(word, options);
	else
		cli_usage_error("unknown option '-%c'", optopt);
	return '?';
}

int cli_parse_choice(const char *what, const char *text, const char *const *choices)
{
	if (is_completing) {
		for (; *choices; choices++)
			puts(*choices);
		exit(EXIT_SUCCESS);
	}
	struct spelling spelling = { .typed = text };
	char list[1024] = "";
	for (int i = 0; choices[i]; i++) {
		if (!strcasecmp(text, choices[i]))
			return i;
		spelling_consider(&spelling, choices[i]);
		size_t used = strlen(list);
		snprintf(list + used, sizeof(list) - used, "%s%s", i ? ", " : "", choices[i]);
	}
	if (spelling.closest)
		cli_usage_error("%s cannot be '%s'; did you mean '%s'? The choices are: %s", what, text,
		                spelling.closest, list);
	else
		cli_usage_error("%s cannot be '%s'. The choices are: %s", what, text, list);
	return -1;
}

bool cli_parse_choices(const char *what, char *list, const char *const *choices, uint64_t *bits)
{
	for (const char *name; (name = strsep(&list, ","));) {
		int index = cli_parse_choice(what, name, choices);
		if (index < 0)
			return false;
		*bits |= UINT64_C(1) << index;
	}
	return true;
}

bool cli_parse_device(const char *text, cl_device_type *out)
{
	int choice = cli_parse_choice("--device", text, (const char *const[]){ "cpu", "gpu", NULL });
	*out = choice == 1 ? CL_DEVICE_TYPE_GPU : CL_DEVICE_TYPE_CPU;
	return choice >= 0;
}

bool cli_parse_number(const char *what, const char *text, uint64_t *out)
{
	char *end;
	errno = 0;
	uint64_t value = strtoull(text, &end, strncasecmp(text, "0x", 2) ? 10 : 16);
	if (!isdigit((unsigned char)text[0]) || *end || errno) {
		cli_usage_error("%s must be a whole number from 0 to 2^64 - 1, not '%s'", what, text);
		return false;
	}
	*out = value;
	return true;
}

bool cli_parse_duration(const char *what, const char *text, uint64_t *out_ns)
{
	static const struct {
		const char *suffix;
		uint64_t ns;
	} units[] = {
		{ "", NS_PER_S },       { "ms", NS_PER_MS },      { "s", NS_PER_S },
		{ "m", 60 * NS_PER_S }, { "min", 60 * NS_PER_S }, { "h", 3600 * NS_PER_S },
	};
	char *suffix;
	double amount = strtod(text, &suffix);
	for (size_t i = 0; i < ARRAY_SIZE(units) && suffix != text; i++) {
		double ns = amount * (double)units[i].ns;
		if (!strcasecmp(suffix, units[i].suffix) && ns >= 0 && ns < (double)INT64_MAX) {
			*out_ns = (uint64_t)ns;
			return true;
		}
	}
	cli_usage_error("%s must be a time such as 200ms, 90s, 10m or 1h, not '%s'", what, text);
	return false;
}

json_t *cli_json_text(const char *bytes)
{
	char *text = bytes ? text_as_utf8(bytes) : NULL;
	json_t *json = json_string(text);
	free(text);
	return json;
}

void cli_print_json(const json_t *json)
{
	json_dumpf(json, stdout, CLI_JSON_STYLE);
	putchar('\n');
}

bool cli_find_part(const char *part, char path[PATH_MAX])
{
	if (prefix_path(part, path) && !access(path, F_OK))
		return true;
	cli_error("%s is missing from this installation; install Tandem again, or move its prefix as a whole", part);
	return false;
}

bool cli_select_tandem_opencl(void)
{
	char driver[PATH_MAX];
	return cli_find_part(PREFIX_ICD, driver) && opencl_select_tandem();
}

int cli_exec(char **command)
{
	execvp(command[0], command);
	int error = errno;
	cli_error("cannot run '%s': %s", command[0], strerror(error));
	return error == ENOENT ? EXIT_NOT_FOUND : EXIT_NOT_EXECUTABLE;
}
