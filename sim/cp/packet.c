#include "sim/cp/packet.h"

#include <hsa/amd_hsa_signal.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "sim/cp/dispatch.h"
#include "sim/cp/doorbell.h"
#include "sim/cp/interrupts.h"
#include "sim/cp/pm4.h"
#include "sim/cp/scheduler.h"
#include "sim/cp/scratch.h"
#include "sim/cp/slots.h"
#include "util/clock.h"

#define MAX_IN_FLIGHT 32
#define MAX_PACKETS_PER_STEP 4
/* Less than the time for which the GPU's thread spins before it pauses. */
#define LONGEST_READ_INDEX_LAG_NS (15 * NS_PER_US)

#define HEADER_FIELD(header, name)                                                                                     \
	(((header) >> HSA_PACKET_HEADER_##name) & ((1u << HSA_PACKET_HEADER_WIDTH_##name) - 1))
#define HEADER_RESERVED_BITS 0xe000

bool packet_reject(const struct packet *packet, enum rule rule, enum queue_error error, const char *format, ...)
{
	char text[256];
	va_list arguments;
	va_start(arguments, format);
	vsnprintf(text, sizeof(text), format, arguments);
	va_end(arguments);
	struct site site = packet->dispatch ? dispatch_site(packet->dispatch) : packet_site(packet);
	report_error(rule, &site, "%s", text);
	queue_fail(packet->queue, error);
	return false;
}

static uint64_t slot_address(const struct queue *queue, uint64_t index)
{
	return queue->ring + index * PACKET_BYTES % queue->ring_bytes;
}

static uint64_t first_held_index(const struct queue *queue)
{
	list_for_each (packet, &queue->packets, struct packet, link)
		if (packet->holds_slot)
			return packet->index;
	return queue->next_index;
}

void packets_publish_read_index(struct queue *queue)
{
	uint64_t target = first_held_index(queue);
	queue->read_index_due_ns = 0;
	if (queue->read_index == target)
		return;
	const uint16_t invalid = HSA_PACKET_TYPE_INVALID;
	for (; queue->read_index < target; queue->read_index++)
		queue_write(queue, slot_address(queue, queue->read_index), &invalid, sizeof(invalid));
	queue_write(queue, queue->read_index_address, &target, sizeof(target));
}

/* The read index moves at once or a little later, by chance. */
static void release_slot(struct packet *packet)
{
	struct queue *queue = packet->queue;
	packet->holds_slot = false;
	if (random_below(&queue->gpu->random, 2))
		packets_publish_read_index(queue);
	else if (!queue->read_index_due_ns)
		queue->read_index_due_ns =
		        deadline_after_ns(random_below(&queue->gpu->random, LONGEST_READ_INDEX_LAG_NS));
}

static void free_packet(struct packet *packet)
{
	struct queue *queue = packet->queue;
	if (queue->blocking == packet)
		queue->blocking = NULL;
	queue->packet_count--;
	list_remove(&packet->link);
	free(packet->dispatch);
	free(packet);
}

void packets_discard(struct queue *queue)
{
	list_for_each_safe (packet, &queue->packets, struct packet, link)
		free_packet(packet);
}

void packet_acquire(const struct packet *packet)
{
	struct gpu *gpu = packet->queue->gpu;
	unsigned scope = HEADER_FIELD(packet->header, SCACQUIRE_FENCE_SCOPE);
	if (scope != HSA_FENCE_SCOPE_NONE)
		gpu_invalidate(gpu, ISA_CACHE_VECTOR);
	if (scope == HSA_FENCE_SCOPE_SYSTEM) {
		gpu->counts.system_acquires++;
		l2_invalidate(&gpu->memory.l2);
	}
}

static void write_timestamps(const struct packet *packet, uint64_t signal)
{
	struct queue *queue = packet->queue;
	if (!(queue->copy.queue_properties & AMD_QUEUE_PROPERTIES_ENABLE_PROFILING))
		return;
	uint64_t ticks[] = { packet->start_ticks, gpu_clock_stamp(&queue->gpu->clock) };
	if (session_injects(INJECT_ZERO_TIMESTAMPS))
		ticks[0] = ticks[1] = 0;
	queue_write(queue, signal + offsetof(amd_signal_t, start_ts), ticks, sizeof(ticks));
}

static bool is_barrier(const struct packet *packet)
{
	unsigned type = HEADER_FIELD(packet->header, TYPE);
	return type == HSA_PACKET_TYPE_BARRIER_AND || type == HSA_PACKET_TYPE_BARRIER_OR;
}

void packet_complete(struct packet *packet)
{
	struct queue *queue = packet->queue;
	session_log(LOG_PACKETS, "queue %u, packet %" PRIu64 ": complete", queue->id, packet->index);
	if (HEADER_FIELD(packet->header, SCRELEASE_FENCE_SCOPE) == HSA_FENCE_SCOPE_SYSTEM) {
		queue->gpu->counts.system_releases++;
		gpu_write_back(queue->gpu, packet_site(packet));
		/* Nothing runs between a barrier's two fences. HIP 5.2's copies of rows count on the empty cache. */
		if (is_barrier(packet) && HEADER_FIELD(packet->header, SCACQUIRE_FENCE_SCOPE) == HSA_FENCE_SCOPE_SYSTEM)
			l2_invalidate(&queue->gpu->memory.l2);
	}
	release_slot(packet);
	uint64_t signal = packet->kernel.completion_signal.handle;
	if (signal) {
		write_timestamps(packet, signal);
		signal_decrement(queue, signal);
	}
	free_packet(packet);
}

static bool check_signal(const struct packet *packet, hsa_signal_t signal, const char *role)
{
	if (!signal.handle || signal_check(packet->queue, signal.handle, role, packet_site(packet)))
		return true;
	queue_fail(packet->queue, QUEUE_ERROR_PACKET_FORMAT);
	return false;
}

static bool check_packet(const struct packet *packet)
{
	unsigned type = HEADER_FIELD(packet->header, TYPE);
	bool is_known = is_barrier(packet) || type == HSA_PACKET_TYPE_KERNEL_DISPATCH ||
	                type == HSA_PACKET_TYPE_VENDOR_SPECIFIC;
	if (!is_known || (packet->header & HEADER_RESERVED_BITS) ||
	    HEADER_FIELD(packet->header, SCACQUIRE_FENCE_SCOPE) > HSA_FENCE_SCOPE_SYSTEM ||
	    HEADER_FIELD(packet->header, SCRELEASE_FENCE_SCOPE) > HSA_FENCE_SCOPE_SYSTEM)
		return packet_reject(packet, RULE_PACKET, QUEUE_ERROR_PACKET_FORMAT,
		                     "the header %#x is not that of a packet for a GPU", packet->header);
	for (size_t i = 0; is_barrier(packet) && i < ARRAY_SIZE(packet->barrier.dep_signal); i++)
		if (!check_signal(packet, packet->barrier.dep_signal[i], "dependency signal"))
			return false;
	return check_signal(packet, packet->kernel.completion_signal, "completion signal");
}

static bool barrier_is_open(const struct packet *packet)
{
	bool any = false, all = true;
	for (size_t i = 0; i < ARRAY_SIZE(packet->barrier.dep_signal); i++) {
		uint64_t signal = packet->barrier.dep_signal[i].handle, value;
		if (!signal)
			continue;
		if (!signal_load(packet->queue, signal, &value))
			return false;
		any |= value == 0;
		all &= value == 0;
	}
	return HEADER_FIELD(packet->header, TYPE) == HSA_PACKET_TYPE_BARRIER_AND ? all : any;
}

static bool advance_dispatch(struct packet *packet)
{
	if (!packet->dispatch && !dispatch_create(packet))
		return false;
	if (!dispatch_prepare(packet->dispatch) || !scheduler_launch_next(packet->dispatch))
		return false;
	if (dispatch_is_launched(packet->dispatch)) {
		packet->queue->blocking = NULL;
		/* The read index may run ahead of completion, unless the kernel itself reads the packet. */
		if (!dispatch_reads_packet(packet->dispatch) && random_below(&packet->queue->gpu->random, 2))
			release_slot(packet);
	}
	return true;
}

/* Works on the packet that holds back the rest of the ring. */
static bool advance(struct packet *packet)
{
	struct queue *queue = packet->queue;
	if (pm4_is_raw(packet)) {
		if (queue->packet_count > 1 || !pm4_run_raw(packet))
			return false;
		release_slot(packet);
		free_packet(packet);
		return true;
	}
	if (!packet->has_started) {
		if ((HEADER_FIELD(packet->header, BARRIER) && queue->packet_count > 1) || !check_packet(packet))
			return false;
		packet->has_started = true;
		packet->start_ticks = gpu_clock_stamp(&queue->gpu->clock);
	}
	if (HEADER_FIELD(packet->header, TYPE) == HSA_PACKET_TYPE_KERNEL_DISPATCH)
		return advance_dispatch(packet);
	if (is_barrier(packet) && !barrier_is_open(packet))
		return false;
	packet_acquire(packet);
	if (!is_barrier(packet) && !pm4_run_vendor_packet(packet))
		return false;
	packet_complete(packet);
	return true;
}

static bool next_packet_is_valid(struct queue *queue)
{
	uint16_t header;
	return queue->next_index - queue->read_index < queue_packet_capacity(queue) &&
	       queue_read(queue, slot_address(queue, queue->next_index), &header, sizeof(header)) &&
	       HEADER_FIELD(header, TYPE) != HSA_PACKET_TYPE_INVALID;
}

static bool read_next_packet(struct queue *queue)
{
	if (queue->next_index >= queue->rung_limit || queue->packet_count == MAX_IN_FLIGHT ||
	    queue->next_index - queue->read_index == queue_packet_capacity(queue))
		return false;
	if (!next_packet_is_valid(queue)) {
		/* Whoever fills the slot will ring again, except on older chips, whose doorbell only goes forward. */
		if (session.chip->doorbell == DOORBELL_LAST_INDEX)
			queue->rung_limit = queue->next_index;
		return false;
	}
	struct packet *packet = calloc(1, sizeof(*packet));
	if (!packet)
		return false;
	packet->queue = queue;
	packet->index = queue->next_index++;
	packet->address = slot_address(queue, packet->index);
	packet->holds_slot = true;
	queue_read(queue, packet->address, packet->dwords, PACKET_BYTES);
	list_append(&queue->packets, &packet->link);
	queue->packet_count++;
	queue->gpu->counts.packets++;
	queue->blocking = packet;
	session_log(LOG_PACKETS, "queue %u, packet %" PRIu64 ": header %#x", queue->id, packet->index, packet->header);
	return true;
}

bool packets_process(struct queue *queue, uint64_t now_ns)
{
	bool progress = queue->read_index_due_ns != 0;
	if (progress && now_ns >= queue->read_index_due_ns)
		packets_publish_read_index(queue);
	if (queue->paused || queue->failed || (!queue->has_slot && !slots_contend(queue, now_ns)))
		return progress;
	progress |= doorbell_poll(queue);
	if (!scheduler_resume(queue) || !scratch_is_settled(queue))
		return progress;

	for (int i = 0; i < MAX_PACKETS_PER_STEP && !queue->failed && !queue->gpu->stopped; i++) {
		if (!queue->blocking && !read_next_packet(queue))
			break;
		progress |= advance(queue->blocking);
		if (queue->blocking || queue->scratch_state != SCRATCH_SETTLED)
			break;
	}
	return progress;
}

bool packets_await_doorbell(struct queue *queue)
{
	uint64_t write_index;
	return !queue->paused && !queue->failed && !queue->packet_count && queue->next_index >= queue->rung_limit &&
	       page_table_read(&queue->gpu->memory.table, queue->write_index_address, &write_index,
	                       sizeof(write_index)) &&
	       write_index > queue->next_index && next_packet_is_valid(queue);
}
