#include <errno.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "runtime/core/runtime.h"
#include "runtime/loader/loader.h"
#include "runtime/trace/run.h"
#include "runtime/trace/span.h"
#include "runtime/trace/trace.h"
#include "util/clock.h"
#include "util/thread.h"

#define VARIABLE "TANDEM_TRACE"
#define MAX_SPANS ((size_t)1 << 20)
#define DROPS_PER_WRITE 1024
#define LOCK_SPIN_NS (30 * NS_PER_US)

bool tracing;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pid_t owner;
static struct span *spans;
static size_t span_count;
static bool is_full;
static uint64_t dropped_count, unwritten_drops;
static struct list running, on_gpus; /* the unsettled spans: those that we will hear the end of, and the rest */
static struct table completers;

/* It is held for a write or two, and a sleep would take far longer than those and distort the timeline. */
static void take_lock(void)
{
	for (uint64_t deadline_ns = deadline_after_ns(LOCK_SPIN_NS); clock_now_ns() < deadline_ns; cpu_relax())
		if (!pthread_mutex_trylock(&lock))
			return;
	pthread_mutex_lock(&lock);
}

/* The file is opened at once, so that a wrong name is heard of before a long run. */
void trace_open(void)
{
	const char *path = secure_getenv(VARIABLE);
	if (tracing && owner == getpid())
		return;
	tracing = false;
	if (!path || !*path)
		return;
	/* A forked child starts afresh. */
	table_clear(&completers, NULL);
	free(spans);
	span_count = dropped_count = unwritten_drops = 0;
	is_full = false;
	list_init(&running);
	list_init(&on_gpus);

	char run[RUN_NAME_BYTES];
	run_name(VARIABLE, path, run);
	uint32_t process = 0;
	spans = calloc(MAX_SPANS, sizeof(*spans));
	int error = spans ? timeline_open(path, run, &process) : -ENOMEM;
	if (!error)
		error = write_process(process);
	if (error)
		fprintf(stderr, "tandem: cannot write the timeline to '%s' (" VARIABLE "): %s\n", path,
		        strerror(-error));
	owner = getpid();
	tracing = !error;
}

/* From here on, a static function that changes the timeline is called with the lock. */
static void stop_recording(const char *reason)
{
	if (!is_full)
		fprintf(stderr, "tandem: the timeline (" VARIABLE ") ends here: %s\n", reason);
	is_full = true;
}

static void check_written(int error)
{
	if (error)
		stop_recording(strerror(-error));
}

static void write_drops(void)
{
	timeline_count_dropped(unwritten_drops);
	unwritten_drops = 0;
}

static struct span *add_span(const struct span *wanted, struct list *unsettled)
{
	if (span_count == MAX_SPANS)
		stop_recording("it has 1,048,576 events of this process");
	if (is_full) {
		free(wanted->kernel);
		if (++unwritten_drops == DROPS_PER_WRITE || is_power_of_two(++dropped_count))
			write_drops();
		return NULL;
	}
	struct span *span = &spans[span_count++];
	*span = *wanted;
	span->start_ns = system_time_ns();
	list_append(unsettled, &span->unsettled_link);
	return span;
}

static struct span *latest_completer(uint64_t signal)
{
	struct table_link *link = table_find(&completers, signal);
	return link ? container_of(link, struct span, link) : NULL;
}

static void note_completer(struct span *span)
{
	if (!span->completion)
		return;
	struct span *previous = latest_completer(span->completion);
	if (previous)
		table_remove(&completers, &previous->link);
	span->previous = previous;
	table_insert(&completers, &span->link, span->completion);
}

/* Whether it is a GPU's packet that is still tied to its signal. */
static bool awaits_times(const struct span *span)
{
	return span && span->kind == SPAN_PACKET && span->device != HSA_DEVICE_TYPE_CPU &&
	       !list_empty(&span->unsettled_link);
}

