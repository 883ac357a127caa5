/* The GPU's counters. They start at another moment than any clock of the CPU, and run 50 ppm fast. */
#pragma once

#include <stdatomic.h>
#include <stdint.h>

struct gpu_clock {
	_Atomic uint64_t origin; /* read without the GPU's lock */
	uint64_t stamp_lag;
};

void gpu_clock_init(struct gpu_clock *clock);
/* As after a suspend. */
void gpu_clock_restart(struct gpu_clock *clock);

/* What the driver reads. */
uint64_t gpu_clock_read(const struct gpu_clock *clock);
/* What the packet processor writes into signals. On gfx11.5 that is another counter, of the same rate. */
uint64_t gpu_clock_stamp(const struct gpu_clock *clock);
