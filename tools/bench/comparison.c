#include "tools/bench/comparison.h"

#include <stdio.h>
#include <string.h>

#include "util/clock.h"
#include "util/percentile.h"

/* Between turns, so that the last driver's threads have stopped spinning. */
#define SETTLE_NS (10 * NS_PER_MS)

struct lane {
	struct contender *contender;
	struct trial_process process;
	double samples[MAX_ROUNDS * TRIAL_MAX_SAMPLES];
	size_t sample_count;
};

static double median_of(double *values, size_t count)
{
	sort_doubles(values, count);
	return percentile(values, count, 50);
}

static void start_lane(struct lane *lane, const struct bench_settings *settings, const struct row *row)
{
	const struct driver *driver = lane->contender->driver;
	struct trial setup = {
		.driver = driver ? driver : &settings->drivers.list[0],
		.device_type = settings->device_type,
		.parameter = driver ? row->parameter : row->baseline.parameter,
	};
	struct round round;
	bool warmed_up = trial_start(&lane->process, driver ? row->run : row->baseline.run, &setup, &round) &&
	                 trial_run_round(&lane->process, &round);
	if (!warmed_up)
		memcpy(lane->contender->failure, round.failure, sizeof(round.failure));
	lane->sample_count = 0;
}

static void take_turn(struct lane *lane, unsigned round_index)
{
	if (lane->contender->failure[0])
		return;
	sleep_ns(SETTLE_NS);
	struct round round;
	if (!trial_run_round(&lane->process, &round)) {
		memcpy(lane->contender->failure, round.failure, sizeof(round.failure));
		return;
	}
	lane->contender->round_medians[round_index] = median_of(round.samples, round.sample_count);
	memcpy(lane->samples + lane->sample_count, round.samples, round.sample_count * sizeof(double));
	lane->sample_count += round.sample_count;
}

static void finish_lane(struct lane *lane)
{
	trial_stop(&lane->process);
	if (lane->contender->failure[0])
		return;
	lane->contender->median = median_of(lane->samples, lane->sample_count);
	lane->contender->p99 = percentile(lane->samples, lane->sample_count, 99);
}

static void find_rival(struct comparison *comparison, unsigned rounds)
{
	const struct contender *tandem = &comparison->contenders[0];
	if (tandem->failure[0])
		return;
	size_t first = comparison->row->baseline.run ? comparison->contender_count - 1 : 1;
	for (size_t i = first; i < comparison->contender_count; i++) {
		const struct contender *other = &comparison->contenders[i];
		if (!other->failure[0] && (!comparison->rival || other->median < comparison->rival->median))
			comparison->rival = other;
	}
	if (!comparison->rival)
		return;
	double ratios[MAX_ROUNDS];
	for (unsigned round = 0; round < rounds; round++)
		ratios[round] = tandem->round_medians[round] / comparison->rival->round_medians[round];
	comparison->ratio = median_of(ratios, rounds);
}

void compare_row(const struct bench_settings *settings, const struct row *row, struct comparison *out)
{
	static struct lane lanes[MAX_DRIVERS + 1];
	size_t driver_count = row->tandem_only ? 1 : settings->drivers.count;
	size_t count = driver_count + (row->baseline.run != NULL);
	*out = (struct comparison){ .row = row, .contender_count = count };
	for (size_t i = 0; i < count; i++) {
		out->contenders[i].driver = i < driver_count ? &settings->drivers.list[i] : NULL;
		lanes[i].contender = &out->contenders[i];
		start_lane(&lanes[i], settings, row);
	}
	/* Each round starts with another contender, so that none always follows the same one. */
	for (unsigned round = 0; round < settings->rounds; round++)
		for (size_t turn = 0; turn < count; turn++)
			take_turn(&lanes[(round + turn) % count], round);
	for (size_t i = 0; i < count; i++)
		finish_lane(&lanes[i]);
	find_rival(out, settings->rounds);
}
