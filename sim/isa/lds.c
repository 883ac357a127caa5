/* The local data share. Hardware would read zero and drop writes beyond a group's part of it. */
#include "sim/isa/lds.h"

#include <string.h>

#include "sim/isa/trap.h"

static bool check_offset(struct wave *wave, const struct memory_details *details, uint32_t offset)
{
	const struct isa_group *group = wave->group;
	uint64_t end = (uint64_t)offset + details->bytes;
	if (end > group->lds_bytes) {
		wave_stop(wave, ISA_WAVE_VIOLATION,
		          "it accesses %u bytes at offset %u of LDS, but the packet's group_segment_size is %u",
		          details->bytes, offset, group->dispatch->group_segment_bytes);
		return false;
	}
	if (group->family <= GFX8 && details->space == SPACE_LDS && end > wave->sgprs[REG_M0]) {
		wave_stop(wave, ISA_WAVE_VIOLATION, "it accesses offset %u of LDS, but M0 limits it to %u bytes",
		          offset, wave->sgprs[REG_M0]);
		return false;
	}
	if (details->action == ACTION_ATOMIC && (offset & (details->bytes - 1))) {
		raise_exception(wave, EXCEPTION_MEMORY_VIOLATION, "atomic on the misaligned offset %u of LDS", offset);
		return false;
	}
	return true;
}

/* A constant size spares the commonest case a call. */
static inline void copy(void *to, const void *from, uint32_t bytes)
{
	if (bytes == sizeof(uint32_t))
		memcpy(to, from, sizeof(uint32_t));
	else
		memcpy(to, from, bytes);
}

bool lds_transfer(struct wave *wave, struct transfer *transfer, uint64_t lanes)
{
	const struct memory_details *details = transfer->details;
	for_each_lane (lane, lanes) {
		uint32_t offset = (uint32_t)transfer->addresses[lane];
		if (!check_offset(wave, details, offset))
			return false;
		uint8_t *place = wave->group->lds + offset;
		if (details->action == ACTION_LOAD)
			copy(transfer->data[lane], place, details->bytes);
		else if (details->action == ACTION_STORE)
			copy(place, transfer->data[lane], details->bytes);
		else
			transfer_apply_atomic(transfer, lane, place);
	}
	return true;
}
