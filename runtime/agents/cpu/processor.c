/* A processor runs its ring's packets in order, each to its end. While it is awake it polls the next packet's header,
 * and leaves the doorbell and the write index in the producer's cache. It watches the doorbell only to sleep.
 *
 * Its thread may be asleep, or waiting for a core. So a thread that waits for a brief dispatch which it has submitted
 * itself may run that as a guest (visit.h). One of the two has the turn at a time. */
#include "runtime/agents/cpu/processor.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "runtime/agents/cpu/cores.h"
#include "runtime/agents/cpu/crew.h"
#include "runtime/agents/cpu/dispatch.h"
#include "runtime/agents/cpu/doze.h"
#include "runtime/agents/cpu/visit.h"
#include "runtime/core/runtime.h"
#include "runtime/queues/queue.h"
#include "runtime/signals/spin.h"
#include "runtime/trace/trace.h"

#define INTERRUPT_INTERVAL_NS NS_PER_MS

#define MAX_PACKETS_PER_VISIT 16
/* With one packet. It is longer than a time slice, since a guest that has lost its core is no better off outside. */
#define LONGEST_STAY_NS (10 * NS_PER_MS)

/* Each change acquires or releases the dispatcher, the visit and the read index. */
enum turn {
	TURN_FREE,
	TURN_OWN,
	TURN_GUEST,
	TURN_BROKEN_OFF, /* a guest has left its visit to the processor's thread */
};

struct processor {
	/* Read by producers too, and never written. */
	struct agent_queue base;
	struct signal *doorbell;
	struct host_queue_block *block;
	uint32_t packet_count;
	struct list link;

	alignas(CACHE_LINE_BYTES) struct doze doze;

	alignas(CACHE_LINE_BYTES) struct sleeper sleeper;
	_Atomic uint32_t has_ended; /* a futex */
	struct signal halt;         /* becomes 1, to end a wait at a barrier */
	struct dispatcher dispatcher;

	alignas(CACHE_LINE_BYTES) _Atomic enum turn turn;
	atomic_bool is_withdrawing;
	atomic_bool is_confined;    /* to some cores, on which a guest may not be */
	pthread_mutex_t cores_lock; /* or moving away could undo a new mask */
	uint64_t last_to_visit;
	struct runner runner;
	struct visit visit;
};

/* A guest holds it as it comes and goes, so that the processor is not freed meanwhile. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct list processors = LIST_INITIALIZER(processors);

/* The processor may be gone. */
static _Thread_local struct rung {
	const struct processor *processor;
	uint64_t index;
	bool was_asleep;
} last_rung;

static struct processor *processor_of(struct agent_queue *queue)
{
	return container_of(queue, struct processor, base);
}

static union packet *slot(const struct processor *processor, uint64_t index)
{
	return &processor->block->ring[index & (processor->packet_count - 1)];
}

/* Relaxed: the turn orders it. */
static uint64_t next_index(const struct processor *processor)
{
	return atomic_load_explicit(read_index_of(&processor->block->shared), memory_order_relaxed);
}

static bool is_stopped(const struct processor *processor)
{
	return atomic_load(&processor->dispatcher.job.stop);
}

static bool take_turn(struct processor *processor, enum turn turn)
{
	enum turn free = TURN_FREE;
	return atomic_compare_exchange_strong(&processor->turn, &free, turn);
}

static bool has_news(const struct processor *processor)
{
	enum turn turn = atomic_load(&processor->turn);
	if (turn != TURN_FREE)
		return turn == TURN_BROKEN_OFF;
	return packet_type(slot(processor, next_index(processor))) != HSA_PACKET_TYPE_INVALID || is_stopped(processor);
}

/* A guest comes only for a packet, whose doorbell wakes this thread to see that it does not stay. */
static void sleep_until_news(struct processor *processor)
{
	struct watch watch = { .test = { processor->doorbell, SIGNAL_CONDITION_ANY, 0 },
		               .sleeper = &processor->sleeper };
	watch_add(&watch);
	uint64_t guests_index = 0, knock_ns = NO_DEADLINE;
	for (sleeper_arm(&processor->sleeper); !has_news(processor); sleeper_arm(&processor->sleeper)) {
		if (atomic_load(&processor->turn) != TURN_GUEST) {
			knock_ns = NO_DEADLINE;
		} else if (is_stopped(processor) ||
		           (guests_index == next_index(processor) && clock_now_ns() >= knock_ns)) {
			visit_knock(&processor->visit);
			knock_ns = deadline_after_ns(INTERRUPT_INTERVAL_NS);
		} else if (knock_ns == NO_DEADLINE || guests_index != next_index(processor)) {
			guests_index = next_index(processor);
			knock_ns = deadline_after_ns(LONGEST_STAY_NS);
		}
		sleeper_sleep(&processor->sleeper, knock_ns);
	}
	watch_remove(&watch);
}

/* Where Linux sees no idle core, it leaves this thread on that of the one that wakes it. Half of another busy core is
 * better: a packet then needs neither a wake-up nor a visit while both threads run. */
