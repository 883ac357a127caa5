/* Copies and fills. The host does them all: on an APU it has the same memory, and nearly the same bandwidth. */
#include <pthread.h>
#include <stdlib.h>

#include "runtime/core/alias.h"
#include "runtime/core/runtime.h"
#include "runtime/core/worker.h"
#include "runtime/signals/signal.h"
#include "runtime/svm/address_map.h"
#include "util/strided.h"

#define POLL_NS NS_PER_MS

struct box {
	struct strided to, from;
	struct extent extent;
};

/* It watches one dependency at a time, so a copy that must wait holds up no other. */
struct copy {
	struct list link;
	struct task task;
	struct watch watch; /* its signal is NULL while there is none */
	struct box box;
	struct signal *completion;
	uint32_t dependency_count;
	struct signal *dependencies[];
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct list copies = LIST_INITIALIZER(copies);
static _Atomic bool timed;
/* Each copy and fill holds it as a reader. A writer goes first, or copies that overlap could keep it out for ever. */
static pthread_rwlock_t writing = PTHREAD_RWLOCK_WRITER_NONRECURSIVE_INITIALIZER_NP;

void copies_pause(void)
{
	pthread_rwlock_wrlock(&writing);
}

void copies_resume(void)
{
	pthread_rwlock_unlock(&writing);
}

static void copy_box(const struct box *box)
{
	pthread_rwlock_rdlock(&writing);
	strided_copy(&copy_helpers, box->to, box->from, box->extent);
	pthread_rwlock_unlock(&writing);
}

static void stop_watching(struct copy *copy)
{
	if (copy->watch.test.signal)
		watch_remove(&copy->watch);
	copy->watch.test.signal = NULL;
}

static void free_copy(struct copy *copy)
{
	stop_watching(copy);
	crew_cancel(&copy_worker, &copy->task);
	pthread_mutex_lock(&lock);
	list_remove(&copy->link);
	pthread_mutex_unlock(&lock);
	free(copy);
}

static void resume(struct watch *watch, int64_t value)
{
	(void)value;
	crew_post(&copy_worker, &container_of(watch, struct copy, watch)->task);
}

static void watch_dependency(struct copy *copy, struct signal *dependency)
{
	if (copy->watch.test.signal == dependency) {
		watch_rearm(&copy->watch);
		return;
	}
	stop_watching(copy);
	copy->watch = (struct watch){ .test = { dependency, HSA_SIGNAL_CONDITION_EQ, 0 }, .notify = resume };
	watch_add(&copy->watch);
}

/* Nothing may announce the signal's change, so the copy looks for a moment and then lets the others have a turn. */
static void poll_dependency(struct copy *copy)
{
	int64_t value;
	signal_wait(&(struct wait){ .tests = &copy->watch.test, .count = 1, .timeout_ns = POLL_NS }, &value);
	crew_post(&copy_worker, &copy->task);
}

static void transfer(const struct copy *copy)
{
	bool is_timed = atomic_load(&timed);
	if (is_timed)
		atomic_store(&copy->completion->start_ticks, system_time_ns());
	copy_box(&copy->box);
	if (is_timed)
		atomic_store(&copy->completion->end_ticks, system_time_ns());
	signal_complete(copy->completion);
}

static void advance(struct task *task)
{
	struct copy *copy = container_of(task, struct copy, task);
	for (; copy->dependency_count; copy->dependency_count--) {
		struct signal *dependency = copy->dependencies[copy->dependency_count - 1];
		int64_t value = atomic_load(&dependency->value);
		if (!value)
			continue;
		if (value < 0 && signal_has_failed(dependency)) {
			signal_fail(copy->completion, (hsa_status_t)-value);
			free_copy(copy);
			return;
		}
		watch_dependency(copy, dependency);
		if (atomic_load(&dependency->flags) & SIGNAL_POLLED)
			poll_dependency(copy);
		return;
	}
	transfer(copy);
	free_copy(copy);
}

static hsa_status_t check_dependencies(const hsa_signal_t *dependencies, uint32_t count)
{
	if (count && !dependencies)
		return fail_null("dep_signals");
	for (uint32_t i = 0; i < count; i++)
		if (!signal_find(dependencies[i]))
			return fail_signal(dependencies[i]);
	return HSA_STATUS_SUCCESS;
}

static hsa_status_t submit(const struct box *box, uint32_t dependency_count, const hsa_signal_t *dependencies,
                           hsa_signal_t completion)
{
	hsa_status_t status;
	if ((status = check_dependencies(dependencies, dependency_count)) ||
	    (status = check_dependencies(&completion, 1)) || (status = worker_start(&copy_worker)))
		return status;
	struct copy *copy = malloc(sizeof(*copy) + dependency_count * sizeof(*copy->dependencies));
	if (!copy)
		return fail_no_memory("a copy");
	*copy = (struct copy){ .box = *box,
		               .completion = signal_slot(completion),
		               .dependency_count = dependency_count };
	for (uint32_t i = 0; i < dependency_count; i++)
		copy->dependencies[i] = signal_slot(dependencies[i]);
	task_init(&copy->task, advance);

	pthread_mutex_lock(&lock);
	list_append(&copies, &copy->link);
	pthread_mutex_unlock(&lock);
	crew_post(&copy_worker, &copy->task);
	return HSA_STATUS_SUCCESS;
}

hsa_status_t copy_nothing_async(uint32_t dependency_count, const hsa_signal_t *dependencies, hsa_signal_t completion)
{
	static char nothing;
	const struct box box = { strided_linear(&nothing), strided_linear(&nothing), extent_linear(0) };
	return submit(&box, dependency_count, dependencies, completion);
}

hsa_status_t hsa_amd_memory_async_copy(void *to, hsa_agent_t to_agent, const void *from, hsa_agent_t from_agent,
                                       size_t bytes, uint32_t dependency_count, const hsa_signal_t *dependencies,
                                       hsa_signal_t completion)
{
	hsa_status_t status = agents_check((hsa_agent_t[]){ to_agent, from_agent }, 2);
	if (status)
		return status;
	if (!to || !from)
		return fail_null(to ? "src" : "dst");
	const struct box box = { strided_linear(locks_host_address(to)), strided_linear(locks_host_address(from)),
		                 extent_linear(bytes) };
	return submit(&box, dependency_count, dependencies, completion);
}

/* There is one engine, the host, which is never too busy to take a copy. */
hsa_status_t hsa_amd_memory_copy_engine_status(hsa_agent_t to_agent, hsa_agent_t from_agent, uint32_t *engines)
{
	hsa_status_t status = agents_check((hsa_agent_t[]){ to_agent, from_agent }, 2);
	if (status)
		return status;
	if (!engines)
		return fail_null("engine_ids_mask");
	*engines = AMD_SDMA_ENGINE_0;
	return HSA_STATUS_SUCCESS;
}
ALIAS(hsa_amd_memory_get_preferred_copy_engine, hsa_amd_memory_copy_engine_status);

hsa_status_t hsa_amd_memory_async_copy_on_engine(void *to, hsa_agent_t to_agent, const void *from,
                                                 hsa_agent_t from_agent, size_t bytes, uint32_t dependency_count,
                                                 const hsa_signal_t *dependencies, hsa_signal_t completion,
                                                 uint32_t engine, bool force_engine)
{
	(void)force_engine; /* no copy is ever left to a kernel */
	if (runtime_is_open() && engine != AMD_SDMA_ENGINE_0)
		return fail(HSA_STATUS_ERROR_INVALID_ARGUMENT, "the only copy engine is 0x1, and not %#x", engine);
	return hsa_amd_memory_async_copy(to, to_agent, from, from_agent, bytes, dependency_count, dependencies,
	                                 completion);
}

static hsa_status_t locate_rows(const hsa_pitched_ptr_t *base, const hsa_dim3_t *offset, const hsa_dim3_t *range,
                                struct strided *rows)
{
	if (!base || !base->base || !offset)
		return fail(HSA_STATUS_ERROR_INVALID_ARGUMENT, "an argument of the copy is NULL");
	bool rows_fit = (size_t)offset->x + range->x <= base->pitch;
	bool slices_fit = range->z <= 1 || ((size_t)offset->y + range->y) * base->pitch <= base->slice;
	if (!rows_fit || !slices_fit)
		return fail(HSA_STATUS_ERROR_INVALID_ARGUMENT, "the copied box is larger than a pitch allows");
	*rows = (struct strided){ locks_host_address(base->base), base->pitch, base->slice };
	rows->first += offset->z * base->slice + offset->y * base->pitch + offset->x;
	return HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_amd_memory_async_copy_rect(const hsa_pitched_ptr_t *to, const hsa_dim3_t *to_offset,
                                            const hsa_pitched_ptr_t *from, const hsa_dim3_t *from_offset,
                                            const hsa_dim3_t *range, hsa_agent_t agent,
                                            hsa_amd_copy_direction_t direction, uint32_t dependency_count,
                                            const hsa_signal_t *dependencies, hsa_signal_t completion)
{
	(void)direction; /* there is one memory */
	if (!agent_from_handle(agent))
		return fail_agent(agent);
	if (!range)
		return fail_null("range");
	struct box box = { .extent = { range->x, range->y, range->z } };
	hsa_status_t status;
	if ((status = locate_rows(to, to_offset, range, &box.to)) ||
	    (status = locate_rows(from, from_offset, range, &box.from)))
		return status;
	return submit(&box, dependency_count, dependencies, completion);
}

hsa_status_t hsa_amd_profiling_async_copy_enable(bool enable)
{
	if (!runtime_is_open())
		return fail_closed();
	atomic_store(&timed, enable);
	return HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_amd_profiling_get_async_copy_time(hsa_signal_t handle, hsa_amd_profiling_async_copy_time_t *time)
{
	const struct signal *signal = signal_find(handle);
	if (!signal)
		return fail_signal(handle);
	if (!time)
		return fail_null("time");
	time->start = atomic_load(&signal->start_ticks);
	time->end = atomic_load(&signal->end_ticks);
	return time->end ? HSA_STATUS_SUCCESS : fail(HSA_STATUS_ERROR, "the signal has timed no copy");
}

hsa_status_t hsa_memory_copy(void *to, const void *from, size_t bytes)
{
	if (!runtime_is_open())
		return fail_closed();
	if (!to || !from)
		return fail_null(to ? "src" : "dst");
	copy_box(&(struct box){ strided_linear(locks_host_address(to)), strided_linear(locks_host_address(from)),
	                        extent_linear(bytes) });
	return HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_amd_memory_fill(void *address, uint32_t value, size_t count)
{
	if (!runtime_is_open())
		return fail_closed();
	if (!address || (uintptr_t)address % sizeof(value))
		return fail(HSA_STATUS_ERROR_INVALID_ARGUMENT, "a fill needs an address aligned to 4 bytes, not %p",
		            address);
	uint32_t *words = locks_host_address(address);
	struct memory_range range = address_describe(words);
	if (range_is_runtimes(range) && !range.may_adjoin &&
	    count > (range.bytes - ((char *)words - (char *)range.host)) / sizeof(value))
		return fail(HSA_STATUS_ERROR_INVALID_ALLOCATION, "%zu words at %p overrun their allocation", count,
		            address);
	pthread_rwlock_rdlock(&writing);
	strided_fill(&copy_helpers, strided_linear(words), extent_linear(count * sizeof(value)), &value, sizeof(value));
	pthread_rwlock_unlock(&writing);
	return HSA_STATUS_SUCCESS;
}

void copies_close(void)
{
	list_for_each_safe (copy, &copies, struct copy, link)
		free_copy(copy);
	atomic_store(&timed, false);
}
