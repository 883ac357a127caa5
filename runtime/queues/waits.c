/* What each queue and each sleeping thread is waiting for, in words. Nothing is stopped meanwhile, so every handle that
 * is read from a packet is checked, and only a process that stands still gets an exact picture. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "runtime/loader/loader.h"
#include "runtime/queues/debts.h"
#include "runtime/queues/queue.h"
#include "util/thread.h"

#define MAX_SLEEPS 1024
#define MAX_QUEUES 1024
/* The OpenCL driver speaks for its own threads. */
#define OPENCL_THREAD_PREFIX "tandem-cl-"

/* One signal that a thread sleeps on. */
struct sleep {
	char thread[THREAD_TITLE_BYTES];
	struct signal_test test;
};

struct queue_view {
	uint64_t id, index, write_index, kernel_object;
	const char *agent;
	hsa_packet_type_t type; /* INVALID once a GPU has taken the packet */
	struct signal *awaited[BARRIER_DEPENDENCIES];
	bool is_taken, is_rung, may_be_busy;
	char error[SENTENCE_BYTES];
};

/* Copies, since the lists' locks cannot be held together. One thread answers, so one survey is enough. */
static struct survey {
	struct sleep sleeps[MAX_SLEEPS];
	struct queue_view queues[MAX_QUEUES];
	size_t sleep_count, queue_count;

	const struct signal *wanted;
	bool is_owed;
	uint64_t owing_queue, owing_packet;
} *survey;

static void note_sleep(const struct watch *watch)
{
	if (!watch->sleeper || !watch->sleeper->is_applications || survey->sleep_count == MAX_SLEEPS)
		return;
	struct sleep *sleep = &survey->sleeps[survey->sleep_count];
	sleep->test = watch->test;
	thread_title(watch->sleeper->thread, sleep->thread);
	survey->sleep_count += !strstr(sleep->thread, "(" OPENCL_THREAD_PREFIX);
}

__attribute__((no_sanitize("thread"))) static struct signal *signal_in(const hsa_signal_t *field)
{
	return signal_slot(*field);
}

static void note_queue(struct queue *queue)
{
	if (survey->queue_count == MAX_QUEUES)
		return;
	struct queue_view *view = &survey->queues[survey->queue_count++];
	view->id = queue->shared->hsa_queue.id;
	view->agent = queue->agent->properties.name;
	if (atomic_load(&queue->status))
		memcpy(view->error, queue->error, sizeof(view->error));
	view->kernel_object = pending_kernel(queue, &view->index);
	view->write_index = atomic_load(write_index_of(queue->shared));
	view->is_taken = view->index < atomic_load(read_index_of(queue->shared));
	view->is_rung = !queue->debts || view->index < atomic_load(&queue->rung_end);
	view->may_be_busy = queue->debts && debts_include_kernel(queue->debts);
	const union packet *packet = packet_at(&queue->shared->hsa_queue, view->index);
	view->type = packet_type(packet);
	for (size_t i = 0; i < BARRIER_DEPENDENCIES; i++)
		view->awaited[i] = signal_in(&packet->barrier.dep_signal[i]);
}

static void note_owing(const struct queue *queue, uint64_t index)
{
	if (survey->is_owed && (survey->owing_queue != queue->shared->hsa_queue.id || survey->owing_packet < index))
		return;
	survey->is_owed = true;
	survey->owing_queue = queue->shared->hsa_queue.id;
	survey->owing_packet = index;
}

static void look_at_debt(const struct debt *debt, void *queue)
{
	if (debt->signal == survey->wanted && debt_is_open(debt))
		note_owing(queue, debt->index);
}

static void look_for_owing_packet(struct queue *queue)
{
	if (queue->debts)
		debts_visit(queue->debts, look_at_debt, queue);
	const hsa_queue_t *ring = &queue->shared->hsa_queue;
	uint64_t first = atomic_load(read_index_of(queue->shared));
	uint64_t end = MIN(atomic_load(write_index_of(queue->shared)), first + ring->size);
	for (uint64_t i = first; i < end; i++)
		if (packet_type(packet_at(ring, i)) != HSA_PACKET_TYPE_INVALID &&
		    signal_in(&packet_at(ring, i)->dispatch.completion_signal) == survey->wanted)
			note_owing(queue, i);
}

