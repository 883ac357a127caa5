#include "clshim/scheduler/waits.h"

#include <stdio.h>
#include <tandem/hsa_ext.h>

#include "clshim/scheduler/engine.h"
#include "clshim/scheduler/ring.h"
#include "util/thread.h"

#define COMMANDS_SHOWN 8
#define CAUSES_SHOWN 4

static struct list queues = LIST_INITIALIZER(queues);
static struct list waiters = LIST_INITIALIZER(waiters);

static const char *kind_of(cl_event event)
{
	switch (event->type) {
	case CL_COMMAND_USER:
		return "user event";
	case CL_COMMAND_MARKER:
		return "marker";
	case CL_COMMAND_BARRIER:
		return "barrier";
	case CL_COMMAND_NATIVE_KERNEL:
		return "native kernel";
	case CL_COMMAND_READ_BUFFER:
	case CL_COMMAND_READ_BUFFER_RECT:
	case CL_COMMAND_READ_IMAGE:
		return "read";
	case CL_COMMAND_WRITE_BUFFER:
	case CL_COMMAND_WRITE_BUFFER_RECT:
	case CL_COMMAND_WRITE_IMAGE:
		return "write";
	case CL_COMMAND_MAP_BUFFER:
	case CL_COMMAND_MAP_IMAGE:
	case CL_COMMAND_SVM_MAP:
		return "map";
	case CL_COMMAND_UNMAP_MEM_OBJECT:
	case CL_COMMAND_SVM_UNMAP:
		return "unmap";
	default:
		return "memory command";
	}
}

/* `here` is the queue that is being described, or NULL. */
static void name_event(FILE *out, cl_event event, cl_command_queue here)
{
	if (event->kernel_name)
		fprintf(out, "kernel '%s' (event %p)", event->kernel_name, (void *)event);
	else
		fprintf(out, event->queue ? "%s (event %p)" : "%s %p", kind_of(event), (void *)event);
	if (event->queue && event->queue != here)
		fprintf(out, " of OpenCL queue %p", (void *)event->queue);
	if (!event->queue && event->stage != STAGE_DONE)
		fputs(", which has not been set", out);
}

/* A command stays pending until someone looks, and to look would change what is being described. */
static bool has_run(cl_event command)
{
	return command->stage == STAGE_ON_RING &&
	       command->ring_position - command->ring->head < ring_count_finished(command->ring);
}

static void describe_command(FILE *out, cl_event command)
{
	fputs("    ", out);
	name_event(out, command, command->queue);
	unsigned count = 0;
	command_for_each_edge (edge, command) {
		if (edge->from && !has_run(edge->from) && count++ < CAUSES_SHOWN) {
			fputs(count == 1 ? " waits for " : " and for ", out);
			name_event(out, edge->from, command->queue);
		}
	}
	if (count > CAUSES_SHOWN)
		fprintf(out, " and for %u more", count - CAUSES_SHOWN);
	else if (!count && command->stage == STAGE_ON_RING)
		fprintf(out, " is with the device, on HSA queue %lu", command->ring->lane->queue->id);
	else if (!count && command->stage == STAGE_HOST_RUNNING)
		fputs(" is running on the host", out);
	else if (!count && command->stage == STAGE_HOST_READY)
		fputs(" waits for a thread of the host", out);
	else if (!count && command->stage == STAGE_AWAITS_CHILDREN)
		fputs(" has ended, and waits for the kernels that it enqueued", out);
	else if (!count)
		fputs(" is ready, and waits for a place on the device", out);
	fputs(".\n", out);
}

static void describe_queue(FILE *out, cl_command_queue queue)
{
	fprintf(out, "OpenCL queue %p on %s", (void *)queue, queue->device->name);
	size_t count = 0;
	list_for_each (command, &queue->state.pending, struct _cl_event, queue_link) {
		if (has_run(command) || count++ >= COMMANDS_SHOWN)
			continue;
		if (count == 1)
			fprintf(out, ", %s:\n",
			        queue->cells               ? "a device queue"
			        : queue_is_in_order(queue) ? "in order"
			                                   : "out of order");
		describe_command(out, command);
	}
	if (!count)
		fputs(" is idle.\n", out);
	else if (count > COMMANDS_SHOWN)
		fprintf(out, "    %zu more follow.\n", count - COMMANDS_SHOWN);
}

static void describe(FILE *out)
{
	engine_lock();
	list_for_each (waiter, &waiters, struct waiter, link) {
		char thread[THREAD_TITLE_BYTES];
		thread_title(waiter->thread, thread);
		fprintf(out, "Thread %s waits for ", thread);
		name_event(out, waiter->event, NULL);
		fputs(".\n", out);
	}
	list_for_each (queue, &queues, struct _cl_command_queue, state.link)
		describe_queue(out, queue);
	engine_unlock();
}

void waits_add_queue(cl_command_queue queue)
{
	tandem_add_wait_describer(describe);
	engine_lock();
	list_append(&queues, &queue->state.link);
	queue->state.is_listed = true;
	engine_unlock();
}

void waits_remove_queue(cl_command_queue queue)
{
	if (!queue->state.is_listed)
		return;
	engine_lock();
	list_remove(&queue->state.link);
	engine_unlock();
}

void waits_begin(struct waiter *waiter, cl_event event)
{
	*waiter = (struct waiter){ .thread = pthread_self(), .event = event };
	list_append(&waiters, &waiter->link);
}
