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

static bool is_in_the_ring(const struct queue *queue, uint64_t index)
{
	return packet_type(slot(queue, index)) != HSA_PACKET_TYPE_INVALID;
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
	uint32_t kept = flags & (SIGNAL_LASTING_FLAGS | SIGNAL_FAILED);
	uint32_t marked = kept | queue_mark(queue) | value << MARK_VALUE_SHIFT;
	atomic_compare_exchange_strong(&signal->flags, &flags, marked);
}

/* A GPU that is awake may have taken the rung packet already. */
static bool is_submitted(const struct queue *queue, uint64_t index, uint64_t rung_index)
{
	return is_in_the_ring(queue, index) ||
	       (index == rung_index && index < atomic_load(write_index_of(queue->shared)));
}

void pending_mark(struct queue *queue, uint64_t index)
{
	uint64_t first = atomic_load(&queue->marked);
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
	/* Last, since pending_settle() trusts the marks of all packets before it. */
	atomic_store(&queue->marked, index + 1);
}

static bool is_unchanged(const struct signal *signal)
{
	return (uint16_t)atomic_load(&signal->value) == atomic_load(&signal->flags) >> MARK_VALUE_SHIFT;
}

/* A signal is negative when it is rung if it counts several packets, and an earlier one has failed. */
static bool is_awaited_from(const struct queue *queue, const struct signal *signal)
{
	if (!signal || (atomic_load(&signal->flags) & (SIGNAL_SUBMITTED | MARK_QUEUE_MASK)) != queue_mark(queue))
		return false;
	int64_t value = atomic_load(&signal->value);
	return value > 0 || (value < 0 && is_unchanged(signal));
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

/* The producers of later packets are waiting for room. */
static uint64_t end_of_room(const struct queue *queue)
{
	uint64_t read_index = atomic_load(read_index_of(queue->shared));
	return MIN(atomic_load(write_index_of(queue->shared)), read_index + queue->shared->hsa_queue.size);
}

void pending_settle(struct queue *queue)
{
	if (queue->backend->exact_read_index)
		return;
	queue->first_unmarked = atomic_load(&queue->marked);
	queue->taken_end = atomic_load(read_index_of(queue->shared));
	for (uint64_t end = end_of_room(queue); queue->taken_end < end && !is_in_the_ring(queue, queue->taken_end);)
		queue->taken_end++;
}

static void fail_unmarked(struct queue *queue, uint64_t end)
{
	for (uint64_t i = MAX(atomic_load(read_index_of(queue->shared)), queue->first_unmarked); i < end; i++) {
		struct signal *signal = is_in_the_ring(queue, i) ? completion_at(queue, i) : NULL;
		if (!signal)
			continue;
		slot(queue, i)->dispatch.completion_signal.handle =
		        0; /* the packet may stay, and must fail only once */
		if (atomic_load(&signal->value))
			signal_fail(signal, atomic_load(&queue->status));
	}
}

/* Where the submitted packets end. An empty slot is one that a producer has only reserved, unless the GPU took it. */
static uint64_t end_of_submitted(const struct queue *queue)
{
	uint64_t taken_end = MIN(queue->taken_end, atomic_load(&queue->marked)), end = end_of_room(queue);
	uint64_t index = atomic_load(read_index_of(queue->shared));
	while (index < end && (index < taken_end || is_in_the_ring(queue, index)))
		index++;
	return index;
}

/* So that no producer waits for room for ever. The read index must not pass a slot that is only reserved: its
 * producer subtracts the two indices, and would find the ring full. */
static void hand_back_slots(struct queue *queue, uint64_t end)
{
	for (uint64_t i = atomic_load(read_index_of(queue->shared)); i < end; i++)
		packet_invalidate(slot(queue, i));
	atomic_store(read_index_of(queue->shared), end);
}

void pending_fail(struct queue *queue)
{
	uint64_t submitted_end = end_of_submitted(queue); /* first, so that no packet goes that was not failed */
	fail_unmarked(queue, end_of_room(queue));
	if (!queue->backend->exact_read_index)
		fail_marked(queue);
	if (queue->failed)
		hand_back_slots(queue, submitted_end);
}

uint64_t pending_kernel(const struct queue *queue, uint64_t *index)
{
	*index = atomic_load(read_index_of(queue->shared));
	if (!queue->backend->exact_read_index && *index) {
		const struct signal *previous = completion_at(queue, *index - 1);
		bool is_reused = is_in_the_ring(queue, *index) && previous == completion_at(queue, *index);
		if (is_awaited_from(queue, previous) && is_unchanged(previous) && !is_reused)
			return kernel_at(queue, --*index);
	}
	hsa_packet_type_t type = packet_type(slot(queue, *index));
	bool is_taken = type == HSA_PACKET_TYPE_INVALID && *index < atomic_load(&queue->marked) &&
	                is_awaited_from(queue, completion_at(queue, *index));
	return type == HSA_PACKET_TYPE_KERNEL_DISPATCH || is_taken ? kernel_at(queue, *index) : 0;
}
