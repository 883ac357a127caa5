#include "sim/isa/scratch.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#define DWORD_BYTES 4
#define GFX8_FLAT_SCRATCH_UNIT 256

#define SLOT_UNIT 1024
#define GFX11_SLOT_UNIT 256

/* Fields of a resource descriptor, up to gfx10. */
#define RESOURCE_BASE_BITS 48
#define WORD1_SWIZZLE UINT32_C(0x80000000)
#define WORD3_ADDS_LANE UINT32_C(0x00800000)
#define WORD3_INDEX_STRIDE_SHIFT 21
#define INDEX_STRIDE_32 2
#define INDEX_STRIDE_64 3

void scratch_resource_for_wave(const struct wave *wave, uint32_t resource[4])
{
	memcpy(resource, wave->group->dispatch->scratch_resource, 4 * sizeof(uint32_t));
	/* From gfx10 on the runtime leaves the stride open, since it depends on the kernel's wave size. */
	if (wave->group->family >= GFX10)
		resource[3] = with_bit_field(resource[3], WORD3_INDEX_STRIDE_SHIFT, 2,
		                             wave->lanes == 32 ? INDEX_STRIDE_32 : INDEX_STRIDE_64);
}

bool scratch_assign(struct wave *wave, uint32_t slot)
{
	const struct isa_dispatch *dispatch = wave->group->dispatch;
	enum family family = wave->group->family;
	if (!dispatch->private_segment_bytes)
		return true;
	uint64_t base = dispatch->scratch_location + (family <= GFX8 ? dispatch->hidden_private_base : 0);
	wave->scratch.address = base + (uint64_t)slot * dispatch->scratch_wave_bytes;
	/* The queue's slots may be larger, but that is luck. */
	uint64_t asked = align_up((uint64_t)dispatch->private_segment_bytes * wave->lanes,
	                          family >= GFX11 ? GFX11_SLOT_UNIT : SLOT_UNIT);
	wave->scratch.bytes = (uint32_t)MIN(asked, dispatch->scratch_wave_bytes);
	wave->scratch.touched = calloc(wave->scratch.bytes / (wave->lanes * DWORD_BYTES) + 1, sizeof(bool));
	return wave->scratch.touched != NULL;
}

/* A stripe is one dword of every lane. Poisoning it at its first use keeps a large stack cheap. */
static bool poison_stripe(struct wave *wave, uint64_t stripe)
{
	uint64_t addresses[ISA_MAX_LANES];
	row poison;
	fill_with_poison(poison, wave->lanes);
	for (unsigned lane = 0; lane < wave->lanes; lane++)
		addresses[lane] = wave->scratch.address + (stripe * wave->lanes + lane) * DWORD_BYTES;
	struct isa_access access = { .is_scratch = true,
		                     .bytes = DWORD_BYTES,
		                     .lanes = wave->all_lanes,
		                     .addresses = addresses,
		                     .data = poison,
		                     .data_stride = DWORD_BYTES,
		                     .pc = wave->pc };
	wave->scratch.touched[stripe] = true;
	return bus_access(wave, ACTION_STORE, &access);
}

static bool stop_out_of_bounds(struct wave *wave, uint64_t base, uint32_t offset)
{
	uint32_t private_bytes = wave->group->dispatch->private_segment_bytes;
	uint64_t frame = base - wave->scratch.address;
	if (private_bytes && frame > UINT32_MAX)
		wave_stop(wave, ISA_WAVE_VIOLATION,
		          "it looks for its scratch at 0x%" PRIx64 ", but was given 0x%" PRIx64, base,
		          wave->scratch.address);
	else
		wave_stop(wave, ISA_WAVE_VIOLATION,
		          "it accesses offset %" PRIu64
		          " of private memory, but the packet's private_segment_size is %u",
		          offset + (private_bytes ? frame / wave->lanes : 0), private_bytes);
	return false;
}

