/* Data-parallel primitives: modifiers that make a vector instruction take its first source from another lane. */
#pragma once

#include "sim/isa/decode.h"

#define ROW_LANES 16

/* Says whether the instruction has any. */
bool decode_dpp(struct decoder *decoder, struct dpp *dpp);

/* Fills the row `out` from `in`, and returns the lanes that are to be written. */
uint64_t dpp_gather(const struct dpp *dpp, const uint32_t *in, uint64_t active, uint32_t *out);
