#include "clshim/scheduler/placement.h"

#include "clshim/scheduler/batch.h"
#include "clshim/scheduler/engine.h"
#include "clshim/scheduler/keeper.h"
#include "clshim/scheduler/watcher.h"
#include "util/clock.h"

/* So many independent commands of one out-of-order queue run at once, and leave rings for other queues. */
#define MAX_RINGS_OPENED_PER_QUEUE 16
#define OTHER_HARDWARE_QUEUES 2 /* the overlapping lane, and the runtime's own */
/* Beyond the hardware's queues the firmware takes turns. Each also has a save area of up to 18 MiB. */
#define MAX_GPU_RINGS 16
/* A ring that begins with a barrier packet only waits. With this many in use, the rest are kept for real work. */
#define MAX_BUSY_RINGS_FOR_BARRIER 8

/* A device stalls while commands wait for a ring and none comes free. Its kernels may be waiting for those commands. So
 * a GPU then gets the rings that its hardware has. After a long stall other queues get yet more, and the rest overlap.
 */
#define SHORT_STALL_NS (20 * NS_PER_MS)
#define LONG_STALL_NS (500 * NS_PER_MS)

static struct shortage {
	struct list starved;
	uint64_t stalled_ns;
	uint64_t next_look_ns; /* 0 until the watcher has seen it */
} shortages[MAX_DEVICES];

static size_t starved_count;

__attribute__((constructor)) static void prepare_shortages(void)
{
	for (size_t i = 0; i < MAX_DEVICES; i++)
		list_init(&shortages[i].starved);
}

struct ring *placement_find_chain(cl_event command)
{
	command_for_each_edge (edge, command) {
		struct ring *ring = edge->from ? edge->from->ring : NULL;
		if (!ring || edge->from->ring_position + 1 != ring->tail || ring->device != command->queue->device)
			continue;
		const struct lane *lane = ring->lane;
		bool profiling_fits = lane->profiled || !command->profiled;
		if (profiling_fits && !lane->overlaps && !lane->is_closing)
			return ring;
	}
	return NULL;
}

/* While a command is starved the watcher waits for every busy ring, and so must hear of a new one. */
static struct ring *take_ring(cl_event command, enum ring_kind kind)
{
	struct ring *ring =
	        keeper_take(command->queue->device, kind, command->profiled || queue_batches(command->queue));
	if (ring && starved_count)
		watcher_wake();
	return ring;
}

/* A ring whose barrier cannot pass must be closed, which not every GPU survives. */
static bool barriers_can_serve(cl_event command, const struct ring *chain)
{
	bool may_close = rings_may_change_while_busy(command->queue->device);
	command_for_each_edge (edge, command) {
		cl_event from = edge->from;
		if (from &&
		    (!from->ring || from->is_batched || (from->ring != chain && !(may_close && from->publishes))))
			return false;
	}
	return true;
}

struct ring *placement_behind_others(cl_event command)
{
	struct ring *ring = placement_find_chain(command);
	if (!barriers_can_serve(command, ring))
		return NULL;
	if (!ring && keeper_rings_of(command->queue->device)->busy_count < MAX_BUSY_RINGS_FOR_BARRIER)
		ring = take_ring(command, RING_OWN);
	if (!ring || ring_has_room(ring, command))
		return ring;
	if (ring_is_empty(ring))
		placement_release_ring(ring);
	return NULL;
}

static void starve(cl_event command, struct list *list)
{
	bool is_news = list_empty(list);
	list_append(list, &command->link);
	if (!starved_count++ || (is_news && list != &command->queue->state.starved))
		watcher_wake();
}

static void feed(cl_event command)
{
	starved_count--;
	engine_reconsider(command);
}

static uint32_t own_ring_limit(cl_event command)
{
	cl_command_queue queue = command->queue;
	uint64_t stalled_ns = shortages[queue->device->index].stalled_ns;
	if (queue->device->type == CL_DEVICE_TYPE_CPU)
		return MAX_RINGS_PER_DEVICE;
	if (stalled_ns >= LONG_STALL_NS && queue->state.opened_rings == 1)
		return MAX_GPU_RINGS;
	uint32_t in_hardware =
	        MAX(queue->device->hardware_queues, USUAL_GPU_RINGS + OTHER_HARDWARE_QUEUES) - OTHER_HARDWARE_QUEUES;
	return stalled_ns ? MIN(in_hardware, MAX_GPU_RINGS) : USUAL_GPU_RINGS;
}

static bool may_open(cl_event command, enum ring_kind kind)
{
	cl_device_id device = command->queue->device;
	const struct device_rings *rings = keeper_rings_of(device);
	uint32_t own_count = rings->counts[RING_OWN];
	if (own_count + rings->counts[RING_OVERLAPPING] >= MAX_RINGS_PER_DEVICE)
		return false;
	bool may_add_lane = rings_may_change_while_busy(device) || !rings->busy_count;
	if (kind == RING_OVERLAPPING)
		return rings->overlapping ? lane_has_room(rings->overlapping, 1) : may_add_lane;
	return may_add_lane && own_count < MIN(device->max_queues, own_ring_limit(command));
}

