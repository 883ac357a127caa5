/* What a scenario works with, inside its own process. Whatever goes wrong fails the scenario and ends the process, so
 * nothing here returns an error, and what is set up before the first round is never freed. */
#pragma once

#include <pthread.h>
#include <stdatomic.h>
#include <tandem/channel.h>

#include "tools/rig/scenario.h"
#include "tools/rig/subject.h"
#include "util/clock.h"
#include "util/macros.h"
#include "util/random.h"

#define LONGEST_PATIENCE_NS (30 * NS_PER_S)
#define MESSAGE_BYTES 320

struct failure {
	char during[MESSAGE_BYTES], expected[MESSAGE_BYTES], seen[MESSAGE_BYTES];
};

struct latency {
	uint32_t samples; /* 0 if nothing was measured */
	double median_ns, p99_ns;
};

/* Shared with the supervising process, which reads the last two once the scenario's processes have ended. */
struct progress {
	_Atomic uint64_t rounds; /* completed */
	_Atomic uint64_t round;  /* the number of the latest that has begun, from 1; 0 while setting up */
	atomic_bool stop, failed, finished;
	struct failure failure;
	struct latency latency;
};

struct rig {
	struct subject *subject;
	uint64_t seed;
	uint64_t rounds_left_out, last_round; /* at the start; 0 for no last one */
	uint64_t patience_ns;                 /* how long the host waits for what must happen */
	bool bounds_kernels;                  /* a kernel that waits gives up by itself */

	struct progress *progress;
	struct random random; /* depends only on the seed and the number of the round */

	/* After rig_open(). */
	cl_device_id device;
	cl_context context;
	cl_command_queue queue;
	cl_program program;
	char driver_message[MESSAGE_BYTES]; /* the context's last, which a failure quotes */

	/* A failure sets `go` to its highest value and cancels `channel`, so that no kernel is left spinning. Each
	 * round starts with `go` at 0. It exists where the device has SVM atomics. */
	atomic_uint *go;
	tandem_channel *channel;
};

/* True at least once, and then until the scenario's time or rounds are up. A round can run without those before it, so
 * what it chooses must depend neither on them nor on timing. */
bool rig_next_round(struct rig *rig);

/* What `rig->random` is at the start of a round, for a choice that lasts for several. */
struct random rig_random_of_round(const struct rig *rig, uint64_t round);

/* From `lowest` to `highest`, both included. For the scenario's main thread. */
uint32_t rig_pick(struct rig *rig, uint32_t lowest, uint32_t highest);
#define PICK_FROM(rig, array) ((array)[rig_pick(rig, 0, ARRAY_SIZE(array) - 1)])

/* 0 half of the time, and else from 1 to `highest`. A product of two picks would leave their order to the compiler. */
uint32_t rig_pick_or_zero(struct rig *rig, uint32_t highest);

/* Says what is under way, for the report of a failure, crash or hang. */
void rig_describe(struct rig *rig, const char *format, ...) PRINTF_LIKE(2, 3);

_Noreturn void rig_fail(struct rig *rig, const char *expected, const char *seen_format, ...) PRINTF_LIKE(3, 4);

/* The format names the thing whose value it is. */
void rig_expect(struct rig *rig, int64_t seen, int64_t expected, const char *format, ...) PRINTF_LIKE(4, 5);
void rig_expect_status(struct rig *rig, tandem_status seen, tandem_status expected, const char *what);

/* Waits until a counter has reached `value`, and acquires it. */
void rig_await(struct rig *rig, atomic_uint *counter, uint32_t value, const char *what);

/* How often a kernel may poll with poll_again(), and its timeout for a call of tandem/channel.h. */
uint64_t rig_kernel_polls(const struct rig *rig);
uint64_t rig_kernel_timeout(const struct rig *rig);

/* Zeroed host memory. */
void *rig_allocate(struct rig *rig, size_t bytes);

pthread_t rig_start_thread(struct rig *rig, void *(*run)(void *), void *argument);

/* The child does not outlive the scenario. `expected_status` is as waitpid() gives it. */
pid_t rig_fork(struct rig *rig);
void rig_expect_end(struct rig *rig, pid_t pid, int expected_status);

/* Waits for a random time below `limit_ns`, in which every order of magnitude is as likely. */
void dawdle(struct random *random, uint64_t limit_ns);

/* How a process ended, such as "it was ended by signal 9 (Killed)". */
void describe_wait_status(int status, char text[MESSAGE_BYTES]);
