/* Who wakes, and who does not. */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "tests/sim/driver/scenario.h"
#include "util/blob.h"

static void set_event(uint32_t id)
{
	assert_int_equal(kfd(AMDKFD_IOC_SET_EVENT, &(struct kfd_ioctl_set_event_args){ .event_id = id }), 0);
}

static void only_a_mailbox_wakes(void)
{
	struct queue queue = queue_open();
	struct kfd_event_data event = { .event_id = create_event(KFD_IOC_EVENT_SIGNAL) };
	amd_signal_t *signal = create_signal(2);
	signal->event_id = event.event_id;
	hsa_barrier_and_packet_t barrier = barrier_packet(signal);
	queue_submit(&queue, &barrier);
	queue_finish(&queue);
	assert_int_equal(signal_value(signal), 1);
	assert_false(wait_event(&event, 0));

	attach_event(signal, event.event_id);
	queue_submit(&queue, &barrier);
	assert_true(wait_event(&event, FOR_LONG_MS));
	assert_int_equal(signal_value(signal), 0);
	assert_int_equal(client.mailboxes[event.event_id], UINT64_MAX);
	assert_false(wait_event(&event, 0));
}

static void every_event_of_a_burst_wakes(void)
{
	struct queue queue = queue_open();
	struct kfd_event_data events[20];
	for (size_t i = 0; i < ARRAY_SIZE(events); i++) {
		amd_signal_t *signal = create_signal(1);
		events[i] = (struct kfd_event_data){ .event_id = create_event(KFD_IOC_EVENT_SIGNAL) };
		attach_event(signal, events[i].event_id);
		hsa_barrier_and_packet_t barrier = barrier_packet(signal);
		queue_write(&queue, &barrier);
	}
	queue_ring(&queue, ARRAY_SIZE(events) - 1);
	for (size_t i = 0; i < ARRAY_SIZE(events); i++)
		assert_true(wait_event(&events[i], FOR_LONG_MS));
}

static void signal_events_run_out(void)
{
	for (uint32_t id = 1; id < KFD_SIGNAL_EVENT_LIMIT; id++)
		assert_int_equal(create_event(KFD_IOC_EVENT_SIGNAL), id);
	assert_int_equal(kfd(AMDKFD_IOC_CREATE_EVENT, &(struct kfd_ioctl_create_event_args){ 0 }), ENOSPC);
	assert_int_equal(create_event(KFD_IOC_EVENT_MEMORY), 0x40000000);
}

struct sleeper {
	pthread_t thread;
	_Atomic pid_t id;
	struct kfd_event_data events[2]; /* it waits for the first `count`, all of them */
	uint32_t count;
	bool was_woken;
};

static void *sleep_on_event(void *argument)
{
	struct sleeper *sleeper = argument;
	sleeper->id = gettid();
	sleeper->was_woken = wait_events(sleeper->events, sleeper->count, FOR_LONG_MS);
	return NULL;
}

static bool is_asleep(pid_t thread)
{
	char path[64];
	struct blob status;
	snprintf(path, sizeof(path), "/proc/self/task/%d/status", thread);
	assert_int_equal(blob_read_file(path, &status), 0);
	bool asleep = strstr(status.data, "(sleeping)");
	free(status.data);
	return asleep;
}

/* Returns the event that it sleeps on. It also waits for `other`, unless that is 0. */
static uint32_t start_sleeper(struct sleeper *sleeper, uint32_t other)
{
	uint32_t event = create_event(KFD_IOC_EVENT_SIGNAL);
	*sleeper =
	        (struct sleeper){ .events = { { .event_id = event }, { .event_id = other } }, .count = other ? 2 : 1 };
	assert_int_equal(pthread_create(&sleeper->thread, NULL, sleep_on_event, sleeper), 0);
	assert_eventually(sleeper->id && is_asleep(sleeper->id));
	let_time_pass();
	return event;
}

static bool join(struct sleeper *sleeper)
{
	assert_int_equal(pthread_join(sleeper->thread, NULL), 0);
	return sleeper->was_woken;
}

/* Whether a second thread, which saw the event at age 1, learns that it was set while the first slept on it. */
static bool latecomer_wakes(void)
{
	struct sleeper sleeper;
	struct kfd_event_data late = { .event_id = start_sleeper(&sleeper, 0) };
	memcpy(&late, &(uint64_t){ 1 }, sizeof(uint64_t));
	set_event(late.event_id);
	assert_true(join(&sleeper));
	return wait_event(&late, 0);
}

static void wake_up_is_lost_without_ages(void)
{
	assert_false(latecomer_wakes());
}

static void ages_catch_a_missed_wake_up(void)
{
	assert_true(latecomer_wakes());
}

static void destroy_event(uint32_t id)
{
	assert_int_equal(kfd(AMDKFD_IOC_DESTROY_EVENT, &(struct kfd_ioctl_destroy_event_args){ .event_id = id }), 0);
}

static void destroying_an_event_fails_its_sleeper(void)
{
	uint64_t deadline = deadline_after_ns(TEST_TIMEOUT_NS);
	struct sleeper sleeper;
	destroy_event(start_sleeper(&sleeper, 0));
	assert_false(join(&sleeper));
	assert_true(clock_now_ns() < deadline);
}

static void event_that_was_set_is_destroyed_during_the_wait(void)
{
	struct sleeper sleeper;
	uint32_t early = create_event(KFD_IOC_EVENT_SIGNAL);
	set_event(early);
	uint32_t late = start_sleeper(&sleeper, early);
	destroy_event(early);
	set_event(late);
	assert_false(join(&sleeper));
}

const struct scenario event_scenarios[] = {
	SCENARIO(only_a_mailbox_wakes, "", NULL),
	SCENARIO(every_event_of_a_burst_wakes, "--inject late-interrupts", NULL),
	SCENARIO(every_event_of_a_burst_wakes, "--inject merged-interrupts", NULL),
	SCENARIO(signal_events_run_out, "", NULL),
	SCENARIO(wake_up_is_lost_without_ages, "--driver linux-6.1", NULL),
	SCENARIO(ages_catch_a_missed_wake_up, "", NULL),
	SCENARIO(destroying_an_event_fails_its_sleeper, "", NULL),
	SCENARIO(event_that_was_set_is_destroyed_during_the_wait, "", NULL),
	{ 0 },
};
