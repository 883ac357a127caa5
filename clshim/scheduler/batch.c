#include "clshim/scheduler/batch.h"

#include <hsa/hsa_ext_amd.h>
#include <tandem/hsa_ext.h>

#include "clshim/scheduler/engine.h"
#include "clshim/scheduler/watcher.h"
#include "util/clock.h"

/* About what it costs to hand a kernel to another thread. */
#define BRIEF_NS (10 * NS_PER_US)
#define LOOK_NS (2 * NS_PER_MS)
#define FEWEST_COMMANDS_PER_LOOK (LOOK_NS / BRIEF_NS / 2)

/* Reading a batched kernel's times costs a cache miss. A prime, so that each kernel of a pattern has its turn. */
#define TIMING_STRIDE 13
#define KERNEL_PLACES 251

/* Each kernel's name has an address of its own. One that is stale or displaced only makes a wrong guess. */
static const char *brief_kernels[KERNEL_PLACES];

static uint64_t next_look_ns; /* 0 while the watcher does not look */
static bool has_batched;      /* since the last look */

static const char **place_of(cl_event command)
{
	return &brief_kernels[(uintptr_t)command->kernel_name % KERNEL_PLACES];
}

static void note_kernel(cl_event command, bool is_brief)
{
	if (is_brief)
		*place_of(command) = command->kernel_name;
	else if (*place_of(command) == command->kernel_name)
		*place_of(command) = NULL;
}

bool batch_takes(cl_event command)
{
	if (!queue_batches(command->queue) || command->ops->run_on_host)
		return false;
	return !command->ops->write_dispatch || (command->kernel_name && *place_of(command) == command->kernel_name);
}

struct ring *batch_find_ring(cl_event command)
{
	cl_event last = command->queue->state.last_of_batch;
	struct ring *ring = last ? last->ring : NULL;
	if (!ring || last->ring_position + 1 != ring->tail || ring->lane->is_closing || !batch_takes(command))
		return NULL;
	command_for_each_edge (edge, command)
		if (edge->from && (edge->from->ring != ring || edge->from->error))
			return NULL;
	return ring_has_room(ring, command) ? ring : NULL;
}

void batch_note_submitted(cl_event command)
{
	command->queue->state.last_of_batch = command;
	if (!command->is_batched)
		return;
	if (!next_look_ns && !has_batched)
		watcher_wake();
	has_batched = true;
}

void batch_note_finished(cl_event command)
{
	const struct ring *ring = command->ring;
	if (!command->kernel_name || !ring->lane->profiled ||
	    (command->is_batched && command->ring_position % TIMING_STRIDE))
		return;
	hsa_amd_profiling_dispatch_time_t time;
	if (hsa_amd_profiling_get_dispatch_time(ring->device->agent, command->completion->signal, &time) ==
	    HSA_STATUS_SUCCESS)
		note_kernel(command, time.end - time.start < BRIEF_NS);
}

/* The batched commands are the last of their ring, with one packet each. */
static void withdraw(struct ring *ring)
{
	struct lane *lane = ring->lane;
	uint64_t first = ring->tail;
	while (first > ring->head + 1 && ring_command_at(ring, first - 1)->is_batched)
		first--;
	if (tandem_queue_withdraw(lane->queue, lane->write_index - (ring->tail - first)) != HSA_STATUS_SUCCESS)
		return; /* it has failed, and will be emptied */
	uint64_t write_index = hsa_queue_load_write_index_relaxed(lane->queue);
	first = ring->tail - (lane->write_index - write_index);
	lane->write_index = write_index;

	for (uint64_t position = ring->head; position < ring->tail; position++) {
		cl_event command = ring_command_at(ring, position);
		note_kernel(command, false);
		if (position < first)
			continue;
		command->watched |= position < ring->all_watched_end;
		hsa_signal_store_screlease(command->completion->signal, COMPLETION_DONE); /* its sleepers look again */
		command->ring = NULL;
	}
	for (uint64_t position = first; position < ring->tail; position++)
		engine_return_to_backlog(ring_command_at(ring, position));
	ring->tail = first;
	ring->all_watched_end = MIN(ring->all_watched_end, first);
	ring->kernarg_tail = ring->entries[(first - 1) % RING_PACKETS].kernarg_end;
}

static bool holds_a_batch(const struct ring *ring)
{
	return ring->tail - ring->head > 1 && ring_command_at(ring, ring->tail - 1)->is_batched &&
	       !ring->lane->is_closing;
}

uint64_t batch_relieve(void)
{
	if (!next_look_ns && !has_batched)
		return NO_DEADLINE;
	if (clock_now_ns() < next_look_ns)
		return next_look_ns;
	bool goes_on = has_batched;
	list_for_each (ring, &busy_rings, struct ring, link) {
		bool has_waited = ring->looked_tail > ring->head + 1;
		if (holds_a_batch(ring) && has_waited && ring->head - ring->looked_head < FEWEST_COMMANDS_PER_LOOK)
			withdraw(ring);
		ring->looked_head = ring->head;
		ring->looked_tail = ring->tail;
		goes_on |= holds_a_batch(ring);
	}
	has_batched = false;
	next_look_ns = goes_on ? deadline_after_ns(LOOK_NS) : 0;
	engine_poll(); /* finds new rings for them */
	return next_look_ns ? next_look_ns : NO_DEADLINE;
}
