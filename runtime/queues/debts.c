#include "runtime/queues/debts.h"

#include <sched.h>
#include <stdlib.h>

#include "util/log.h"

#define FIRST_OVERDUE_CAPACITY 16

struct slot {
	struct debt debt;
	uint64_t noted_end; /* the index after its latest packet */
};

struct debts {
	atomic_flag is_locked;
	uint64_t first_unsettled, noted_end; /* no slot outside them has a debt */
	/* Open debts whose slots were filled again: a kernel may run for any number of laps. */
	struct debt *overdue;
	size_t overdue_count, overdue_capacity;
	uint32_t slot_count;
	struct slot slots[];
};

/* Every dispatch takes it, for a few instructions: a mutex would cost more than they do. Acquire, paired with unlock().
 */
static void lock(struct debts *debts)
{
	while (unlikely(atomic_flag_test_and_set_explicit(&debts->is_locked, memory_order_acquire)))
		sched_yield();
}

static void unlock(struct debts *debts)
{
	atomic_flag_clear_explicit(&debts->is_locked, memory_order_release);
}

struct debts *debts_create(uint32_t packet_count)
{
	struct debts *debts = calloc(1, sizeof(*debts) + packet_count * sizeof(*debts->slots));
	if (debts)
		debts->slot_count = packet_count;
	return debts;
}

void debts_destroy(struct debts *debts)
{
	if (!debts)
		return;
	free(debts->overdue);
	free(debts);
}

/* A signal is negative when it is rung if it counts several packets, and an earlier one has failed. */
inline bool debt_is_open(const struct debt *debt)
{
	if (!debt->signal || atomic_load(&debt->signal->epoch) / SIGNAL_NEXT_USE != debt->epoch / SIGNAL_NEXT_USE)
		return false;
	int64_t value = atomic_load(&debt->signal->value);
	return value > 0 || (value < 0 && value == debt->value);
}

bool debt_is_untouched(const struct debt *debt)
{
	return debt_is_open(debt) && atomic_load(&debt->signal->epoch) == debt->epoch &&
	       atomic_load(&debt->signal->value) == debt->value;
}

static struct slot *slot_of(struct debts *debts, uint64_t index)
{
	return &debts->slots[index & (debts->slot_count - 1)];
}

/* How many of the latest packets may still have a debt in their slots. */
static uint64_t unsettled_count(const struct debts *debts)
{
	return MIN(debts->noted_end - debts->first_unsettled, debts->slot_count);
}

static int by_signal_then_latest(const void *left, const void *right)
{
	const struct debt *a = left, *b = right;
	if (a->signal != b->signal)
		return (uintptr_t)a->signal < (uintptr_t)b->signal ? -1 : 1;
	return (a->index < b->index) - (a->index > b->index);
}

/* Keeps one open debt for each signal, and leaves room for as many more. */
static void prune_overdue(struct debts *debts)
{
	size_t kept = 0;
	if (debts->overdue_count)
		qsort(debts->overdue, debts->overdue_count, sizeof(struct debt), by_signal_then_latest);
	for (const struct debt *debt = debts->overdue; debt != debts->overdue + debts->overdue_count; debt++)
		if (debt_is_open(debt) && (!kept || debts->overdue[kept - 1].signal != debt->signal))
			debts->overdue[kept++] = *debt;
	debts->overdue_count = kept;

	size_t capacity = MAX(2 * kept, FIRST_OVERDUE_CAPACITY);
	struct debt *resized = reallocarray(debts->overdue, capacity, sizeof(*resized));
	if (resized) {
		debts->overdue = resized;
		debts->overdue_capacity = capacity;
	}
}

__attribute__((noinline)) static void keep_overdue(struct debts *debts, const struct debt *debt)
{
	if (debts->overdue_count == debts->overdue_capacity)
		prune_overdue(debts);
	if (debts->overdue_count < debts->overdue_capacity)
		debts->overdue[debts->overdue_count++] = *debt;
	else
		log_error("out of memory: the signal of packet %lu will not hear of its queue's end", debt->index);
}