static void describe_test(FILE *out, struct signal_test test)
{
	static const char *const conditions[] = {
		[HSA_SIGNAL_CONDITION_EQ] = "be",
		[HSA_SIGNAL_CONDITION_NE] = "differ from",
		[HSA_SIGNAL_CONDITION_LT] = "fall below",
		[HSA_SIGNAL_CONDITION_GTE] = "reach",
	};
	fprintf(out, "    signal %p to %s %" PRId64 ". It is %" PRId64 ", and ", (void *)test.signal,
	        conditions[test.condition % ARRAY_SIZE(conditions)], test.operand, atomic_load(&test.signal->value));
	survey->wanted = test.signal;
	survey->is_owed = false;
	queues_visit(look_for_owing_packet);
	if (survey->is_owed)
		fprintf(out, "packet %" PRIu64 " of HSA queue %" PRIu64 " completes it.\n", survey->owing_packet,
		        survey->owing_queue);
	else
		fputs("no packet completes it: a thread, a copy or a running kernel must change it.\n", out);
}

static void describe_barrier(FILE *out, const struct queue_view *view)
{
	fprintf(out, "a barrier, which waits for%s\n", view->type == HSA_PACKET_TYPE_BARRIER_OR ? " one of" : "");
	bool any = false;
	for (size_t i = 0; i < BARRIER_DEPENDENCIES; i++) {
		if (view->awaited[i] && atomic_load(&view->awaited[i]->value)) {
			describe_test(out, (struct signal_test){ view->awaited[i], HSA_SIGNAL_CONDITION_EQ, 0 });
			any = true;
		}
	}
	if (!any)
		fputs("    no signal, but perhaps for earlier packets or for the doorbell.\n", out);
}

static void describe_packet(FILE *out, const struct queue_view *view)
{
	char name[KERNEL_NAME_BYTES];
	hsa_agent_t agent;
	bool is_barrier = view->type == HSA_PACKET_TYPE_BARRIER_AND || view->type == HSA_PACKET_TYPE_BARRIER_OR;
	if (!view->is_taken && view->type == HSA_PACKET_TYPE_INVALID)
		fputs("whose slot was reserved, but whose header has not been written.\n", out);
	else if (!view->is_taken && !view->is_rung)
		fputs("for which the doorbell has not been rung.\n", out);
	else if (loader_describe_kernel(view->kernel_object, name, sizeof(name), &agent))
		fprintf(out, "kernel '%s'.\n", name);
	else if (is_barrier || view->is_taken)
		describe_barrier(out, view);
	else
		fprintf(out, "of type %d.\n", view->type);
}

static void describe_queue(FILE *out, const struct queue_view *view)
{
	fprintf(out, "HSA queue %" PRIu64 " on %s ", view->id, view->agent);
	if (*view->error) {
		fprintf(out, "has ended: %s.\n", view->error);
	} else if (view->index >= view->write_index) {
		fputs(view->may_be_busy ? "has started all its packets, and a kernel may still run.\n" : "is idle.\n",
		      out);
	} else {
		fprintf(out, "has %" PRIu64 " unfinished. It is at packet %" PRIu64 ", ",
		        view->write_index - view->index, view->index);
		describe_packet(out, view);
	}
}

static int compare_threads(const void *left, const void *right)
{
	return strverscmp(((const struct sleep *)left)->thread, ((const struct sleep *)right)->thread);
}

void waits_describe(FILE *out)
{
	survey = calloc(1, sizeof(*survey));
	if (!survey) {
		fputs("The process has no memory left to answer with.\n", out);
		return;
	}
	watches_visit(note_sleep);
	queues_visit(note_queue);
	qsort(survey->sleeps, survey->sleep_count, sizeof(*survey->sleeps), compare_threads);
	for (const struct sleep *sleep = survey->sleeps; sleep < survey->sleeps + survey->sleep_count; sleep++) {
		if (sleep == survey->sleeps || compare_threads(sleep, sleep - 1))
			fprintf(out, "Thread %s sleeps, and waits for\n", sleep->thread);
		describe_test(out, sleep->test);
	}
	if (survey->sleep_count == MAX_SLEEPS)
		fputs("Further waits are left out.\n", out);
	for (size_t i = 0; i < survey->queue_count; i++)
		describe_queue(out, &survey->queues[i]);
	free(survey);
}
