/* The timeline as Perfetto reads it: a track for each queue and for each thread of the host, and an arrow from every
 * packet to whatever waited for its signal. */
#include <errno.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "runtime/trace/span.h"
#include "util/clock.h"
#include "util/text.h"

/* The format groups tracks into processes. Each process of ours has these. */
enum group {
	GROUP_HOST = 1,
	GROUP_CPU_AGENT,
	GROUP_GPU_AGENTS,
	GROUP_COUNT,
};

/* Above every thread id of Linux, since a viewer takes equal ids for one track. */
#define FIRST_QUEUE_TRACK (UINT64_C(1) << 23)
#define TRACKS_PER_PROCESS 4096

/* What a span may grow by: its duration, its failure, and the signal that ended a wait. */
#define SPARE_BYTES 64

#define MICROSECONDS "%" PRIu64 ".%03" PRIu64
#define IN_MICROSECONDS(ns) (ns) / NS_PER_US, (ns) % NS_PER_US

static uint64_t process, arrow_count;

char *writer_escape(const char *bytes)
{
	char *text = text_as_utf8(bytes);
	char *escaped = text ? calloc(strlen(text) + 1, sizeof("\\u0000")) : NULL, *end = escaped;
	for (const char *at = text; escaped && *at; at++) {
		if ((unsigned char)*at < ' ' || *at == '"' || *at == '\\')
			end += snprintf(end, sizeof("\\u0000"), "\\u%04x", (unsigned char)*at);
		else
			*end++ = *at;
	}
	free(text);
	return escaped;
}

static PRINTF_LIKE(3, 4) int put(struct place *place, size_t spare_bytes, const char *format, ...)
{
	char *event;
	va_list arguments;
	va_start(arguments, format);
	int length = vasprintf(&event, format, arguments);
	va_end(arguments);
	if (length < 0)
		return -ENOMEM;
	int error = timeline_put(place, event, spare_bytes);
	free(event);
	return error;
}

#define PUT_ONCE(...) put(&(struct place){ 0 }, 0, __VA_ARGS__)

/* The members that say where an event stands. */
struct position {
	char text[128];
};

static struct position position_of(const struct span *span, uint64_t ns)
{
	bool is_packet = span->kind == SPAN_PACKET;
	enum group agents = span->device == HSA_DEVICE_TYPE_CPU ? GROUP_CPU_AGENT : GROUP_GPU_AGENTS;
	struct position position;
	snprintf(position.text, sizeof(position.text),
	         "\"cat\":\"hsa\",\"pid\":%" PRIu64 ",\"tid\":%" PRIu64 ",\"ts\":" MICROSECONDS,
	         process * GROUP_COUNT + (is_packet ? agents : GROUP_HOST),
	         is_packet ? FIRST_QUEUE_TRACK + process * TRACKS_PER_PROCESS + span->queue : span->thread,
	         IN_MICROSECONDS(ns));
	return position;
}

int write_process(uint32_t number)
{
	static const char *const groups[] = { [GROUP_HOST] = "Host",
		                              [GROUP_CPU_AGENT] = "CPU agent",
		                              [GROUP_GPU_AGENTS] = "GPU" };
	process = number;
	char suffix[32] = "";
	if (number)
		snprintf(suffix, sizeof(suffix), " of process %d", getpid());
	int error = 0;
	for (enum group group = GROUP_HOST; group < GROUP_COUNT && !error; group++)
		error = PUT_ONCE("{\"ph\":\"M\",\"name\":\"process_name\",\"pid\":%" PRIu64
		                 ",\"args\":{\"name\":\"%s%s\"}}",
		                 process * GROUP_COUNT + group, groups[group], suffix);
	return error;
}

int write_span(struct span *span)
{
	if (span->kind == SPAN_PACKET && span->index == 0 && !span->place.bytes)
		PUT_ONCE("{\"ph\":\"M\",\"name\":\"thread_name\",%s,\"args\":{\"name\":\"queue %" PRIu64 "\"}}",
		         position_of(span, 0).text, span->queue);
	char duration[48] = "", arguments[128];
	uint64_t duration_ns = span->end_ns - MIN(span->start_ns, span->end_ns);
	if (span->end_ns)
		snprintf(duration, sizeof(duration), ",\"dur\":" MICROSECONDS, IN_MICROSECONDS(duration_ns));
	if (span->kind == SPAN_WAIT)
		snprintf(arguments, sizeof(arguments), "\"signal\":\"%#" PRIx64 "\"", span->dependencies[0]);
	else if (span->kind == SPAN_DOORBELL)
		snprintf(arguments, sizeof(arguments), "\"queue\":%" PRIu64 ",\"packet\":%" PRIu64, span->queue,
		         span->index);
	else
		snprintf(arguments, sizeof(arguments),
		         "\"packet\":%" PRIu64 ",\"signal\":\"%#" PRIx64 "\",\"timed\":%s%s", span->index,
		         span->completion, span->is_untimed ? "false" : "true",
		         span->has_failed ? ",\"failed\":true" : "");
	/* A viewer draws a beginning without an end up to the end of the timeline. */
	return put(&span->place, list_empty(&span->unsettled_link) ? 0 : SPARE_BYTES,
	           "{\"ph\":\"%s\",\"name\":\"%s\",%s%s,\"args\":{%s}}", span->end_ns ? "X" : "B",
	           span->kernel ? span->kernel : span->name, position_of(span, span->start_ns).text, duration,
	           arguments);
}

/* An arrow's ends must lie inside their spans. */
static struct position last_moment(const struct span *span)
{
	return position_of(span, MAX(span->start_ns, span->end_ns - 1));
}

int write_arrow(const struct span *from, const struct span *to)
{
	uint64_t id = process << 32 | ++arrow_count;
	return PUT_ONCE("{\"ph\":\"s\",\"name\":\"signal\",%s,\"id\":%" PRIu64 "},\n"
	                "{\"ph\":\"f\",\"name\":\"signal\",%s,\"id\":%" PRIu64 ",\"bp\":\"e\"}",
	                last_moment(from).text, id, last_moment(to).text, id);
}

int write_failure(const struct span *queue, const char *sentence)
{
	char *text = writer_escape(sentence);
	int error =
	        text ? PUT_ONCE("{\"ph\":\"i\",\"name\":\"queue failed\",%s,\"s\":\"t\",\"args\":{\"error\":\"%s\"}}",
	                        position_of(queue, queue->start_ns).text, text)
	             : -ENOMEM;
	free(text);
	return error;
}
