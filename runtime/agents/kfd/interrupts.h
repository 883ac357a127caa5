/* KFD's events, and the one thread that sleeps on them.
 *
 * KFD loses a wake-up only if a second thread waits on the same event: an event that is set while nobody sleeps on it
 * stays set. So one thread does all the sleeping, and after each return it passes on whatever may have happened. With
 * event ages it knows which lines fired. Without them it takes every line it slept on as fired.
 *
 * It sleeps only on lines that have a watcher, and a new watcher rouses it if the line is not among those. */
#pragma once

#include <hsakmt.h>
#include <pthread.h>
#include <stdatomic.h>

#include "runtime/core/driver.h"

/* Each costs a system call at the start. An interrupt has all the watched signals of its line looked at. */
#define LINE_COUNT 8

enum event_role {
	EVENT_QUEUES, /* a queue needs scratch or has failed; also rouses the thread */
	EVENT_FAULT,
	EVENT_RESET,
	EVENT_FIRST_LINE,
	EVENT_COUNT = EVENT_FIRST_LINE + LINE_COUNT,
};

struct kfd;

struct interrupts {
	HsaEvent *events[EVENT_COUNT];
	struct interrupt_line lines[LINE_COUNT];
	struct interrupt_line queues_line;
	_Atomic uint32_t watchers[LINE_COUNT];
	_Atomic uint32_t covered; /* a bit for each line that the thread sleeps on, or has been roused for */
	atomic_bool stopping;
	pthread_t thread;
};

/* Those with a mailbox. The others come with the thread. */
hsa_status_t interrupts_create_events(struct kfd *kfd);
void interrupts_destroy_events(struct kfd *kfd);

hsa_status_t interrupts_start(struct kfd *kfd);
void interrupts_stop(struct kfd *kfd);

void interrupts_watch_line(struct driver *driver, uint32_t line);
void interrupts_unwatch_line(struct driver *driver, uint32_t line);