/* Bytes of each lane that lie within one dword. */
struct piece {
	enum memory_action action;
	uint32_t start, bytes;
	uint32_t (*data)[MAX_LANE_DWORDS];
};

static bool move_piece(struct wave *wave, const struct transfer *transfer, uint64_t lanes, uint64_t base,
                       struct piece piece)
{
	unsigned stripe_shift = lowest_one((uint64_t)wave->lanes * DWORD_BYTES);
	uint64_t addresses[ISA_MAX_LANES];
	for_each_lane (lane, lanes) {
		uint32_t offset = (uint32_t)transfer->addresses[lane] + piece.start;
		addresses[lane] = base + ((uint64_t)(offset / DWORD_BYTES) << stripe_shift) + lane * DWORD_BYTES +
		                  offset % DWORD_BYTES;
		uint64_t in_slot = addresses[lane] - wave->scratch.address;
		if (in_slot >= wave->scratch.bytes)
			return stop_out_of_bounds(wave, base, offset);
		if (!wave->scratch.touched[in_slot >> stripe_shift] && !poison_stripe(wave, in_slot >> stripe_shift))
			return false;
	}
	struct isa_access access = { .is_scratch = true,
		                     .bytes = piece.bytes,
		                     .lanes = lanes,
		                     .addresses = addresses,
		                     .data = (uint8_t *)piece.data + piece.start,
		                     .data_stride = sizeof(piece.data[0]),
		                     .pc = wave->pc };
	return bus_access(wave, piece.action, &access);
}

static bool move(struct wave *wave, const struct transfer *transfer, uint64_t lanes, uint64_t base,
                 enum memory_action action, uint32_t (*data)[MAX_LANE_DWORDS])
{
	uint64_t alignment = transfer->details->bytes | DWORD_BYTES;
	for_each_lane (lane, lanes)
		alignment |= transfer->addresses[lane];
	struct piece piece = { .action = action, .bytes = 1u << lowest_one(alignment), .data = data };
	for (; piece.start < transfer->details->bytes; piece.start += piece.bytes)
		if (!move_piece(wave, transfer, lanes, base, piece))
			return false;
	return true;
}

static bool scratch_transfer(struct wave *wave, struct transfer *transfer, uint64_t lanes, uint64_t base)
{
	if (transfer->details->action != ACTION_ATOMIC)
		return move(wave, transfer, lanes, base, transfer->details->action, transfer->data);
	uint32_t values[ISA_MAX_LANES][MAX_LANE_DWORDS];
	if (!move(wave, transfer, lanes, base, ACTION_LOAD, values))
		return false;
	for_each_lane (lane, lanes)
		transfer_apply_atomic(transfer, lane, values[lane]);
	return move(wave, transfer, lanes, base, ACTION_STORE, values);
}

bool flat_scratch_transfer(struct wave *wave, struct transfer *transfer, uint64_t lanes)
{
	uint64_t base = read_pair(wave, REG_FLAT_SCRATCH);
	if (wave->group->family <= GFX8)
		base = wave->group->dispatch->hidden_private_base + (base >> 32) * GFX8_FLAT_SCRATCH_UNIT;
	return scratch_transfer(wave, transfer, lanes, base);
}

bool buffer_scratch_transfer(struct wave *wave, struct transfer *transfer, uint64_t lanes, const uint32_t resource[4],
                             uint32_t wave_offset)
{
	bool is_scratch = (resource[1] & WORD1_SWIZZLE) && (resource[3] & WORD3_ADDS_LANE);
	/* A queue that was never asked for scratch has no such resource: that is for the bounds check to report. */
	if (!is_scratch && resource[2]) {
		wave_stop(wave, ISA_WAVE_UNSUPPORTED,
		          "the virtual APU does not model buffer resources other than scratch");
		return false;
	}
	uint64_t base = bit_field(join_dwords(resource[0], resource[1]), 0, RESOURCE_BASE_BITS);
	return scratch_transfer(wave, transfer, lanes, base + wave_offset);
}
