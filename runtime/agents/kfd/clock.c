#include "runtime/agents/kfd/clock.h"

#include <inttypes.h>
#include <string.h>

#include "runtime/agents/kfd/service.h"
#include "runtime/core/runtime.h"

/* No suspend is shorter. */
#define TRUSTED_NS ((int64_t)NS_PER_MS)
/* Clocks that part by more than this share of the time, and this much, have not merely drifted. */
#define DRIFT_DIVISOR 64
#define DRIFT_SLACK_NS (100 * (int64_t)NS_PER_US)
#define RATE_MEASURING_NS ((int64_t)NS_PER_MS)
#define READINGS_TO_CHOOSE_FROM 3
#define OFFSET_ROUNDS 8
#define RUN_ATTEMPTS 3

/* The counter had this value at some time between the two. */
struct reading {
	int64_t ticks, earliest_ns, latest_ns;
};

static bool read_counter(const struct gpu *gpu, struct reading *reading)
{
	struct kfd_ioctl_get_clock_counters_args counters = { .gpu_id = gpu->id };
	int64_t before_ns = (int64_t)system_time_ns();
	int error = kfd_ioctl_insist(gpu->kfd->fd, AMDKFD_IOC_GET_CLOCK_COUNTERS, &counters);
	*reading = (struct reading){ (int64_t)counters.gpu_clock_counter, before_ns, (int64_t)system_time_ns() };
	return !error;
}

static bool read_counter_closely(const struct gpu *gpu, struct reading *best)
{
	for (int i = 0; i < READINGS_TO_CHOOSE_FROM; i++) {
		struct reading next;
		if (!read_counter(gpu, &next))
			return false;
		if (i == 0 || next.latest_ns - next.earliest_ns < best->latest_ns - best->earliest_ns)
			*best = next;
	}
	return true;
}

static int64_t scale(int64_t value, int64_t numerator, int64_t denominator)
{
	__int128 scaled = denominator ? (__int128)value * numerator / denominator : 0;
	return (int64_t)MAX(MIN(scaled, INT64_MAX / 2), INT64_MIN / 2);
}

static int64_t duration_ns(uint64_t ticks_per_second, int64_t ticks)
{
	return scale(ticks, NS_PER_S, (int64_t)ticks_per_second);
}

/* A barrier's stamps lie between the readings around it, which bounds the offset. Of an offset other than 0 the upper
 * bound is taken: times are then a little early, and never in the future. */
static hsa_status_t find_offset(struct gpu *gpu, int64_t *offset)
{
	int64_t lowest = INT64_MIN, highest = INT64_MAX;
	for (int round = 0; round < OFFSET_ROUNDS; round++) {
		const amd_signal_t *signal = &gpu->service.queue->page->completion_signal;
		struct reading before, after;
		bool was_read = read_counter(gpu, &before);
		hsa_status_t status = service_run_barrier(gpu, HSA_FENCE_SCOPE_NONE, "stamp a packet");
		if (status != HSA_STATUS_SUCCESS || !was_read || !read_counter(gpu, &after) || !signal->end_ts)
			return status;
		lowest = MAX(lowest, (int64_t)signal->end_ts - after.ticks);
		highest = MIN(highest, (int64_t)signal->end_ts - before.ticks);
		*offset = lowest <= 0 && highest >= 0 ? 0 : highest;
		if (*offset == 0)
			break;
	}
	return HSA_STATUS_SUCCESS;
}

/* DRM's figure is the more exact, if it is this counter's at all. */
static uint64_t choose_rate(const struct gpu *gpu, struct reading first, struct reading last)
{
	uint64_t stated = gpu->agent.properties.ticks_per_second;
	int64_t ticks = last.ticks - first.ticks, ns = duration_ns(stated, ticks);
	if (stated && ns + ns / DRIFT_DIVISOR >= last.earliest_ns - first.latest_ns &&
	    ns - ns / DRIFT_DIVISOR <= last.latest_ns - first.earliest_ns)
		return stated;
	return (uint64_t)scale(ticks, NS_PER_S, last.latest_ns - first.latest_ns);
}

/* The run keeps its offset if the GPU cannot be asked. False if the counter cannot be read, or restarts meanwhile. */
static bool measure_run(struct gpu *gpu, struct clock_run *run, struct reading *last)
{
	struct reading first;
	if (!read_counter_closely(gpu, &first))
		return false;
	if (service_begin(gpu) == HSA_STATUS_SUCCESS)
		service_end(gpu, find_offset(gpu, &run->stamp_offset));
	for (int64_t left_ns; (left_ns = first.latest_ns + RATE_MEASURING_NS - (int64_t)system_time_ns()) > 0;)
		sleep_ns((uint64_t)left_ns);
	if (!read_counter_closely(gpu, last) || last->ticks <= first.ticks)
		return false;
	run->ticks_per_second = choose_rate(gpu, first, *last);
	run->points[0] = (struct clock_point){ last->ticks + run->stamp_offset, last->earliest_ns };
	run->count = 1;
	return true;
}