static bool leave_shared_core(struct processor *processor)
{
	pthread_mutex_lock(&processor->cores_lock);
	bool has_left = cores_move_away();
	pthread_mutex_unlock(&processor->cores_lock);
	return has_left;
}

/* A guest that leaves a packet behind ends this early. */
static void doze(struct processor *processor)
{
	sleeper_arm(&processor->sleeper);
	if (!has_news(processor))
		sleeper_sleep(&processor->sleeper, deadline_after_ns(DOZE_NS));
	spin_note_shared_core(doze_shares_core(&processor->doze));
}

static void await_turn(struct processor *processor)
{
	struct spin spin = { .budget_ns = SPIN_NS };
	while (!has_news(processor) || !take_turn(processor, TURN_OWN)) {
		if (atomic_load(&processor->turn) == TURN_BROKEN_OFF) {
			atomic_store(&processor->turn, TURN_OWN);
			visit_resume(&processor->visit);
			return;
		}
		if (spin_again(&spin))
			continue;
		doze_note_asleep(&processor->doze, true);
		if (!doze_is_earned(&processor->doze))
			sleep_until_news(processor);
		else if (!leave_shared_core(processor))
			doze(processor);
		doze_note_asleep(&processor->doze, false);
		spin = (struct spin){ .budget_ns = SPIN_NS };
	}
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

static bool run_body(struct processor *processor, struct runner *runner, const union packet *packet)
{
	hsa_packet_type_t type = packet_type(packet);
	switch (type) {
	case HSA_PACKET_TYPE_KERNEL_DISPATCH:
		return dispatch_run(&processor->dispatcher, runner, &packet->dispatch);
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

/* A packet's fences cost nothing here: its header is acquired, and its completion released, whatever their scopes.
 * The caller tells the watches of *completed. False if the queue failed or was stopped. */
static bool run_packet(struct processor *processor, struct runner *runner, uint64_t index, struct signal **completed)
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
	bool has_finished = run_body(processor, runner, packet);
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
		atomic_fetch_sub(&completion->value, 1);
	*completed = completion;
	return true;
}

/* The caller has stored the read index and then the turn, and processor_withdraw() sets its flag and then loads the
 * index. So it spares this packet, or we wait for it to finish. */
static hsa_packet_type_t settled_type(const struct processor *processor, uint64_t index)
{
	while (unlikely(atomic_load(&processor->is_withdrawing)))
		sched_yield();
	return packet_type(slot(processor, index));
}

static void process(struct runner *runner)
{
	struct processor *processor = container_of(runner, struct processor, runner);
	for (await_turn(processor); !is_stopped(processor); await_turn(processor)) {
		uint64_t index = next_index(processor);
		struct signal *completed = NULL;
		bool has_packet = settled_type(processor, index) != HSA_PACKET_TYPE_INVALID;
		if (has_packet && !run_packet(processor, runner, index, &completed))
			break;
		/* First, since the thread that is woken may take this core. */
		atomic_store_explicit(&processor->turn, TURN_FREE, memory_order_release);
		if (completed)
			signal_changed(completed);
	}
	atomic_store(&processor->has_ended, 1);
	futex_wake(&processor->has_ended, 1);
}

static bool suits_guest(struct processor *processor, uint64_t index)
{
	const union packet *packet = slot(processor, index);
	return index <= processor->last_to_visit && settled_type(processor, index) == HSA_PACKET_TYPE_KERNEL_DISPATCH &&
	       dispatch_seems_brief(&processor->dispatcher, &packet->dispatch) && !is_stopped(processor);
}

static void run_visit(struct runner *runner)
{
	struct processor *processor = container_of(runner, struct processor, visit.runner);
	for (uint64_t index = next_index(processor); suits_guest(processor, index); index++) {
		struct signal *completed = NULL;
		if (!run_packet(processor, runner, index, &completed))
			atomic_store(&processor->dispatcher.job.stop, true);
		else if (completed)
			signal_changed(completed);
		atomic_fetch_add(&processor->turn, 0); /* as if it took the turn anew: see settled_type() */
	}
}

/* Called with the lock. Returns the processor that this thread rang last, if its turn could be taken. */
static struct processor *take_turn_as_guest(void)
{
	list_for_each (processor, &processors, struct processor, link)
		if (processor == last_rung.processor)
			return atomic_load(&processor->turn) == TURN_FREE && take_turn(processor, TURN_GUEST)
			               ? processor
			               : NULL;
	return NULL;
}

static bool may_visit(struct processor *processor, const struct signal *awaited)
{
	const union packet *last = slot(processor, processor->last_to_visit);
	uint64_t index = next_index(processor);
	return processor->last_to_visit - index < MAX_PACKETS_PER_VISIT &&
	       packet_type(last) != HSA_PACKET_TYPE_INVALID &&
	       packet_completion(last).handle == signal_handle(awaited).handle &&
	       !atomic_load(&processor->is_confined) && suits_guest(processor, index) &&
	       visit_prepare(&processor->visit, run_visit);
}

static void visit_last_rung(const struct signal *signal)
{
	pthread_mutex_lock(&lock);
	struct processor *processor = take_turn_as_guest();
	pthread_mutex_unlock(&lock);
	if (!processor)
		return;

	struct guest guest;
	processor->last_to_visit = last_rung.index;
	bool visits = may_visit(processor, signal);
	bool is_over = !visits || visit_begin(&processor->visit, &guest);
	pthread_mutex_lock(&lock);
	atomic_store(&processor->turn, is_over ? TURN_FREE : TURN_BROKEN_OFF);
	if (has_news(processor))
		sleeper_wake(&processor->sleeper);
	pthread_mutex_unlock(&lock);
	if (visits)
		visit_leave(&guest);
}

bool processor_help(const struct signal_test *test, int64_t *value)
{
	if (!last_rung.processor)
		return false;
	/* A processor that is awake, on a core of its own, is quicker than any guest. */
	for (int round = 0; round < SPIN_ROUNDS && !last_rung.was_asleep; round++) {
		cpu_relax();
		if (signal_test_holds(test, *value = atomic_load(&test->signal->value)))
			return true;
	}
	visit_last_rung(test->signal);
	return signal_test_holds(test, *value = atomic_load(&test->signal->value));
}

static void free_processor(struct processor *processor)
{
	pthread_mutex_lock(&lock);
	list_remove(&processor->link);
	pthread_mutex_unlock(&lock);
	crew_remove_job(&processor->dispatcher.job);
	visit_finish(&processor->visit);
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
		.cores_lock = PTHREAD_MUTEX_INITIALIZER,
		.dispatcher = { .job = { .owner = owner, .priority = HSA_AMD_QUEUE_PRIORITY_NORMAL }, .agent = agent },
	};
	crew_add_job(&processor->dispatcher.job);
	pthread_mutex_lock(&lock);
	list_append(&processors, &processor->link);
	pthread_mutex_unlock(&lock);

	status = crew_start_monitor();
	if (!status)
		status = runner_start(&processor->runner, "tandem-queue", cores_all(), process);
	if (status)
		free_processor(processor);
	else
		*out = &processor->base;
	return status;
}

void processor_ring(struct agent_queue *queue, uint64_t index)
{
	struct processor *processor = processor_of(queue);
	struct signal *doorbell = processor->doorbell;
	atomic_store(&doorbell->value, index);
	last_rung = (struct rung){ processor, index, doze_note_packet(&processor->doze) };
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
		guard_interrupt(&processor->runner.guard, processor->runner.thread);
		guard_interrupt(&processor->visit.runner.guard, processor->runner.thread);
		crew_interrupt(&dispatcher->job);
		futex_wait(&processor->has_ended, 0, deadline_after_ns(INTERRUPT_INTERVAL_NS));
	}
	pthread_join(processor->runner.thread, NULL);
	return HSA_STATUS_SUCCESS;
}

