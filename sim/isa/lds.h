#pragma once

#include "sim/isa/memory.h"

/* Stops the wave and returns false if a lane is out of bounds. */
bool lds_transfer(struct wave *wave, struct transfer *transfer, uint64_t lanes);
