/* The lists of watches. signal.h has the protocol. */
#include <sched.h>
#include <stdlib.h>

#include "runtime/core/runtime.h"
#include "runtime/signals/signal.h"
#include "runtime/signals/spin.h"

/* Without interrupts, lines only spread the locking. */
#define LINES_WITHOUT_INTERRUPTS 64
#define MAX_DEFERRED_WAKES 16

struct line {
	alignas(CACHE_LINE_BYTES) pthread_mutex_t lock; /* also for the lists of this line's signals */
	struct list watches;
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

/* The value is read here, under the lock: the changer's own may be from before the watch was added. */
static void check_watch(struct watch *watch, struct wakes *wakes)
{
	int64_t value = atomic_load(&watch->test.signal->value);
	if (!signal_test_holds(&watch->test, value) && !signal_has_failed(watch->test.signal))
		return;
	if (!watch->sleeper) {
		watch->notify(watch, value);
	} else if (mark_woken(watch->sleeper)) {
		if (wakes->count == MAX_DEFERRED_WAKES)
			flush_wakes(wakes);
		wakes->futexes[wakes->count++] = &watch->sleeper->woken_from;
	}
}

void signal_notify_watches(struct signal *signal)
{
	struct line *line = &lines[signal_line(signal)];
	struct wakes wakes = { .count = 0 };
	pthread_mutex_lock(&line->lock);
	for (struct watch *watch = atomic_load(&signal->watches); watch; watch = watch->next)
		check_watch(watch, &wakes);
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
	list_for_each (watch, &line->watches, struct watch, line_link)
		check_watch(watch, &wakes);
	pthread_mutex_unlock(&line->lock);
	flush_wakes(&wakes);
}

void signal_fail(struct signal *signal, hsa_status_t cause)
{
	/* The flag comes first, so that it cannot land on the signal's next use. Waits take it to count only with a
	 * negative value. */
	atomic_fetch_and(&signal->flags, SIGNAL_LASTING_FLAGS);
	atomic_fetch_or(&signal->flags, SIGNAL_FAILED);
	atomic_store(&signal->value, -(int64_t)cause);
	signal_changed(signal);
}

void watch_add(struct watch *watch)
{
	struct signal *signal = watch->test.signal;
	uint32_t index = signal_line(signal);
	if (signal->mailbox)
		runtime.driver->ops->watch_line(runtime.driver, index);

	pthread_mutex_lock(&lines[index].lock);
	list_append(&lines[index].watches, &watch->line_link);
	watch->previous = NULL;
	watch->next = atomic_exchange(&signal->watches, watch);
	if (watch->next)
		watch->next->previous = watch;
	pthread_mutex_unlock(&lines[index].lock);
}

void watch_remove(struct watch *watch)
{
	struct signal *signal = watch->test.signal;
	uint32_t index = signal_line(signal);
	if (signal->mailbox)
		runtime.driver->ops->unwatch_line(runtime.driver, index);

	pthread_mutex_lock(&lines[index].lock);
	bool was_last_use = !watch->previous && !watch->next && (atomic_load(&signal->flags) & SIGNAL_DESTROYED);
	list_remove(&watch->line_link);
	if (watch->next)
		watch->next->previous = watch->previous;
	if (watch->previous)
		watch->previous->next = watch->next;
	else
		atomic_store(&signal->watches, watch->next);
	pthread_mutex_unlock(&lines[index].lock);
	if (was_last_use)
		signal_recycle(signal);
}

bool signal_destroy_later(struct signal *signal)
{
	struct line *line = &lines[signal_line(signal)];
	pthread_mutex_lock(&line->lock);
	bool watched = atomic_load(&signal->watches) != NULL;
	if (watched)
		atomic_fetch_or(&signal->flags, SIGNAL_DESTROYED);
	pthread_mutex_unlock(&line->lock);
	return watched;
}
