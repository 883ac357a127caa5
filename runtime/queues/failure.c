/* How a queue ends: it is halted, its callback hears why, and whoever waits for its packets is woken. */
#include <stdio.h>
#include <string.h>
#include <tandem/hsa_ext.h>

#include "runtime/loader/loader.h"
#include "runtime/queues/queue.h"
#include "runtime/trace/trace.h"
#include "util/log.h"

/* Decides which cause comes first. It is not the queue's own lock, which is held while the agent halts the queue and
 * so waits for threads that may be in queue_fail(). */
static pthread_mutex_t cause_lock = PTHREAD_MUTEX_INITIALIZER;

/* The queue whose callback this thread is running, until the callback stops it. */
static _Thread_local const struct queue *reporting;

static void set_cause(struct queue *queue, hsa_status_t status, const char *sentence, bool failed)
{
	pthread_mutex_lock(&cause_lock);
	if (!atomic_load(&queue->status)) {
		snprintf(queue->error, sizeof(queue->error), "%s", sentence);
		queue->failed = failed;
		atomic_store(&queue->status, status); /* publishes the other two to tandem_queue_error() */
		if (failed) {
			log_error("a queue failed: %s", sentence);
			if (tracing && queue->shared)
				trace_queue_failed(queue->agent, queue->shared, sentence);
			if (!queue->agent->properties.can_stop_kernels)
				pending_hold(queue);
			crew_post(&error_worker, &queue->report);
		}
	}
	pthread_mutex_unlock(&cause_lock);
}

/* What a kernel said with tandem_fail(). Like a failed assertion in C, it speaks whatever TANDEM_LOG says. */
static void hear_last_words(const struct queue *queue, char sentence[SENTENCE_BYTES])
{
	/* Relaxed: the text is a constant, and the trap that brought us here came after the note. */
	uint64_t words = __atomic_exchange_n(&queue_notes_of(queue)->last_words, 0, __ATOMIC_RELAXED);
	uint64_t length = words >> QUEUE_NOTE_LENGTH_SHIFT;
	const char *text = (const char *)(words - (length << QUEUE_NOTE_LENGTH_SHIFT));
	const void *found;
	if (!length || hsa_ven_amd_loader_query_host_address(text, &found) ||
	    hsa_ven_amd_loader_query_host_address(text + length - 1, &found))
		return;
	snprintf(sentence, SENTENCE_BYTES, "%.*s", (int)length, text);
	fprintf(stderr, "tandem: %.*s\n", (int)length, text);
}

void queue_fail(struct queue *queue, hsa_status_t status, const char *format, ...)
{
	char sentence[SENTENCE_BYTES];
	va_list arguments;
	va_start(arguments, format);
	vsnprintf(sentence, sizeof(sentence), format, arguments);
	va_end(arguments);
	if (queue->shared)
		hear_last_words(queue, sentence);
	set_cause(queue, status, sentence, true);
}

static hsa_status_t halt(struct queue *queue)
{
	hsa_status_t status = HSA_STATUS_SUCCESS;
	pthread_mutex_lock(&queue->stop_lock);
	if (queue->backend && !queue->halted) {
		status = queue->agent->ops->queue_halt(queue->backend);
		queue->halted = true;
	}
	pthread_mutex_unlock(&queue->stop_lock);
	return status;
}

static void wake_waiters(struct queue *queue)
{
	pthread_mutex_lock(&queue->stop_lock);
	if (!queue->drained) {
		queue->drained = true;
		pending_fail(queue);
	}
	pthread_mutex_unlock(&queue->stop_lock);
}

/* The callback comes first, so that a woken waiter finds that it has run. */
void queue_report_failure(struct task *task)
{
	struct queue *queue = container_of(task, struct queue, report);
	halt(queue);
	if (!queue->backend)
		return; /* its creation failed */
	reporting = queue;
	if (queue->callback)
		queue->callback(atomic_load(&queue->status), &queue->shared->hsa_queue, queue->callback_data);
	else /* a wait for "less than 1" returns as if all were well, and a program written for ROCr looks no further */
		fprintf(stderr, "tandem: HSA queue %lu failed, and its unfinished packets will never run: %s\n",
		        queue->shared->hsa_queue.id, queue->error);
	if (reporting)
		wake_waiters(queue);
	reporting = NULL;
}

hsa_status_t queue_stop(struct queue *queue)
{
	set_cause(queue, HSA_STATUS_ERROR_INVALID_QUEUE, "the application inactivated the queue", false);
	if (reporting == queue)
		reporting = NULL;
	hsa_status_t status = halt(queue);
	wake_waiters(queue);
	return status;
}

void queue_reject_packets(struct queue *queue)
{
	pthread_mutex_lock(&queue->stop_lock);
	if (queue->drained && queue->failed) /* an inactivated queue ignores them, as HSA says */
		pending_fail(queue);
	pthread_mutex_unlock(&queue->stop_lock);
}

/* A callback still gets its sentence when another thread has begun to destroy the queue. */
const char *tandem_queue_error(const hsa_queue_t *handle)
{
	hsa_status_t status;
	const struct queue *queue =
	        reporting && handle == &reporting->shared->hsa_queue ? reporting : queue_find(handle, &status);
	if (!queue)
		return "there is no such queue";
	return atomic_load(&queue->status) ? queue->error : NULL;
}
