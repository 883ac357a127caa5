/* The lists of watches. signal.h has the protocol. */
#include <sched.h>
#include <stdlib.h>

#include "runtime/core/runtime.h"
#include "runtime/signals/shared.h"
#include "runtime/signals/spin.h"

/* Without interrupts, lines only spread the locking. */
#define LINES_WITHOUT_INTERRUPTS 64
#define MAX_DEFERRED_WAKES 16

struct line {
	alignas(CACHE_LINE_BYTES) pthread_mutex_t lock; /* also for the lists of this line's signals */
	struct list watches;                            /* the oldest of each signal */
};

static struct line *lines;
static uint32_t line_count;

/* Sleepers are woken after the lock is dropped, since the first thing that they do is take it. One may be gone by
 * then, which is harmless: a futex may always wake for no reason. */
struct wakes {
	_Atomic uint32_t *futexes[MAX_DEFERRED_WAKES];
	size_t count;
};

hsa_status_t watches_open(void)
{
	line_count = runtime.driver->line_count ? runtime.driver->line_count : LINES_WITHOUT_INTERRUPTS;
	lines = aligned_alloc(alignof(struct line), line_count * sizeof(*lines));
	if (!lines)
		return fail_no_memory("the interrupt lines");
	for (uint32_t i = 0; i < line_count; i++) {
		pthread_mutex_init(&lines[i].lock, NULL);
		list_init(&lines[i].watches);
	}
	return HSA_STATUS_SUCCESS;
}

void watches_close(void)
{
	free(lines);
	lines = NULL;
}

uint32_t signal_line(const struct signal *signal)
{
	return (uint32_t)((uintptr_t)signal / sizeof(*signal)) % line_count;
}

static uint32_t core_number(void)
{
	return (uint32_t)MAX(sched_getcpu(), 0) + 1;
}

void sleeper_arm(struct sleeper *sleeper)
{
	/* Sequentially consistent, like mark_woken(): a waker that finds the old mark made its change before the
	 * sleeper looks. */
	atomic_store(&sleeper->woken_from, 0);
}

void sleeper_sleep(struct sleeper *sleeper, uint64_t deadline_ns)
{
	futex_wait(&sleeper->woken_from, 0, deadline_ns);
	spin_note_shared_core(atomic_load(&sleeper->woken_from) == core_number());
}

/* True if the sleeper needs a system call to notice. */
static bool mark_woken(struct sleeper *sleeper)
{
	return atomic_exchange(&sleeper->woken_from, core_number()) == 0;
}

void sleeper_wake(struct sleeper *sleeper)
{
	if (mark_woken(sleeper))
		futex_wake(&sleeper->woken_from, 1);
}

static void flush_wakes(struct wakes *wakes)
{
	for (size_t i = 0; i < wakes->count; i++)
		futex_wake(wakes->futexes[i], 1);
	wakes->count = 0;
}

static struct line *line_of(const struct signal *signal)
{
	return &lines[signal_line(signal)];
}

static struct watch *_Atomic *watches_of(struct signal *signal)
{
	return signal_is_shared(signal) ? &share_of(signal)->watches : &signal->watches;
}

static bool is_destroyed(const struct signal *signal)
{
	if (signal_is_shared(signal))
		return share_of(signal)->state == SHARE_DESTROYED;
	return atomic_load(&signal->flags) & SIGNAL_DESTROYED;
}

/* Keeps the order of signed values. */
static uint64_t key_of(int64_t value)
{
	return (uint64_t)value ^ UINT64_C(1) << 63;
}

/* A signal's watches lie in a tree by the values that they wait for, so a change costs nothing for those that it does
 * not concern. */
static void arm(struct watch *watch)
{
	hsa_signal_condition_t condition = watch->test.condition;
	uint64_t operand = key_of(watch->test.operand), first = 0, last = UINT64_MAX;
	if (condition == HSA_SIGNAL_CONDITION_EQ || condition == HSA_SIGNAL_CONDITION_GTE)
		first = operand;
	if (condition == HSA_SIGNAL_CONDITION_EQ)
		last = operand;
	else if (condition == HSA_SIGNAL_CONDITION_LT)
		last = MAX(operand, 1) - 1;
	range_insert(&atomic_load(watches_of(watch->test.signal))->armed, &watch->values, first, last);
	watch->is_armed = true;
}

