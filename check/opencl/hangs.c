/* A thread that looks ten times a second whether anything still moves. When nothing has for three seconds, and every
 * thread and kernel is waiting, it says who waits for what, and ends the process. */
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "check/kernel/launch.h"
#include "check/model/handshake.h"
#include "check/model/report.h"
#include "check/opencl/enqueue.h"
#include "util/clock.h"
#include "util/thread.h"

#define TICK_NS (100 * NS_PER_MS)
#define TICKS_OF_A_HANG 30
/* A loop that sleeps for up to two seconds between its looks still polls. */
#define TICKS_BETWEEN_POLLS 22
#define LEAST_POLLS 3
/* A thread that does more than this between two polls is working. */
#define ACCESSES_PER_POLL 400
#define MOST_LISTED 8

struct verdict {
	const char *summary, *cure;
};

static bool is_unfinished(const struct command *command)
{
	return command && command->state != COMMAND_FINISHED;
}

/* The compiler has moved a plain read out of its loop, which now spins without touching memory. */
static bool spins_on_old_value(struct host_thread *thread)
{
	struct timespec time;
	if (!thread->cpu_clock || thread->accesses != thread->accesses_at_read || !thread->last_read.site ||
	    !sites[thread->last_read.site].has_raced || clock_gettime(thread->cpu_clock, &time))
		return false;
	uint64_t before_ns = thread->seen.cpu_ns;
	thread->seen.cpu_ns = time.tv_sec * NS_PER_S + time.tv_nsec;
	return thread->seen.cpu_ns != before_ns;
}

static bool thread_waits(struct host_thread *thread)
{
	uint64_t polls = thread->polls - thread->seen.polls, accesses = thread->accesses - thread->seen.accesses;
	thread->seen.polls += polls;
	thread->seen.accesses += accesses;
	thread->seen.quiet_ticks = polls ? 0 : thread->seen.quiet_ticks + 1;
	if (thread->wait.sleeps)
		return !thread->wait.command || is_unfinished(thread->wait.command);
	thread->seen.spins = !accesses && !polls && spins_on_old_value(thread);
	if (thread->seen.spins)
		return true;
	return thread->poll_changes == changes && thread->polls_in_a_row >= LEAST_POLLS &&
	       thread->seen.quiet_ticks <= TICKS_BETWEEN_POLLS && accesses <= (polls + 1) * ACCESSES_PER_POLL;
}

static bool launch_waits(struct launch *launch)
{
	launch->quiet_ticks = launch->stall.rounds != launch->seen_rounds ? 0 : launch->quiet_ticks + 1;
	launch->seen_rounds = launch->stall.rounds;
	return launch->stall.is_stalled && launch->stall.poll.time && launch->quiet_ticks <= TICKS_BETWEEN_POLLS;
}

static bool everything_waits(void)
{
	bool all_wait = !has_unseen_kernels && !callback_is_due() && !list_empty(&host_threads);
	unsigned waiting_commands = 0;
	list_for_each (thread, &host_threads, struct host_thread, link) {
		all_wait &= thread_waits(thread);
		waiting_commands += thread->is_in_command;
	}
	list_for_each_safe (launch, &running_launches, struct launch, link) {
		if (is_unfinished(launch->command))
			waiting_commands += launch_waits(launch);
		else
			list_remove(&launch->link); /* it has faulted, or was stopped */
	}
	return all_wait && waiting_commands == commands_under_way;
}

static void report_stall(const struct launch *launch)
{
	const struct stall *stall = &launch->stall;
	report_deed(TAG_ACCESS, stall->poll, "%s that keeps reading %" PRIu64 ",", describe_access(stall->poll),
	            stall->value);
	if (stall->last_store.site)
		report_deed(TAG_NOTE, stall->last_store, "that value was stored");
	if (stall->parked.time)
		report_text(TAG_NOTE, 0, "%s has left that loop, and waits there for the rest of its wave",
		            describe_agent(stall->parked));
	if (stall->lanes_behind)
		report_text(TAG_NOTE, 0, "%u later lanes of its wave cannot go on before it does", stall->lanes_behind);
	if (stall->at_barrier.time)
		report_deed(TAG_NOTE, stall->at_barrier, "a barrier that waits for it, reached");
	if (stall->groups_unstarted)
		report_text(TAG_NOTE, 0, "%" PRIu64 " groups are running, and %" PRIu64 " cannot start before one ends",
		            stall->groups_running, stall->groups_unstarted);
	report_text(TAG_NOTE, launch->command->role.site, "kernel '%s' was enqueued here",
	            launch->command->role.kernel);
	if (!stall->is_local)
		report_memory(allocation_at(stall->address), stall->address);
}

static void report_thread(const struct host_thread *thread)
{
	const struct wait *wait = &thread->wait;
	struct record record = wait->sleeps ? record_of(thread->party, wait->site) : thread->poll;
	if (!wait->sleeps && thread->seen.spins)
		report_deed(TAG_ACCESS, thread->last_read, "a loop that spins after one plain read");
	else if (!wait->sleeps && thread->polled)
		report_deed(TAG_ACCESS, record, "%s that keeps reading %" PRIu64 ",",
		            record.site ? describe_access(record) : "an atomic", thread->polled_value);
	else
		report_deed(TAG_ACCESS, record, "a wait");
	if (!wait->command)
		return;
	const struct command *blocker = command_blocker(wait->command);
	if (blocker->is_user_event)
		report_text(TAG_NOTE, blocker->role.site,
		            "that wait needs a user event that nobody has set, made here");
	else if (blocker->role.kernel)
		report_text(TAG_NOTE, 0, "that wait needs the end of kernel '%s'", blocker->role.kernel);
}

