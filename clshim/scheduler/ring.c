#include "clshim/scheduler/ring.h"

#include <string.h>

#define SIGNALS_PER_BARRIER ARRAY_SIZE(((hsa_barrier_and_packet_t *)0)->dep_signal)
#define SEALS_PER_COMMAND 2 /* one before it, and one after */
/* So that a stream which nobody watches is retired before it fills the ring. */
#define COMMANDS_PER_PUBLICATION (RING_PACKETS / 4)

union packet {
	hsa_kernel_dispatch_packet_t dispatch;
	hsa_barrier_and_packet_t barrier;
	uint32_t words[sizeof(hsa_barrier_and_packet_t) / sizeof(uint32_t)];
};

struct list busy_rings = LIST_INITIALIZER(busy_rings);
uint32_t ring_count;
static uint64_t host_access_count = 1;

void rings_note_host_access(void)
{
	host_access_count++;
}

static bool is_on_gpu(const struct ring *ring)
{
	return ring->device->type == CL_DEVICE_TYPE_GPU;
}

static bool needs_barrier(const struct ring *ring, const struct edge *edge)
{
	return edge->from && edge->from->ring != ring;
}

/* Arguments never straddle the end of the area. */
static uint64_t next_kernarg_position(const struct ring *ring, uint32_t bytes)
{
	uint64_t position = align_up(ring->kernarg_tail, MEMORY_ALIGNMENT);
	bool straddles = position % RING_KERNARG_BYTES + bytes > RING_KERNARG_BYTES;
	return straddles ? align_up(position, RING_KERNARG_BYTES) : position;
}

bool lane_has_room(struct lane *lane, uint64_t packet_count)
{
	if (lane->write_index + packet_count - lane->read_index > RING_PACKETS)
		lane->read_index = hsa_queue_load_read_index_scacquire(lane->queue);
	return lane->write_index + packet_count - lane->read_index <= RING_PACKETS;
}

bool ring_has_room(struct ring *ring, cl_event command)
{
	size_t spare = (size_t)(ring_count + 1) * RING_SPARE_COMPLETIONS;
	if (completions_left(COMPLETION_LOUD) < spare ||
	    (is_on_gpu(ring) && completions_left(COMPLETION_QUIET) < spare))
		return false;
	uint64_t kernarg_end = next_kernarg_position(ring, command->kernarg_bytes) + command->kernarg_bytes;
	return lane_has_room(ring->lane, divide_up(command->unfinished, SIGNALS_PER_BARRIER) + 1 + SEALS_PER_COMMAND) &&
	       ring->tail - ring->head < RING_PACKETS && kernarg_end - ring->kernarg_head <= RING_KERNARG_BYTES;
}

static union packet *packet_slot(const struct lane *lane, uint64_t index)
{
	return (union packet *)lane->queue->base_address + index % RING_PACKETS;
}

static uint16_t fences(hsa_fence_scope_t acquire, hsa_fence_scope_t release)
{
	return acquire << HSA_PACKET_HEADER_SCACQUIRE_FENCE_SCOPE | release << HSA_PACKET_HEADER_SCRELEASE_FENCE_SCOPE;
}

static void write_packet(struct lane *lane, hsa_packet_type_t type, uint16_t fence_bits, union packet *packet)
{
	packet->dispatch.header =
	        type << HSA_PACKET_HEADER_TYPE | !lane->overlaps << HSA_PACKET_HEADER_BARRIER | fence_bits;
	union packet *slot = packet_slot(lane, lane->write_index++);
	memcpy(&slot->words[1], &packet->words[1], sizeof(*slot) - sizeof(slot->words[0]));
	/* Pairs with the packet processor's acquire of the header: publishes the body, arguments and signal. */
	__atomic_store_n(&slot->words[0], packet->words[0], __ATOMIC_RELEASE);
}

static void ring_doorbell(const struct lane *lane)
{
	hsa_queue_store_write_index_relaxed(lane->queue, lane->write_index);
	hsa_signal_store_screlease(lane->queue->doorbell_signal, (hsa_signal_value_t)lane->write_index - 1);
}

static cl_event last_command(const struct ring *ring)
{
	return ring_command_at(ring, ring->tail - 1);
}

static void write_seal(struct ring *ring, enum completion_kind kind)
{
	struct completion *seal = last_command(ring)->seal = completion_take(kind);
	write_packet(ring->lane, HSA_PACKET_TYPE_BARRIER_AND, fences(HSA_FENCE_SCOPE_NONE, HSA_FENCE_SCOPE_SYSTEM),
	             &(union packet){ .barrier.completion_signal = seal->signal });
}

static bool ends_unpublished(const struct ring *ring)
{
	return !ring_is_empty(ring) && !last_command(ring)->publishes && !last_command(ring)->seal;
}

/* The command's own packet follows, and has the fences. */
static void write_barriers(struct ring *ring, cl_event command)
{
	union packet packet = { 0 };
	size_t count = 0;
	command_for_each_edge (edge, command) {
		if (!needs_barrier(ring, edge))
			continue;
		edge->pinned = completion_pin(edge->from->completion);
		packet.barrier.dep_signal[count++] = edge->pinned->signal;
		if (count == SIGNALS_PER_BARRIER) {
			write_packet(ring->lane, HSA_PACKET_TYPE_BARRIER_AND, 0, &packet);
			packet = (union packet){ 0 };
			count = 0;
		}
	}
	if (count)
		write_packet(ring->lane, HSA_PACKET_TYPE_BARRIER_AND, 0, &packet);
}

static bool waits_for_other_rings(const struct ring *ring, cl_event command)
{
	command_for_each_edge (edge, command)
		if (needs_barrier(ring, edge))
			return true;
	return false;
}

