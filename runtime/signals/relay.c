/* The thread that passes on to this process's watches what other processes, and GPUs, do to shared signals. It also
 * notices when a process dies with a signal in hand. shared.h has the protocol. */
#include <errno.h>
#include <limits.h>
#include <linux/futex.h>
#include <poll.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "runtime/signals/shared.h"
#include "runtime/signals/spin.h"
#include "util/clock.h"
#include "util/log.h"
#include "util/thread.h"

#define ROLL_CALL_NS (100 * NS_PER_MS)

bool (*relay_fail_waiting_queues)(const struct signal *signal);

static struct {
	pthread_mutex_t lock; /* for the next two */
	bool is_running;
	pthread_t thread;
	_Atomic uint32_t rousings; /* a futex */
	atomic_bool stopping;
} relay = { .lock = PTHREAD_MUTEX_INITIALIZER };

static struct shared_page *page_of(struct signal *signal)
{
	return container_of(signal, struct shared_page, signal);
}

/* All sequentially consistent, as in signal.h: we see the watch, or its owner sees the value. */
void relay_announce(struct signal *signal, bool is_failure)
{
	struct shared_page *page = page_of(signal);
	if (is_failure)
		share_of(signal)->failures = ++page->failures;
	page->changes++;
	if (page->watch_count)
		syscall(SYS_futex, &page->changes, FUTEX_WAKE, INT_MAX, NULL, NULL, 0);
}

void relay_rouse(void)
{
	relay.rousings++;
	futex_wake(&relay.rousings, 1);
}

void relay_watch(struct signal *signal)
{
	page_of(signal)->watch_count++;
	relay_rouse();
}

void relay_unwatch(struct signal *signal)
{
	page_of(signal)->watch_count--;
}

/* A pidfd also tells of a process that its parent has not yet waited for. */
static bool has_ended(pid_t process)
{
	struct pollfd ending = { .fd = (int)syscall(SYS_pidfd_open, process, 0), .events = POLLIN };
	if (ending.fd < 0)
		return errno == ESRCH;
	bool ended = poll(&ending, 1, 0) > 0;
	close(ending.fd);
	return ended;
}

/* NULL if all holders live. `living` spares asking again and again about the one peer that most signals have. */
static _Atomic pid_t *find_dead_holder(struct shared_page *page, pid_t *living)
{
	pid_t self = getpid();
	for (_Atomic pid_t *place = page->holders; place < page->holders + MAX_HOLDERS; place++) {
		pid_t holder = *place;
		if (!holder || holder == self || holder == *living)
			continue;
		if (has_ended(holder) && *place == holder)
			return place;
		*living = holder;
	}
	return NULL;
}

/* Returns whether a watch waits for more. */
static bool look(struct share *share)
{
	struct shared_page *page = page_of_share(share);
	uint32_t failures = page->failures;
	return signal_look_again(&page->signal, atomic_exchange(&share->failures, failures) != failures);
}

/* A death matters only to those who wait in vain. The dead process may well have done its part first. */
static void call_the_roll(struct share *share, pid_t *living)
{
	struct shared_page *page = page_of_share(share);
	_Atomic pid_t *place = find_dead_holder(page, living);
	pid_t dead = place ? *place : 0;
	bool has_failed = page->signal.value < 0 && signal_has_failed(&page->signal);
	bool was_awaited = (dead || has_failed) && relay_fail_waiting_queues(&page->signal);
	if (dead && (was_awaited || look(share)) && atomic_compare_exchange_strong(place, &dead, 0)) {
		log_error("process %d has ended, and a signal that it shared has failed", dead);
		signal_fail(&page->signal, HSA_STATUS_ERROR);
	}
}

static struct futex_waitv futex_of(_Atomic uint32_t *word, uint32_t flags)
{
	return (struct futex_waitv){ .val = *word, .uaddr = (uintptr_t)word, .flags = FUTEX_32 | flags };
}

/* False if it slept to the end. Before Linux 5.16 it hears only of rousings, and the looking does the rest. */
static bool sleep_on(const struct futex_waitv *futexes, uint32_t count, uint64_t deadline_ns)
{
	struct timespec deadline = timespec_from_ns(deadline_ns);
	if (syscall(SYS_futex_waitv, futexes, count, 0, &deadline, CLOCK_MONOTONIC) >= 0 || errno == EAGAIN)
		return true;
	if (errno != ETIMEDOUT)
		futex_wait(&relay.rousings, (uint32_t)futexes[0].val, deadline_ns);
	return relay.rousings != futexes[0].val;
}

static void *run(void *unused)
{
	uint64_t poll_ns = FIRST_POLL_NS, roll_call_ns = 0;
	for (;;) {
		struct futex_waitv futexes[FUTEX_WAITV_MAX] = { futex_of(&relay.rousings, FUTEX_PRIVATE_FLAG) };
		uint32_t count = 1;
		if (relay.stopping)
			return unused;
		pid_t living = 0;
		bool calls_the_roll = clock_now_ns() >= roll_call_ns, has_signals = false;
		for (uint32_t i = 0; i < shares.count; i++) {
			struct share *share = &shares.all[i];
			if (share->state != SHARE_LIVE && share->state != SHARE_DESTROYED)
				continue;
			has_signals = true;
			if (share->watches) {
				if (count < ARRAY_SIZE(futexes))
					futexes[count++] = futex_of(&page_of_share(share)->changes, 0);
				look(share);
			}
			if (calls_the_roll)
				call_the_roll(share, &living);
		}
		if (calls_the_roll)
			roll_call_ns = deadline_after_ns(ROLL_CALL_NS);
		uint64_t deadline_ns = count > 1     ? deadline_after_ns(poll_ns)
		                       : has_signals ? roll_call_ns
		                                     : NO_DEADLINE;
		poll_ns = sleep_on(futexes, count, deadline_ns) ? FIRST_POLL_NS : MIN(2 * poll_ns, LONGEST_POLL_NS);
	}
}

hsa_status_t relay_start(void)
{
	pthread_mutex_lock(&relay.lock);
	int error = relay.is_running ? 0 : thread_start(&relay.thread, "tandem-relay", 0, run, NULL);
	relay.is_running = !error;
	pthread_mutex_unlock(&relay.lock);
	if (error)
		return fail(HSA_STATUS_ERROR_OUT_OF_RESOURCES, "cannot start tandem-relay: %s", strerror(-error));
	return HSA_STATUS_SUCCESS;
}

void relay_stop(void)
{
	if (!relay.is_running)
		return;
	relay.stopping = true;
	relay_rouse();
	pthread_join(relay.thread, NULL);
	relay.stopping = relay.is_running = false;
}
