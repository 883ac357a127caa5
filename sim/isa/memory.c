#include "sim/isa/memory.h"

#include <inttypes.h>
#include <string.h>

#include "sim/isa/lds.h"
#include "sim/isa/scratch.h"
#include "sim/isa/trap.h"

#define ADDRESS_BITS 48

static bool stop_at_page_fault(struct wave *wave)
{
	wave_stop(wave, ISA_WAVE_PAGE_FAULT, "page fault");
	return false;
}

bool bus_access(struct wave *wave, enum memory_action action, const struct isa_access *access)
{
	const struct isa_group *group = wave->group;
	bool done = (action == ACTION_LOAD ? group->bus->load : group->bus->store)(group->owner, access);
	return done || stop_at_page_fault(wave);
}

static struct atomic_operands operands_of(const struct transfer *transfer, unsigned lane)
{
	const struct memory_details *details = transfer->details;
	const uint32_t *data = transfer->data[lane];
	return (struct atomic_operands){ .op = details->atomic_op,
		                         .kind = details->number_kind,
		                         .bytes = details->bytes,
		                         .data = join_dwords(data[0], data[1]),
		                         .second = join_dwords(data[2], data[3]) };
}

void transfer_apply_atomic(struct transfer *transfer, unsigned lane, void *value)
{
	struct atomic_operands operands = operands_of(transfer, lane);
	uint64_t old = 0;
	memcpy(&old, value, operands.bytes);
	uint64_t updated = atomic_apply(old, &operands);
	memcpy(value, &updated, operands.bytes);
	memcpy(transfer->data[lane], &old, sizeof(old));
}

static bool check_address(struct wave *wave, const struct memory_details *details, uint64_t address)
{
	if ((uint64_t)signed_bit_field((int64_t)address, 0, ADDRESS_BITS) != address) {
		/* A wave does not wait for a store. That shows on gfx11, where it may give up its registers meanwhile.
		 */
		bool is_late = details->action == ACTION_STORE && wave->group->family >= GFX11;
		(is_late ? defer_exception : raise_exception)(
		        wave, EXCEPTION_MEMORY_VIOLATION, "address 0x%" PRIx64 " is outside the apertures", address);
		return false;
	}
	if (details->action == ACTION_ATOMIC && (address & (details->bytes - 1))) {
		raise_exception(wave, EXCEPTION_MEMORY_VIOLATION, "atomic on the misaligned address 0x%" PRIx64,
		                address);
		return false;
	}
	return true;
}

static bool global_atomic(struct wave *wave, struct transfer *transfer, unsigned lane)
{
	const struct isa_group *group = wave->group;
	struct atomic_operands operands = operands_of(transfer, lane);
	uint64_t old;
	if (!group->bus->atomic(group->owner, wave->pc, transfer->addresses[lane], operands.bytes, atomic_apply,
	                        &operands, &old))
		return stop_at_page_fault(wave);
	memcpy(transfer->data[lane], &old, sizeof(old));
	return true;
}

static bool global_transfer(struct wave *wave, struct transfer *transfer, uint64_t lanes)
{
	const struct memory_details *details = transfer->details;
	for_each_lane (lane, lanes)
		if (!check_address(wave, details, transfer->addresses[lane]))
			return false;
	if (details->action == ACTION_ATOMIC) {
		for_each_lane (lane, lanes)
			if (!global_atomic(wave, transfer, lane))
				return false;
		return true;
	}
	struct isa_access access = { .path = details->is_coherent ? ISA_PATH_VECTOR_COHERENT : ISA_PATH_VECTOR,
		                     .bytes = details->bytes,
		                     .lanes = lanes,
		                     .addresses = transfer->addresses,
		                     .data = transfer->data,
		                     .data_stride = sizeof(transfer->data[0]),
		                     .pc = wave->pc };
	return bus_access(wave, details->action, &access);
}

/* The aperture is chosen before the instruction's offset is added. */
static bool flat_transfer(struct wave *wave, struct transfer *transfer, uint64_t lanes)
{
	const struct isa_dispatch *dispatch = wave->group->dispatch;
	uint64_t lds = 0, scratch = 0;
	for_each_lane (lane, lanes) {
		uint64_t aperture = (transfer->addresses[lane] - transfer->details->offsets[0]) >> 32;
		if (aperture == dispatch->lds_aperture >> 32)
			lds |= lane_bit(lane);
		else if (aperture == dispatch->scratch_aperture >> 32)
			scratch |= lane_bit(lane);
	}
	uint64_t global = lanes & ~lds & ~scratch;
	return (!global || global_transfer(wave, transfer, global)) && (!lds || lds_transfer(wave, transfer, lds)) &&
	       (!scratch || flat_scratch_transfer(wave, transfer, scratch));
}

static void set_addresses(const struct wave *wave, const struct instruction *instruction, uint64_t lanes, uint64_t base,
                          struct transfer *transfer)
{
	const struct operand address = instruction->sources[MEMORY_ADDRESS];
	for_each_lane (lane, lanes)
		transfer->addresses[lane] = base + read_lane(wave, &address, lane);
}

static void read_atomic_operands(const struct wave *wave, const struct instruction *instruction, uint64_t lanes,
                                 struct transfer *transfer)
{
	for_each_lane (lane, lanes) {
		uint64_t operands[] = { read_lane(wave, &instruction->sources[MEMORY_DATA], lane),
			                read_lane(wave, &instruction->sources[MEMORY_SECOND_DATA], lane) };
		memcpy(transfer->data[lane], operands, sizeof(operands));
	}
}