static bool holds_a_destructor(cl_event command)
{
	for (uint32_t i = 0; i < command->hold_count; i++)
		for (const struct object *object = command->holds[i]; object; object = object->whole)
			if (object->has_destructor)
				return true;
	return false;
}

/* The first command after a wait is often the only one before the next. */
static bool is_likely_awaited(const struct ring *ring, cl_event command)
{
	const struct queue_state *state = &command->queue->state;
	if (command->watched || command->awaited || ring->lane->overlaps || !state->is_streaming)
		return true;
	if (command->has_event && (state->was_awaited_midway || command->context->device_count > 1))
		return true;
	return !queue_is_in_order(command->queue) && !command->unfinished && !command->has_wait_list;
}

/* Decides what a GPU's packet does, and seals the command before if that must be retired without this one. */
static uint16_t choose_fences(struct ring *ring, cl_event command)
{
	bool is_marker = !command->ops->write_dispatch, joins = waits_for_other_rings(ring, command);
	command->interrupts = is_likely_awaited(ring, command);
	command->queue->state.is_streaming = true;
	bool is_observed = command->interrupts || command->has_event || !queue_is_in_order(command->queue) ||
	                   holds_a_destructor(command);
	if ((joins || (is_observed && !is_marker)) && ends_unpublished(ring))
		write_seal(ring, COMPLETION_QUIET);

	command->publishes = is_observed || is_marker || ring->must_publish ||
	                     ring->tail % COMMANDS_PER_PUBLICATION == COMMANDS_PER_PUBLICATION - 1;
	bool acquires = joins || is_marker || ring->acquired_at != host_access_count;
	ring->must_publish = false;
	ring->acquired_at = host_access_count;
	return fences(acquires ? HSA_FENCE_SCOPE_SYSTEM : HSA_FENCE_SCOPE_AGENT,
	              command->publishes ? HSA_FENCE_SCOPE_SYSTEM : HSA_FENCE_SCOPE_AGENT);
}

static cl_int write_dispatch(struct ring *ring, cl_event command, union packet *packet)
{
	uint64_t position = next_kernarg_position(ring, command->kernarg_bytes);
	void *kernarg = ring->kernargs + position % RING_KERNARG_BYTES;
	TRY(command->ops->write_dispatch(command->work, ring->lane->queue, &packet->dispatch, kernarg));
	ring->kernarg_tail = position + command->kernarg_bytes;
	return CL_SUCCESS;
}

/* The packet processor's core had these lines last. In a stream they arrive while the next command is being made. */
static void prefetch_for_next(const struct lane *lane)
{
	__builtin_prefetch(packet_slot(lane, lane->write_index + 1), 1);
	completion_prefetch();
}

cl_int ring_submit(struct ring *ring, cl_event command)
{
	union packet packet = { 0 };
	bool dispatches = command->ops->write_dispatch;
	if (dispatches)
		TRY(write_dispatch(ring, command, &packet));
	command->publishes = command->interrupts = true;
	uint16_t fence_bits =
	        is_on_gpu(ring) ? choose_fences(ring, command) : fences(HSA_FENCE_SCOPE_SYSTEM, HSA_FENCE_SCOPE_SYSTEM);
	command->completion = completion_take(command->interrupts ? COMPLETION_LOUD : COMPLETION_QUIET);
	packet.dispatch.completion_signal = command->completion->signal; /* a barrier has it in the same place */

	write_barriers(ring, command);
	write_packet(ring->lane, dispatches ? HSA_PACKET_TYPE_KERNEL_DISPATCH : HSA_PACKET_TYPE_BARRIER_AND, fence_bits,
	             &packet);
	ring_doorbell(ring->lane);
	prefetch_for_next(ring->lane);

	command->ring = ring;
	command->ring_position = ring->tail++;
	ring->entries[command->ring_position % RING_PACKETS] = (struct ring_entry){ command, ring->kernarg_tail };
	return CL_SUCCESS;
}

struct completion *ring_expose(cl_event command)
{
	struct ring *ring = command->ring;
	while (!command->publishes && !command->seal && command != last_command(ring))
		command = ring_command_at(ring, command->ring_position + 1);
	if (!command->interrupts && !command->seal && command == last_command(ring) && !ring->lane->is_closing) {
		write_seal(ring, COMPLETION_LOUD);
		ring_doorbell(ring->lane);
	}
	return command->seal ? command->seal : command->completion;
}

void ring_seal_if_drained(struct ring *ring)
{
	if (!ring->lane->is_closing && ends_unpublished(ring) && completion_is_done(last_command(ring)->completion)) {
		write_seal(ring, COMPLETION_QUIET);
		ring_doorbell(ring->lane);
	}
}

static bool has_run(const struct ring *ring, uint64_t position)
{
	return completion_is_done(ring_command_at(ring, position)->completion);
}

static bool has_published(cl_event command)
{
	return command->seal ? completion_is_done(command->seal) : command->publishes;
}

/* Each signal that is read costs a cache miss. Commands finish in order, so a few tell about all. */
uint64_t ring_count_finished(const struct ring *ring)
{
	if (ring_is_empty(ring) || !has_run(ring, ring->head))
		return 0;
	uint64_t finished = ring->head, end = ring->tail;
	while (end - finished > 1) {
		uint64_t middle = finished + (end - finished) / 2;
		if (has_run(ring, middle))
			finished = middle;
		else
			end = middle;
	}
	while (end > ring->head && !has_published(ring_command_at(ring, end - 1)))
		end--;
	return end - ring->head;
}

cl_event ring_remove_head(struct ring *ring)
{
	const struct ring_entry *entry = &ring->entries[ring->head++ % RING_PACKETS];
	ring->kernarg_head = entry->kernarg_end;
	entry->command->ring = NULL;
	return entry->command;
}
