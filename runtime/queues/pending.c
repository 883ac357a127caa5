/* Which of a queue's packets have not finished. The CPU agent's read index tells, and for a GPU its debts do. */
#include "runtime/queues/debts.h"
#include "runtime/queues/queue.h"
#include "runtime/trace/trace.h"

hsa_status_t pending_open(struct queue *queue)
{
	if (!queue->backend->exact_read_index && !(queue->debts = debts_create(queue->shared->hsa_queue.size)))
		return fail_no_memory("a queue");
	return HSA_STATUS_SUCCESS;
}

void pending_close(struct queue *queue)
{
	debts_destroy(queue->debts);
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
__attribute__((no_sanitize("thread"))) static inline struct signal *completion_in(const union packet *packet)
{
	return signal_slot(packet->dispatch.completion_signal);
}

__attribute__((no_sanitize("thread"))) static inline uint64_t kernel_in(const union packet *packet)
{
	return packet->dispatch.kernel_object;
}

static inline void mark_packet(struct queue *queue, uint64_t index)
{
	const union packet *packet = slot(queue, index);
	struct signal *signal = completion_in(packet);
	if (debts_add(queue->debts, index, signal, kernel_in(packet)) && unlikely(tracing))
		trace_gpu_packet(queue->agent, queue->shared, index, signal_layout(signal));
}

/* Other producers may not have filled their slots yet. A GPU that is awake may have taken a packet before its ring. */
__attribute__((noinline)) static void mark_those_written(struct queue *queue, uint64_t first, uint64_t end)
{
	uint64_t size = queue->shared->hsa_queue.size;
	uint64_t read_index = atomic_load(read_index_of(queue->shared));
	uint64_t write_index = atomic_load(write_index_of(queue->shared));
	for (uint64_t i = first; i < end; i++)
		if (i < read_index ? write_index - i <= size : is_in_the_ring(queue, i))
			mark_packet(queue, i);
}

void pending_mark(struct queue *queue, uint64_t index)
{
	uint64_t first = atomic_exchange(&queue->rung_end, index + 1);
	uint64_t write_index = atomic_load(write_index_of(queue->shared));
	if (first < index && index - first < queue->shared->hsa_queue.size)
		mark_those_written(queue, first, MIN(index, write_index));
	if (index < write_index) /* whatever its header says */
		mark_packet(queue, index);
}

struct ending {
	const struct queue *queue;
	uint64_t first_unread; /* the read index may lag behind the signals, so they count too */
};

/* Where the GPU has read a packet, its signal may by now wait only for other queues. A failure then rather
 * fails it than leave a waiter hanging, but the application's own destruction of the queue takes no such chance. */
static void fail_if_unfinished(const struct debt *debt, void *argument)
{
	const struct ending *ending = argument;
	const struct queue *queue = ending->queue;
	if (!debt_is_open(debt))
		return;
	bool is_certain = debt->index >= ending->first_unread ||
	                  (debt_is_untouched(debt) && !(atomic_load(&debt->signal->flags) & SIGNAL_POLLED));
	if (queue->failed || is_certain)
		signal_fail(debt->signal, atomic_load(&queue->status));
}

static void fail_those_in_the_ring(struct queue *queue, uint64_t first, uint64_t end)
{
	for (uint64_t i = first; i < end; i++) {
		struct signal *signal = is_in_the_ring(queue, i) ? completion_in(slot(queue, i)) : NULL;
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
	while (index < end && (queue->debts ? debts_were_noted(queue->debts, index) : is_in_the_ring(queue, index)))
		index++;
	return index;
}

/* Returns the end of the packets from `first` on, having noted those that were not rung. */
static uint64_t mark_the_rest(struct queue *queue, uint64_t first)
{
	uint64_t size = queue->shared->hsa_queue.size;
	uint64_t end = MIN(atomic_load(write_index_of(queue->shared)), first + size);
	if (queue->debts)
		mark_those_written(queue, MAX(MIN(first, atomic_load(&queue->rung_end)), end - MIN(end, size)), end);
	return end;
}

static void hold_if_open(const struct debt *debt, void *argument)
{
	(void)argument;
	if (debt_is_open(debt))
		signal_hold(debt->signal);
}

void pending_hold(struct queue *queue)
{
	if (!queue->debts)
		return;
	uint64_t first = atomic_load(read_index_of(queue->shared));
	uint64_t gap = first_gap(queue, first, mark_the_rest(queue, first));
	debts_visit(queue->debts, hold_if_open, NULL);
	for (uint64_t i = first; i < gap; i++)
		packet_invalidate(slot(queue, i));
}

void pending_fail(struct queue *queue)
{
	uint64_t first = atomic_load(read_index_of(queue->shared));
	uint64_t end = mark_the_rest(queue, first);
	uint64_t gap = first_gap(queue, first, end); /* before failing, so that no packet goes that was not failed */
	if (queue->debts) {
		uint64_t closed_end = debts_closed_end(queue->debts);
		debts_settle(queue->debts, fail_if_unfinished, &(struct ending){ queue, MAX(first, closed_end) });
	} else {
		fail_those_in_the_ring(queue, first, end);
	}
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
	if (queue->debts) {
		struct debt previous = debts_find(queue->debts, *index - 1), next = debts_find(queue->debts, *index);
		if (debt_is_open(&previous) && atomic_load(&previous.signal->value) == previous.value) {
			--*index;
			return previous.kernel_object;
		}
		if (debt_is_open(&next))
			return next.kernel_object;
	}
	return packet_type(slot(queue, *index)) == HSA_PACKET_TYPE_KERNEL_DISPATCH ? kernel_in(slot(queue, *index)) : 0;
}

static bool depends_on(const union packet *packet, hsa_signal_t signal)
{
	for (size_t i = 0; i < BARRIER_DEPENDENCIES; i++)
		if (packet->barrier.dep_signal[i].handle == signal.handle)
			return true;
	return false;
}

bool pending_awaits(const struct queue *queue, hsa_signal_t signal)
{
	const hsa_queue_t *ring = &queue->shared->hsa_queue;
	uint64_t first = atomic_load(read_index_of(queue->shared)), end = atomic_load(write_index_of(queue->shared));
	/* A GPU may have taken the barrier out of the ring, which leaves all but its header. */
	struct debt taken = queue->debts ? debts_find(queue->debts, first - 1) : (struct debt){ 0 };
	if (debt_is_open(&taken) && depends_on(packet_at(ring, first - 1), signal))
		return true;
	for (uint64_t index = first; index < MIN(end, first + ring->size); index++) {
		const union packet *packet = packet_at(ring, index);
		hsa_packet_type_t type = packet_type(packet);
		if ((type == HSA_PACKET_TYPE_BARRIER_AND || type == HSA_PACKET_TYPE_BARRIER_OR) &&
		    depends_on(packet, signal))
			return true;
	}
	return false;
}