struct ring *placement_on_empty_ring(cl_event command)
{
	cl_command_queue queue = command->queue;
	if (!command->opens_ring) {
		if (queue->state.opened_rings == MAX_RINGS_OPENED_PER_QUEUE) {
			starve(command, &queue->state.starved);
			return NULL;
		}
		command->opens_ring = true;
		queue->state.opened_rings++;
	}
	struct ring *ring = take_ring(command, RING_OWN);
	if (ring)
		return ring;

	/* A kernel that fails takes all that overlap it along, so that is the last resort. */
	struct shortage *shortage = &shortages[queue->device->index];
	bool may_overlap = queue->device->type == CL_DEVICE_TYPE_GPU && shortage->stalled_ns >= LONG_STALL_NS;
	if (may_open(command, RING_OWN) && !(may_overlap && command->was_refused_ring))
		keeper_open_for(command, RING_OWN);
	else if (may_overlap && (ring = take_ring(command, RING_OVERLAPPING)))
		return ring;
	else if (may_overlap && may_open(command, RING_OVERLAPPING))
		keeper_open_for(command, RING_OVERLAPPING);
	else
		starve(command, &shortage->starved);
	return NULL;
}

void placement_do_without(cl_event command, const char *cause)
{
	cl_device_id device = command->queue->device;
	const struct device_rings *rings = keeper_rings_of(device);
	command->was_refused_ring = true;
	if (!list_empty(&rings->idle[RING_OWN]))
		engine_reconsider(command);
	else if (rings->counts[RING_OWN] || rings->counts[RING_OVERLAPPING])
		starve(command, &shortages[device->index].starved);
	else
		engine_fail(command, cause);
}

bool placement_any_starved(void)
{
	return starved_count;
}

static uint64_t step_ns(const struct shortage *shortage)
{
	return shortage->stalled_ns ? LONG_STALL_NS : SHORT_STALL_NS;
}

/* Rings that are still opening or closing are no stall. */
static void take_step(struct shortage *shortage, cl_device_id device)
{
	const struct device_rings *rings = keeper_rings_of(device);
	if (rings->busy_count && rings->busy_count < rings->counts[RING_OWN])
		return;
	shortage->stalled_ns += step_ns(shortage);
	list_for_each_safe (command, &shortage->starved, struct _cl_event, link)
		feed(command);
}

uint64_t placement_relieve(void)
{
	uint64_t now_ns = starved_count ? clock_now_ns() : 0, next_ns = NO_DEADLINE;
	for (struct shortage *shortage = shortages; shortage < shortages + MAX_DEVICES; shortage++) {
		cl_event first = list_first(&shortage->starved, struct _cl_event, link);
		if (!first) {
			shortage->next_look_ns = 0;
			continue;
		}
		bool is_due = shortage->next_look_ns && now_ns >= shortage->next_look_ns;
		if (is_due)
			take_step(shortage, first->queue->device);
		if (is_due || !shortage->next_look_ns)
			shortage->next_look_ns = now_ns + step_ns(shortage);
		next_ns = MIN(next_ns, shortage->next_look_ns);
	}
	return next_ns;
}

void placement_note_room(cl_device_id device)
{
	cl_event command = list_first(&shortages[device->index].starved, struct _cl_event, link);
	if (command)
		feed(command);
}

void placement_release_ring(struct ring *ring)
{
	struct shortage *shortage = &shortages[ring->device->index];
	if (!ring->lane->overlaps)
		shortage->stalled_ns = shortage->next_look_ns = 0;
	keeper_give(ring);
	placement_note_room(ring->device);
}

void placement_feed_batch(cl_command_queue queue)
{
	cl_event next = list_first(&queue->state.starved, struct _cl_event, link);
	if (next && batch_find_ring(next))
		feed(next);
}

void placement_pass_share(cl_event command, struct ring *ring)
{
	cl_event next = command->opens_ring && !ring_is_empty(ring) ? ring_command_at(ring, ring->head) : NULL;
	if (!next || !next->is_batched || next->opens_ring)
		return;
	next->opens_ring = true;
	command->opens_ring = false;
}

void placement_note_done(cl_event command)
{
	if (!command->opens_ring)
		return;
	cl_command_queue queue = command->queue;
	queue->state.opened_rings--;
	cl_event next = list_first(&queue->state.starved, struct _cl_event, link);
	if (next) {
		next->opens_ring = true;
		queue->state.opened_rings++;
		feed(next);
	}
	/* No ring will be released to feed the next, if the device could not give this one any. */
	if (starved_count && !keeper_rings_of(queue->device)->busy_count)
		placement_note_room(queue->device);
}
