/* Signals that processes share. Each starts a page of a memory file, which is mapped into one range of addresses. So a
 * handle shows that it is shared, and leads to what this process alone keeps about the signal.
 *
 * Nothing in the page is a pointer. The signal's `watches` is only a mark, which sends every change to
 * signal_notify_watches(). That wakes a futex in the page, on which the relay of every watching process sleeps. A
 * mailbox belongs to one process, so the signal has none, and the relay also looks now and then for a GPU's change. */
#pragma once

#include <sys/types.h>

#include "runtime/signals/signal.h"

#define MAX_SHARED_SIGNALS 4096
#define SHARED_PAGE_BYTES 4096
#define MAX_HOLDERS 256

/* The format is version 1 of core/ticket.c. */
struct shared_page {
	struct signal signal;
	_Atomic uint32_t changes; /* a futex */
	_Atomic uint32_t watch_count, failures;
	_Atomic pid_t holders[MAX_HOLDERS]; /* a process for each handle that has not been destroyed, and zeros */
};

enum share_state {
	SHARE_UNUSED,
	SHARE_BUSY,
	SHARE_LIVE,
	SHARE_DESTROYED /* but for its watches */,
	SHARE_RETIRED
};

struct share {
	_Atomic enum share_state state;
	struct watch *_Atomic watches; /* as in struct signal */
	_Atomic uint32_t failures;     /* those that its watches have been told of */
	int fd;
	uint32_t holder; /* this handle's place in the page */
};

extern struct shares {
	char *_Atomic pages;    /* NULL until there is a shared signal */
	_Atomic uint32_t count; /* none beyond these has been used */
	struct share *all;
} shares;

static inline bool signal_is_shared(const struct signal *signal)
{
	/* Acquire, paired with open_range(), which sets `all` first. */
	const char *pages = atomic_load_explicit(&shares.pages, memory_order_acquire);
	return unlikely(pages) && (uintptr_t)signal - (uintptr_t)pages < (size_t)MAX_SHARED_SIGNALS * SHARED_PAGE_BYTES;
}

static inline struct share *share_of(const struct signal *signal)
{
	return &shares.all[((const char *)signal - shares.pages) / SHARED_PAGE_BYTES];
}

static inline struct shared_page *page_of_share(const struct share *share)
{
	return (struct shared_page *)(shares.pages + (share - shares.all) * SHARED_PAGE_BYTES);
}

/* shared.c */

MUST_CHECK hsa_status_t shared_signal_create(int64_t value, struct signal **out);
/* As signal_slot(), for a handle in the range. */
struct signal *shared_signal_slot(hsa_signal_t handle);
void shared_signal_retire(struct signal *signal);
void shared_signals_close(void);

/* relay.c */

MUST_CHECK hsa_status_t relay_start(void);
void relay_rouse(void);
void relay_stop(void);

/* Tells the other processes of a change. */
void relay_announce(struct signal *signal, bool is_failure);
/* After a watch has been added, and before it is removed. */
void relay_watch(struct signal *signal);
void relay_unwatch(struct signal *signal);

/* For a signal that another process has failed or abandoned: fails the queues that wait for it, and says whether there
 * were any. */
extern bool (*relay_fail_waiting_queues)(const struct signal *signal);

/* watch.c */

/* Passes on what another process has done. True if a watch is left that waits for more. */
bool signal_look_again(struct signal *signal, bool may_have_failed);
