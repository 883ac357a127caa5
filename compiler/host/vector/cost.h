/* Rough estimates, which decide whether and how widely a region is vectorised. */
#pragma once

#include "compiler/host/kernel/divergence.h"

struct estimate {
	double time;        /* for one work-item, in simple instructions; a loop counts as several turns */
	double scalar_time; /* the same, if it ran alone */
	unsigned size;      /* of the code, in instructions */
	unsigned registers; /* the most vector registers in use at once, in the innermost loops */
	bool scatters;      /* some lanes use distant addresses */
	bool streams_apart; /* and do so in a loop, where more lanes would evict each other's cache lines */
	bool diverges;      /* some block runs under a mask, or some access has a guard */
};

struct estimate estimate_vector(const struct divergence *divergence);
