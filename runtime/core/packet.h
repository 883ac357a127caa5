/* AQL packets, as they lie in a ring. */
#pragma once

#include <hsa/amd_hsa_queue.h>
#include <stdatomic.h>

#include "runtime/core/rocr.h"

#define BARRIER_DEPENDENCIES 5

union packet {
	_Atomic uint16_t header;
	hsa_kernel_dispatch_packet_t dispatch;
	hsa_barrier_and_packet_t barrier; /* a barrier-OR has the same fields */
};

static inline union packet *packet_at(const hsa_queue_t *queue, uint64_t index)
{
	return (union packet *)queue->base_address + (index & (queue->size - 1));
}

static inline hsa_packet_type_t packet_type(const union packet *packet)
{
	/* Acquire, paired with the producer's release of the header, which comes after the body. */
	uint16_t header = atomic_load_explicit(&packet->header, memory_order_acquire);
	return header & ((1 << HSA_PACKET_HEADER_WIDTH_TYPE) - 1);
}

/* Relaxed: the slot is handed back by the read index. */
static inline void packet_invalidate(union packet *packet)
{
	atomic_store_explicit(&packet->header, HSA_PACKET_TYPE_INVALID, memory_order_relaxed);
}

/* Every type has it in the same place. */
static inline hsa_signal_t packet_completion(const union packet *packet)
{
	return packet->dispatch.completion_signal;
}

static inline _Atomic uint64_t *read_index_of(const amd_queue_t *queue)
{
	return (_Atomic uint64_t *)&queue->read_dispatch_id;
}

static inline _Atomic uint64_t *write_index_of(const amd_queue_t *queue)
{
	return (_Atomic uint64_t *)&queue->write_dispatch_id;
}

static inline _Atomic uint32_t *properties_of(const amd_queue_t *queue)
{
	return (_Atomic uint32_t *)&queue->queue_properties;
}

/* Returns what it was before. */
static inline bool set_profiling(amd_queue_t *queue, bool enable)
{
	const uint32_t bit = AMD_QUEUE_PROPERTIES_ENABLE_PROFILING;
	return bit &
	       (enable ? atomic_fetch_or(properties_of(queue), bit) : atomic_fetch_and(properties_of(queue), ~bit));
}

/* A queue that no GPU reads from: the structure, the word for its owner, and the ring, in one block. */
struct host_queue_block {
	amd_queue_t shared;
	uint8_t later_fields[AMD_QUEUE_LATER_BYTES];
	struct queue *owner;
	_Alignas(AMD_QUEUE_ALIGN_BYTES) union packet ring[];
};

static inline size_t host_queue_block_bytes(uint32_t packet_count)
{
	return sizeof(struct host_queue_block) + packet_count * sizeof(union packet);
}

/* `block` is zeroed. */
static inline void host_queue_block_init(struct host_queue_block *block, uint32_t packet_count)
{
	block->shared.hsa_queue.base_address = block->ring;
	block->shared.hsa_queue.size = packet_count;
	block->shared.read_dispatch_id_field_base_byte_offset = offsetof(amd_queue_t, read_dispatch_id);
	block->shared.queue_properties = AMD_QUEUE_PROPERTIES_IS_PTR64;
	for (uint32_t i = 0; i < packet_count; i++)
		packet_invalidate(&block->ring[i]);
}
