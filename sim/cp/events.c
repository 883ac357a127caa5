#include "sim/cp/events.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "sim/memory/host.h"
#include "sim/session.h"
#include "util/clock.h"
#include "util/thread.h"

#define FIRST_OTHER_ID 0x40000000u
#define UNSIGNALLED_SLOT UINT64_MAX
#define WAIT_FOR_EVER UINT32_MAX

struct event {
	struct list link; /* in `others` */
	struct list waiters;
	struct list satisfied; /* those that found it set, and may still sleep for other events */
	uint32_t id, type;
	bool auto_reset, signalled;
	uint64_t age;
	union {
		struct kfd_hsa_memory_exception_data memory;
		struct kfd_hsa_hw_exception_data hardware;
	} details;
};

/* One thread's interest in one event. */
struct waiter {
	struct list link;
	struct event *event; /* NULL once it is destroyed */
	bool activated, uses_age;
	_Atomic uint32_t *wake_count;
};

void events_init(struct events *events)
{
	pthread_mutex_init(&events->lock, NULL);
	list_init(&events->others);
	events->next_other_id = FIRST_OTHER_ID;
}

void events_set_page(struct events *events, void *page)
{
	host_fill(page, UNSIGNALLED_SLOT, EVENT_PAGE_BYTES);
	pthread_mutex_lock(&events->lock);
	events->slots = page;
	pthread_mutex_unlock(&events->lock);
}

static struct event *find(struct events *events, uint32_t id)
{
	if (id < KFD_SIGNAL_EVENT_LIMIT)
		return events->signals[id];
	list_for_each (event, &events->others, struct event, link)
		if (event->id == id)
			return event;
	return NULL;
}

static void clear_slot(struct events *events, uint32_t id)
{
	host_fill(&events->slots[id], UNSIGNALLED_SLOT, sizeof(uint64_t));
}

static int assign_id(struct events *events, struct event *event)
{
	if (!event_type_has_slot(event->type)) {
		event->id = events->next_other_id++;
		list_append(&events->others, &event->link);
		return 0;
	}
	/* Id 0 is reserved. */
	for (event->id = 1; event->id < KFD_SIGNAL_EVENT_LIMIT; event->id++) {
		if (!events->signals[event->id]) {
			events->signals[event->id] = event;
			clear_slot(events, event->id);
			return 0;
		}
	}
	return -ENOSPC;
}

int events_create(struct events *events, struct kfd_ioctl_create_event_args *args)
{
	struct event *event = malloc(sizeof(*event));
	if (!event)
		return -ENOMEM;
	*event = (struct event){ .type = args->event_type, .auto_reset = args->auto_reset, .age = 1 };
	list_init(&event->link);
	list_init(&event->waiters);
	list_init(&event->satisfied);
	pthread_mutex_lock(&events->lock);
	int error = assign_id(events, event);
	if (!error)
		args->event_id = args->event_trigger_data = event->id;
	pthread_mutex_unlock(&events->lock);
	if (error)
		free(event);
	return error;
}

static void wake(struct waiter *waiter)
{
	++*waiter->wake_count;
	futex_wake(waiter->wake_count, 1);
}

static void set(struct event *event)
{
	/* An auto-reset event is remembered only if nobody sleeps on it. One who is about to sleep misses it. */
	event->signalled = !event->auto_reset || list_empty(&event->waiters);
	event->age++;
	list_for_each (waiter, &event->waiters, struct waiter, link) {
		waiter->activated = true;
		wake(waiter);
	}
}

static void fail_waiters(struct list *waiters)
{
	list_for_each_safe (waiter, waiters, struct waiter, link) {
		list_remove(&waiter->link);
		waiter->event = NULL;
		wake(waiter);
	}
}

int events_destroy(struct events *events, uint32_t id)
{
	pthread_mutex_lock(&events->lock);
	struct event *event = find(events, id);
	int error = event ? 0 : -EINVAL;
	if (event) {
		fail_waiters(&event->waiters);
		fail_waiters(&event->satisfied);
		if (id < KFD_SIGNAL_EVENT_LIMIT)
			events->signals[id] = NULL;
		list_remove(&event->link);
		free(event);
	}
	pthread_mutex_unlock(&events->lock);
	return error;
}

int events_set(struct events *events, uint32_t id)
{
	pthread_mutex_lock(&events->lock);
	struct event *event = find(events, id);
	bool may_set = event && event->type == KFD_IOC_EVENT_SIGNAL;
	if (may_set)
		set(event);
	pthread_mutex_unlock(&events->lock);
	return may_set ? 0 : -EINVAL;
}

int events_reset(struct events *events, uint32_t id)
{
	pthread_mutex_lock(&events->lock);
	struct event *event = find(events, id);
	bool may_reset = event && event->type == KFD_IOC_EVENT_SIGNAL;
	if (may_reset)
		event->signalled = false;
	pthread_mutex_unlock(&events->lock);
	if (event && !may_reset)
		report_error(
		        RULE_WAKE_UP, NULL,
		        "only a signal event can be reset: this one stays set, and every wait for it returns at once");
	return may_reset ? 0 : -EINVAL;
}

/* From KFD 1.14 on, a signal event's age lies at the start of its entry. */
static void *age_field(struct kfd_event_data *entry)
{
	return &entry->memory_exception_data;
}

