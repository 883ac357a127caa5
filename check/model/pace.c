#include "check/model/pace.h"

#include <sched.h>

#include "check/model/atomic.h"
#include "check/model/lock.h"
#include "util/clock.h"

#define YIELDS_BEFORE_NAPS 20
#define NAP_NS (50 * NS_PER_US)
#define START_NS NS_PER_S
#define HEAD_START_NS (200 * NS_PER_MS)
#define LAST_RUN_NS (2 * NS_PER_S)
#define KERNELS_ANSWER_NS (200 * NS_PER_MS)
#define HOSTS_ANSWER_NS (30 * NS_PER_MS) /* it may be asleep, and be woken only after the store */

static _Atomic unsigned waiting_kernels; /* for a partner */

/* False if the time ran out. */
static bool wait_while(bool (*holds)(const void *subject), const void *subject, uint64_t ns)
{
	uint64_t end = deadline_after_ns(ns);
	model_lock();
	for (unsigned looks = 0; holds(subject) && clock_now_ns() < end; looks++) {
		model_unlock();
		if (looks < YIELDS_BEFORE_NAPS)
			sched_yield();
		else
			sleep_ns(NAP_NS);
		model_lock();
	}
	bool has_ended = !holds(subject);
	model_unlock();
	return has_ended;
}

/* A kernel without hooks may hold it up for ever. */
static bool is_about_to_start(const void *command)
{
	return ((const struct command *)command)->state == COMMAND_READY && !has_unseen_kernels;
}

static bool works_alone(const void *subject)
{
	const struct command *command = subject;
	return command->state == COMMAND_RUNNING && !command->is_stalled && !waiting_kernels;
}

void pace_await_launch(const struct command *command)
{
	wait_while(is_about_to_start, command, START_NS);
	wait_while(works_alone, command, HEAD_START_NS);
}

static bool any_is_working(const void *unused)
{
	(void)unused;
	return commands_under_way > commands_stalled;
}

void pace_await_all(void)
{
	wait_while(any_is_working, NULL, LAST_RUN_NS);
}

static bool is_unanswered(const void *subject)
{
	const struct access *store = subject;
	return atomic_last_agent(store->address) == store->record.agent &&
	       (is_in_kernel(store->record.agent) || commands_under_way);
}

void pace_await_partner(const struct access *store)
{
	waiting_kernels += is_in_kernel(store->record.agent);
	bool was_answered = wait_while(is_unanswered, store,
	                               is_in_kernel(store->record.agent) ? HOSTS_ANSWER_NS : KERNELS_ANSWER_NS);
	waiting_kernels -= is_in_kernel(store->record.agent);
	if (was_answered)
		return;
	model_lock();
	sites[store->record.site].paced_stores = PACED_STORES;
	model_unlock();
}
