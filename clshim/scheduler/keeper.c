#include "clshim/scheduler/keeper.h"

#include <hsa/hsa_ext_amd.h>
#include <stdio.h>
#include <tandem/hsa_ext.h>

#include "clshim/platform/shared_memory.h"
#include "clshim/scheduler/engine.h"
#include "clshim/scheduler/placement.h"
#include "clshim/scheduler/watcher.h"

#define KEPT_GPU_RINGS 2
#define CAUSE_BYTES 512

struct opening {
	struct task task;
	cl_event command;
	enum ring_kind kind;
};

static struct device_rings device_rings[MAX_DEVICES];

const struct device_rings *keeper_rings_of(cl_device_id device)
{
	return &device_rings[device->index];
}

static enum ring_kind kind_of(const struct ring *ring)
{
	return ring->lane->overlaps ? RING_OVERLAPPING : RING_OWN;
}

static void count_ring(cl_device_id device, enum ring_kind kind, int change)
{
	device_rings[device->index].counts[kind] += change;
	ring_count += change;
}

static void free_ring(struct ring *ring)
{
	if (ring)
		shared_memory_free(ring->kernargs);
	free(ring);
}

/* False if another thread closes it, or has yet to hand it over. */
static bool claim(struct lane *lane)
{
	if (lane->is_closing)
		return false;
	lane->is_closing = true;
	struct device_rings *rings = &device_rings[lane->device->index];
	if (rings->overlapping == lane)
		rings->overlapping = NULL;
	list_for_each (ring, &lane->rings, struct ring, lane_link)
		if (!ring->is_busy)
			list_remove(&ring->link);
	return !list_empty(&lane->rings);
}

static void close_claimed(struct task *task)
{
	struct lane *lane = container_of(task, struct lane, close);
	char cause[CAUSE_BYTES];
	const char *error = tandem_queue_error(lane->queue);
	snprintf(cause, sizeof(cause), "%s", error ? error : "its queue was closed");
	hsa_queue_destroy(lane->queue);

	engine_lock();
	engine_poll();
	list_for_each (ring, &lane->rings, struct ring, lane_link) {
		engine_take_back(ring, cause);
		if (ring->is_busy)
			keeper_give(ring);
		count_ring(lane->device, kind_of(ring), -1);
		placement_note_room(lane->device);
	}
	engine_unlock();
	list_for_each_safe (ring, &lane->rings, struct ring, lane_link)
		free_ring(ring);
	free(lane);
}

/* The runtime has halted the queue. Its thread closes the lane itself, so that no other need be woken. */
static void on_queue_error(hsa_status_t status, hsa_queue_t *queue, void *data)
{
	(void)status, (void)queue;
	struct lane *lane = data;
	engine_lock();
	bool is_ours = claim(lane);
	engine_unlock();
	if (is_ours)
		close_claimed(&lane->close);
}

void keeper_close(struct lane *lane)
{
	if (claim(lane))
		crews_post(ring_crew(lane->device), &lane->close);
}

/* A GPU's firmware reads the profiling bit only when it maps the queue, so there it is always set. */
static struct lane *open_lane(cl_device_id device, enum ring_kind kind)
{
	struct lane *lane = calloc(1, sizeof(*lane));
	if (!lane)
		return NULL;
	*lane = (struct lane){ .device = device,
		               .overlaps = kind == RING_OVERLAPPING,
		               .profiled = device->type == CL_DEVICE_TYPE_GPU };
	list_init(&lane->rings);
	task_init(&lane->close, close_claimed);
	if (hsa_queue_create(device->agent, RING_PACKETS, HSA_QUEUE_TYPE_SINGLE, on_queue_error, lane, UINT32_MAX,
	                     UINT32_MAX, &lane->queue) != HSA_STATUS_SUCCESS) {
		free(lane);
		return NULL;
	}
	if (lane->profiled)
		hsa_amd_profiling_set_profiler_enabled(lane->queue, true);
	return lane;
}

static struct ring *new_ring(cl_device_id device, size_t completion_count)
{
	if (completions_reserve(COMPLETION_LOUD, completion_count) != CL_SUCCESS ||
	    (device->type == CL_DEVICE_TYPE_GPU &&
	     completions_reserve(COMPLETION_QUIET, completion_count) != CL_SUCCESS))
		return NULL;
	struct ring *ring = calloc(1, sizeof(*ring));
	if (!ring)
		return NULL;
	ring->device = device;
	list_init(&ring->link);
	if (shared_memory_allocate(GRAIN_KERNARG, RING_KERNARG_BYTES, CL_OUT_OF_RESOURCES, (void **)&ring->kernargs) ==
	    CL_SUCCESS)
		return ring;
	free(ring);
	return NULL;
}

static void make_idle(struct ring *ring)
{
	list_append(device_rings[ring->device->index].idle[kind_of(ring)].next,
	            &ring->link); /* in front of the first */
}

/* Called with the lock, which it drops meanwhile, for a ring that is counted. The ring is then idle, or else uncounted
 * with the reason in `cause`. */