static int enlist(struct events *events, struct waiter *waiter, struct kfd_event_data *entry)
{
	struct event *event = find(events, entry->event_id);
	if (!event)
		return -EINVAL;
	waiter->event = event;
	waiter->activated = event->signalled;
	event->signalled &= !event->auto_reset;

	uint64_t age = host_load(age_field(entry), sizeof(age));
	waiter->uses_age = driver_has_event_ages(session.driver) && event->type == KFD_IOC_EVENT_SIGNAL && age;
	waiter->activated |= waiter->uses_age && age != event->age;
	list_append(waiter->activated ? &event->satisfied : &event->waiters, &waiter->link);
	return 0;
}

static uint32_t wait_result(const struct waiter *waiters, const struct kfd_ioctl_wait_events_args *args)
{
	uint32_t activated = 0;
	for (uint32_t i = 0; i < args->num_events; i++) {
		if (!waiters[i].event)
			return KFD_IOC_WAIT_RESULT_FAIL;
		activated += waiters[i].activated;
	}
	bool complete = activated == args->num_events || (activated && !args->wait_for_all);
	return complete ? KFD_IOC_WAIT_RESULT_COMPLETE : KFD_IOC_WAIT_RESULT_TIMEOUT;
}

static void copy_details(const struct waiter *waiter, struct kfd_event_data *entry)
{
	const struct event *event = waiter->event;
	if (event->type == KFD_IOC_EVENT_MEMORY)
		entry->memory_exception_data = event->details.memory;
	else if (event->type == KFD_IOC_EVENT_HW_EXCEPTION && driver_has_event_ages(session.driver))
		entry->hw_exception_data = event->details.hardware;
	else if (waiter->uses_age)
		memcpy(age_field(entry), &event->age, sizeof(event->age));
}

/* Called with the lock, which it drops while it sleeps. */
static int wait_locked(struct events *events, struct kfd_ioctl_wait_events_args *args, struct waiter *waiters,
                       _Atomic uint32_t *wake_count)
{
	struct kfd_event_data *entries = (void *)args->events_ptr;
	for (uint32_t i = 0; i < args->num_events; i++)
		if (enlist(events, &waiters[i], &entries[i]))
			return -EINVAL;

	uint64_t deadline = args->timeout == WAIT_FOR_EVER ? NO_DEADLINE : deadline_after_ns(args->timeout * NS_PER_MS);
	while ((args->wait_result = wait_result(waiters, args)) == KFD_IOC_WAIT_RESULT_TIMEOUT) {
		if (clock_now_ns() >= deadline)
			return 0;
		uint32_t seen = *wake_count;
		pthread_mutex_unlock(&events->lock);
		futex_wait(wake_count, seen, deadline);
		pthread_mutex_lock(&events->lock);
	}
	if (args->wait_result == KFD_IOC_WAIT_RESULT_FAIL)
		return -EIO;
	for (uint32_t i = 0; i < args->num_events; i++)
		if (waiters[i].activated)
			copy_details(&waiters[i], &entries[i]);
	return 0;
}

int events_wait(struct events *events, struct kfd_ioctl_wait_events_args *args)
{
	args->wait_result = KFD_IOC_WAIT_RESULT_FAIL;
	if (args->num_events && !args->events_ptr)
		return -EFAULT;
	struct waiter *waiters = calloc(MAX(args->num_events, 1), sizeof(*waiters));
	if (!waiters)
		return -ENOMEM;
	_Atomic uint32_t wake_count = 0;
	for (uint32_t i = 0; i < args->num_events; i++) {
		list_init(&waiters[i].link);
		waiters[i].wake_count = &wake_count;
	}

	pthread_mutex_lock(&events->lock);
	int error = wait_locked(events, args, waiters, &wake_count);
	for (uint32_t i = 0; i < args->num_events; i++)
		list_remove(&waiters[i].link);
	pthread_mutex_unlock(&events->lock);
	free(waiters);
	return error;
}

static bool deliver_mailbox(struct events *events, uint32_t id)
{
	if (id >= KFD_SIGNAL_EVENT_LIMIT || !events->signals[id] ||
	    host_load(&events->slots[id], sizeof(uint64_t)) == UNSIGNALLED_SLOT)
		return false;
	clear_slot(events, id);
	set(events->signals[id]);
	return true;
}

void events_interrupt(struct events *events, uint32_t id)
{
	pthread_mutex_lock(&events->lock);
	if (!deliver_mailbox(events, id))
		for (uint32_t other = 1; other < KFD_SIGNAL_EVENT_LIMIT; other++)
			deliver_mailbox(events, other);
	pthread_mutex_unlock(&events->lock);
}

static void set_all_of_type(struct events *events, uint32_t type, const void *details, size_t bytes)
{
	pthread_mutex_lock(&events->lock);
	list_for_each (event, &events->others, struct event, link) {
		if (event->type == type) {
			memcpy(&event->details, details, bytes);
			set(event);
		}
	}
	pthread_mutex_unlock(&events->lock);
}

void events_memory_fault(struct events *events, const struct kfd_hsa_memory_exception_data *fault)
{
	set_all_of_type(events, KFD_IOC_EVENT_MEMORY, fault, sizeof(*fault));
}

void events_gpu_reset(struct events *events, uint32_t gpu_id)
{
	struct kfd_hsa_hw_exception_data reset = {
		.reset_type = KFD_HW_EXCEPTION_WHOLE_GPU_RESET,
		.reset_cause = KFD_HW_EXCEPTION_GPU_HANG,
		.memory_lost = 1,
		.gpu_id = gpu_id,
	};
	set_all_of_type(events, KFD_IOC_EVENT_HW_EXCEPTION, &reset, sizeof(reset));
}