/* False if the GPU has not left them in the signal yet. */
static bool fetch_times(struct span *span)
{
	const amd_signal_t *signal = (const amd_signal_t *)span->completion;
	uint64_t start_ticks = atomic_load((_Atomic uint64_t *)&signal->start_ts),
	         end_ticks = atomic_load((_Atomic uint64_t *)&signal->end_ts);
	if (span->is_untimed && end_ticks && end_ticks >= start_ticks) {
		struct interval ns =
		        span->agent->ops->ticks_to_ns(span->agent, (struct interval){ start_ticks, end_ticks });
		span->start_ns = ns.start;
		span->end_ns = ns.end;
		span->is_untimed = false;
	}
	return !span->is_untimed;
}

/* From the last packet with each signal to have ended before it. */
static void draw_arrows_to(const struct span *span)
{
	for (size_t i = 0; i < BARRIER_DEPENDENCIES; i++) {
		struct span *latest = latest_completer(span->dependencies[i]);
		if (awaits_times(latest))
			fetch_times(latest);
		const struct span *from = latest;
		while (from && (from == span || !from->end_ns || from->end_ns > span->end_ns))
			from = from->previous;
		if (from)
			check_written(write_arrow(from, span));
	}
}

static void settle(struct span *span, bool has_arrows)
{
	list_remove(&span->unsettled_link);
	check_written(write_span(span));
	if (has_arrows)
		draw_arrows_to(span);
	free(span->kernel);
	span->kernel = NULL;
}

static void settle_from_gpu(struct span *span)
{
	const amd_signal_t *signal = (const amd_signal_t *)span->completion;
	if (!fetch_times(span) && atomic_load((_Atomic int64_t *)&signal->value) < 0)
		span->has_failed = true;
	settle(span, !span->has_failed);
}

/* The oldest, as far as they have finished, so that the file has their times even if the process is killed. */
static void settle_finished_on_gpus(void)
{
	for (struct span *span; (span = list_first(&on_gpus, struct span, unsettled_link)) && fetch_times(span);)
		settle_from_gpu(span);
}

static void settle_signal(const amd_signal_t *signal)
{
	struct span *span = latest_completer((uintptr_t)signal);
	if (awaits_times(span))
		settle_from_gpu(span);
}

/* What may never end is written at once. The time that this takes is not the span's. */
static struct span *begin(const struct span *wanted)
{
	take_lock();
	struct span *span = add_span(wanted, &running);
	if (span && span->kind != SPAN_DOORBELL) {
		note_completer(span);
		check_written(write_span(span));
		span->start_ns = system_time_ns();
	}
	pthread_mutex_unlock(&lock);
	return span;
}

static char *name_kernel(uint64_t kernel_object)
{
	hsa_agent_t loaded_for;
	for (size_t capacity = KERNEL_NAME_BYTES;; capacity *= 2) {
		char *name = malloc(capacity);
		bool is_known = name && loader_describe_kernel(kernel_object, name, capacity, &loaded_for);
		bool is_cut = is_known && strlen(name) + 1 == capacity;
		char *escaped = is_known && !is_cut ? writer_escape(name) : NULL;
		free(name);
		if (!is_cut)
			return escaped;
	}
}

static struct span describe_queue(struct agent *agent, const amd_queue_t *queue)
{
	return (struct span){
		.kind = SPAN_PACKET, .queue = queue->hsa_queue.id, .device = agent->properties.type, .agent = agent
	};
}

