#include "sim/cp/scratch.h"

#include <inttypes.h>
#include <string.h>

#include "sim/cp/interrupts.h"

#define REQUEST_FOR_WAVE64 1
#define REQUEST_FOR_WAVE32 0x400
#define REQUEST_TO_TAKE_BACK 512

#define TMPRING_WAVES_MASK 0xfffu
#define TMPRING_WAVE_SIZE_SHIFT 12
#define RESOURCE1_BASE_MASK 0xffffu
#define RESOURCE3_ATC (1u << 24)

struct encoding {
	uint32_t swizzle, resource3;
	uint32_t wave_size_mask, wave_size_unit_bytes;
	bool waves_are_per_engine;
};

static const struct encoding *encoding(void)
{
	static const struct encoding gcn = { 1u << 31, 0x00ea4fac, 0x1fff, 1024, false };
	static const struct encoding gfx10 = { 1u << 31, 0x21814fac, 0x1fff, 1024, false };
	static const struct encoding gfx11 = { 1u << 30, 0x20814fac, 0x7fff, 256, true };
	uint32_t generation = chip_generation(session.chip);
	return generation < 10 ? &gcn : generation == 10 ? &gfx10 : &gfx11;
}

static bool expect(const struct dispatch *dispatch, bool holds, const char *field, uint64_t value, const char *demand,
                   uint64_t limit)
{
	return holds ||
	       packet_reject(dispatch->packet, RULE_SEGMENTS, QUEUE_ERROR_MEMORY_VIOLATION,
	                     "scratch: %s is %#" PRIx64 ", and must be %s %#" PRIx64, field, value, demand, limit);
}

static bool expect_equal(const struct dispatch *dispatch, const char *field, uint64_t value, uint64_t wanted)
{
	return expect(dispatch, value == wanted, field, value, "exactly", wanted);
}

static bool expect_at_least(const struct dispatch *dispatch, const char *field, uint64_t value, uint64_t least)
{
	return expect(dispatch, value >= least, field, value, "at least", least);
}

static uint64_t mapped_bytes(struct page_table *table, uint64_t base, uint64_t bytes)
{
	/* Under an IOMMU, scratch is ordinary memory. */
	if (session.driver->shared_node && host_range_exists(base, bytes))
		return bytes;
	uint64_t end = base;
	for (const struct mapping *mapping; end < base + bytes && (mapping = page_table_find(table, end, 1));)
		end = mapping->end;
	return end - base;
}

static uint64_t wave_bytes_needed(const struct dispatch *dispatch)
{
	return (uint64_t)dispatch->packet->kernel.private_segment_size * dispatch->lanes_per_wave;
}

static bool check_fields(const struct dispatch *dispatch, const amd_queue_t *fields, uint32_t slots)
{
	struct gpu *gpu = dispatch->packet->queue->gpu;
	const uint32_t *resource = fields->scratch_resource_descriptor;
	bool is_offset = chip_generation(session.chip) < 9;
	uint64_t location = dispatch->scratch_base - (is_offset ? gpu->hidden_private_base : 0);
	/* Before gfx9, memory that only the IOMMU maps is reached only with this bit. */
	uint32_t atc = is_offset ? RESOURCE3_ATC : resource[3] & RESOURCE3_ATC;
	uint32_t resource3 = encoding()->resource3 | (session.driver->shared_node ? atc : 0);
	uint64_t bytes = (uint64_t)slots * dispatch->state.scratch_wave_bytes;
	uint32_t engines = session.chip->engines;
	return expect_at_least(dispatch, "WAVESIZE, in bytes,", dispatch->state.scratch_wave_bytes,
	                       wave_bytes_needed(dispatch)) &&
	       expect_at_least(dispatch, "the number of waves", slots, dispatch->footprint.waves) &&
	       expect(dispatch, slots % engines == 0, "the number of waves", slots, "a multiple of", engines) &&
	       expect_equal(dispatch, "the top of the descriptor's word 1", resource[1] & ~RESOURCE1_BASE_MASK,
	                    encoding()->swizzle) &&
	       expect_at_least(dispatch, "the descriptor's size", resource[2], MIN(bytes, UINT32_MAX)) &&
	       expect_equal(dispatch, "the descriptor's word 3", resource[3], resource3) &&
	       expect_equal(dispatch, "scratch_backing_memory_location", fields->scratch_backing_memory_location,
	                    location) &&
	       expect_at_least(dispatch, "the size mapped to the GPU",
	                       mapped_bytes(&gpu->memory.table, dispatch->scratch_base, bytes), bytes);
}

