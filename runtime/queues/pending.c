/* Which of a queue's packets have not finished.
 *
 * A GPU may take a packet out of the ring before it has run, or only after it has finished, and the signal named in an
 * old slot may since have been put to another use. So a completion signal is marked, with its queue and its value, when
 * its packet is rung. It loses the mark when the application next changes it. */
#include "runtime/queues/queue.h"
#include "runtime/trace/trace.h"

/* The mark lies in the signal's flags, and has room for the low bits of each. */
#define MARK_QUEUE_SHIFT 5
#define MARK_VALUE_SHIFT 16
#define MARK_QUEUE_MASK ((UINT32_C(1) << MARK_VALUE_SHIFT) - (UINT32_C(1) << MARK_QUEUE_SHIFT))

static uint32_t queue_mark(const struct queue *queue)
{
	return SIGNAL_SUBMITTED | (((uint32_t)queue->shared->hsa_queue.id << MARK_QUEUE_SHIFT) & MARK_QUEUE_MASK);
}

static union packet *slot(const struct queue *queue, uint64_t index)
{
	return packet_at(&queue->shared->hsa_queue, index);
}

/* A producer may be rewriting the slot. Whatever handle is read, it is checked. */
__attribute__((no_sanitize("thread"))) static struct signal *completion_at(const struct queue *queue, uint64_t index)
{
	return signal_slot(slot(queue, index)->dispatch.completion_signal);
}

__attribute__((no_sanitize("thread"))) static uint64_t kernel_at(const struct queue *queue, uint64_t index)
{
	return slot(queue, index)->dispatch.kernel_object;
}

static void mark(const struct queue *queue, struct signal *signal)
{
	uint32_t flags = atomic_load(&signal->flags);
	uint32_t value = atomic_load(&signal->value);
	uint32_t marked = (flags & SIGNAL_LASTING_FLAGS) | queue_mark(queue) | value << MARK_VALUE_SHIFT;
	atomic_compare_exchange_strong(&signal->flags, &flags, marked);
}

/* A GPU that is awake may have taken the rung packet already. */
static bool is_submitted(const struct queue *queue, uint64_t index, uint64_t rung_index)
{
	return packet_type(slot(queue, index)) != HSA_PACKET_TYPE_INVALID ||
	       (index == rung_index && index < atomic_load(write_index_of(queue->shared)));
}

void pending_mark(struct queue *queue, uint64_t index)
{
	uint64_t first = atomic_exchange(&queue->marked, index + 1);
	if (first > index || index - first >= queue->shared->hsa_queue.size)
		first = index;
	for (uint64_t i = first; i != index + 1; i++) {
		if (!is_submitted(queue, i, index))
			continue;
		struct signal *signal = completion_at(queue, i);
		if (signal)
			mark(queue, signal);
		if (unlikely(tracing))
			trace_gpu_packet(queue, i, signal);
	}
}

static bool is_awaited_from(const struct queue *queue, const struct signal *signal)
{
	return signal && (atomic_load(&signal->flags) & (SIGNAL_SUBMITTED | MARK_QUEUE_MASK)) == queue_mark(queue) &&
	       atomic_load(&signal->value) > 0;
}

static bool is_unchanged(const struct signal *signal)
{
	return (uint16_t)atomic_load(&signal->value) == atomic_load(&signal->flags) >> MARK_VALUE_SHIFT;
}

static uint64_t slots_used(const struct queue *queue)
{
	return MIN(atomic_load(write_index_of(queue->shared)), queue->shared->hsa_queue.size);
}

/* A signal that has come down but not to 0 counts several packets. If the queue did not fail, the rest may well be
 * those of other queues. */
static void fail_marked(struct queue *queue)
{
	for (uint64_t i = slots_used(queue); i--;) {
		struct signal *signal = completion_at(queue, i);
		if (is_awaited_from(queue, signal) && (queue->failed || is_unchanged(signal)))
			signal_fail(signal, atomic_load(&queue->status));
	}
}

static void fail_those_in_the_ring(struct queue *queue, uint64_t end)
{
	for (uint64_t i = end - MIN(end, queue->shared->hsa_queue.size); i != end; i++) {
		if (packet_type(slot(queue, i)) == HSA_PACKET_TYPE_INVALID)
			continue;
		struct signal *signal = completion_at(queue, i);
		packet_invalidate(slot(queue, i));
		if (signal && atomic_load(&signal->value) > 0)
			signal_fail(signal, atomic_load(&queue->status));
	}
}

void pending_fail(struct queue *queue)
{
	uint64_t end = atomic_load(write_index_of(queue->shared));
	if (queue->backend->exact_read_index)
		fail_those_in_the_ring(queue, end);
	else
		fail_marked(queue);
	if (queue->failed) /* so that no producer waits for room for ever */
		atomic_store(read_index_of(queue->shared), end);
}

uint64_t pending_kernel(const struct queue *queue, uint64_t *index)
{
	*index = atomic_load(read_index_of(queue->shared));
	if (!queue->backend->exact_read_index && *index) {
		const struct signal *previous = completion_at(queue, *index - 1);
		bool is_waiting = packet_type(slot(queue, *index)) != HSA_PACKET_TYPE_INVALID;
		bool is_reused = is_waiting && previous == completion_at(queue, *index);
		if (is_awaited_from(queue, previous) && is_unchanged(previous) && !is_reused)
			return kernel_at(queue, --*index);
	}
	hsa_packet_type_t type = packet_type(slot(queue, *index));
	bool is_taken = type == HSA_PACKET_TYPE_INVALID && *index < atomic_load(&queue->marked) &&
	                is_awaited_from(queue, completion_at(queue, *index));
	return type == HSA_PACKET_TYPE_KERNEL_DISPATCH || is_taken ? kernel_at(queue, *index) : 0;
}
