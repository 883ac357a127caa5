#include "runtime/agents/cpu/dispatch.h"

#include <inttypes.h>

#include "runtime/agents/cpu/cores.h"
#include "runtime/agents/cpu/crew.h"
#include "runtime/loader/loader.h"
#include "runtime/queues/queue.h"
#include "runtime/signals/spin.h"

/* The shortest run is this share of each core's groups, and of no less work than a contended claim is worth. */
#define RUNS_PER_CORE 64
#define SHORTEST_RUN_NS NS_PER_US
#define FEWEST_RUNS 4 /* so that a wrong guess can still be mended */

#define MAX_DIMENSIONS 3
#define FIBONACCI_MULTIPLIER UINT64_C(0x9e3779b97f4a7c15)

static struct known_kernel *place_of(struct dispatcher *dispatcher, uint64_t kernel_object)
{
	return &dispatcher->known[kernel_object * FIBONACCI_MULTIPLIER >> (64 - KNOWN_KERNEL_BITS)];
}

static struct known_kernel *find_kernel(struct dispatcher *dispatcher, uint64_t kernel_object)
{
	struct known_kernel *known = place_of(dispatcher, kernel_object);
	/* Relaxed: the packet's header orders it after any unloading that its producer knows of. */
	uint64_t unloaded_kernels = atomic_load_explicit(&loader_unloaded_kernels, memory_order_relaxed);
	bool is_same = kernel_object && known->kernel_object == kernel_object;
	if (likely(is_same && known->unloaded_kernels == unloaded_kernels))
		return known;

	char name[KERNEL_NAME_BYTES];
	hsa_agent_t agent;
	if (!loader_describe_kernel(kernel_object, name, sizeof(name), &agent) ||
	    agent_from_handle(agent) != dispatcher->agent) {
		queue_fail(dispatcher->job.owner, HSA_STATUS_ERROR_INVALID_CODE_OBJECT,
		           "a packet names %#" PRIx64 ", which is not a kernel loaded for the CPU agent",
		           kernel_object);
		return NULL;
	}
	if (!known->kernel_object) /* a kernel's first run is worth a look at every signal */
		guard_claim_signals();
	if (!is_same)
		*known = (struct known_kernel){ .kernel_object = kernel_object };
	known->unloaded_kernels = unloaded_kernels;
	return known;
}

static bool read_shape(struct job *job, const hsa_kernel_dispatch_packet_t *packet)
{
	const uint32_t grid[] = { packet->grid_size_x, packet->grid_size_y, packet->grid_size_z };
	const uint32_t group[] = { packet->workgroup_size_x, packet->workgroup_size_y, packet->workgroup_size_z };
	struct host_launch *launch = &job->launch;
	launch->dimensions = packet->setup;
	if (launch->dimensions < 1 || launch->dimensions > MAX_DIMENSIONS) {
		queue_fail(job->owner, HSA_STATUS_ERROR_INCOMPATIBLE_ARGUMENTS, "a packet has %u dimensions",
		           launch->dimensions);
		return false;
	}

	uint64_t group_items = 1, group_count = 1;
	bool overflows = false;
	for (uint32_t i = 0; i < MAX_DIMENSIONS; i++) {
		launch->grid_size[i] = i < launch->dimensions ? grid[i] : 1;
		launch->group_size[i] = i < launch->dimensions ? group[i] : 1;
		launch->group_count[i] = divide_up(launch->grid_size[i], MAX(launch->group_size[i], 1));
		group_items *= launch->group_size[i];
		overflows |= __builtin_mul_overflow(group_count, launch->group_count[i], &group_count);
	}
	if (!group_items || group_items > HOST_MAX_GROUP_SIZE || overflows) {
		queue_fail(job->owner, HSA_STATUS_ERROR_INVALID_ARGUMENT,
		           "a packet has work-groups of %" PRIu64 " work-items, where 1 to %d fit, or 2^64 of them",
		           group_items, HOST_MAX_GROUP_SIZE);
		return false;
	}
	/* Relaxed: opening the job publishes it. */
	atomic_store_explicit(&job->group_count, group_count, memory_order_relaxed);
	return true;
}

static bool read_packet(struct job *job, const hsa_kernel_dispatch_packet_t *packet)
{
	if (packet->group_segment_size > HOST_GROUP_SEGMENT_BYTES) {
		queue_fail(job->owner, HSA_STATUS_ERROR_INVALID_ALLOCATION,
		           "a packet asks for %u bytes of group memory, where %d fit", packet->group_segment_size,
		           HOST_GROUP_SEGMENT_BYTES);
		return false;
	}
	job->kernel_object = packet->kernel_object;
	job->tenant = packet->reserved2;
	job->private_bytes = packet->private_segment_size;
	job->launch.kernarg = packet->kernarg_address;
	job->launch.signal_changed = job_signal_changed;
	job->launch.queue = job->owner->shared;
	return read_shape(job, packet);
}

/* In a stream, helpers that are woken once stay for the dispatches that follow. */
static bool has_helpers_at_hand(const struct job *job)
{
	return atomic_load_explicit(&job->attached_count, memory_order_relaxed) ||
	       packet_type(job->next_packet) != HSA_PACKET_TYPE_INVALID;
}

