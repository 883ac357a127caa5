/* The start of a region, up to its first effect. There a vector version can still decline its work-items and leave
 * them to another, so it may assume what is mostly true: that guesses hold, and that a comparison such as
 * `get_global_id(0) < n` has the same result in all lanes. */
#pragma once

#include "compiler/host/kernel/divergence.h"

/* Moves what could be assumed into the prologue of `function`, and returns the set of the prologue's instructions. */
struct map *gather_prologue(const struct divergence *divergence, LLVMValueRef function);
