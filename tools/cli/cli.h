/* What the subcommands share: messages, the values of options, and handing over to another program. */
#pragma once

#include <CL/cl.h>
#include <getopt.h>
#include <jansson.h>

#include "util/macros.h"
#include "util/prefix.h"

#define EXIT_USAGE 2
#define EXIT_SIGNAL_BASE 128
#define CLI_JSON_STYLE (JSON_INDENT(2) | JSON_REAL_PRECISION(6))

/* Names the subcommand in later messages. */
void cli_set_command(const char *name);

/* Print "tandem COMMAND: ..." and return EXIT_FAILURE; a usage error also points to --help and returns EXIT_USAGE. */
int cli_error(const char *format, ...) PRINTF_LIKE(1, 2);
int cli_usage_error(const char *format, ...) PRINTF_LIKE(1, 2);

/* getopt_long(), but an unknown option or a missing value is reported with a hint, and gives '?'. A leading '+' in
 * `letters` stops at the first operand. */
int cli_next_option(int argc, char **argv, const char *letters, const struct option *options);

/* Each reports a usage error that names `what`, and returns false or -1. `choices` ends with NULL. */
int cli_parse_choice(const char *what, const char *text, const char *const *choices);
bool cli_parse_choices(const char *what, char *list, const char *const *choices, uint64_t *bits); /* adds to them */
bool cli_parse_device(const char *text, cl_device_type *out);
bool cli_parse_number(const char *what, const char *text, uint64_t *out);
bool cli_parse_duration(const char *what, const char *text, uint64_t *out_ns); /* 90, 1.5s, 200ms, 10m, 1h */

/* For the shell's completion. From now on a command does nothing: cli_next_option() prints its options, with '=' after
 * those that take a value, or if an option is given, the parser of its value prints the choices. Then the process ends.
 */
void cli_begin_completion(void);
bool cli_is_completing(void);

/* A string for any bytes, or NULL for NULL. jansson's own functions give up on those that are not UTF-8. */
json_t *cli_json_text(const char *bytes);

/* To standard output, as every --json does. */
void cli_print_json(const json_t *json);

/* prefix_path() of a part that must exist. Reports an error and returns false if it does not. */
bool cli_find_part(const char *part, char path[PATH_MAX]);

/* Makes Tandem the only platform that the OpenCL loader finds, in this process and its children. */
bool cli_select_tandem_opencl(void);

/* Becomes the command. Returns only on failure, with a shell's status: 127 if it was not found, else 126. */
int cli_exec(char **command);