static int64_t convert(const struct clock_run *run, int64_t stamp)
{
	const struct clock_point *after = &run->points[run->count - 1];
	while (after > run->points && after[-1].stamp >= stamp)
		after--;
	if (after == run->points || stamp >= after->stamp)
		return after->ns + duration_ns(run->ticks_per_second, stamp - after->stamp);
	const struct clock_point *before = after - 1;
	return before->ns + scale(stamp - before->stamp, after->ns - before->ns, after->stamp - before->stamp);
}

static struct clock_point last_point(const struct clock_run *run)
{
	return run->count ? run->points[run->count - 1] : (struct clock_point){ 0 };
}

static void add_point(struct clock_run *run, struct clock_point point)
{
	if (run->count == CLOCK_POINTS) {
		run->count--;
		memmove(&run->points[1], &run->points[2], (run->count - 1) * sizeof(*run->points));
	}
	run->points[run->count++] = point;
}

/* Needs the lock. False if the reading is of a new run. It becomes a point only if `wanted_stamp` needs one. */
static bool continue_run(struct gpu_clock *clock, struct reading reading, int64_t wanted_stamp)
{
	struct clock_run *run = &clock->current;
	if (!run->count)
		return false;
	struct clock_point last = last_point(run);
	int64_t stamp = reading.ticks + run->stamp_offset, expected_ns = convert(run, stamp);
	int64_t ns = MIN(MAX(expected_ns, reading.earliest_ns), reading.latest_ns);
	if (imaxabs(ns - expected_ns) > DRIFT_SLACK_NS + imaxabs(ns - last.ns) / DRIFT_DIVISOR)
		return reading.earliest_ns < clock->checked_ns; /* another thread may have begun a later run */
	clock->checked_ns = MAX(clock->checked_ns, reading.earliest_ns);
	if (wanted_stamp > last.stamp && stamp > last.stamp)
		add_point(run, (struct clock_point){ stamp, MAX(ns, last.ns) });
	return true;
}

static void begin_run(struct gpu *gpu, struct clock_run run)
{
	struct gpu_clock *clock = &gpu->clock;
	struct reading reading;
	for (int attempt = 1; !measure_run(gpu, &run, &reading); attempt++)
		if (attempt == RUN_ATTEMPTS)
			return;
	pthread_mutex_lock(&clock->lock);
	if (!continue_run(clock, reading, INT64_MAX)) {
		clock->previous = clock->current;
		clock->current = run;
		clock->checked_ns = reading.earliest_ns;
	}
	pthread_mutex_unlock(&clock->lock);
}

static void catch_up(struct gpu *gpu, int64_t stamp)
{
	struct gpu_clock *clock = &gpu->clock;
	pthread_mutex_lock(&clock->lock);
	bool is_current = stamp <= last_point(&clock->current).stamp &&
	                  (int64_t)system_time_ns() - clock->checked_ns < TRUSTED_NS;
	pthread_mutex_unlock(&clock->lock);
	struct reading reading;
	if (is_current || !read_counter(gpu, &reading))
		return;

	pthread_mutex_lock(&clock->lock);
	bool continues = continue_run(clock, reading, stamp);
	int64_t old_offset = clock->current.stamp_offset;
	pthread_mutex_unlock(&clock->lock);
	if (!continues)
		begin_run(gpu, (struct clock_run){ .stamp_offset = old_offset });
}

void gpu_clock_prepare(struct gpu *gpu)
{
	catch_up(gpu, 0);
}

/* The latest run during which the stamp can have been taken, or NULL. */
static const struct clock_run *run_of(const struct gpu_clock *clock, int64_t stamp, int64_t now_ns)
{
	const struct clock_run *current = &clock->current, *previous = &clock->previous;
	int64_t ns = current->count ? convert(current, stamp) : 0;
	if (ns > last_point(previous).ns && ns <= now_ns)
		return current;
	ns = previous->count ? convert(previous, stamp) : 0;
	return ns > 0 && ns <= current->points[0].ns ? previous : NULL;
}

/* A dispatch that fits no known run keeps its duration, and ends now. */
struct interval gpu_clock_ticks_to_ns(struct agent *agent, struct interval ticks)
{
	struct gpu *gpu = gpu_of(agent);
	struct gpu_clock *clock = &gpu->clock;
	if (!ticks.end)
		return (struct interval){ 0 }; /* never stamped */
	int64_t start = (int64_t)MIN(ticks.start, INT64_MAX / 2), end = (int64_t)MIN(ticks.end, INT64_MAX / 2);
	catch_up(gpu, end);

	pthread_mutex_lock(&clock->lock);
	int64_t now_ns = (int64_t)system_time_ns();
	const struct clock_run *run = run_of(clock, end, now_ns);
	int64_t end_ns = run ? convert(run, end) : now_ns;
	if (start > end) /* the counter has restarted in between */
		run = run_of(clock, start, end_ns);
	int64_t start_ns =
	        run ? convert(run, start) : end_ns - duration_ns(clock->current.ticks_per_second, end - start);
	pthread_mutex_unlock(&clock->lock);
	return (struct interval){ (uint64_t)MIN(MAX(start_ns, 0), end_ns), (uint64_t)end_ns };
}
