/* A processor runs its ring's packets in order, each to its end. While it is awake it polls the next packet's header,
 * and leaves the doorbell and the write index in the producer's cache. It watches the doorbell only to sleep. */
#include "runtime/agents/cpu/processor.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "runtime/agents/cpu/cores.h"
#include "runtime/agents/cpu/crew.h"
#include "runtime/agents/cpu/dispatch.h"
#include "runtime/core/runtime.h"
#include "runtime/queues/queue.h"
#include "runtime/signals/spin.h"
#include "runtime/trace/trace.h"

#define INTERRUPT_INTERVAL_NS NS_PER_MS

struct processor {
	/* Read by producers too, and never written. */
	struct agent_queue base;
	struct signal *doorbell;
	struct host_queue_block *block;
	uint32_t packet_count;

	alignas(CACHE_LINE_BYTES) struct sleeper sleeper;
	_Atomic uint32_t has_ended; /* a futex */
	struct signal halt;         /* becomes 1, to end a wait at a barrier */
	struct dispatcher dispatcher;
};

static struct processor *processor_of(struct agent_queue *queue)
{
	return container_of(queue, struct processor, base);
}

static union packet *slot(const struct processor *processor, uint64_t index)
{
	return &processor->block->ring[index & (processor->packet_count - 1)];
}

static bool has_news(const struct processor *processor, const union packet *packet)
{
	return packet_type(packet) != HSA_PACKET_TYPE_INVALID || atomic_load(&processor->dispatcher.job.stop);
}

static void sleep_until_news(struct processor *processor, const union packet *packet)
{
	struct watch watch = { .test = { processor->doorbell, SIGNAL_CONDITION_ANY, 0 },
		               .sleeper = &processor->sleeper };
	watch_add(&watch);
	for (sleeper_arm(&processor->sleeper); !has_news(processor, packet); sleeper_arm(&processor->sleeper))
		sleeper_sleep(&processor->sleeper, NO_DEADLINE);
	watch_remove(&watch);
}

/* False if the queue is to stop instead. */
static bool await_packet(struct processor *processor, const union packet *packet)
{
	struct spin spin = { .budget_ns = SPIN_NS };
	while (!has_news(processor, packet))
		if (!spin_again(&spin))
			sleep_until_news(processor, packet);
	return !atomic_load(&processor->dispatcher.job.stop);
}

static bool resolve_signal(const struct processor *processor, hsa_signal_t handle, struct signal **signal)
{
	*signal = handle.handle ? signal_slot(handle) : NULL;
	if (*signal || !handle.handle)
		return true;
	queue_fail(processor->dispatcher.job.owner, HSA_STATUS_ERROR_INVALID_SIGNAL,
	           "a packet names %#" PRIx64 ", which is not a signal", handle.handle);
	return false;
}

/* Waits until one of the signals is 0. False if the queue is to stop instead. */
static bool await_any(struct processor *processor, struct signal *const *signals, uint32_t count)
{
	struct signal_test tests[BARRIER_DEPENDENCIES + 1];
	for (uint32_t i = 0; i < count; i++)
		tests[i] = (struct signal_test){ signals[i], HSA_SIGNAL_CONDITION_EQ, 0 };
	tests[count] = (struct signal_test){ &processor->halt, HSA_SIGNAL_CONDITION_NE, 0 };
	const struct wait wait = { .tests = tests, .count = count + 1, .timeout_ns = UINT64_MAX, .spin_ns = SPIN_NS };
	int64_t value;
	return signal_wait(&wait, &value) < count;
}

static bool run_barrier(struct processor *processor, const hsa_barrier_and_packet_t *packet, bool needs_all)
{
	struct signal *signals[BARRIER_DEPENDENCIES];
	uint32_t count = 0;
	for (uint32_t i = 0; i < BARRIER_DEPENDENCIES; i++) {
		if (!resolve_signal(processor, packet->dep_signal[i], &signals[count]))
			return false;
		count += signals[count] != NULL;
	}
	if (!needs_all) /* to a barrier-OR a null signal is never satisfied, so with no other it waits for good */
		return await_any(processor, signals, count);
	for (uint32_t i = 0; i < count; i++)
		if (!await_any(processor, &signals[i], 1))
			return false;
	return true;
}

static bool run_body(struct processor *processor, const union packet *packet)
{
	hsa_packet_type_t type = packet_type(packet);
	switch (type) {
	case HSA_PACKET_TYPE_KERNEL_DISPATCH:
		return dispatch_run(&processor->dispatcher, &packet->dispatch);
	case HSA_PACKET_TYPE_BARRIER_AND:
	case HSA_PACKET_TYPE_BARRIER_OR:
		return run_barrier(processor, &packet->barrier, type == HSA_PACKET_TYPE_BARRIER_AND);
	default:
		queue_fail(processor->dispatcher.job.owner, HSA_STATUS_ERROR_INVALID_PACKET_FORMAT,
		           "a packet is of type %u, which is neither a kernel dispatch nor a barrier", type);
		return false;
	}
}

static bool is_profiled(const amd_queue_t *shared)
{
	return atomic_load_explicit(properties_of(shared), memory_order_relaxed) &
	       AMD_QUEUE_PROPERTIES_ENABLE_PROFILING;
}

