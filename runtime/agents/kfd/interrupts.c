#include "runtime/agents/kfd/interrupts.h"

#include <string.h>
#include <unistd.h>

#include "runtime/agents/kfd/diagnosis.h"
#include "runtime/agents/kfd/faults.h"
#include "runtime/agents/kfd/resets.h"
#include "runtime/signals/signal.h"
#include "util/clock.h"
#include "util/log.h"
#include "util/thread.h"

#define FIRST_AGE 1
#define WAIT_FOR_EVER UINT32_MAX
#define FAILED_WAIT_PAUSE_NS (5 * NS_PER_MS)
/* Older kernels end a wait for a reset without saying so. The event stays set, so these rounds pass at once. */
#define ROUNDS_PER_RESET_PROBE 64

/* The thunk offers KFD the event page only with its first request. If that fails, no later event has a mailbox. */
static pid_t process_without_event_page;

static HSA_EVENTTYPE event_type(enum event_role role)
{
	if (role == EVENT_FAULT)
		return HSA_EVENTTYPE_MEMORY;
	return role == EVENT_RESET ? HSA_EVENTTYPE_HW_EXCEPTION : HSA_EVENTTYPE_SIGNAL;
}

/* Does nothing if the event is there. */
static hsa_status_t create_event(struct interrupts *interrupts, enum event_role role)
{
	HsaEventDescriptor descriptor = { .EventType = event_type(role) };
	/* An event that resets itself can be set unseen just as a wait ends. A line can bear that, a fault cannot. */
	bool stays_set = descriptor.EventType != HSA_EVENTTYPE_SIGNAL;
	if (interrupts->events[role] ||
	    hsaKmtCreateEvent(&descriptor, stays_set, false, &interrupts->events[role]) == HSAKMT_STATUS_SUCCESS)
		return HSA_STATUS_SUCCESS;
	return fail(HSA_STATUS_ERROR_OUT_OF_RESOURCES, "KFD cannot create an event: %s", strerror(errno));
}

static struct interrupt_line line_of(const HsaEvent *event)
{
	return (struct interrupt_line){ .mailbox = event->EventData.HWData2, .event_id = event->EventId };
}

hsa_status_t interrupts_create_events(struct kfd *kfd)
{
	struct interrupts *interrupts = &kfd->interrupts;
	if (process_without_event_page == kfd->process)
		return no_gpu("KFD has refused this process an event page: start the program again");
	hsa_status_t status = create_event(interrupts, EVENT_QUEUES);
	if (status != HSA_STATUS_SUCCESS) {
		process_without_event_page = kfd->process;
		return status;
	}
	interrupts->queues_line = line_of(interrupts->events[EVENT_QUEUES]);
	for (uint32_t line = 0; line < LINE_COUNT; line++) {
		status = create_event(interrupts, EVENT_FIRST_LINE + line);
		if (status != HSA_STATUS_SUCCESS)
			return status;
		interrupts->lines[line] = line_of(interrupts->events[EVENT_FIRST_LINE + line]);
	}
	kfd->driver.lines = interrupts->lines;
	kfd->driver.line_count = LINE_COUNT;
	return HSA_STATUS_SUCCESS;
}

void interrupts_destroy_events(struct kfd *kfd)
{
	for (enum event_role role = 0; role < EVENT_COUNT; role++)
		if (kfd->interrupts.events[role])
			hsaKmtDestroyEvent(kfd->interrupts.events[role]);
}

static bool rouse(struct kfd *kfd)
{
	struct kfd_ioctl_set_event_args event = { .event_id = kfd->interrupts.queues_line.event_id };
	int error = kfd_ioctl_insist(kfd->fd, AMDKFD_IOC_SET_EVENT, &event);
	if (error)
		log_error("KFD cannot set an event: %s", strerror(-error));
	return !error;
}

/* Sequentially consistent, as are the thread's steps in choose_lines(). It clears `covered` and then counts the
 * watchers, and we do the reverse: so it sees this watcher, or we see that the line is not covered. */
void interrupts_watch_line(struct driver *driver, uint32_t line)
{
	struct interrupts *interrupts = &kfd_of(driver)->interrupts;
	uint32_t bit = 1u << line;
	atomic_fetch_add(&interrupts->watchers[line], 1);
	if (!(atomic_load(&interrupts->covered) & bit) && !(atomic_fetch_or(&interrupts->covered, bit) & bit))
		rouse(kfd_of(driver));
}

void interrupts_unwatch_line(struct driver *driver, uint32_t line)
{
	atomic_fetch_sub(&kfd_of(driver)->interrupts.watchers[line], 1);
}

struct event_sleeper {
	struct kfd *kfd;
	struct event_wait waits[EVENT_COUNT];
	uint32_t lines[LINE_COUNT]; /* that waits[EVENT_FIRST_LINE...] stand for */
	uint32_t line_count;
	uint64_t ages[LINE_COUNT];
};

