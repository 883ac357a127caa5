#include "runtime/agents/cpu/lookout.h"

#include <string.h>

#include "runtime/queues/queue.h"

/* All signals get a look about once a millisecond, and after a pause as long as this many looks. */
#define ALL_INTERVAL_TICKS 3000000
#define LONG_PAUSE_IN_LOOKS 100

/* A slower loop has room for a system call in the spread of its own times. */
#define SLOWEST_PACE_IN_LOOKS 3
#define PACE_GROWTH_DIVISOR 16

struct comparison {
	struct lookout *lookout;
	const struct job *job;
	bool is_repeat;
};

/* Unlike the clock, it is read without waiting for earlier loads. */
static uint64_t ticks_now(void)
{
	return __builtin_ia32_rdtsc();
}

/* Returns whether it was the same already. */
static bool remember(void *memory, const void *value, size_t bytes)
{
	if (!bytes || !memcmp(memory, value, bytes))
		return true;
	memcpy(memory, value, bytes);
	return false;
}

static void compare_with_last(void *argument)
{
	struct comparison *comparison = argument;
	struct lookout *lookout = comparison->lookout;
	const struct job *job = comparison->job;
	const struct host_kernel_descriptor *descriptor = (const void *)job->kernel_object;
	size_t bytes = job->launch.kernarg ? descriptor->kernarg_bytes : 0;
	bool is_repeat = bytes <= sizeof(lookout->kernarg) && remember(lookout->kernarg, job->launch.kernarg, bytes);
	is_repeat &= remember(lookout->grid_size, job->launch.grid_size, sizeof(lookout->grid_size));
	is_repeat &= remember(&lookout->kernel_object, &job->kernel_object, sizeof(job->kernel_object));
	comparison->is_repeat = is_repeat;
}

/* Under the guard, since the packet's address of its arguments may be wild. */
static bool repeats_last(struct lookout *lookout, struct runner *runner, const struct job *job)
{
	struct comparison comparison = { lookout, job, false };
	guard_call(&runner->guard, &job->stop, compare_with_last, &comparison);
	return comparison.is_repeat;
}

static bool keeps_pace(struct lookout *lookout, uint64_t period)
{
	uint64_t pace = lookout->pace_ticks;
	lookout->pace_ticks =
	        MIN(MIN(period, SLOWEST_PACE_IN_LOOKS * lookout->look_ticks), pace + pace / PACE_GROWTH_DIVISOR + 1);
	return period < pace + lookout->look_ticks / 2;
}

/* A producer may reserve many slots long before it fills them, so the last of them must be filled too. */
static void cover_submitted(struct lookout *lookout, const amd_queue_t *queue, uint64_t index)
{
	/* Acquire, paired with the producer's change of the index, so that the look comes after that. */
	uint64_t end = atomic_load_explicit(write_index_of(queue), memory_order_acquire);
	if (end > index && packet_type(packet_at(&queue->hsa_queue, end - 1)) != HSA_PACKET_TYPE_INVALID)
		atomic_store_explicit(&lookout->covered_index, end, memory_order_relaxed); /* it orders nothing */
}

static void look_at_memory_faults(struct lookout *lookout)
{
	uint64_t start = ticks_now();
	if (!guard_holds_memory_faults())
		guard_claim_signals();
	uint64_t elapsed = ticks_now() - start;
	if (!lookout->look_ticks || elapsed < lookout->look_ticks)
		lookout->look_ticks = elapsed;
}

void lookout_before_kernel(struct lookout *lookout, struct runner *runner, struct job *job)
{
	const amd_queue_t *queue = job->owner->shared;
	uint64_t index =
	        atomic_load_explicit(read_index_of(queue), memory_order_relaxed); /* it is this thread's turn */
	uint64_t now = ticks_now(), period = now - lookout->last_dispatch;
	lookout->last_dispatch = now;
	bool all_are_due = now - lookout->last_look_at_all > ALL_INTERVAL_TICKS ||
	                   (lookout->look_ticks && period > LONG_PAUSE_IN_LOOKS * lookout->look_ticks);
	bool is_in_pace = keeps_pace(lookout, period);
	if (index < lookout->covered_index || (is_in_pace && repeats_last(lookout, runner, job) && !all_are_due))
		return;
	cover_submitted(lookout, queue, index);
	if (all_are_due) {
		guard_claim_signals();
		lookout->last_look_at_all = now;
	} else {
		look_at_memory_faults(lookout);
	}
	lookout->last_dispatch = ticks_now();
}