static const struct command *first_behind(const struct command *command)
{
	for (size_t i = 0; i < command->after.count; i++)
		if (command->after.items[i]->role.kernel || command->after.items[i]->touch_count)
			return command->after.items[i];
	return NULL;
}

static bool host_awaits(bool user_event)
{
	list_for_each (thread, &host_threads, struct host_thread, link)
		if (thread->wait.command && command_blocker(thread->wait.command)->is_user_event == user_event)
			return true;
	return false;
}

static bool host_sleeps_unwoken(void)
{
	list_for_each (thread, &host_threads, struct host_thread, link)
		if (thread->wait.sleeps && !thread->wait.command &&
		    !strstr(sites[thread->wait.site].call ?: "", "join"))
			return true;
	return false;
}

static struct verdict judge_launch(const struct launch *launch)
{
	const struct stall *stall = &launch->stall;
	bool host_can_store = !stall->is_local && !allocation_is_cached(allocation_at(stall->address));
	bool is_among_items = !host_can_store || is_in_kernel(stall->last_store.agent);
	if (sites[stall->poll.site].is_ours)
		return host_awaits(false)
		               ? (struct verdict){ "the host waits for a kernel that waits on a channel or flag",
			                           "Close the channel, or set the flag, before waiting for the "
			                           "kernel." }
		               : (struct verdict){ 0 };
	if (stall->parked.time)
		return (struct verdict){ "a work-item waits for a lane of its own wave", CURE_LOCK_IN_WAVE };
	if (launch->has_children && !stall->is_local)
		return (struct verdict){ "a kernel may be waiting for a kernel that it has enqueued",
			                 "A child need not start before its parent ends. Enqueue the rest of the work "
			                 "as a block that waits for the child's event." };
	if (stall->groups_unstarted && is_among_items)
		return (struct verdict){
			"work-groups wait for groups that cannot start",
			"Launch no more groups than `tandem info` says may wait for each other, or split the "
			"kernel in two."
		};
	const struct command *behind = first_behind(launch->command);
	if (behind && behind->role.kernel)
		return (struct verdict){ "a kernel may be waiting for a command that is queued behind it",
			                 "Put commands that must run together into different queues." };
	if ((stall->lanes_behind || stall->at_barrier.time) && is_among_items)
		return (struct verdict){ "a work-item waits for another of its own group",
			                 "Within a group, wait with a barrier and not with a loop." };
	if (host_awaits(false))
		return (struct verdict){ "the host waits for a kernel that waits for a flag",
			                 "Set the flag that ends the kernel before waiting for the kernel." };
	return (struct verdict){ 0 };
}

static struct verdict judge(void)
{
	if (host_awaits(true))
		return (struct verdict){ "a wait needs a user event that nobody sets",
			                 "Call clSetUserEventStatus before the wait, or from another thread." };
	list_for_each (thread, &host_threads, struct host_thread, link)
		if (!thread->wait.sleeps && thread->seen.spins)
			return (struct verdict){ "the compiler has moved a flag's plain read out of its loop",
				                 "Read the flag with an atomic load." };
	list_for_each (launch, &running_launches, struct launch, link)
		if (judge_launch(launch).summary)
			return judge_launch(launch);
	if (host_sleeps_unwoken())
		return (struct verdict){
			"a thread sleeps, and nobody is left to wake it",
			"If the wake-up came first it was lost: read the signal or take the lock first, then "
			"test the condition, and only then sleep."
		};
	return (struct verdict){
		"every thread and kernel waits for another",
		"See which of them was to store the awaited value, and let it do so before it waits."
	};
}

static void report_hang(void)
{
	struct verdict verdict = judge();
	report_begin(TAG_ERROR, "hang", "%s", verdict.summary);
	unsigned listed = 0;
	list_for_each (launch, &running_launches, struct launch, link) {
		if (listed++ == MOST_LISTED)
			break;
		report_stall(launch);
		const struct command *behind = first_behind(launch->command);
		if (behind)
			report_text(TAG_NOTE, behind->role.site, "%s cannot start before that kernel ends",
			            sites[behind->role.site].call ?: "enqueue_kernel");
	}
	listed = 0;
	list_for_each (thread, &host_threads, struct host_thread, link)
		if (listed++ < MOST_LISTED)
			report_thread(thread);
	report_end(verdict.cure);
}

/* What the program has printed may say how far it got. A thread that sleeps may hold the stream. */
static _Noreturn void end_process(void)
{
	handshakes_settle();
	if (!ftrylockfile(stdout))
		fflush(stdout);
	_exit(CHECK_EXIT_STATUS);
}

static void *watch(void *unused)
{
	uint64_t seen_changes = 0;
	for (unsigned ticks = 0;; sleep_ns(TICK_NS)) {
		model_lock();
		ticks = everything_waits() && changes == seen_changes ? ticks + 1 : 0;
		seen_changes = changes;
		if (ticks == TICKS_OF_A_HANG) {
			report_hang();
			end_process();
		}
		model_unlock();
	}
	return unused;
}

void monitor_start(void)
{
	pthread_t thread;
	inside_checker++;
	has_monitor = !thread_start(&thread, "tandem-check", 0, watch, NULL);
	inside_checker--;
}
