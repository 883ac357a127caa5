#include "sim/session.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "sim/code_lines.h"
#include "util/blob.h"

#define MAX_REPORTS_PER_RULE 10

struct session session;

static atomic_uint expected_errors[RULE_COUNT];

/* A message is written at once, so that those of several threads and processes do not mix. */
struct message {
	char text[2048];
	size_t length;
};

bool session_join(const char *folder)
{
	char path[PATH_MAX];
	snprintf(path, sizeof(path), "%s/" SESSION_SETTINGS, folder);
	struct blob file;
	if (blob_read_file(path, &file))
		return false;
	bool fits = file.size == sizeof(session.settings);
	if (fits) {
		memcpy(&session.settings, file.data, file.size);
		session.chip = settings_chip(&session.settings);
		session.driver = &drivers[session.settings.driver];
		snprintf(session.folder, sizeof(session.folder), "%s", folder);
	}
	free(file.data);
	return fits;
}

static PRINTF_LIKE(2, 0) void append_v(struct message *message, const char *format, va_list arguments)
{
	size_t room = sizeof(message->text) - message->length;
	size_t wanted = vsnprintf(message->text + message->length, room, format, arguments);
	message->length += MIN(wanted, room - 1);
}

static PRINTF_LIKE(2, 3) void append(struct message *message, const char *format, ...)
{
	va_list arguments;
	va_start(arguments, format);
	append_v(message, format, arguments);
	va_end(arguments);
}

static void append_site(struct message *message, const struct site *site)
{
	if (site->has_queue)
		append(message, "\n    queue %" PRIu32, site->queue);
	if (site->has_packet)
		append(message, ", packet %" PRIu64, site->packet);
	if (site->kernel)
		append(message, ", kernel %s", site->kernel);
	char line[SOURCE_LINE_BYTES];
	if (site->pc && code_line_find(site->pc, line))
		append(message, "\n    at %s", line);
	if (site->instruction)
		append(message, "\n    instruction %#" PRIx64 ": %s", site->pc, site->instruction);
	if (site->address)
		append(message, "\n    address %#" PRIx64, site->address);
}

static PRINTF_LIKE(4, 0) void print(const char *kind, const char *name, const struct site *site, const char *format,
                                    va_list arguments)
{
	struct message message = { .length = 0 };
	append(&message, "tandem sim: %s [%s]: ", kind, name);
	append_v(&message, format, arguments);
	if (site)
		append_site(&message, site);
	message.text[message.length++] = '\n';
	blob_write_fd(STDERR_FILENO, (struct blob){ message.text, message.length });
}

static bool record_error(enum rule rule)
{
	char path[PATH_MAX];
	snprintf(path, sizeof(path), "%s/" SESSION_ERRORS "/%s.XXXXXX", session.folder, rule_names[rule]);
	return mkdtemp(path) != NULL;
}

void session_expect_error(enum rule rule)
{
	expected_errors[rule]++;
}

static bool take_expectation(enum rule rule)
{
	unsigned count = expected_errors[rule];
	while (count && !atomic_compare_exchange_weak(&expected_errors[rule], &count, count - 1))
		continue;
	return count != 0;
}

void report_error(enum rule rule, const struct site *site, const char *format, ...)
{
	static atomic_uint counts[RULE_COUNT];
	bool expected = take_expectation(rule);
	if (!expected && counts[rule]++ >= MAX_REPORTS_PER_RULE)
		return;
	bool allowed = expected || session.settings.allowed[rule];
	/* Before the report, at which the program may end. If `tandem sim` cannot be told, only our own status is left.
	 */
	bool must_exit = !allowed && (!record_error(rule) || session.settings.fail_fast);
	va_list arguments;
	va_start(arguments, format);
	print(allowed ? "allowed" : "error", rule_names[rule], site, format, arguments);
	va_end(arguments);
	if (must_exit)
		_exit(EXIT_RULE_BROKEN);
}

void report_warning(enum rule rule, const struct site *site, const char *format, ...)
{
	static atomic_uint counts[RULE_COUNT];
	if (counts[rule]++ >= MAX_REPORTS_PER_RULE)
		return;
	va_list arguments;
	va_start(arguments, format);
	print("warning", rule_names[rule], site, format, arguments);
	va_end(arguments);
}

void report_injection(enum injection injection, const char *format, ...)
{
	va_list arguments;
	va_start(arguments, format);
	print("injected", injection_names[injection], NULL, format, arguments);
	va_end(arguments);
}

void session_log(enum log_topic topic, const char *format, ...)
{
	if (!session.settings.logged[topic])
		return;
	va_list arguments;
	va_start(arguments, format);
	print("log", log_topic_names[topic], NULL, format, arguments);
	va_end(arguments);
}
