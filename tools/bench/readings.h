/* Making two figures of what the meter has read. */
#pragma once

#include <stddef.h>

#include "tools/bench/meter.h"

struct program_times {
	double build_ns, kernel_ns;
};

/* The first launch of each kind counts as the mean of the later ones, and what it took beyond that as part of the
 * build. The readings are sorted meanwhile. */
struct program_times readings_add_up(struct reading *readings, size_t count);