static struct debt open_debt(uint64_t index, struct signal *signal, uint64_t kernel_object)
{
	uint32_t flags = signal ? atomic_load(&signal->flags) : SIGNAL_DOORBELL;
	if (flags & SIGNAL_DOORBELL) /* it has no epoch */
		return (struct debt){ .index = index, .kernel_object = kernel_object };
	if (!(flags & SIGNAL_SUBMITTED))
		atomic_fetch_or(&signal->flags, SIGNAL_SUBMITTED);
	uint64_t epoch = atomic_fetch_add(&signal->epoch, 1) + 1;
	return (struct debt){ signal, index, kernel_object, epoch, atomic_load(&signal->value) };
}

bool debts_add(struct debts *debts, uint64_t index, struct signal *signal, uint64_t kernel_object)
{
	lock(debts);
	struct slot *slot = slot_of(debts, index);
	bool is_new = slot->noted_end <= index;
	if (is_new) {
		if (unlikely(debt_is_open(&slot->debt)))
			keep_overdue(debts, &slot->debt);
		slot->debt = open_debt(index, signal, kernel_object);
		slot->noted_end = index + 1;
		debts->first_unsettled = MIN(debts->first_unsettled, index);
		debts->noted_end = MAX(debts->noted_end, index + 1);
	}
	unlock(debts);
	return is_new;
}

bool debts_were_noted(struct debts *debts, uint64_t index)
{
	lock(debts);
	bool noted = slot_of(debts, index)->noted_end > index;
	unlock(debts);
	return noted;
}

struct debt debts_find(struct debts *debts, uint64_t index)
{
	lock(debts);
	struct debt debt = slot_of(debts, index)->debt;
	unlock(debts);
	return debt.index == index ? debt : (struct debt){ 0 };
}

void debts_visit(struct debts *debts, void (*visit)(const struct debt *debt, void *argument), void *argument)
{
	lock(debts);
	for (size_t i = 0; i < debts->overdue_count; i++)
		visit(&debts->overdue[i], argument);
	for (uint32_t i = 0; i < debts->slot_count; i++)
		visit(&debts->slots[i].debt, argument);
	unlock(debts);
}

bool debts_include_kernel(struct debts *debts)
{
	bool found = false, is_followed = false;
	lock(debts);
	for (size_t i = 0; i < debts->overdue_count && !found; i++)
		found = debts->overdue[i].kernel_object && debt_is_open(&debts->overdue[i]);
	uint64_t count = unsettled_count(debts);
	for (uint64_t i = 1; i <= count && !found; i++) {
		const struct debt *debt = &slot_of(debts, debts->noted_end - i)->debt;
		bool is_open = debt->signal ? debt_is_open(debt) : !is_followed;
		found = is_open && debt->kernel_object;
		is_followed |= !is_open;
	}
	unlock(debts);
	return found;
}

uint64_t debts_closed_end(struct debts *debts)
{
	lock(debts);
	uint64_t end = debts->noted_end, first = end - unsettled_count(debts);
	for (; end > first; end--) {
		const struct debt *debt = &slot_of(debts, end - 1)->debt;
		if (debt->index == end - 1 && debt->signal && !debt_is_open(debt))
			break;
	}
	unlock(debts);
	return end > first ? end : 0;
}

void debts_settle(struct debts *debts, void (*settle)(const struct debt *debt, void *argument), void *argument)
{
	lock(debts);
	while (debts->overdue_count)
		settle(&debts->overdue[--debts->overdue_count], argument);
	uint64_t count = unsettled_count(debts);
	for (uint64_t i = debts->noted_end - count; i < debts->noted_end; i++) {
		struct debt *debt = &slot_of(debts, i)->debt;
		settle(debt, argument);
		debt->signal = NULL;
	}
	debts->first_unsettled = debts->noted_end;
	unlock(debts);
}
