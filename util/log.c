#include "util/log.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <strings.h>

static const char *const level_names[] = { "off", "error", "info", "debug" };
static enum log_level threshold;

static void read_threshold(void)
{
	const char *wanted = getenv("TANDEM_LOG");
	if (!wanted || !*wanted)
		return;
	for (size_t level = 0; level < ARRAY_SIZE(level_names); level++) {
		if (!strcasecmp(wanted, level_names[level])) {
			threshold = (enum log_level)level;
			return;
		}
	}
	threshold = LOG_LEVEL_ERROR;
	fprintf(stderr, "tandem: TANDEM_LOG is '%s', not off, error, info or debug; using error\n", wanted);
}

bool log_enabled(enum log_level level)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;
	pthread_once(&once, read_threshold);
	return level <= threshold;
}

void log_line_v(enum log_level level, const char *format, va_list arguments)
{
	if (!log_enabled(level))
		return;
	char text[1024];
	vsnprintf(text, sizeof(text), format, arguments);
	fprintf(stderr, "tandem: %s: %s\n", level_names[level], text);
}

void log_line(enum log_level level, const char *format, ...)
{
	va_list arguments;
	va_start(arguments, format);
	log_line_v(level, format, arguments);
	va_end(arguments);
}
