/* Which of a queue's packets have not finished.
 *
 * A GPU may take a packet out of the ring before it has run, or only after it has finished, and the signal named in an
 * old slot may since have been put to another use. So a completion signal is marked, with its queue and its value, when
 * its packet is rung. It loses the mark when the application next changes it. */
#include <stdlib.h>

#include "runtime/queues/queue.h"
#include "runtime/trace/trace.h"

/* The mark lies in the signal's flags: the queue's tag, and the low bits of the value. */
#define MARK_TAG_SHIFT 5
#define MARK_VALUE_SHIFT 16
#define MARK_OWNER_MASK ((UINT32_C(1) << MARK_VALUE_SHIFT) - SIGNAL_SUBMITTED)
#define TAG_COUNT (UINT32_C(1) << (MARK_VALUE_SHIFT - MARK_TAG_SHIFT))

static _Atomic bool tag_is_taken[TAG_COUNT];

hsa_status_t pending_open(struct queue *queue)
{
	if (queue->backend->exact_read_index)
		return HSA_STATUS_SUCCESS;
	queue->rung = calloc(queue->shared->hsa_queue.size, sizeof(*queue->rung));
	if (!queue->rung)
		return fail_no_memory("a queue");
	for (queue->tag = 0; queue->tag < TAG_COUNT; queue->tag++)
		if (!atomic_exchange(&tag_is_taken[queue->tag], true))
			return HSA_STATUS_SUCCESS;
	free(queue->rung);
	return fail(HSA_STATUS_ERROR_OUT_OF_RESOURCES, "the GPUs already have %u queues", TAG_COUNT);
}

void pending_close(struct queue *queue)
{
	if (queue->rung)
		atomic_store(&tag_is_taken[queue->tag], false);
	free(queue->rung);
}

static uint32_t queue_mark(const struct queue *queue)
{
	return SIGNAL_SUBMITTED | queue->tag << MARK_TAG_SHIFT;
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

static _Atomic uint64_t *rung_at(const struct queue *queue, uint64_t index)
{
	return &queue->rung[index & (queue->shared->hsa_queue.size - 1)];
}

static bool was_rung(const struct queue *queue, uint64_t index)
{
	return atomic_load(rung_at(queue, index)) > index;
}

static inline void mark_packet(struct queue *queue, uint64_t index)
{
	if (was_rung(queue, index))
		return;
	struct signal *signal = completion_at(queue, index);
	if (signal)
		mark(queue, signal);
	/* Release, paired with was_rung(): whoever hands the slot back has seen the mark. */
	atomic_store_explicit(rung_at(queue, index), index + 1, memory_order_release);
	if (unlikely(tracing))
		trace_gpu_packet(queue->agent, queue->shared, index, signal_layout(signal));
}

/* Other producers may not have filled their slots yet. */
static void mark_those_in_the_ring(struct queue *queue, uint64_t first, uint64_t end)
{
	for (uint64_t i = first; i < end; i++)
		if (is_in_the_ring(queue, i))
			mark_packet(queue, i);
}

void pending_mark(struct queue *queue, uint64_t index)
{
	uint64_t first = atomic_exchange(&queue->marked, index + 1);
	uint64_t write_index = atomic_load(write_index_of(queue->shared));
	if (first < index && index - first < queue->shared->hsa_queue.size)
		mark_those_in_the_ring(queue, first, MIN(index, write_index));
	if (index < write_index) /* whatever its header says: a GPU that is awake may have taken it already */
		mark_packet(queue, index);
}

static bool is_unchanged(const struct signal *signal)
{
	return (uint16_t)atomic_load(&signal->value) == atomic_load(&signal->flags) >> MARK_VALUE_SHIFT;
}

/* A signal is negative when it is rung if it counts several packets, and an earlier one has failed. */
static bool is_awaited_from(const struct queue *queue, const struct signal *signal)
{
	if (!signal || (atomic_load(&signal->flags) & MARK_OWNER_MASK) != queue_mark(queue))
		return false;
	int64_t value = atomic_load(&signal->value);
	return value > 0 || (value < 0 && is_unchanged(signal));
}

static void fail_if_unchanged(struct signal *signal, void *argument)
{
	const struct queue *queue = argument;
	if (is_awaited_from(queue, signal) && is_unchanged(signal))
		signal_fail(signal, atomic_load(&queue->status));
}

/* The slot of a kernel that still ran may have been filled again, so every signal is looked at. One that has come down
 * but not to 0 counts several packets. If the queue did not fail, the rest may well be those of other queues. */
static void fail_marked(struct queue *queue)
{
	uint64_t slots_used = MIN(atomic_load(write_index_of(queue->shared)), queue->shared->hsa_queue.size);
	for (uint64_t i = 0; queue->failed && i < slots_used; i++) {
		struct signal *signal = completion_at(queue, i);
		if (is_awaited_from(queue, signal))
			signal_fail(signal, atomic_load(&queue->status));
	}
	signals_visit(fail_if_unchanged, queue);
}

static void fail_those_in_the_ring(struct queue *queue, uint64_t first, uint64_t end)
{
	for (uint64_t i = first; i < end; i++) {
		struct signal *signal = is_in_the_ring(queue, i) ? completion_at(queue, i) : NULL;
		if (!signal)
			continue;
		/* The packet may stay, and must fail only once. */
		slot(queue, i)->dispatch.completion_signal.handle = 0;
		if (atomic_load(&signal->value))
			signal_fail(signal, atomic_load(&queue->status));
	}
}

/* The first slot that a producer has reserved and not filled, or `end`. */
static uint64_t first_gap(const struct queue *queue, uint64_t index, uint64_t end)
{
	while (index < end && (queue->rung ? was_rung(queue, index) : is_in_the_ring(queue, index)))
		index++;
	return index;
}

void pending_fail(struct queue *queue)
{
	uint64_t first = atomic_load(read_index_of(queue->shared));
	uint64_t end = MIN(atomic_load(write_index_of(queue->shared)), first + queue->shared->hsa_queue.size);
	if (queue->rung)
		mark_those_in_the_ring(queue, first, end);
	uint64_t gap = first_gap(queue, first, end); /* before failing, so that no packet goes that was not failed */
	if (queue->rung)
		fail_marked(queue);
	else
		fail_those_in_the_ring(queue, first, end);
	if (!queue->failed)
		return;

	/* So that no producer waits for room for ever. The read index must not pass a gap: its producer subtracts the
	 * two indices, and would find the ring full. */
	for (uint64_t i = first; i < gap; i++)
		packet_invalidate(slot(queue, i));
	atomic_store(read_index_of(queue->shared), gap);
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