static struct span describe_packet(struct agent *agent, const amd_queue_t *queue, uint64_t index)
{
	const union packet *packet = packet_at(&queue->hsa_queue, index);
	struct span span = describe_queue(agent, queue);
	span.index = index;
	span.completion = packet_completion(packet).handle;
	span.name = "packet";
	hsa_packet_type_t type = packet_type(packet);
	if (type == HSA_PACKET_TYPE_KERNEL_DISPATCH || type == HSA_PACKET_TYPE_INVALID) /* a GPU may have taken it */
		span.kernel = name_kernel(packet->dispatch.kernel_object);
	if (type == HSA_PACKET_TYPE_BARRIER_AND || type == HSA_PACKET_TYPE_BARRIER_OR) {
		span.name = type == HSA_PACKET_TYPE_BARRIER_OR ? "barrier-OR" : "barrier-AND";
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
	return begin(&(struct span){ SPAN_DOORBELL, gettid(), .queue = queue->hsa_queue.id, .index = index,
	                             .name = "doorbell" });
}

struct span *trace_wait(const amd_signal_t *first)
{
	return begin(&(struct span){ SPAN_WAIT, gettid(), .dependencies = { (uintptr_t)first }, .name = "wait" });
}

static void end(struct span *span, const amd_signal_t *awaited, bool has_failed)
{
	uint64_t now_ns = system_time_ns();
	take_lock();
	if (!list_empty(&span->unsettled_link)) { /* or else the process is exiting */
		span->end_ns = now_ns;
		span->has_failed |= has_failed;
		if (awaited)
			span->dependencies[0] = (uintptr_t)awaited;
		settle(span, span->kind == SPAN_WAIT ? awaited != NULL : !has_failed);
	}
	struct span *completer = latest_completer((uintptr_t)awaited);
	if (awaits_times(completer) && fetch_times(completer))
		settle_from_gpu(completer);
	settle_finished_on_gpus();
	pthread_mutex_unlock(&lock);
}

void trace_end(struct span *span, const amd_signal_t *awaited)
{
	end(span, awaited, false);
}

void trace_packet_end(struct span *span, bool has_finished)
{
	end(span, NULL, !has_finished);
}

void trace_gpu_packet(struct agent *agent, const amd_queue_t *queue, uint64_t index, amd_signal_t *completion)
{
	struct span wanted = describe_packet(agent, queue, index);
	wanted.is_untimed = true;
	wanted.completion = (uintptr_t)completion;
	take_lock();
	settle_signal(completion);
	struct span *span = add_span(&wanted, &on_gpus);
	if (span)
		span->end_ns = span->start_ns;
	if (span && completion) {
		atomic_store((_Atomic uint64_t *)&completion->end_ts, 0);
		note_completer(span);
		check_written(write_span(span));
	} else if (span) {
		settle(span, true);
	}
	pthread_mutex_unlock(&lock);
}

void trace_signal_ends(const amd_signal_t *signal)
{
	take_lock();
	settle_signal(signal);
	pthread_mutex_unlock(&lock);
}

void trace_queue_failed(struct agent *agent, const amd_queue_t *queue, const char *sentence)
{
	struct span track = describe_queue(agent, queue);
	track.start_ns = system_time_ns();
	take_lock();
	check_written(write_failure(&track, sentence));
	list_for_each (span, &running, struct span, unsettled_link) {
		if (span->kind == SPAN_PACKET && span->queue == track.queue) {
			span->has_failed = true;
			check_written(write_span(span));
		}
	}
	list_for_each_safe (span, &on_gpus, struct span, unsettled_link) {
		if (span->queue != track.queue)
			continue;
		span->has_failed = !fetch_times(span);
		if (span->has_failed)
			span->end_ns = track.start_ns;
		settle_from_gpu(span);
	}
	pthread_mutex_unlock(&lock);
}

void trace_close(void)
{
	take_lock();
	list_for_each_safe (span, &on_gpus, struct span, unsettled_link)
		settle_from_gpu(span);
	pthread_mutex_unlock(&lock);
}

__attribute__((destructor)) static void finish_timeline(void)
{
	if (!tracing || owner != getpid())
		return;
	trace_close();
	take_lock();
	uint64_t now_ns = system_time_ns();
	list_for_each_safe (span, &running, struct span, unsettled_link) {
		span->end_ns = now_ns;
		settle(span, false);
	}
	if (unwritten_drops)
		write_drops();
	int error = timeline_finish();
	if (error)
		fprintf(stderr, "tandem: cannot write the timeline (" VARIABLE "): %s\n", strerror(-error));
	pthread_mutex_unlock(&lock);
}
