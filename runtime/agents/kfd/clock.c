#include "runtime/agents/kfd/clock.h"

#include <string.h>

#include "runtime/agents/kfd/kfd.h"
#include "util/clock.h"

static int take_reading(struct gpu *gpu)
{
	struct gpu_clock *clock = &gpu->clock;
	struct kfd_ioctl_get_clock_counters_args counters = { .gpu_id = gpu->id };
	int error = kfd_ioctl_insist(gpu->kfd->fd, AMDKFD_IOC_GET_CLOCK_COUNTERS, &counters);
	if (error)
		return error;

	if (clock->count && counters.gpu_clock_counter < clock->readings[clock->count - 1].ticks)
		clock->count = 0; /* the GPU's clock restarts after a suspend */
	if (clock->count == CLOCK_READINGS) {
		clock->count--;
		memmove(&clock->readings[1], &clock->readings[2], (clock->count - 1) * sizeof(*clock->readings));
	}
	clock->readings[clock->count++] =
	        (struct clock_reading){ counters.gpu_clock_counter, counters.system_clock_counter };
	return 0;
}

hsa_status_t gpu_clock_start(struct agent *agent)
{
	struct gpu *gpu = gpu_of(agent);
	pthread_mutex_lock(&gpu->clock.lock);
	gpu->clock.count = 0;
	int error = take_reading(gpu);
	pthread_mutex_unlock(&gpu->clock.lock);
	if (error)
		return fail(HSA_STATUS_ERROR, "KFD cannot read the GPU's clock: %s", strerror(-error));
	return HSA_STATUS_SUCCESS;
}

static uint64_t interpolate(const struct gpu_clock *clock, uint64_t ticks)
{
	const struct clock_reading *after = &clock->readings[clock->count - 1];
	while (after > clock->readings && after[-1].ticks >= ticks)
		after--;
	if (after == clock->readings || ticks >= after->ticks)
		return after->ns;
	const struct clock_reading *before = after - 1;
	unsigned __int128 scaled = (unsigned __int128)(ticks - before->ticks) * (after->ns - before->ns);
	return before->ns + (uint64_t)(scaled / (after->ticks - before->ticks));
}

uint64_t gpu_clock_ticks_to_ns(struct agent *agent, uint64_t ticks)
{
	struct gpu *gpu = gpu_of(agent);
	struct gpu_clock *clock = &gpu->clock;
	if (!ticks)
		return 0; /* never stamped */
	pthread_mutex_lock(&clock->lock);
	bool covered = (clock->count && ticks <= clock->readings[clock->count - 1].ticks) || take_reading(gpu) == 0;
	uint64_t ns = covered ? interpolate(clock, ticks) : clock_read_ns(CLOCK_BOOTTIME);
	pthread_mutex_unlock(&clock->lock);
	return ns;
}
