/* A trial is one row of the benchmark on one driver. It runs in a process of its own, so that drivers cannot disturb
 * each other and a crash is only a result. The trials of a row take turns, one round each. */
#pragma once

#include <stdatomic.h>
#include <sys/types.h>

#include "tools/bench/drivers.h"
#include "util/clock.h"
#include "util/macros.h"

#define TRIAL_MAX_SAMPLES 4096 /* in one round */
#define TRIAL_MESSAGE_BYTES 256
#define TRIAL_WAIT_NS (60 * NS_PER_S)

/* What a trial sends after each round. */
struct round {
	char failure[TRIAL_MESSAGE_BYTES]; /* empty if all is well */
	double build_ns;                   /* of a program */
	uint32_t sample_count;
	double samples[TRIAL_MAX_SAMPLES];
};

/* The trial's own side. The process ends with the trial, so a trial frees nothing. */
struct trial {
	const struct driver *driver;
	cl_device_type device_type;
	const void *parameter;
	int socket;
	int output; /* a file for a program's results */
	struct round round;
};

/* Sets up, and then measures and checks for as long as trial_next_round() says so. */
typedef void trial_fn(struct trial *trial);

bool trial_next_round(struct trial *trial);
void trial_record(struct trial *trial, double sample);
/* Records the time since `start_ns`, divided by `count`. */
void trial_record_each(struct trial *trial, uint64_t start_ns, size_t count);
void trial_await_count(struct trial *trial, const atomic_size_t *count, size_t wanted, const char *noun);
_Noreturn void trial_fail(struct trial *trial, const char *format, ...) PRINTF_LIKE(2, 3);

/* A new temporary folder, by its absolute path. */
void trial_make_folder(struct trial *trial, char folder[PATH_MAX]);

/* The command's side. */
struct trial_process {
	pid_t pid;
	int socket;
};

/* Each returns once the trial waits for its next turn. On failure `round` says why. */
bool trial_start(struct trial_process *process, trial_fn *run, const struct trial *setup, struct round *round);
bool trial_run_round(struct trial_process *process, struct round *round);

void trial_stop(struct trial_process *process);
