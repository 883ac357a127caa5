#include "sim/cp/preemption.h"

#include "sim/cp/group.h"
#include "sim/cp/scheduler.h"
#include "util/clock.h"
#include "util/float_environment.h"

#define SAVED_WAVES_PATTERN UINT64_C(0xc5a7ed00c5a7ed00)
#define SAVED_SCALAR_BYTES_PER_WAVE 640
/* The driver waits nine seconds for waves that cannot be saved. */
#define DRAIN_TIMEOUT_NS (2 * NS_PER_S)

#define LONGEST_EVICTION_NS (2 * NS_PER_MS)
#define LONGEST_TIME_BETWEEN_EVICTIONS_NS (8 * NS_PER_MS)
#define SUSPEND_NS (2 * NS_PER_MS)
#define SHORTEST_TIME_BETWEEN_SUSPENDS_NS (200 * NS_PER_MS)

static uint64_t bytes_to_save(const struct queue *queue)
{
	uint64_t bytes = driver_save_area_sizes(session.driver, session.chip).control_stack_bytes;
	list_for_each (group, &queue->saved_groups, struct group, link) {
		const struct footprint *has = &group->dispatch->footprint;
		bytes += has->vgpr_bytes + has->lds_bytes + has->waves * SAVED_SCALAR_BYTES_PER_WAVE;
	}
	return bytes;
}

void preempt_by_saving(struct queue *queue)
{
	if (!scheduler_suspend(queue) || queue->gpu->stopped)
		return;
	struct site site = queue_site(queue);
	site.address = queue->save_area;
	uint32_t demanded = driver_save_area_sizes(session.driver, session.chip).save_bytes;
	if (queue->save_area_bytes < demanded)
		report_error(RULE_PREEMPTION, &site,
		             "saving the waves takes up to %u bytes, and overruns an area of %u", demanded,
		             queue->save_area_bytes);

	/* A driver may demand less than the chip has to save. The waves then write on, past the area's end. */
	uint64_t bytes = MAX(queue->save_area_bytes, queue->save_area_bytes < demanded ? 0 : bytes_to_save(queue));
	/* Once is enough to spoil what a program keeps there by mistake, and the area is large. */
	uint64_t done = MAX(queue->overwritten_bytes, sizeof(struct save_area_header));
	if (bytes <= done)
		return;
	queue->overwritten_bytes = bytes;
	if (!page_table_fill(&queue->gpu->memory.table, queue->save_area + done, SAVED_WAVES_PATTERN, bytes - done))
		gpu_page_fault(queue->gpu, site);
}

static bool run_waves_to_end(struct gpu *gpu, const char *occasion)
{
	uint64_t deadline = deadline_after_ns(DRAIN_TIMEOUT_NS);
	while (gpu->group_count && !gpu->stopped) {
		if (clock_now_ns() > deadline) {
			struct site site = dispatch_site(list_first(&gpu->groups, struct group, link)->dispatch);
			report_error(
			        RULE_PREEMPTION, &site,
			        "%s preempts every queue, and without context save a kernel that does not end then has "
			        "the whole GPU reset, display included; give it a bound or an abort flag",
			        occasion);
			return false;
		}
		scheduler_take_turn(gpu);
	}
	return true;
}

static bool preempt_all(struct gpu *gpu, const char *occasion)
{
	if (session_has_cwsr()) {
		list_for_each (queue, &gpu->queues, struct queue, link)
			preempt_by_saving(queue);
		return true;
	}
	/* This may be the application's thread, whose floating-point modes and flags must neither count nor change. */
	fenv_t callers = use_default_float_environment();
	bool have_ended = run_waves_to_end(gpu, occasion);
	fesetenv(&callers);
	if (!have_ended)
		gpu_reset(gpu);
	return have_ended;
}

bool preempt_for_change(struct gpu *gpu, struct queue *queue)
{
	if (gpu->stopped)
		return true;
	if (queue && scheduler_holds_waves_of(queue) && session_injects(INJECT_PREEMPTION_FAILURE)) {
		report_injection(INJECT_PREEMPTION_FAILURE, "queue %u cannot be preempted, and the GPU is reset",
		                 queue->id);
		gpu_reset(gpu);
		return false;
	}
	return preempt_all(gpu, queue ? "changing or destroying a queue" : "creating a queue");
}

static void evict(struct gpu *gpu, enum injection cause)
{
	if (!gpu->counts.evictions++)
		report_injection(cause, "the queues are evicted from time to time");
	preempt_all(gpu, "an eviction");
	gpu->paused_until_ns = clock_now_ns() + random_below(&gpu->random, LONGEST_EVICTION_NS);
	gpu->next_eviction_ns = gpu->paused_until_ns + random_below(&gpu->random, LONGEST_TIME_BETWEEN_EVICTIONS_NS);
}

static void suspend(struct gpu *gpu)
{
	if (!gpu->counts.suspends++)
		report_injection(INJECT_SUSPEND, "the machine is suspended from time to time");
	preempt_all(gpu, "a suspend");
	gpu_clock_restart(&gpu->clock);
	list_for_each (queue, &gpu->queues, struct queue, link)
		queue_copy_fields(queue);
	gpu->paused_until_ns = clock_now_ns() + SUSPEND_NS;
	gpu->next_suspend_ns = 0;
}

bool preempt_by_injection(struct gpu *gpu, uint64_t now_ns)
{
	if (gpu->stopped)
		return false;
	/* Linux moves the pages that a process has lent to the GPU at any time, and the driver's only in need. */
	bool moves_pages = session_injects(INJECT_EVICTION) && (gpu->counts.pageable_bytes || gpu->has_svm_ranges);
	if ((moves_pages || session_injects(INJECT_MEMORY_PRESSURE)) && gpu->group_count &&
	    now_ns >= gpu->next_eviction_ns)
		evict(gpu, moves_pages ? INJECT_EVICTION : INJECT_MEMORY_PRESSURE);
	if (session_injects(INJECT_SUSPEND) && !gpu->next_suspend_ns)
		gpu->next_suspend_ns = now_ns + SHORTEST_TIME_BETWEEN_SUSPENDS_NS +
		                       random_below(&gpu->random, SHORTEST_TIME_BETWEEN_SUSPENDS_NS);
	else if (session_injects(INJECT_SUSPEND) && now_ns >= gpu->next_suspend_ns)
		suspend(gpu);
	return now_ns < gpu->paused_until_ns;
}