static void disarm(struct watch *watch)
{
	if (watch->is_armed)
		range_remove(&atomic_load(watches_of(watch->test.signal))->armed, &watch->values);
	watch->is_armed = false;
}

static void notify(struct watch *watch, int64_t value)
{
	disarm(watch);
	watch->missed_failure = false;
	watch->notify(watch, value);
}

static void fire(struct watch *watch, int64_t value, struct wakes *wakes)
{
	if (!watch->sleeper) {
		notify(watch, value);
	} else if (mark_woken(watch->sleeper)) {
		if (wakes->count == MAX_DEFERRED_WAKES)
			flush_wakes(wakes);
		wakes->futexes[wakes->count++] = &watch->sleeper->woken_from;
	}
}

/* The value is read here, under the lock: the changer's own may be from before a watch was added. */
static void fire_those_due(struct watch *oldest, struct wakes *wakes)
{
	int64_t value = atomic_load(&oldest->test.signal->value);
	uint64_t key = key_of(value);
	for (struct range_node *node = NULL; (node = range_next(&oldest->armed, key, key, node));) {
		struct watch *watch = container_of(node, struct watch, values);
		if (signal_test_holds(&watch->test, value))
			fire(watch, value, wakes);
	}
}

void signal_notify_watches(struct signal *signal)
{
	struct line *line = line_of(signal);
	struct wakes wakes = { .count = 0 };
	if (signal_is_shared(signal))
		relay_announce(signal, false);
	pthread_mutex_lock(&line->lock);
	struct watch *oldest = atomic_load(watches_of(signal));
	if (oldest)
		fire_those_due(oldest, &wakes);
	pthread_mutex_unlock(&line->lock);
	flush_wakes(&wakes);
}

void signal_line_fired(uint32_t index)
{
	if (!runtime_is_open())
		return;
	struct line *line = &lines[index];
	struct wakes wakes = { .count = 0 };
	pthread_mutex_lock(&line->lock);
	list_for_each (oldest, &line->watches, struct watch, line_link)
		fire_those_due(oldest, &wakes);
	pthread_mutex_unlock(&line->lock);
	flush_wakes(&wakes);
}

static struct watch *next_peer(const struct watch *watch)
{
	return container_of(watch->peers.next, struct watch, peers);
}

void watches_visit(void (*visit)(const struct watch *watch))
{
	for (struct line *line = lines; line < lines + line_count; line++) {
		pthread_mutex_lock(&line->lock);
		list_for_each (oldest, &line->watches, struct watch, line_link) {
			visit(oldest);
			list_for_each (watch, &oldest->peers, struct watch, peers)
				visit(watch);
		}
		pthread_mutex_unlock(&line->lock);
	}
}

static struct watch *next_or_null(const struct watch *watch, const struct watch *oldest)
{
	return next_peer(watch) == oldest ? NULL : next_peer(watch);
}

static void fire_all(struct watch *oldest, int64_t failed_value, struct wakes *wakes)
{
	for (struct watch *watch = oldest; watch; watch = next_or_null(watch, oldest)) {
		if (watch->is_armed)
			fire(watch, failed_value, wakes);
		else
			watch->missed_failure = true;
	}
}

void signal_fail(struct signal *signal, hsa_status_t cause)
{
	struct line *line = line_of(signal);
	struct wakes wakes = { .count = 0 };
	int64_t value = -(int64_t)cause;
	pthread_mutex_lock(&line->lock);
	/* The flag comes first, so that it cannot land on the signal's next use. Waits take it to count only with a
	 * negative value. */
	bool is_news = !(atomic_fetch_or(&signal->flags, SIGNAL_FAILED) & SIGNAL_FAILED);
	is_news |= atomic_exchange(&signal->value, value) >= 0;
	if (is_news)
		fire_all(atomic_load(watches_of(signal)), value, &wakes);
	pthread_mutex_unlock(&line->lock);
	flush_wakes(&wakes);
	if (is_news && signal_is_shared(signal))
		relay_announce(signal, true);
}

