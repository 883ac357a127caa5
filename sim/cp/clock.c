#include "sim/cp/clock.h"

#include "sim/session.h"
#include "util/clock.h"

#define FIRST_ORIGIN UINT64_C(0x3c5a00000000)
#define DRIFT_DIVISOR 20000
#define FIRST_STAMP_LAG (UINT64_C(11850) * GPU_CLOCK_KHZ)
#define STAMP_LAG_PER_RESTART (UINT64_C(700) * GPU_CLOCK_KHZ)

static uint64_t ticks_since_boot(void)
{
	uint64_t ticks = clock_read_ns(CLOCK_MONOTONIC_RAW) / (NS_PER_MS / GPU_CLOCK_KHZ);
	return ticks + ticks / DRIFT_DIVISOR;
}

void gpu_clock_init(struct gpu_clock *clock)
{
	clock->origin = FIRST_ORIGIN;
	clock->stamp_lag = session.chip->version >= 110500 ? FIRST_STAMP_LAG : 0;
}

void gpu_clock_restart(struct gpu_clock *clock)
{
	if (clock->stamp_lag)
		clock->stamp_lag += STAMP_LAG_PER_RESTART;
	clock->origin = clock->stamp_lag + 1 - ticks_since_boot();
}

uint64_t gpu_clock_read(const struct gpu_clock *clock)
{
	uint64_t origin = clock->origin;
	return origin + ticks_since_boot();
}

uint64_t gpu_clock_stamp(const struct gpu_clock *clock)
{
	return gpu_clock_read(clock) - clock->stamp_lag;
}