static bool adopt(struct dispatch *dispatch, const amd_queue_t *fields)
{
	struct isa_dispatch *state = &dispatch->state;
	uint32_t tmpring = fields->compute_tmpring_size;
	uint32_t slots =
	        (tmpring & TMPRING_WAVES_MASK) * (encoding()->waves_are_per_engine ? session.chip->engines : 1);
	memcpy(state->scratch_resource, fields->scratch_resource_descriptor, sizeof(state->scratch_resource));
	state->scratch_location = fields->scratch_backing_memory_location;
	state->scratch_wave_bytes =
	        (tmpring >> TMPRING_WAVE_SIZE_SHIFT & encoding()->wave_size_mask) * encoding()->wave_size_unit_bytes;
	dispatch->scratch_base =
	        (uint64_t)(state->scratch_resource[1] & RESOURCE1_BASE_MASK) << 32 | state->scratch_resource[0];
	if (!check_fields(dispatch, fields, slots))
		return false;

	/* The bit that sends accesses through the IOMMU means nothing to the shader cores. */
	state->scratch_resource[3] = encoding()->resource3;
	dispatch->scratch_slot_count = MIN(slots, MAX_SCRATCH_SLOTS);
	bool once = fields->queue_properties & AMD_QUEUE_PROPERTIES_USE_SCRATCH_ONCE;
	dispatch->packet->queue->scratch_state = once ? SCRATCH_IN_USE_ONCE : SCRATCH_SETTLED;
	return true;
}

static void request(struct dispatch *dispatch, uint64_t signal)
{
	const struct packet *packet = dispatch->packet;
	struct queue *queue = packet->queue;
	/* The runtime will free what earlier kernels use, and finds this packet by the read index. */
	if (queue->packet_count > 1)
		return;
	if (!signal) {
		packet_reject(
		        packet, RULE_SEGMENTS, QUEUE_ERROR_MEMORY_VIOLATION,
		        "the queue has too little scratch, and no queue_inactive_signal through which to ask for more");
		return;
	}
	packets_publish_read_index(queue);
	session_log(LOG_PACKETS, "queue %u, packet %" PRIu64 ": asks for scratch", queue->id, packet->index);
	queue->gpu->counts.scratch_requests++;
	queue->scratch_state = SCRATCH_REQUESTED;
	queue->failed =
	        !signal_check(queue, signal, "queue_inactive_signal", packet_site(packet)) ||
	        !signal_store(queue, signal, dispatch->lanes_per_wave == 32 ? REQUEST_FOR_WAVE32 : REQUEST_FOR_WAVE64);
}

bool scratch_provide(struct dispatch *dispatch)
{
	struct queue *queue = dispatch->packet->queue;
	const amd_queue_t *fields = &queue->copy;
	if (!dispatch->packet->kernel.private_segment_size)
		return true;
	uint64_t wave64_lane_bytes = divide_up(wave_bytes_needed(dispatch), 64), signal;
	if (fields->scratch_wave64_lane_byte_size >= wave64_lane_bytes)
		return adopt(dispatch, fields);
	if (queue->scratch_state == SCRATCH_REQUESTED)
		return expect_at_least(dispatch, "scratch_wave64_lane_byte_size, after the runtime's answer,",
		                       fields->scratch_wave64_lane_byte_size, wave64_lane_bytes);
	if (queue_read(queue, QUEUE_FIELD(queue, queue_inactive_signal), &signal, sizeof(signal)))
		request(dispatch, signal);
	return false;
}

bool scratch_is_settled(struct queue *queue)
{
	if (queue->scratch_state == SCRATCH_SETTLED)
		return true;
	if (queue->scratch_state == SCRATCH_IN_USE_ONCE && queue->packet_count)
		return queue->blocking != NULL;

	uint64_t signal, value;
	if (!queue_read(queue, QUEUE_FIELD(queue, queue_inactive_signal), &signal, sizeof(signal)))
		return false;
	if (queue->scratch_state == SCRATCH_IN_USE_ONCE) {
		queue->scratch_state = SCRATCH_BEING_RETURNED;
		signal_store(queue, signal, REQUEST_TO_TAKE_BACK);
		return false;
	}
	if (!signal_load(queue, signal, &value) || value != 0)
		return false;
	queue_copy_fields(queue);
	if (queue->scratch_state == SCRATCH_REQUESTED)
		return true;
	if (queue->copy.queue_properties & AMD_QUEUE_PROPERTIES_USE_SCRATCH_ONCE)
		return false;
	queue->scratch_state = SCRATCH_SETTLED;
	return true;
}

bool scratch_take_slots(struct dispatch *dispatch, uint32_t *slots)
{
	if (!dispatch->scratch_slot_count)
		return true;
	struct queue *queue = dispatch->packet->queue;
	uint32_t found = 0;
	for (uint32_t slot = 0; slot < dispatch->scratch_slot_count && found < dispatch->footprint.waves; slot++)
		if (!queue->scratch_slot_is_taken[slot])
			slots[found++] = slot;
	if (found < dispatch->footprint.waves)
		return false;
	for (uint32_t wave = 0; wave < found; wave++)
		queue->scratch_slot_is_taken[slots[wave]] = true;
	return true;
}

void scratch_return_slots(struct dispatch *dispatch, const uint32_t *slots)
{
	for (uint32_t wave = 0; dispatch->scratch_slot_count && wave < dispatch->footprint.waves; wave++)
		dispatch->packet->queue->scratch_slot_is_taken[slots[wave]] = false;
}
