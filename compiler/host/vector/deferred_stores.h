#pragma once

#include "compiler/host/kernel/divergence.h"

/* A loop that keeps a sum in memory stores it in every turn, since one of its other pointers might lead there too.
 * That is slow if the lanes' sums are scattered. This checks the pointers before the loop, and where they are apart
 * stores only the last value. True if it has, and the function must then go through CFG_PASSES and be analysed again.
 */
bool defer_scattered_stores(const struct divergence *divergence);