static void choose_lines(struct event_sleeper *sleeper)
{
	struct interrupts *interrupts = &sleeper->kfd->interrupts;
	uint32_t chosen = 0;
	sleeper->line_count = 0;
	atomic_store(&interrupts->covered, 0);
	for (uint32_t line = 0; line < LINE_COUNT; line++) {
		if (atomic_load(&interrupts->watchers[line]) == 0)
			continue;
		chosen |= 1u << line;
		sleeper->waits[EVENT_FIRST_LINE + sleeper->line_count] =
		        (struct event_wait){ .age = sleeper->ages[line], .event_id = interrupts->lines[line].event_id };
		sleeper->lines[sleeper->line_count++] = line;
	}
	atomic_fetch_or(&interrupts->covered, chosen);
}

/* Returns a KFD_IOC_WAIT_RESULT. */
static uint32_t wait_for_any(const struct kfd *kfd, struct event_wait *waits, uint32_t count, uint32_t timeout_ms)
{
	struct kfd_ioctl_wait_events_args wait = { (uintptr_t)waits, count, .timeout = timeout_ms };
	return kfd_ioctl(kfd->fd, AMDKFD_IOC_WAIT_EVENTS, &wait) == 0 ? wait.wait_result : KFD_IOC_WAIT_RESULT_FAIL;
}

static void fire_lines(struct event_sleeper *sleeper, bool ages_are_known)
{
	for (uint32_t i = 0; i < sleeper->line_count; i++) {
		uint32_t line = sleeper->lines[i];
		uint64_t age = sleeper->waits[EVENT_FIRST_LINE + i].age;
		if (!ages_are_known || age != sleeper->ages[line])
			signal_line_fired(line);
		sleeper->ages[line] = age;
	}
}

/* KFD resets only signal events, so this one would end every later wait at once. */
static void replace_event(struct interrupts *interrupts, enum event_role role)
{
	HsaEvent *spent = interrupts->events[role];
	interrupts->events[role] = NULL;
	create_event(interrupts, role);
	hsaKmtDestroyEvent(spent);
}

/* An event that could not be replaced is tried again in each round, and the first stands in for it meanwhile. */
static struct event_wait wait_for_role(struct interrupts *interrupts, enum event_role role)
{
	bool exists = create_event(interrupts, role) == HSA_STATUS_SUCCESS;
	return (struct event_wait){ .event_id = interrupts->events[exists ? role : EVENT_QUEUES]->EventId };
}

static void take_faults(struct event_sleeper *sleeper, bool probe_reset)
{
	struct kfd *kfd = sleeper->kfd;
	struct event_wait *fault = &sleeper->waits[EVENT_FAULT], *reset = &sleeper->waits[EVENT_RESET];
	if (fault->fault.gpu_id) {
		replace_event(&kfd->interrupts, EVENT_FAULT);
		faults_take_page_fault(kfd, &fault->fault);
	}
	probe_reset &= kfd->interrupts.events[EVENT_RESET] != NULL;
	if (reset->reset.gpu_id || (probe_reset && wait_for_any(kfd, reset, 1, 0) == KFD_IOC_WAIT_RESULT_COMPLETE)) {
		replace_event(&kfd->interrupts, EVENT_RESET);
		resets_take(kfd, reset->reset.gpu_id);
	}
}

static void *run(void *argument)
{
	struct event_sleeper sleeper = { .kfd = argument };
	struct kfd *kfd = sleeper.kfd;
	bool has_ages = kfd->minor_version >= KFD_MINOR_EVENT_AGES;
	for (uint32_t line = 0; has_ages && line < LINE_COUNT; line++)
		sleeper.ages[line] = FIRST_AGE;

	for (uint64_t round = 1; !atomic_load(&kfd->interrupts.stopping); round++) {
		for (enum event_role role = 0; role < EVENT_FIRST_LINE; role++)
			sleeper.waits[role] = wait_for_role(&kfd->interrupts, role);
		choose_lines(&sleeper);
		uint32_t count = EVENT_FIRST_LINE + sleeper.line_count;
		bool failed = wait_for_any(kfd, sleeper.waits, count, WAIT_FOR_EVER) == KFD_IOC_WAIT_RESULT_FAIL;

		fire_lines(&sleeper, has_ages && !failed);
		take_faults(&sleeper, round % ROUNDS_PER_RESET_PROBE == 0);
		for_each_gpu (gpu, kfd)
			faults_serve_queues(gpu);
		if (failed)
			sleep_ns(FAILED_WAIT_PAUSE_NS);
	}
	return NULL;
}

hsa_status_t interrupts_start(struct kfd *kfd)
{
	hsa_status_t status = create_event(&kfd->interrupts, EVENT_FAULT);
	if (status == HSA_STATUS_SUCCESS)
		status = create_event(&kfd->interrupts, EVENT_RESET);
	if (status != HSA_STATUS_SUCCESS)
		return status;
	atomic_store(&kfd->interrupts.stopping, false);
	int error = thread_start(&kfd->interrupts.thread, "tandem-kfd", 0, run, kfd);
	if (error)
		return fail(HSA_STATUS_ERROR_OUT_OF_RESOURCES, "cannot start the interrupt thread: %s",
		            strerror(-error));
	return HSA_STATUS_SUCCESS;
}

void interrupts_stop(struct kfd *kfd)
{
	atomic_store(&kfd->interrupts.stopping, true);
	if (rouse(kfd))
		pthread_join(kfd->interrupts.thread, NULL);
	else
		pthread_detach(kfd->interrupts.thread); /* the application has closed our descriptor */
}