/* A packet's fences cost nothing here: its header is acquired, and its completion released, whatever their scopes. */
static bool run_packet(struct processor *processor, uint64_t index)
{
	amd_queue_t *shared = &processor->block->shared;
	union packet *packet = slot(processor, index);
	struct signal *completion;
	if (!resolve_signal(processor, packet_completion(packet), &completion))
		return false;
	/* Both lines are about to be written, and can be on their way while the kernel runs. */
	__builtin_prefetch(packet, 1);
	__builtin_prefetch(completion, 1);

	uint64_t start_ns = completion && is_profiled(shared) ? system_time_ns() : 0;
	processor->dispatcher.job.next_packet = slot(processor, index + 1);
	const struct queue *owner = processor->dispatcher.job.owner;
	struct span *span = unlikely(tracing) ? trace_packet(owner->agent, owner->shared, index) : NULL;
	bool has_finished = run_body(processor, packet);
	if (span)
		trace_packet_end(span, has_finished);
	if (!has_finished)
		return false;
	if (start_ns) {
		/* Relaxed: the completion publishes them. */
		atomic_store_explicit(&completion->start_ticks, start_ns, memory_order_relaxed);
		atomic_store_explicit(&completion->end_ticks, system_time_ns(), memory_order_relaxed);
	}
	packet_invalidate(packet);
	/* Release, paired with a producer's load of the read index, after which it overwrites the slot. */
	atomic_store_explicit(read_index_of(shared), index + 1, memory_order_release);
	if (completion)
		signal_complete(completion);
	return true;
}

static void process(struct runner *runner)
{
	struct processor *processor = container_of(runner, struct processor, dispatcher.runner);
	uint64_t index = 0;
	while (await_packet(processor, slot(processor, index)) && run_packet(processor, index))
		index++;
	atomic_store(&processor->has_ended, 1);
	futex_wake(&processor->has_ended, 1);
}

static void free_processor(struct processor *processor)
{
	crew_remove_job(&processor->dispatcher.job);
	runtime.driver->ops->free(runtime.driver, processor->block, host_queue_block_bytes(processor->packet_count));
	free(processor);
}

hsa_status_t processor_create(struct agent *agent, struct queue *owner, uint32_t packet_count, uint32_t private_bytes,
                              struct agent_queue **out)
{
	(void)private_bytes; /* the private segment is only address space, and grows when a packet needs it */
	struct processor *processor = aligned_alloc(alignof(struct processor), sizeof(*processor));
	if (!processor)
		return fail_no_memory("a queue");
	/* In the driver's memory, so that a GPU's kernels can submit too. */
	void *memory;
	hsa_status_t status = runtime.driver->ops->allocate(runtime.driver, host_queue_block_bytes(packet_count),
	                                                    MEMORY_FINE, &memory);
	if (status) {
		free(processor);
		return status;
	}
	struct host_queue_block *block = memory;
	host_queue_block_init(block, packet_count);
	*processor = (struct processor){
		.base = { &block->shared, &block->owner, .doorbell_kind = AMD_SIGNAL_KIND_USER,
		          .exact_read_index = true },
		.doorbell = owner->doorbell,
		.block = block,
		.packet_count = packet_count,
		.dispatcher = { .job = { .owner = owner, .priority = HSA_AMD_QUEUE_PRIORITY_NORMAL }, .agent = agent },
	};
	crew_add_job(&processor->dispatcher.job);

	status = crew_start_monitor();
	if (!status)
		status = runner_start(&processor->dispatcher.runner, "tandem-queue", cores_all(), process);
	if (status)
		free_processor(processor);
	else
		*out = &processor->base;
	return status;
}

void processor_ring(struct agent_queue *queue, uint64_t index)
{
	struct signal *doorbell = processor_of(queue)->doorbell;
	atomic_store(&doorbell->value, index);
	signal_changed(doorbell);
}

hsa_status_t processor_halt(struct agent_queue *queue)
{
	struct processor *processor = processor_of(queue);
	struct dispatcher *dispatcher = &processor->dispatcher;
	atomic_store(&dispatcher->job.stop, true);
	atomic_store(&processor->halt.value, 1);
	signal_changed(&processor->halt);
	sleeper_wake(&processor->sleeper);
	while (!atomic_load(&processor->has_ended)) {
		guard_interrupt(&dispatcher->runner.guard, dispatcher->runner.thread);
		crew_interrupt(&dispatcher->job);
		futex_wait(&processor->has_ended, 0, deadline_after_ns(INTERRUPT_INTERVAL_NS));
	}
	pthread_join(dispatcher->runner.thread, NULL);
	return HSA_STATUS_SUCCESS;
}

void processor_destroy(struct agent_queue *queue)
{
	struct processor *processor = processor_of(queue);
	runner_finish(&processor->dispatcher.runner);
	free_processor(processor);
}

hsa_status_t processor_set_cu_mask(struct agent_queue *queue, uint32_t bit_count, const uint32_t *mask)
{
	struct dispatcher *dispatcher = &processor_of(queue)->dispatcher;
	cpu_set_t cores;
	CPU_ZERO(&cores);
	for (uint32_t unit = 0; unit < MIN(bit_count, cores_count()); unit++)
		if (isset((const uint8_t *)mask, unit))
			CPU_SET(cores_nth(unit), &cores);
	int error = pthread_setaffinity_np(dispatcher->runner.thread, sizeof(cores), &cores);
	if (error)
		return fail(HSA_STATUS_ERROR, "cannot move the queue to those cores: %s", strerror(error));
	crew_set_cores(&dispatcher->job, &cores);
	return HSA_STATUS_SUCCESS;
}

/* Priority decides who gets helpers. A nice value would not do: without privilege it cannot be taken back. */
hsa_status_t processor_set_priority(struct agent_queue *queue, hsa_amd_queue_priority_t priority)
{
	atomic_store(&processor_of(queue)->dispatcher.job.priority, priority);
	return HSA_STATUS_SUCCESS;
}
