/* Making, attaching and retiring shared signals. */
#include "runtime/signals/shared.h"

#include <pthread.h>
#include <stdlib.h>
#include <unistd.h>

#include "runtime/core/runtime.h"
#include "runtime/core/ticket.h"

#define RANGE_BYTES ((size_t)MAX_SHARED_SIGNALS * SHARED_PAGE_BYTES)
/* A GPU reads a signal once more after its change has woken the host. So the latest to be destroyed stay mapped. */
#define KEPT_MAPPED 16

_Static_assert(sizeof(struct shared_page) <= SHARED_PAGE_BYTES, "one page");

struct shares shares;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER; /* for opening the range, and for these two */
static struct share *retired[KEPT_MAPPED];
static uint32_t retired_count;

static void stop_holding(struct share *share)
{
	atomic_store(&page_of_share(share)->holders[share->holder], 0);
}

/* A process that ends well has left nobody waiting, whether or not it cleans up. */
static void leave_at_exit(int status, void *unused)
{
	(void)unused;
	for (uint32_t i = 0; status == EXIT_SUCCESS && runtime_is_open() && i < shares.count; i++)
		if (shares.all[i].state == SHARE_LIVE || shares.all[i].state == SHARE_DESTROYED)
			stop_holding(&shares.all[i]);
}

static hsa_status_t open_range(void)
{
	static bool watches_exit;
	if (shares.pages)
		return HSA_STATUS_SUCCESS;
	void *pages = NULL;
	hsa_status_t status = runtime.driver->ops->reserve(runtime.driver, RANGE_BYTES, &pages);
	if (status)
		return status;
	struct share *all = calloc(MAX_SHARED_SIGNALS, sizeof(*all));
	watches_exit = watches_exit || on_exit(leave_at_exit, NULL) == 0;
	pthread_mutex_lock(&lock);
	bool is_first = all && !shares.pages;
	if (is_first) {
		shares.all = all;
		shares.pages = pages;
	}
	pthread_mutex_unlock(&lock);
	if (is_first)
		return HSA_STATUS_SUCCESS;
	free(all);
	runtime.driver->ops->unreserve(runtime.driver, pages, RANGE_BYTES);
	return shares.pages ? HSA_STATUS_SUCCESS : fail_no_memory("shared signals");
}

/* Queues and changers may still look at a destroyed signal, so a page of zeros takes its place. */
static void blank(struct share *share)
{
	backing_blank(page_of_share(share), SHARED_PAGE_BYTES);
}

static struct share *take_share(void)
{
	pthread_mutex_lock(&lock);
	struct share *share = shares.all;
	while (share < shares.all + MAX_SHARED_SIGNALS && share->state != SHARE_UNUSED)
		share++;
	if (share == shares.all + MAX_SHARED_SIGNALS) {
		share = NULL;
	} else {
		share->state = SHARE_BUSY;
		if (share == shares.all + shares.count) {
			blank(share);
			shares.count++;
		}
	}
	pthread_mutex_unlock(&lock);
	return share;
}

static void unmap(struct share *share)
{
	runtime.driver->ops->unmap(runtime.driver, page_of_share(share));
	blank(share);
	share->state = SHARE_UNUSED;
}

static hsa_status_t start_holding(struct share *share)
{
	for (share->holder = 0; share->holder < MAX_HOLDERS; share->holder++)
		if (atomic_compare_exchange_strong(&page_of_share(share)->holders[share->holder], &(pid_t){ 0 },
		                                   getpid()))
			return HSA_STATUS_SUCCESS;
	return fail(HSA_STATUS_ERROR_OUT_OF_RESOURCES, "a shared signal can have no more than %d handles", MAX_HOLDERS);
}

