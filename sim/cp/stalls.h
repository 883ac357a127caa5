/* After a long time in which nothing has happened, warns of each deadlock that this could be. */
#pragma once

#include "sim/cp/gpu.h"

void stalls_explain(struct gpu *gpu);