static bool open_ring(cl_device_id device, enum ring_kind kind, char cause[CAUSE_BYTES])
{
	struct device_rings *rings = &device_rings[device->index];
	size_t completion_count = (size_t)ring_count * (RING_PACKETS + 2 * RING_SPARE_COMPLETIONS);
	engine_unlock();
	struct ring *ring = new_ring(device, completion_count);
	engine_lock();
	struct lane *lane = kind == RING_OVERLAPPING ? rings->overlapping : NULL;
	if (ring && !lane) {
		engine_unlock();
		lane = open_lane(device, kind);
		engine_lock();
	}
	if (ring && lane && !lane->is_closing) {
		ring->lane = lane;
		list_append(&lane->rings, &ring->lane_link);
		if (lane->overlaps && !rings->overlapping)
			rings->overlapping = lane;
		make_idle(ring);
		if (keeper_has_surplus())
			watcher_wake();
		return true;
	}

	engine_unlock();
	bool has_failed = ring && lane; /* before we could hand it over */
	snprintf(cause, CAUSE_BYTES, "%s", has_failed ? tandem_queue_error(lane->queue) : tandem_last_error());
	if (has_failed) {
		hsa_queue_destroy(lane->queue);
		free(lane);
	}
	free_ring(ring);
	engine_lock();
	count_ring(device, kind, -1);
	return false;
}

static void open_for_command(struct task *task)
{
	struct opening opening = *container_of(task, struct opening, task);
	free(container_of(task, struct opening, task));
	char cause[CAUSE_BYTES];
	engine_lock();
	if (open_ring(opening.command->queue->device, opening.kind, cause))
		engine_reconsider(opening.command);
	else
		placement_do_without(opening.command, cause);
	engine_unlock();
}

void keeper_open_for(cl_event command, enum ring_kind kind)
{
	struct opening *opening = malloc(sizeof(*opening));
	if (!opening) {
		placement_do_without(command, "the host is out of memory");
		return;
	}
	*opening = (struct opening){ .command = command, .kind = kind };
	task_init(&opening->task, open_for_command);
	count_ring(command->queue->device, kind, 1);
	crews_post(ring_crew(command->queue->device), &opening->task);
}

static void open_up_to(cl_device_id device, enum ring_kind kind, uint32_t count)
{
	const struct device_rings *rings = keeper_rings_of(device);
	char cause[CAUSE_BYTES];
	for (bool opened = true; opened && rings->counts[kind] < count && !rings->busy_count;) {
		count_ring(device, kind, 1);
		opened = open_ring(device, kind, cause);
		placement_note_room(device);
	}
}

void keeper_prepare(cl_device_id device)
{
	bool on_demand = rings_may_change_while_busy(device);
	struct device_rings *rings = &device_rings[device->index];
	engine_lock();
	if (!rings->idle[RING_OWN].next) {
		list_init(&rings->idle[RING_OWN]);
		list_init(&rings->idle[RING_OVERLAPPING]);
		rings->is_trimmed = device->type == CL_DEVICE_TYPE_GPU && on_demand;
	}
	open_up_to(device, RING_OWN, on_demand ? 1 : USUAL_GPU_RINGS);
	open_up_to(device, RING_OVERLAPPING, !on_demand);
	engine_unlock();
}

/* The ring used last is likeliest to have its packet processor awake. */
struct ring *keeper_take(cl_device_id device, enum ring_kind kind, bool profiled)
{
	struct device_rings *rings = &device_rings[device->index];
	struct ring *ring = list_first(&rings->idle[kind], struct ring, link);
	if (!ring || (kind == RING_OVERLAPPING && !lane_has_room(ring->lane, 1)))
		return NULL;
	if (device->type == CL_DEVICE_TYPE_CPU && ring->lane->profiled != profiled)
		hsa_amd_profiling_set_profiler_enabled(ring->lane->queue, ring->lane->profiled = profiled);
	ring->kernarg_head = ring->kernarg_tail = 0; /* those lines are still cached */
	ring->watched_position = RING_UNWATCHED;
	ring->is_busy = true;
	ring->is_stale = false;
	list_remove(&ring->link);
	list_append(&busy_rings, &ring->link);
	rings->busy_count++;
	return ring;
}

void keeper_give(struct ring *ring)
{
	list_remove(&ring->link);
	ring->is_busy = false;
	device_rings[ring->device->index].busy_count--;
	if (!ring->lane->is_closing)
		make_idle(ring);
}

bool keeper_has_surplus(void)
{
	for (size_t i = 0; i < MAX_DEVICES; i++)
		if (device_rings[i].is_trimmed &&
		    (device_rings[i].counts[RING_OWN] > KEPT_GPU_RINGS || device_rings[i].counts[RING_OVERLAPPING]))
			return true;
	return false;
}

static bool is_unneeded(const struct lane *lane)
{
	list_for_each (ring, &lane->rings, struct ring, lane_link)
		if (!ring->is_stale)
			return false;
	return true;
}

static void trim(struct list *idle, uint32_t kept_count)
{
	struct lane *unneeded[MAX_RINGS_PER_DEVICE];
	uint32_t idle_count = 0, unneeded_count = 0;
	list_for_each (ring, idle, struct ring, link)
		if (++idle_count > kept_count && is_unneeded(ring->lane) && unneeded_count < ARRAY_SIZE(unneeded))
			unneeded[unneeded_count++] = ring->lane;
	list_for_each (ring, idle, struct ring, link)
		ring->is_stale = true;
	while (unneeded_count)
		keeper_close(unneeded[--unneeded_count]);
}

void keeper_trim(void)
{
	list_for_each (ring, &busy_rings, struct ring, link)
		ring_seal_if_drained(ring);
	for (size_t i = 0; i < MAX_DEVICES; i++) {
		if (!device_rings[i].is_trimmed)
			continue;
		trim(&device_rings[i].idle[RING_OWN], KEPT_GPU_RINGS);
		trim(&device_rings[i].idle[RING_OVERLAPPING], 0);
	}
}
