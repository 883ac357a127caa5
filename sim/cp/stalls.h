/* After a long time in which nothing has happened, warns of each deadlock that this could be. */
#pragma once

#include "sim/cp/gpu.h"
#include "util/clock.h"

#define STUCK_NS (3 * NS_PER_S)

/* For when the waves have made no progress for STUCK_NS. */
void stalls_explain(struct gpu *gpu);
/* A packet may be written at any time, so an idle GPU calls this again and again. */
void stalls_watch_doorbells(struct gpu *gpu, uint64_t now_ns);
