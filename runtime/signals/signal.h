/* Signals, and the watches through which a change wakes a sleeper.
 *
 * A changer writes the value and then reads the signal's list of watches. A sleeper joins that list and then reads
 * the value. All four accesses are sequentially consistent, so at least one of the two sees the other. A GPU cannot
 * read the list: it raises the signal's interrupt line, and every watch on that line is looked at.
 *
 * A signal's memory stays a signal until the runtime closes. So a changer may still look at the list after the woken
 * thread has destroyed the signal. */
#pragma once

#include <pthread.h>
#include <stdalign.h>
#include <stdatomic.h>

#include "runtime/core/agent.h"
#include "util/list.h"
#include "util/range_tree.h"

enum signal_flag {
	SIGNAL_DOORBELL = 1 << 0,
	SIGNAL_POLLED = 1 << 1,    /* it may change without a wake-up */
	SIGNAL_DESTROYED = 1 << 2, /* it returns to the pool with its last watch */
	SIGNAL_FAILED = 1 << 3,    /* its packet will never finish; until the application next changes the value */
	SIGNAL_SUBMITTED = 1 << 4, /* it has been given to a GPU, so its epoch is kept */
};

/* An epoch's upper half counts a signal's uses, and its lower half what happens to it within one: see queues/debts.h.
 */
#define SIGNAL_NEXT_USE (UINT64_C(1) << 32)

/* An amd_signal_t, with our own state in its reserved fields: one cache line has all that a change needs. */
struct signal {
	alignas(AMD_SIGNAL_ALIGN_BYTES) _Atomic amd_signal_kind64_t kind;
	_Atomic int64_t value; /* of a GPU's doorbell, the register's address */
	uint64_t mailbox;
	uint32_t event_id;
	_Atomic uint32_t flags;
	_Atomic uint64_t start_ticks, end_ticks;
	union {
		amd_queue_t *_Atomic queue; /* of a doorbell */
		struct signal *_Atomic next_free;
		_Atomic uint64_t epoch;
	};
	struct watch *_Atomic watches; /* the oldest, which stands for them all */
};

_Static_assert(sizeof(struct signal) == sizeof(amd_signal_t), "the layout that GPUs use");
_Static_assert(offsetof(struct signal, queue) == offsetof(amd_signal_t, queue_ptr), "the layout that GPUs use");

static inline hsa_signal_t signal_handle(const struct signal *signal)
{
	return (hsa_signal_t){ (uintptr_t)signal };
}

static inline amd_signal_t *signal_layout(struct signal *signal)
{
	return (amd_signal_t *)signal;
}

/* pool.c */

hsa_status_t signal_create(int64_t value, uint32_t flags, struct signal **out);
void signal_destroy(struct signal *signal);
void signal_recycle(struct signal *signal);

/* The pool's slot that `handle` names, in use or not, or NULL. It reads nothing that another core writes. */
struct signal *signal_slot(hsa_signal_t handle);

/* NULL unless the runtime is open and `handle` is a live signal. fail_signal() then has the status. */
struct signal *signal_find(hsa_signal_t handle);
hsa_status_t fail_signal(hsa_signal_t handle);

void signals_close(void);

/* watch.c */

/* Beside HSA's conditions: it holds for every value. */
#define SIGNAL_CONDITION_ANY ((hsa_signal_condition_t)(HSA_SIGNAL_CONDITION_GTE + 1))

struct signal_test {
	struct signal *signal;
	hsa_signal_condition_t condition;
	int64_t operand;
};

static inline bool signal_test_holds(const struct signal_test *test, int64_t value)
{
	switch (test->condition) {
	case HSA_SIGNAL_CONDITION_EQ:
		return value == test->operand;
	case HSA_SIGNAL_CONDITION_NE:
		return value != test->operand;
	case HSA_SIGNAL_CONDITION_LT:
		return value < test->operand;
	case HSA_SIGNAL_CONDITION_GTE:
		return value >= test->operand;
	default:
		return true;
	}
}

static inline bool signal_has_failed(const struct signal *signal)
{
	return atomic_load(&signal->flags) & SIGNAL_FAILED;
}

/* A thread that watches signals. It calls sleeper_arm(), looks for what it awaits, and only then sleeper_sleep(). */
struct sleeper {
	_Atomic uint32_t woken_from; /* a futex: 0, then the waker's core + 1 */
	bool is_applications;
	pthread_t thread;
};

void sleeper_arm(struct sleeper *sleeper);
void sleeper_sleep(struct sleeper *sleeper, uint64_t deadline_ns);
void sleeper_wake(struct sleeper *sleeper);

/* When the test holds, or the signal fails, the watch wakes its sleeper. One without a sleeper calls `notify`, which
 * runs under a lock and must not touch signals. It does so once, and then rests until watch_rearm(). */
struct watch {
	struct signal_test test;
	struct sleeper *sleeper;
	void (*notify)(struct watch *watch, int64_t value);

	struct list peers;        /* the other watches of the signal */
	struct range_node values; /* for which the test may hold */
	bool is_armed, missed_failure;
	/* Only in the oldest watch of a signal. */
	struct range_tree armed;
	struct list line_link;
};

/* A sleeper looks at the value afterwards. Any other watch is notified at once if it is due. */
void watch_add(struct watch *watch);
void watch_rearm(struct watch *watch);
void watch_remove(struct watch *watch);

/* Marks a signal that has watches as SIGNAL_DESTROYED. False if it has none. */
bool signal_destroy_later(struct signal *signal);

void signal_notify_watches(struct signal *signal);

/* To be called after a sequentially consistent change of the value. */
static inline void signal_changed(struct signal *signal)
{
	if (atomic_load(&signal->watches))
		signal_notify_watches(signal);
}

/* Reports that one packet or copy has finished. */
static inline void signal_complete(struct signal *signal)
{
	atomic_fetch_sub(&signal->value, 1);
	signal_changed(signal);
}

/* Reports that its packet will never finish: the value becomes -`cause`, and every wait returns. */
void signal_fail(struct signal *signal, hsa_status_t cause);

/* Raises a positive value by this much, so that no queue can count it down to 0 before it is failed. */
#define SIGNAL_HELD (INT64_C(1) << 32)
void signal_hold(struct signal *signal);

/* The interrupt line that the signal shares with others, if the driver has any. */
uint32_t signal_line(const struct signal *signal);

/* For the driver: looks at every watched signal of `line`, and wakes those whose condition holds. */
void signal_line_fired(uint32_t line);

/* `visit` runs under a lock, and must not touch signals. */
void watches_visit(void (*visit)(const struct watch *watch));

hsa_status_t watches_open(void);
void watches_close(void);

/* wait.c */

#define WAIT_TIMED_OUT UINT32_MAX

struct wait {
	const struct signal_test *tests;
	uint32_t count;
	uint64_t timeout_ns;
	uint64_t spin_ns;
	bool polls;           /* it also looks now and then without having been woken */
	bool ends_on_failure; /* a failed signal counts as if its test held */
};

/* Returns the index of a test that holds, with the value that it saw, or WAIT_TIMED_OUT. It acquires. */
uint32_t signal_wait(const struct wait *wait, int64_t *value);

/* An application's thread that waits for one signal, with no haste, calls this first. True if the test now
 * holds for *value. */
typedef bool signal_helper(const struct signal_test *test, int64_t *value);
void signal_set_helper(signal_helper *help);

/* handlers.c, group.c */

void handlers_close(void);
void signal_groups_close(void);
