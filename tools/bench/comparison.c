#include "tools/bench/comparison.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "util/blob.h"
#include "util/clock.h"
#include "util/percentile.h"

/* Between turns, so that the last driver's threads have stopped spinning. */
#define SETTLE_NS (10 * NS_PER_MS)

/* Of the smaller of two results, or of 1. Two steps of an 8-bit pixel are within it. */
#define TOLERANCE 0.01F

struct lane {
	struct contender *contender;
	struct trial_process process;
	int output;
	double build_ns[MAX_ROUNDS];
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
		.output = lane->output = row->build ? memfd_create("results", MFD_CLOEXEC) : -1,
	};
	struct round round;
	bool warmed_up = trial_start(&lane->process, driver ? row->run : row->baseline.run, &setup, &round) &&
	                 (row->build || trial_run_round(&lane->process, &round));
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
	lane->build_ns[round_index] = round.build_ns;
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

static struct blob take_results(const struct lane *lane)
{
	struct blob results;
	if (lseek(lane->output, 0, SEEK_SET) || blob_read_fd(lane->output, &results))
		results = (struct blob){ 0 };
	close(lane->output);
	return results;
}

static bool results_agree(struct blob ours, struct blob theirs, char why[TRIAL_MESSAGE_BYTES])
{
	if (ours.size != theirs.size || !ours.size || ours.size % sizeof(float)) {
		snprintf(why, TRIAL_MESSAGE_BYTES, "%zu bytes of results are no match for %zu", ours.size, theirs.size);
		return false;
	}
	const float *a = ours.data, *b = theirs.data;
	for (size_t i = 0; i < ours.size / sizeof(float); i++) {
		float scale = fmaxf(1, fminf(fabsf(a[i]), fabsf(b[i])));
		if (a[i] == b[i] || fabsf(a[i] - b[i]) <= TOLERANCE * scale || (isnan(a[i]) && isnan(b[i])))
			continue;
		snprintf(why, TRIAL_MESSAGE_BYTES, "result %zu is %g, where another driver has %g", i, a[i], b[i]);
		return false;
	}
	return true;
}

/* Tandem is wrong unless another driver agrees with it, or there is none. If one does, those are wrong that do not. */
static void check_results(const struct lane *lanes, size_t count)
{
	struct blob results[MAX_DRIVERS];
	for (size_t i = 0; i < count; i++)
		results[i] = take_results(&lanes[i]);
	char *failure = lanes[0].contender->failure, why[TRIAL_MESSAGE_BYTES] = "";
	bool is_confirmed = false;
	for (size_t i = 1; i < count && !failure[0]; i++)
		is_confirmed |= !lanes[i].contender->failure[0] && results_agree(results[0], results[i], why);
	if (!is_confirmed && !failure[0])
		memcpy(failure, why, sizeof(why));
	for (size_t i = 0; i < count; i++)
		if (is_confirmed && !lanes[i].contender->failure[0])
			results_agree(results[i], results[0], lanes[i].contender->failure);
	for (size_t i = 0; i < count; i++)
		free(results[i].data);
}

static void compare_builds(struct lane *lanes, const struct comparison *kernels, unsigned rounds,
                           struct comparison *out)
{
	*out = (struct comparison){ .row = kernels->row->build, .contender_count = kernels->contender_count };
	for (size_t i = 0; i < out->contender_count; i++) {
		struct contender *contender = &out->contenders[i];
		*contender = kernels->contenders[i];
		memcpy(contender->round_medians, lanes[i].build_ns, sizeof(lanes[i].build_ns));
		contender->median = median_of(lanes[i].build_ns, rounds);
		contender->p99 = percentile(lanes[i].build_ns, rounds, 99);
	}
	find_rival(out, rounds);
}

size_t compare_row(const struct bench_settings *settings, const struct row *row, struct comparison *out)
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
	if (row->build) {
		check_results(lanes, count);
		compare_builds(lanes, out, settings->rounds, &out[1]);
	}
	find_rival(out, settings->rounds);
	return row->build ? 2 : 1;
}
