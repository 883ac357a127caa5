/* KFD's events. They have a lock of their own, so that sleeping and waking never wait for the GPU. */
#pragma once

#include <linux/kfd_ioctl.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdint.h>

#include "util/list.h"

#define EVENT_PAGE_BYTES (KFD_SIGNAL_EVENT_LIMIT * sizeof(uint64_t))

struct events {
	pthread_mutex_t lock;
	uint64_t *slots; /* the mailboxes, or NULL; set once, under the GPU's lock too */
	struct event *signals[KFD_SIGNAL_EVENT_LIMIT];
	struct list others;
	uint32_t next_other_id;
};

static inline bool event_type_has_slot(uint32_t type)
{
	return type == KFD_IOC_EVENT_SIGNAL || type == KFD_IOC_EVENT_DEBUG_EVENT;
}

void events_init(struct events *events);
void events_set_page(struct events *events, void *page);

/* The ioctls. Each returns 0 or a negative errno. */
int events_create(struct events *events, struct kfd_ioctl_create_event_args *args);
int events_destroy(struct events *events, uint32_t id);
int events_set(struct events *events, uint32_t id);
int events_reset(struct events *events, uint32_t id);
int events_wait(struct events *events, struct kfd_ioctl_wait_events_args *args);

/* An interrupt. `id` is only a hint: the mailboxes decide who wakes. */
void events_interrupt(struct events *events, uint32_t id);
void events_memory_fault(struct events *events, const struct kfd_hsa_memory_exception_data *fault);
void events_gpu_reset(struct events *events, uint32_t gpu_id);
