/* Private memory. A wave has a slot in its queue's scratch, within which the lanes' dwords are interleaved. */
#pragma once

#include "sim/isa/memory.h"

/* Gives the wave its slot. The packet processor has checked the queue's fields. False if out of memory. */
bool scratch_assign(struct wave *wave, uint32_t slot);

/* The queue's resource descriptor, as the packet processor hands it to this wave. */
void scratch_resource_for_wave(const struct wave *wave, uint32_t resource[4]);

/* These find the slot as the kernel does: through FLAT_SCRATCH, or through a resource descriptor. They stop the wave
 * and return false if that leads outside it. */
bool flat_scratch_transfer(struct wave *wave, struct transfer *transfer, uint64_t lanes);
bool buffer_scratch_transfer(struct wave *wave, struct transfer *transfer, uint64_t lanes, const uint32_t resource[4],
                             uint32_t wave_offset);
