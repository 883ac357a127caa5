/* Creating and destroying signals. They lie in a few chunks, each twice the last, so a handle is quickly checked. */
#include <inttypes.h>
#include <pthread.h>

#include "runtime/core/runtime.h"
#include "runtime/signals/operations.h"
#include "runtime/trace/trace.h"
#include "util/random.h"

#define FIRST_CHUNK_SIGNALS 256
#define MAX_CHUNKS 20

static alignas(CACHE_LINE_BYTES) struct {
	_Atomic uint32_t count;
	struct signal *signals[MAX_CHUNKS];
} chunks;

static alignas(CACHE_LINE_BYTES) struct {
	pthread_mutex_t lock;
	struct signal *recycled;
	struct signal *fresh, *fresh_end;
	struct random epochs;
} pool = { .lock = PTHREAD_MUTEX_INITIALIZER };

static size_t chunk_bytes(uint32_t chunk)
{
	return sizeof(struct signal) * FIRST_CHUNK_SIGNALS << chunk;
}

/* Called with the lock, which it drops while the driver works. */
static hsa_status_t add_chunk(void)
{
	uint32_t chunk = atomic_load_explicit(&chunks.count, memory_order_relaxed);
	if (chunk == MAX_CHUNKS)
		return fail_no_memory("more signals");
	void *memory;
	pthread_mutex_unlock(&pool.lock);
	hsa_status_t status =
	        runtime.driver->ops->allocate(runtime.driver, chunk_bytes(chunk), MEMORY_KERNARG, &memory);
	pthread_mutex_lock(&pool.lock);
	if (status)
		return status;
	if (chunk != atomic_load_explicit(&chunks.count, memory_order_relaxed)) { /* another thread was quicker */
		pthread_mutex_unlock(&pool.lock);
		runtime.driver->ops->free(runtime.driver, memory, chunk_bytes(chunk));
		pthread_mutex_lock(&pool.lock);
		return HSA_STATUS_SUCCESS;
	}
	chunks.signals[chunk] = pool.fresh = memory;
	pool.fresh_end = pool.fresh + chunk_bytes(chunk) / sizeof(struct signal);
	/* Release, paired with signal_slot(), which takes no lock. */
	atomic_store_explicit(&chunks.count, chunk + 1, memory_order_release);
	return HSA_STATUS_SUCCESS;
}

static hsa_status_t take_slot(struct signal **out)
{
	hsa_status_t status = HSA_STATUS_SUCCESS;
	pthread_mutex_lock(&pool.lock);
	while (!status && !pool.recycled && pool.fresh == pool.fresh_end)
		status = add_chunk();
	if (!status) {
		struct signal *signal = *out = pool.recycled ? pool.recycled : pool.fresh++;
		if (pool.recycled)
			pool.recycled = atomic_load_explicit(&signal->next_free, memory_order_relaxed);
		/* A queue may still know an epoch of the slot's earlier life. */
		atomic_store_explicit(&signal->epoch, random_next(&pool.epochs) * SIGNAL_NEXT_USE,
		                      memory_order_relaxed);
	}
	pthread_mutex_unlock(&pool.lock);
	return status;
}

hsa_status_t signal_create(int64_t value, uint32_t flags, struct signal **out)
{
	struct signal *signal = NULL;
	hsa_status_t status = take_slot(&signal);
	if (!signal)
		return status;

	struct interrupt_line line = { 0 };
	if (runtime.driver->line_count && !(flags & SIGNAL_POLLED))
		line = runtime.driver->lines[signal_line(signal)];
	signal->mailbox = line.mailbox;
	signal->event_id = line.event_id;
	/* Relaxed: whoever is given the handle is ordered after this by that. */
	atomic_store_explicit(&signal->value, value, memory_order_relaxed);
	atomic_store_explicit(&signal->flags, flags, memory_order_relaxed);
	atomic_store_explicit(&signal->start_ticks, 0, memory_order_relaxed);
	atomic_store_explicit(&signal->end_ticks, 0, memory_order_relaxed);
	atomic_store_explicit(&signal->kind, AMD_SIGNAL_KIND_USER, memory_order_relaxed);
	*out = signal;
	return HSA_STATUS_SUCCESS;
}

void signal_recycle(struct signal *signal)
{
	if (signal_is_shared(signal)) {
		shared_signal_retire(signal);
		return;
	}
	atomic_store_explicit(&signal->kind, AMD_SIGNAL_KIND_INVALID, memory_order_relaxed);
	pthread_mutex_lock(&pool.lock);
	atomic_store_explicit(&signal->next_free, pool.recycled, memory_order_relaxed);
	pool.recycled = signal;
	pthread_mutex_unlock(&pool.lock);
}