void processor_destroy(struct agent_queue *queue)
{
	struct processor *processor = processor_of(queue);
	runner_finish(&processor->runner);
	free_processor(processor);
}

hsa_status_t processor_set_cu_mask(struct agent_queue *queue, uint32_t bit_count, const uint32_t *mask)
{
	struct processor *processor = processor_of(queue);
	cpu_set_t cores;
	CPU_ZERO(&cores);
	for (uint32_t unit = 0; unit < MIN(bit_count, cores_count()); unit++)
		if (isset((const uint8_t *)mask, unit))
			CPU_SET(cores_nth(unit), &cores);
	pthread_mutex_lock(&processor->cores_lock);
	int error = pthread_setaffinity_np(processor->runner.thread, sizeof(cores), &cores);
	pthread_mutex_unlock(&processor->cores_lock);
	if (error)
		return fail(HSA_STATUS_ERROR, "cannot move the queue to those cores: %s", strerror(error));
	crew_set_cores(&processor->dispatcher.job, &cores);
	atomic_store(&processor->is_confined, (uint32_t)CPU_COUNT(&cores) < cores_count());
	return HSA_STATUS_SUCCESS;
}

/* Priority decides who gets helpers. A nice value would not do: without privilege it cannot be taken back. */
hsa_status_t processor_set_priority(struct agent_queue *queue, hsa_amd_queue_priority_t priority)
{
	atomic_store(&processor_of(queue)->dispatcher.job.priority, priority);
	return HSA_STATUS_SUCCESS;
}

hsa_status_t processor_withdraw(struct agent_queue *queue, uint64_t from)
{
	struct processor *processor = processor_of(queue);
	atomic_store(&processor->is_withdrawing, true);
	uint64_t first = MAX(from, atomic_load(read_index_of(queue->shared)) + 1);
	uint64_t end = atomic_load(write_index_of(queue->shared));
	for (uint64_t index = first; index < end; index++)
		packet_invalidate(slot(processor, index));
	atomic_store(write_index_of(queue->shared), MIN(first, end));
	lookout_forget_submitted(&processor->dispatcher.lookout);
	atomic_store(&processor->is_withdrawing, false);
	return HSA_STATUS_SUCCESS;
}