/* Takes the descriptor. */
static hsa_status_t add_share(int fd, struct signal **out)
{
	struct share *share = NULL;
	hsa_status_t status;
	if (!(status = open_range()) && !(status = relay_start()) && !(share = take_share()))
		status = fail(HSA_STATUS_ERROR_OUT_OF_RESOURCES, "a process can have no more than %d shared signals",
		              MAX_SHARED_SIGNALS);
	if (!share) {
		close(fd);
		return status;
	}
	struct shared_page *page = page_of_share(share);
	if ((status = backing_place(fd, 0, page, SHARED_PAGE_BYTES)) ||
	    (status = runtime.driver->ops->map(runtime.driver, page, SHARED_PAGE_BYTES, MEMORY_KERNARG, true)) ||
	    (status = start_holding(share))) {
		unmap(share);
		close(fd);
		return status;
	}
	share->fd = fd;
	share->failures = atomic_load(&page->failures);
	share->state = SHARE_LIVE;
	relay_rouse();
	*out = &page->signal;
	return HSA_STATUS_SUCCESS;
}

hsa_status_t shared_signal_create(int64_t value, struct signal **out)
{
	static struct watch *const mark = (struct watch *)alignof(struct watch);
	int fd;
	struct signal *signal = NULL;
	hsa_status_t status = backing_create(SHARED_PAGE_BYTES, MEMORY_KERNARG, &fd);
	if (!status)
		status = add_share(fd, &signal);
	if (!signal)
		return status;
	signal->kind = AMD_SIGNAL_KIND_USER;
	signal->value = value;
	signal->watches = mark;
	*out = signal;
	return HSA_STATUS_SUCCESS;
}

struct signal *shared_signal_slot(hsa_signal_t handle)
{
	struct signal *signal = (struct signal *)handle.handle;
	return handle.handle % SHARED_PAGE_BYTES == 0 && share_of(signal) < shares.all + shares.count ? signal : NULL;
}

void shared_signal_retire(struct signal *signal)
{
	struct share *share = share_of(signal);
	share->state = SHARE_RETIRED;
	stop_holding(share);
	close(share->fd);
	pthread_mutex_lock(&lock);
	struct share **place = &retired[retired_count++ % KEPT_MAPPED], *oldest = *place;
	*place = share;
	pthread_mutex_unlock(&lock);
	if (oldest)
		unmap(oldest);
}

hsa_status_t hsa_amd_ipc_signal_create(hsa_signal_t handle, hsa_amd_ipc_signal_t *ticket)
{
	if (!runtime_is_open())
		return fail_closed();
	const struct signal *signal = signal_find(handle);
	if (!signal || !signal_is_shared(signal))
		return fail(HSA_STATUS_ERROR_INVALID_ARGUMENT,
		            "only a signal created with HSA_AMD_SIGNAL_IPC can be shared");
	return ticket ? ticket_write(share_of(signal)->fd, TICKET_SIGNAL, SHARED_PAGE_BYTES, ticket)
	              : fail_null("handle");
}

hsa_status_t hsa_amd_ipc_signal_attach(const hsa_amd_ipc_signal_t *ticket, hsa_signal_t *handle)
{
	if (!runtime_is_open())
		return fail_closed();
	if (!handle)
		return fail_null("signal");
	struct ticket_file file;
	struct signal *signal = NULL;
	hsa_status_t status = ticket_open(ticket, TICKET_SIGNAL, &file);
	if (!status && !(status = add_share(file.fd, &signal)))
		*handle = signal_handle(signal);
	return status;
}

void shared_signals_close(void)
{
	if (!shares.pages)
		return;
	for (struct share *share = shares.all; share < shares.all + shares.count; share++)
		if (share->state == SHARE_LIVE || share->state == SHARE_DESTROYED)
			shared_signal_retire(&page_of_share(share)->signal);
	for (size_t i = 0; i < KEPT_MAPPED; i++) {
		if (retired[i])
			unmap(retired[i]);
		retired[i] = NULL;
	}
	runtime.driver->ops->unreserve(runtime.driver, atomic_exchange(&shares.pages, NULL), RANGE_BYTES);
	shares.count = 0;
	free(shares.all);
}