void signal_destroy(struct signal *signal)
{
	if (unlikely(tracing))
		trace_signal_ends(signal_layout(signal));
	if ((!atomic_load(&signal->watches) && !signal_is_shared(signal)) || !signal_destroy_later(signal))
		signal_recycle(signal);
}

struct signal *signal_slot(hsa_signal_t handle)
{
	if (handle.handle % sizeof(struct signal))
		return NULL;
	/* Acquire, paired with add_chunk(). The last chunk holds half of all signals. */
	for (uint32_t chunk = atomic_load_explicit(&chunks.count, memory_order_acquire); chunk--;)
		if (handle.handle - (uintptr_t)chunks.signals[chunk] < chunk_bytes(chunk))
			return (struct signal *)handle.handle;
	return signal_is_shared((struct signal *)handle.handle) ? shared_signal_slot(handle) : NULL;
}

struct signal *signal_find(hsa_signal_t handle)
{
	struct signal *signal = runtime_is_open() ? signal_slot(handle) : NULL;
	if (signal && signal_is_shared(signal))
		return share_of(signal)->state == SHARE_LIVE ? signal : NULL;
	if (!signal || atomic_load(&signal->kind) == AMD_SIGNAL_KIND_INVALID)
		return NULL;
	return atomic_load(&signal->flags) & SIGNAL_DESTROYED ? NULL : signal;
}

hsa_status_t fail_signal(hsa_signal_t handle)
{
	if (!runtime_is_open())
		return fail_closed();
	return fail(HSA_STATUS_ERROR_INVALID_SIGNAL, "%#" PRIx64 " is not a signal", handle.handle);
}

void signals_close(void)
{
	shared_signals_close();
	for (uint32_t chunk = atomic_exchange(&chunks.count, 0); chunk--;)
		runtime.driver->ops->free(runtime.driver, chunks.signals[chunk], chunk_bytes(chunk));
	pool.recycled = pool.fresh = pool.fresh_end = NULL;
}

static hsa_status_t check_consumers(const hsa_agent_t *consumers, uint32_t count)
{
	hsa_status_t status = agents_check(consumers, count);
	for (uint32_t i = 0; !status && i < count; i++)
		for (uint32_t j = 0; j < i; j++)
			if (consumers[i].handle == consumers[j].handle)
				return fail(HSA_STATUS_ERROR_INVALID_ARGUMENT, "consumer %u is listed twice", j);
	return status;
}

hsa_status_t hsa_amd_signal_create(hsa_signal_value_t initial_value, uint32_t consumer_count,
                                   const hsa_agent_t *consumers, uint64_t attributes, hsa_signal_t *handle)
{
	if (!runtime_is_open())
		return fail_closed();
	if (!handle)
		return fail_null("signal");
	if (attributes & ~(uint64_t)(HSA_AMD_SIGNAL_AMD_GPU_ONLY | HSA_AMD_SIGNAL_IPC))
		return fail(HSA_STATUS_ERROR_INVALID_ARGUMENT, "%#" PRIx64 " are not attributes of a signal",
		            attributes);
	struct signal *signal = NULL;
	hsa_status_t status = check_consumers(consumers, consumer_count);
	if (!status)
		status = attributes & HSA_AMD_SIGNAL_IPC
		                 ? shared_signal_create(initial_value, &signal)
		                 : signal_create(initial_value, attributes ? SIGNAL_POLLED : 0, &signal);
	if (!status)
		*handle = signal_handle(signal);
	return status;
}

hsa_status_t hsa_signal_create(hsa_signal_value_t initial_value, uint32_t consumer_count, const hsa_agent_t *consumers,
                               hsa_signal_t *handle)
{
	return hsa_amd_signal_create(initial_value, consumer_count, consumers, 0, handle);
}

hsa_status_t hsa_signal_destroy(hsa_signal_t handle)
{
	if (runtime_is_open() && !handle.handle)
		return fail_null("signal");
	struct signal *signal = signal_find(handle);
	if (!signal)
		return fail_signal(handle);
	if (signal_is_doorbell(signal))
		return fail(HSA_STATUS_ERROR_INVALID_SIGNAL, "a doorbell is destroyed with its queue");
	signal_destroy(signal);
	return HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_amd_signal_value_pointer(hsa_signal_t handle, volatile hsa_signal_value_t **value)
{
	struct signal *signal = signal_find(handle);
	if (!signal)
		return fail_signal(handle);
	if (!value)
		return fail_null("value_ptr");
	if (!(atomic_load(&signal->flags) & SIGNAL_POLLED) && !signal_is_shared(signal))
		return fail(HSA_STATUS_ERROR_INVALID_ARGUMENT, "only a signal created with HSA_AMD_SIGNAL_AMD_GPU_ONLY "
		                                               "or _IPC may be changed through a pointer");
	*value = (volatile hsa_signal_value_t *)&signal->value;
	return HSA_STATUS_SUCCESS;
}
