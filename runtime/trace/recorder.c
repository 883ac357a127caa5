#include <errno.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "runtime/core/runtime.h"
#include "runtime/loader/loader.h"
#include "runtime/trace/span.h"
#include "runtime/trace/trace.h"

#define VARIABLE "TANDEM_TRACE"
#define MAX_SPANS ((size_t)1 << 20)

bool tracing;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static FILE *file; /* NULL again once it is written */
static pid_t owner;
static struct span *spans;
static size_t span_count;
static uint64_t dropped_count;
static struct table untimed; /* GPU packets, by the completion signals that will have their times */

/* The file is opened at once, so that a wrong name is heard of before a long run. */
void trace_open(void)
{
	const char *path = secure_getenv(VARIABLE);
	if (tracing || !path || !*path)
		return;
	spans = calloc(MAX_SPANS, sizeof(*spans));
	file = spans ? fopen(path, "we") : NULL;
	if (!file) {
		fprintf(stderr, "tandem: cannot write the timeline to '%s' (" VARIABLE "): %s\n", path,
		        strerror(errno));
		free(spans);
		return;
	}
	owner = getpid();
	tracing = true;
}

/* Called with the lock. */
static struct span *add_span(const struct span *wanted)
{
	if (!file || span_count == MAX_SPANS) {
		dropped_count++;
		return NULL;
	}
	struct span *span = &spans[span_count++];
	*span = *wanted;
	span->start_ns = system_time_ns();
	return span;
}

static struct span *begin(const struct span *wanted)
{
	pthread_mutex_lock(&lock);
	struct span *span = add_span(wanted);
	pthread_mutex_unlock(&lock);
	return span;
}

static uint32_t thread_id(void)
{
	static _Thread_local uint32_t id;
	if (!id)
		id = gettid();
	return id;
}

static struct span describe_packet(struct agent *agent, const amd_queue_t *queue, uint64_t index)
{
	const union packet *packet = packet_at(&queue->hsa_queue, index);
	struct span span = {
		.kind = SPAN_PACKET,
		.queue = queue->hsa_queue.id,
		.index = index,
		.device = agent->properties.type,
		.completion = packet_completion(packet).handle,
		.name = "packet",
		.agent = agent,
	};
	hsa_packet_type_t type = packet_type(packet);
	hsa_agent_t loaded_for;
	if (type == HSA_PACKET_TYPE_KERNEL_DISPATCH || type == HSA_PACKET_TYPE_INVALID) /* a GPU may have taken it */
		loader_describe_kernel(packet->dispatch.kernel_object, span.name, sizeof(span.name), &loaded_for);
	if (type == HSA_PACKET_TYPE_BARRIER_AND || type == HSA_PACKET_TYPE_BARRIER_OR) {
		snprintf(span.name, sizeof(span.name), "barrier-%s", type == HSA_PACKET_TYPE_BARRIER_OR ? "OR" : "AND");
		memcpy(span.dependencies, packet->barrier.dep_signal, sizeof(span.dependencies));
	}
	return span;
}

struct span *trace_packet(struct agent *agent, const amd_queue_t *queue, uint64_t index)
{
	struct span span = describe_packet(agent, queue, index);
	return begin(&span);
}

struct span *trace_doorbell(const amd_queue_t *queue, uint64_t index)
{
	return begin(&(struct span){ SPAN_DOORBELL, thread_id(), .queue = queue->hsa_queue.id, .index = index,
	                             .name = "doorbell" });
}

struct span *trace_wait(void)
{
	return begin(&(struct span){ SPAN_WAIT, thread_id(), .name = "wait" });
}

void trace_end(struct span *span, const amd_signal_t *awaited)
{
	pthread_mutex_lock(&lock);
	if (file) {
		span->end_ns = system_time_ns();
		if (awaited)
			span->dependencies[0] = (uintptr_t)awaited;
	}
	pthread_mutex_unlock(&lock);
}

static void fetch_times(struct table_link *link)
{
	struct span *span = container_of(link, struct span, link);
	const amd_signal_t *signal = (const amd_signal_t *)span->completion;
	uint64_t start_ticks = atomic_load((_Atomic uint64_t *)&signal->start_ts),
	         end_ticks = atomic_load((_Atomic uint64_t *)&signal->end_ts);
	if (!end_ticks || end_ticks < start_ticks)
		return;
	span->end_ns = span->agent->ops->ticks_to_ns(span->agent, end_ticks);
	span->start_ns = span->agent->ops->ticks_to_ns(span->agent, start_ticks);
	span->is_untimed = false;
}

/* Called with the lock. */
static void fetch_times_in(const amd_signal_t *signal)
{
	struct table_link *link = table_find(&untimed, (uintptr_t)signal);
	if (link) {
		table_remove(&untimed, link);
		fetch_times(link);
	}
}

void trace_gpu_packet(struct agent *agent, const amd_queue_t *queue, uint64_t index, amd_signal_t *completion)
{
	struct span wanted = describe_packet(agent, queue, index);
	wanted.is_untimed = true;
	pthread_mutex_lock(&lock);
	struct span *span = add_span(&wanted);
	if (span)
		span->end_ns = span->start_ns;
	if (completion)
		fetch_times_in(completion);
	if (completion && span) {
		atomic_store((_Atomic uint64_t *)&completion->end_ts, 0);
		span->completion = (uintptr_t)completion;
		table_insert(&untimed, &span->link, span->completion);
	}
	pthread_mutex_unlock(&lock);
}

void trace_signal_ends(const amd_signal_t *signal)
{
	pthread_mutex_lock(&lock);
	fetch_times_in(signal);
	pthread_mutex_unlock(&lock);
}

void trace_close(void)
{
	pthread_mutex_lock(&lock);
	table_clear(&untimed, fetch_times);
	pthread_mutex_unlock(&lock);
}

__attribute__((destructor)) static void write_timeline(void)
{
	if (!tracing || owner != getpid())
		return;
	pthread_mutex_lock(&lock);
	table_clear(&untimed, fetch_times);
	uint64_t now = system_time_ns();
	for (size_t i = 0; i < span_count; i++)
		if (!spans[i].end_ns)
			spans[i].end_ns = now;
	spans_write(file, spans, span_count, dropped_count);
	if (ferror(file) | fclose(file))
		fprintf(stderr, "tandem: cannot write the timeline (" VARIABLE "): %s\n", strerror(errno));
	file = NULL;
	pthread_mutex_unlock(&lock);
}
