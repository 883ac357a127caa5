/* The timeline as Perfetto reads it: a track for each queue and for each thread of the host, and an arrow from every
 * packet to whatever waited for its signal. */
#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "runtime/trace/span.h"
#include "util/clock.h"

#define FORMAT_VERSION 1

/* The format groups tracks into processes. */
enum group {
	GROUP_HOST = 1,
	GROUP_CPU_AGENT,
	GROUP_GPU_AGENTS,
};

/* Above every thread id of Linux, since a viewer takes equal ids for one track. */
#define FIRST_QUEUE_TRACK (UINT64_C(1) << 23)

static void write_microseconds(FILE *file, const char *key, uint64_t ns)
{
	fprintf(file, ",\"%s\":%" PRIu64 ".%03" PRIu64, key, ns / NS_PER_US, ns % NS_PER_US);
}

/* Leaves the event's object open. */
static void begin_event(FILE *file, const char *phase, const char *name, const struct span *span, uint64_t ns)
{
	bool is_packet = span->kind == SPAN_PACKET;
	enum group agents = span->device == HSA_DEVICE_TYPE_CPU ? GROUP_CPU_AGENT : GROUP_GPU_AGENTS;
	fprintf(file, ",\n{\"ph\":\"%s\",\"cat\":\"hsa\",\"name\":\"%s\",\"pid\":%d,\"tid\":%" PRIu64, phase, name,
	        is_packet ? agents : GROUP_HOST, is_packet ? FIRST_QUEUE_TRACK + span->queue : span->thread);
	write_microseconds(file, "ts", ns);
}

static void make_printable(char *name)
{
	for (; *name; name++)
		if (!isascii(*name) || iscntrl(*name) || strchr("\"\\", *name))
			*name = '?';
}

static void write_span(FILE *file, struct span *span)
{
	if (span->kind == SPAN_PACKET && span->index == 0) {
		begin_event(file, "M", "thread_name", span, 0);
		fprintf(file, ",\"args\":{\"name\":\"queue %" PRIu64 "\"}}", span->queue);
	}
	make_printable(span->name);
	begin_event(file, "X", span->name, span, span->start_ns);
	write_microseconds(file, "dur", span->end_ns - MIN(span->start_ns, span->end_ns));
	if (span->kind == SPAN_WAIT)
		fprintf(file, ",\"args\":{\"signal\":\"%#" PRIx64 "\"}}", span->dependencies[0]);
	else if (span->kind == SPAN_DOORBELL)
		fprintf(file, ",\"args\":{\"queue\":%" PRIu64 ",\"packet\":%" PRIu64 "}}", span->queue, span->index);
	else
		fprintf(file, ",\"args\":{\"packet\":%" PRIu64 ",\"signal\":\"%#" PRIx64 "\",\"timed\":%s}}",
		        span->index, span->completion, span->is_untimed ? "false" : "true");
}

/* An arrow's ends must lie inside their spans. */
static uint64_t last_moment(const struct span *span)
{
	return MAX(span->start_ns, span->end_ns - 1);
}

static void write_arrow(FILE *file, const struct span *from, const struct span *to, uint64_t id)
{
	begin_event(file, "s", "signal", from, last_moment(from));
	fprintf(file, ",\"id\":%" PRIu64 "}", id);
	begin_event(file, "f", "signal", to, last_moment(to));
	fprintf(file, ",\"id\":%" PRIu64 ",\"bp\":\"e\"}", id);
}

/* The spans are in the order of their ends, so a dependency is the latest packet so far to have had that signal. */
static void write_arrows(FILE *file, struct span *spans, size_t count)
{
	struct table completers = { 0 };
	uint64_t arrow_count = 0;
	for (struct span *span = spans; span < spans + count; span++) {
		for (size_t i = 0; i < BARRIER_DEPENDENCIES; i++) {
			struct table_link *from = table_find(&completers, span->dependencies[i]);
			if (from)
				write_arrow(file, container_of(from, struct span, link), span, ++arrow_count);
		}
		if (!span->completion)
			continue;
		struct table_link *earlier = table_find(&completers, span->completion);
		if (earlier)
			table_remove(&completers, earlier);
		table_insert(&completers, &span->link, span->completion);
	}
	table_clear(&completers, NULL);
}

static int compare_ends(const void *left, const void *right)
{
	const struct span *a = left, *b = right;
	return (a->end_ns > b->end_ns) - (a->end_ns < b->end_ns);
}

void spans_write(FILE *file, struct span *spans, size_t count, uint64_t dropped_count)
{
	static const char *const groups[] = { [GROUP_HOST] = "Host",
		                              [GROUP_CPU_AGENT] = "CPU agent",
		                              [GROUP_GPU_AGENTS] = "GPU" };
	fprintf(file,
	        "{\"otherData\":{\"format_version\":%d,\"dropped_events\":%" PRIu64
	        "},\"displayTimeUnit\":\"ns\",\"traceEvents\":[",
	        FORMAT_VERSION, dropped_count);
	for (enum group group = GROUP_HOST; group <= GROUP_GPU_AGENTS; group++)
		fprintf(file, "%s\n{\"ph\":\"M\",\"name\":\"process_name\",\"pid\":%d,\"args\":{\"name\":\"%s\"}}",
		        group == GROUP_HOST ? "" : ",", group, groups[group]);
	qsort(spans, count, sizeof(*spans), compare_ends);
	for (size_t i = 0; i < count; i++)
		write_span(file, &spans[i]);
	write_arrows(file, spans, count);
	fputs("\n]}\n", file);
}