static void share(void *argument)
{
	struct runner *runner = argument;
	struct job *job = runner->job;
	struct dispatcher *dispatcher = container_of(job, struct dispatcher, job);
	runner->between_runs = NULL;
	dispatcher->fills_cores = MIN(atomic_load(&job->core_count), atomic_load(&job->group_count)) >= cores_count();
	if (dispatcher->fills_cores)
		spin_forbid();
	crew_invite(job);
}

/* The same kernel may take far longer with other arguments. This finds out, at ever longer intervals. */
static void reconsider(struct runner *runner)
{
	struct dispatcher *dispatcher = container_of(runner->job, struct dispatcher, job);
	const struct job *job = &dispatcher->job;
	if (!is_power_of_two(++dispatcher->run_count))
		return;
	uint64_t done = atomic_load_explicit(&job->next_group, memory_order_relaxed);
	uint64_t left = atomic_load_explicit(&job->group_count, memory_order_relaxed) - done;
	if (left > 1 &&
	    (float)(clock_now_ns() - dispatcher->start_ns) * (float)left / (float)done >= dispatcher->surprise_ns)
		guard_call_out(share, runner);
}

static uint64_t shortest_run(const struct job *job, float work_ns)
{
	uint64_t group_count = atomic_load_explicit(&job->group_count, memory_order_relaxed);
	if (group_count <= crew_concurrent_groups())
		return 0;
	uint32_t runs = RUNS_PER_CORE * atomic_load_explicit(&job->core_count, memory_order_relaxed);
	if (work_ns > 0 && work_ns < (float)(runs * SHORTEST_RUN_NS))
		runs = MAX((uint32_t)work_ns / SHORTEST_RUN_NS, FEWEST_RUNS);
	return divide_up(group_count, runs);
}

static float count_items(const hsa_kernel_dispatch_packet_t *packet)
{
	return (float)packet->grid_size_x * (packet->setup > 1 ? (float)packet->grid_size_y : 1) *
	       (packet->setup > 2 ? (float)packet->grid_size_z : 1);
}

/* The clock costs as much as the smallest kernels, so the queue's thread does not time one that is known to be brief.
 */
static void run_alone(struct job *job, struct runner *runner, struct estimate *estimate, float items)
{
	bool is_timed = items > 0 && (runner->guard.guest || !estimate_is_brief(estimate, items));
	uint64_t start_ns = is_timed ? clock_now_ns() : 0;
	runner_run_all(runner, job);
	if (is_timed)
		estimate_learn(estimate,
		               &(struct outcome){ .items = items, .work_ns = (float)(clock_now_ns() - start_ns + 1) });
}

static void run_open(struct dispatcher *dispatcher, struct runner *runner, struct estimate *estimate, float items)
{
	struct job *job = &dispatcher->job;
	struct outcome outcome = { .items = items };
	runner->job = job;
	job->shortest_run = shortest_run(job, estimate->ns_per_item * outcome.items);
	dispatcher->fills_cores = false;
	dispatcher->run_count = 0;
	dispatcher->surprise_ns = MAX(2 * estimate->ns_per_item * outcome.items, (float)WORTH_WAKING_NS);
	runner->between_runs = reconsider;

	crew_open_job(job);
	uint64_t opened_ns = dispatcher->start_ns = clock_now_ns();
	if (!runner->guard.guest && estimate_favours_sharing(estimate, outcome.items, has_helpers_at_hand(job))) {
		share(runner);
		dispatcher->start_ns = clock_now_ns();
	}
	uint64_t own_groups = runner_run_claimed(runner, job);
	uint64_t done_ns = clock_now_ns();
	if (dispatcher->fills_cores)
		spin_allow();
	crew_close_job(job);

	if (!own_groups)
		return;
	outcome.was_shared = !runner->between_runs;
	outcome.work_ns =
	        (float)(done_ns - dispatcher->start_ns) / (float)own_groups * (float)atomic_load(&job->group_count);
	outcome.elapsed_ns = (float)((outcome.was_shared ? clock_now_ns() : done_ns) - opened_ns);
	estimate_learn(estimate, &outcome);
}

bool dispatch_seems_brief(struct dispatcher *dispatcher, const hsa_kernel_dispatch_packet_t *packet)
{
	const struct known_kernel *known = place_of(dispatcher, packet->kernel_object);
	return known->kernel_object == packet->kernel_object &&
	       estimate_is_brief(&known->estimate, count_items(packet));
}

bool dispatch_run(struct dispatcher *dispatcher, struct runner *runner, const hsa_kernel_dispatch_packet_t *packet)
{
	struct job *job = &dispatcher->job;
	__builtin_prefetch(packet->kernarg_address);
	struct known_kernel *kernel = read_packet(job, packet) ? find_kernel(dispatcher, packet->kernel_object) : NULL;
	if (!kernel)
		return false;
	lookout_before_kernel(&dispatcher->lookout, runner, job);
	if (atomic_load_explicit(&job->group_count, memory_order_relaxed) <= 1)
		run_alone(job, runner, &kernel->estimate, count_items(packet));
	else
		run_open(dispatcher, runner, &kernel->estimate, count_items(packet));
	return !atomic_load(&job->stop);
}