bool signal_look_again(struct signal *signal, bool may_have_failed)
{
	struct line *line = line_of(signal);
	struct wakes wakes = { .count = 0 };
	bool is_awaited = false;
	pthread_mutex_lock(&line->lock);
	struct watch *oldest = atomic_load(watches_of(signal));
	int64_t value = atomic_load(&signal->value);
	bool has_failed = value < 0 && signal_has_failed(signal);
	if (may_have_failed && has_failed)
		fire_all(oldest, value, &wakes);
	else if (oldest)
		fire_those_due(oldest, &wakes);
	for (struct watch *watch = oldest; watch && !is_awaited && !has_failed; watch = next_or_null(watch, oldest))
		is_awaited = watch->is_armed && !signal_test_holds(&watch->test, value);
	pthread_mutex_unlock(&line->lock);
	flush_wakes(&wakes);
	return is_awaited;
}

static void arm_or_notify(struct watch *watch)
{
	const struct signal *signal = watch->test.signal;
	int64_t value = atomic_load(&signal->value);
	bool has_failed = watch->missed_failure && value < 0 && signal_has_failed(signal);
	if (has_failed || signal_test_holds(&watch->test, value))
		notify(watch, value);
	else
		arm(watch);
}

void signal_hold(struct signal *signal)
{
	int64_t value = atomic_load(&signal->value);
	while (value > 0 && value < SIGNAL_HELD / 2 &&
	       !atomic_compare_exchange_weak(&signal->value, &value, value + SIGNAL_HELD))
		;
}

void watch_add(struct watch *watch)
{
	struct signal *signal = watch->test.signal;
	struct line *line = line_of(signal);
	bool is_shared = signal_is_shared(signal);
	if (!is_shared && signal->mailbox)
		runtime.driver->ops->watch_line(runtime.driver, signal_line(signal));

	pthread_mutex_lock(&line->lock);
	struct watch *oldest = atomic_load(watches_of(signal));
	if (oldest) {
		list_append(&oldest->peers, &watch->peers);
	} else {
		list_init(&watch->peers);
		list_append(&line->watches, &watch->line_link);
		atomic_store(watches_of(signal), watch);
	}
	watch->missed_failure = true; /* if there was one */
	if (watch->sleeper)
		arm(watch);
	else
		arm_or_notify(watch);
	pthread_mutex_unlock(&line->lock);
	if (is_shared)
		relay_watch(signal);
}

void watch_rearm(struct watch *watch)
{
	struct line *line = line_of(watch->test.signal);
	pthread_mutex_lock(&line->lock);
	if (!watch->is_armed)
		arm_or_notify(watch);
	pthread_mutex_unlock(&line->lock);
}

void watch_remove(struct watch *watch)
{
	struct signal *signal = watch->test.signal;
	struct line *line = line_of(signal);
	if (signal_is_shared(signal))
		relay_unwatch(signal);
	else if (signal->mailbox)
		runtime.driver->ops->unwatch_line(runtime.driver, signal_line(signal));

	pthread_mutex_lock(&line->lock);
	disarm(watch);
	bool is_alone = list_empty(&watch->peers);
	struct watch *heir = is_alone ? NULL : next_peer(watch);
	bool was_last_use = is_alone && is_destroyed(signal);
	list_remove(&watch->peers);
	if (atomic_load(watches_of(signal)) == watch) {
		list_remove(&watch->line_link);
		if (heir) {
			heir->armed = watch->armed;
			list_append(&line->watches, &heir->line_link);
		}
		/* Release, paired with signal_destroy(), which recycles a signal that it finds unwatched. */
		atomic_store_explicit(watches_of(signal), heir, memory_order_release);
	}
	pthread_mutex_unlock(&line->lock);
	if (was_last_use)
		signal_recycle(signal);
}

bool signal_destroy_later(struct signal *signal)
{
	struct line *line = line_of(signal);
	pthread_mutex_lock(&line->lock);
	bool watched = atomic_load(watches_of(signal)) != NULL;
	if (watched && signal_is_shared(signal))
		share_of(signal)->state = SHARE_DESTROYED;
	else if (watched)
		atomic_fetch_or(&signal->flags, SIGNAL_DESTROYED);
	pthread_mutex_unlock(&line->lock);
	return watched;
}
