#include "clshim/scheduler/ring.h"

#include <hsa/hsa_ext_amd.h>
#include <string.h>

#include "clshim/platform/shared_memory.h"
#include "clshim/scheduler/completion.h"
#include "clshim/scheduler/watcher.h"

#define SIGNALS_PER_BARRIER ARRAY_SIZE(((hsa_barrier_and_packet_t *)0)->dep_signal)

/* The host or another device may take over after any command, so every fence has system scope. */
#define HEADER_FLAGS                                                                                                   \
	(1 << HSA_PACKET_HEADER_BARRIER | HSA_FENCE_SCOPE_SYSTEM << HSA_PACKET_HEADER_SCACQUIRE_FENCE_SCOPE |          \
	 HSA_FENCE_SCOPE_SYSTEM << HSA_PACKET_HEADER_SCRELEASE_FENCE_SCOPE)

union packet {
	hsa_kernel_dispatch_packet_t dispatch;
	hsa_barrier_and_packet_t barrier;
	uint32_t words[sizeof(hsa_barrier_and_packet_t) / sizeof(uint32_t)];
};

struct device_rings {
	struct list idle; /* the one used last is first */
	uint32_t count, busy_count;
};

struct list busy_rings = LIST_INITIALIZER(busy_rings);
static struct device_rings device_rings[MAX_DEVICES];

/* Runs on the runtime's thread, which hsa_queue_destroy() may wait for: it must not take the scheduler's lock. */
static void on_queue_error(hsa_status_t status, hsa_queue_t *queue, void *data)
{
	(void)status;
	(void)queue;
	struct ring *ring = data;
	atomic_store_explicit(&ring->failed, true, memory_order_release); /* see ring_has_failed() */
	watcher_wake();
}

void ring_stop(struct ring *ring)
{
	if (ring->queue)
		hsa_queue_destroy(ring->queue);
	ring->queue = NULL;
}

static void destroy(struct ring *ring)
{
	ring_stop(ring);
	shared_memory_free(ring->kernargs);
	device_rings[ring->device->index].count--;
	free(ring);
}

static cl_int open_ring(struct ring *ring)
{
	TRY(shared_memory_allocate(GRAIN_KERNARG, RING_KERNARG_BYTES, CL_OUT_OF_RESOURCES, (void **)&ring->kernargs));
	hsa_status_t status = hsa_queue_create(ring->device->agent, RING_PACKETS, HSA_QUEUE_TYPE_SINGLE, on_queue_error,
	                                       ring, UINT32_MAX, UINT32_MAX, &ring->queue);
	return check_hsa(status, CL_OUT_OF_RESOURCES);
}

static struct ring *create(cl_device_id device)
{
	struct device_rings *rings = &device_rings[device->index];
	if (rings->count >= MIN(device->max_queues, MAX_RINGS_PER_DEVICE))
		return NULL;
	struct ring *ring = calloc(1, sizeof(*ring));
	if (!ring)
		return NULL;
	list_init(&ring->link);
	ring->device = device;
	rings->count++;
	if (open_ring(ring) != CL_SUCCESS) {
		destroy(ring);
		return NULL;
	}
	return ring;
}

/* The ring used last is likeliest to have its packet processor awake. A GPU fault fails idle rings too. */
static struct ring *take_idle(struct device_rings *rings)
{
	if (!rings->idle.next)
		list_init(&rings->idle);
	list_for_each_safe (ring, &rings->idle, struct ring, link) {
		list_remove(&ring->link);
		if (!ring_has_failed(ring))
			return ring;
		destroy(ring);
	}
	return NULL;
}

struct ring *ring_acquire(cl_device_id device, bool profiled)
{
	struct device_rings *rings = &device_rings[device->index];
	struct ring *ring = take_idle(rings);
	if (!ring && !(ring = create(device)))
		return NULL;
	if (ring->profiled != profiled)
		hsa_amd_profiling_set_profiler_enabled(ring->queue, profiled);
	ring->profiled = profiled;
	ring->kernarg_head = ring->kernarg_tail = 0; /* those lines are still cached */
	ring->watched_position = RING_UNWATCHED;
	list_append(&busy_rings, &ring->link);
	rings->busy_count++;
	return ring;
}

void ring_release(struct ring *ring)
{
	struct device_rings *rings = &device_rings[ring->device->index];
	list_remove(&ring->link);
	rings->busy_count--;
	if (ring->queue)
		list_append(rings->idle.next, &ring->link); /* in front of the first */
	else
		destroy(ring);
}