/* `part` is 1 for the second address of an LDS instruction. */
static void read_data(const struct wave *wave, const struct instruction *instruction, unsigned part, uint64_t lanes,
                      struct transfer *transfer)
{
	const struct memory_details *details = &instruction->memory;
	if (details->action == ACTION_ATOMIC)
		read_atomic_operands(wave, instruction, lanes, transfer);
	if (details->action != ACTION_STORE)
		return;
	const struct operand *data = &instruction->sources[MEMORY_DATA + part];
	unsigned shift = details->is_high ? 16 : 0;
	for (unsigned i = 0; i < data->dwords; i++) {
		const uint32_t *in = wave->vgprs[data->index + i];
		for_each_lane (lane, lanes)
			transfer->data[lane][i] = in[lane] >> shift;
	}
}

static void write_narrow_result(uint32_t *out, uint64_t lanes, const struct transfer *transfer)
{
	const struct memory_details *details = transfer->details;
	unsigned bits = details->bytes * 8;
	for_each_lane (lane, lanes) {
		uint32_t value = bit_field(transfer->data[lane][0], 0, bits);
		if (details->number_kind == NUMBER_SIGNED)
			value = (uint32_t)signed_bit_field(value, 0, bits);
		out[lane] = details->is_d16 ? with_bit_field(out[lane], details->is_high ? 16 : 0, 16, value) : value;
	}
}

static void write_result(struct wave *wave, const struct instruction *instruction, unsigned part, uint64_t lanes,
                         const struct transfer *transfer)
{
	const struct memory_details *details = &instruction->memory;
	if (!details->returns)
		return;
	unsigned dwords = details->bytes / sizeof(uint32_t);
	row *out = &wave->vgprs[instruction->result.index + part * dwords];
	if (!dwords)
		write_narrow_result(out[0], lanes, transfer);
	for (unsigned i = 0; i < dwords; i++)
		for_each_lane (lane, lanes)
			out[i][lane] = transfer->data[lane][i];
}

static bool carry_out(struct wave *wave, const struct instruction *instruction, uint64_t lanes,
                      struct transfer *transfer)
{
	const struct memory_details *details = &instruction->memory;
	uint64_t base = read_scalar(wave, &instruction->sources[MEMORY_BASE]);
	enum memory_space space = details->space;
	if (details->has_whole_address) {
		base += bit_field(read_pair(wave, details->resource.index), 0, ADDRESS_BITS);
		space = SPACE_GLOBAL;
	}
	/* The scalar offset of a buffer is that of the whole wave, and is not interleaved. */
	uint64_t lane_base = details->offsets[0] + (space == SPACE_BUFFER ? 0 : base);
	set_addresses(wave, instruction, lanes, lane_base, transfer);
	switch (space) {
	case SPACE_FLAT:
		return flat_transfer(wave, transfer, lanes);
	case SPACE_SCRATCH:
		return flat_scratch_transfer(wave, transfer, lanes);
	case SPACE_BUFFER:
		return buffer_scratch_transfer(wave, transfer, lanes, &wave->sgprs[details->resource.index],
		                               (uint32_t)base);
	default:
		return global_transfer(wave, transfer, lanes);
	}
}

void execute_vector_memory(struct wave *wave, const struct instruction *instruction)
{
	uint64_t lanes = active_lanes(wave);
	if (!lanes)
		return;
	struct transfer transfer;
	transfer.details = &instruction->memory;
	read_data(wave, instruction, 0, lanes, &transfer);
	if (carry_out(wave, instruction, lanes, &transfer))
		write_result(wave, instruction, 0, lanes, &transfer);
}

void execute_lds(struct wave *wave, const struct instruction *instruction)
{
	uint64_t lanes = active_lanes(wave);
	unsigned parts = instruction->memory.has_two_addresses ? 2 : 1;
	struct transfer transfers[2];
	for (unsigned part = 0; part < parts; part++) {
		struct transfer *transfer = &transfers[part];
		transfer->details = &instruction->memory;
		set_addresses(wave, instruction, lanes, instruction->memory.offsets[part], transfer);
		read_data(wave, instruction, part, lanes, transfer);
		if (!lds_transfer(wave, transfer, lanes))
			return;
	}
	for (unsigned part = 0; part < parts; part++)
		write_result(wave, instruction, part, lanes, &transfers[part]);
}

static void scalar_atomic(struct wave *wave, const struct instruction *instruction, uint64_t address)
{
	struct transfer transfer;
	transfer.details = &instruction->memory;
	transfer.addresses[0] = address;
	read_atomic_operands(wave, instruction, lane_bit(0), &transfer);
	if (global_atomic(wave, &transfer, 0) && instruction->memory.returns)
		memcpy(&wave->sgprs[instruction->result.index], transfer.data[0], instruction->memory.bytes);
}

void execute_scalar_memory(struct wave *wave, const struct instruction *instruction)
{
	const struct memory_details *details = &instruction->memory;
	uint64_t address = read_scalar(wave, &instruction->sources[MEMORY_BASE]) +
	                   read_scalar(wave, &instruction->sources[MEMORY_ADDRESS]) + details->offsets[0];
	address &= ~(uint64_t)(sizeof(uint32_t) - 1);
	if (!check_address(wave, details, address))
		return;
	if (details->action == ACTION_ATOMIC) {
		scalar_atomic(wave, instruction, address);
		return;
	}
	struct isa_access access = { .path = details->is_coherent ? ISA_PATH_SCALAR_COHERENT : ISA_PATH_SCALAR,
		                     .bytes = details->bytes,
		                     .lanes = lane_bit(0),
		                     .addresses = &address,
		                     .data = &wave->sgprs[instruction->result.index],
		                     .data_stride = details->bytes,
		                     .pc = wave->pc };
	bus_access(wave, details->action, &access);
}