uint32_t rings_busy_on(cl_device_id device)
{
	return device_rings[device->index].busy_count;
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

bool ring_has_room(struct ring *ring, cl_event command)
{
	uint64_t kernarg_end = next_kernarg_position(ring, command->kernarg_bytes) + command->kernarg_bytes;
	uint64_t packet_end = ring->write_index + divide_up(command->unfinished, SIGNALS_PER_BARRIER) + 1;
	if (packet_end - ring->read_index > RING_PACKETS)
		ring->read_index = hsa_queue_load_read_index_scacquire(ring->queue);
	return packet_end - ring->read_index <= RING_PACKETS && ring->tail - ring->head < RING_PACKETS &&
	       kernarg_end - ring->kernarg_head <= RING_KERNARG_BYTES;
}

static union packet *packet_slot(const struct ring *ring, uint64_t index)
{
	return (union packet *)ring->queue->base_address + index % RING_PACKETS;
}

static void publish(struct ring *ring, hsa_packet_type_t type, union packet *packet)
{
	packet->dispatch.header = type << HSA_PACKET_HEADER_TYPE | HEADER_FLAGS;
	union packet *slot = packet_slot(ring, ring->write_index++);
	memcpy(&slot->words[1], &packet->words[1], sizeof(*slot) - sizeof(slot->words[0]));
	/* Pairs with the packet processor's acquire of the header: publishes the body, arguments and signal. */
	__atomic_store_n(&slot->words[0], packet->words[0], __ATOMIC_RELEASE);
}

static void publish_barriers(struct ring *ring, cl_event command)
{
	union packet packet = { 0 };
	size_t count = 0;
	command_for_each_edge (edge, command) {
		if (!needs_barrier(ring, edge))
			continue;
		edge->pinned = completion_pin(edge->from->completion);
		packet.barrier.dep_signal[count++] = edge->pinned->signal;
		if (count == SIGNALS_PER_BARRIER) {
			publish(ring, HSA_PACKET_TYPE_BARRIER_AND, &packet);
			packet = (union packet){ 0 };
			count = 0;
		}
	}
	if (count)
		publish(ring, HSA_PACKET_TYPE_BARRIER_AND, &packet);
}

static cl_int write_dispatch(struct ring *ring, cl_event command, union packet *packet)
{
	uint64_t position = next_kernarg_position(ring, command->kernarg_bytes);
	void *kernarg = ring->kernargs + position % RING_KERNARG_BYTES;
	TRY(command->ops->write_dispatch(command->work, ring->queue, &packet->dispatch, kernarg));
	ring->kernarg_tail = position + command->kernarg_bytes;
	command->dispatched = true;
	return CL_SUCCESS;
}

/* The packet processor's core had these lines last. In a stream they arrive while the next command is being made. */
static void prefetch_for_next(const struct ring *ring)
{
	__builtin_prefetch(packet_slot(ring, ring->write_index + 1), 1);
	completion_prefetch();
}

cl_int ring_submit(struct ring *ring, cl_event command)
{
	if (!(command->completion = completion_take()))
		return CL_OUT_OF_RESOURCES;
	union packet packet = { 0 };
	if (command->ops->write_dispatch)
		TRY(write_dispatch(ring, command, &packet));
	packet.dispatch.completion_signal = command->completion->signal; /* a barrier has it in the same place */

	publish_barriers(ring, command);
	publish(ring, command->dispatched ? HSA_PACKET_TYPE_KERNEL_DISPATCH : HSA_PACKET_TYPE_BARRIER_AND, &packet);
	hsa_queue_store_write_index_relaxed(ring->queue, ring->write_index);
	hsa_signal_store_screlease(ring->queue->doorbell_signal, (hsa_signal_value_t)ring->write_index - 1);
	prefetch_for_next(ring);

	command->ring = ring;
	command->ring_position = ring->tail++;
	ring->entries[command->ring_position % RING_PACKETS] = (struct ring_entry){ command, ring->kernarg_tail };
	return CL_SUCCESS;
}

static bool has_finished(const struct ring *ring, uint64_t position)
{
	return hsa_signal_load_scacquire(ring_command_at(ring, position)->completion->signal) == COMPLETION_DONE;
}

/* Each signal that is read costs a cache miss. Commands finish in order, so a few tell about all. */
uint64_t ring_count_finished(const struct ring *ring)
{
	if (!has_finished(ring, ring->head))
		return 0;
	uint64_t finished = ring->head, unfinished = ring->tail;
	while (unfinished - finished > 1) {
		uint64_t middle = finished + (unfinished - finished) / 2;
		if (has_finished(ring, middle))
			finished = middle;
		else
			unfinished = middle;
	}
	return unfinished - ring->head;
}

cl_event ring_remove_head(struct ring *ring)
{
	const struct ring_entry *entry = &ring->entries[ring->head++ % RING_PACKETS];
	ring->kernarg_head = entry->kernarg_end;
	entry->command->ring = NULL;
	return entry->command;
}
