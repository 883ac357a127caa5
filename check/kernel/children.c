/* The commands that a kernel enqueues. A child knows what its work-item knew at the call, and more only if its flag or
 * its events say so, although the driver starts none before its parent has ended. So they enter the graph only then. */
#include <stdlib.h>

#include "check/kernel/run.h"
#include "check/model/report.h"
#include "util/table.h"

enum {
	FLAG_WAIT_KERNEL = 1,
	FLAG_WAIT_WORK_GROUP = 2,
};

struct child {
	struct list link; /* in its group, and when that has ended in its run */
	struct command *command;
	struct launch *launch; /* NULL if no kernel will run */
	uint64_t flags;
	size_t wait_count;
	struct command *waits[]; /* with references; NULL for an event that is not known */
};

/* By the event's slot in the driver, and so a record stays until that is used again. */
struct device_event {
	struct table_link link;
	uint64_t handle;
	struct command *command;
};

static struct table events;

static struct command *command_of(uint64_t handle)
{
	const struct device_event *event = (struct device_event *)table_find(&events, (uint32_t)handle);
	return event && event->handle == handle ? event->command : NULL;
}

static void set_event(uint64_t handle, struct command *command)
{
	struct device_event *event = (struct device_event *)table_find(&events, (uint32_t)handle);
	if (!event)
		table_insert(&events, &(event = NEW(struct device_event))->link, (uint32_t)handle);
	command_drop(event->command);
	event->handle = handle;
	event->command = command_hold(command);
}

static bool will_run(const struct check_range *range)
{
	if (!range || range->dimensions < 1 || range->dimensions > 3)
		return false;
	for (unsigned d = 0; d < range->dimensions; d++)
		if (!range->size[d] || range->offset[d] > UINT64_MAX - range->size[d])
			return false;
	return true;
}

/* Its first argument is the block's literal. */
static struct launch *launch_of_block(struct command *command, struct check_range *range, size_t local_count,
                                      const uint64_t *local_bytes)
{
	struct argument *arguments = zeroed(1 + local_count, sizeof(*arguments));
	for (size_t i = 0; i < local_count; i++)
		arguments[1 + i] = (struct argument){ ARGUMENT_LOCAL, .bytes = local_bytes[i] };
	struct launch *launch = launch_create(command_hold(command), arguments, 1 + local_count);
	free(arguments);
	command->role.kernel = sites[command->role.site].origin_name;
	command->finishes_itself = true;
	for (unsigned d = 0; d < range->dimensions; d++) {
		command->role.offset[d] = range->offset[d];
		range->offset[d] = d ? 0 : (uintptr_t)launch;
	}
	return launch;
}

void *hook_enqueue(uint64_t site, uint64_t wait_count, const uint64_t *waits, struct check_range *range, uint64_t flags,
                   uint64_t local_count, const uint64_t *local_bytes)
{
	model_lock();
	wait_count = waits ? wait_count : 0;
	struct child *child = zeroed(1, sizeof(*child) + wait_count * sizeof(struct command *));
	child->command = command_create(&this_run->item->party, this_run->first_site + site);
	child->flags = flags;
	child->wait_count = wait_count;
	for (size_t i = 0; i < wait_count; i++)
		child->waits[i] = command_of(waits[i]) ? command_hold(command_of(waits[i])) : NULL;
	if (will_run(range))
		child->launch = launch_of_block(child->command, range, local_count, local_bytes);
	model_unlock();
	return child;
}

static void free_child(struct child *child)
{
	for (size_t i = 0; i < child->wait_count; i++)
		command_drop(child->waits[i]);
	command_drop(child->command);
	free(child);
}

void hook_enqueued(void *record, uint64_t status, const uint64_t *event)
{
	struct child *child = record;
	model_lock();
	if (status) {
		if (child->launch)
			launch_free(child->launch);
		free_child(child);
	} else {
		if (event)
			set_event(*event, child->command);
		list_append(&this_run->item->group->children, &child->link);
		this_run->launch->has_children = true;
	}
	model_unlock();
}

void hook_capture(uint64_t site, uint64_t pointer)
{
	const struct item *item = this_run->item;
	bool is_local = group_holds(item->group, pointer);
	if (!is_local && !fiber_holds(item->fiber, (void *)pointer))
		return;
	model_lock();
	struct record record = record_of(&item->party, this_run->first_site + site);
	if (report_is_new("capture", record.site, 0)) {
		report_begin(TAG_ERROR, "capture",
		             "an enqueued block captures a pointer to %s memory, which the child cannot reach",
		             is_local ? "local" : "private");
		report_deed(TAG_ACCESS, record, "enqueue_kernel");
		report_end("Capture the value itself, or put it in global memory.");
	}
	model_unlock();
}

void hook_make_user_event(uint64_t handle)
{
	model_lock();
	struct command *command = command_create(NULL, 0);
	command->finishes_itself = command->is_user_event = true;
	set_event(handle, command);
	command_send(command);
	command_drop(command);
	model_unlock();
}

void hook_set_user_event(uint64_t handle, uint64_t status)
{
	model_lock();
	struct command *command = command_of(handle);
	if (command && (int32_t)status <= 0)
		command_set_by_user(command, &this_run->item->party, status);
	model_unlock();
}

void children_follow_group(struct group *group)
{
	list_for_each_safe (child, &group->children, struct child, link) {
		if (child->flags == FLAG_WAIT_WORK_GROUP) {
			party_learn(&child->command->party, party_publish(&group->party, SPACE_GLOBAL));
			party_learn(&child->command->party, group->run->learnt);
		}
		list_remove(&child->link);
		list_append(&group->run->children, &child->link);
	}
}

void children_follow_launch(struct run *run)
{
	struct command *parent = run->launch->command;
	command_end_own_work(parent);
	list_for_each (child, &run->children, struct child, link) {
		if (child->flags == FLAG_WAIT_KERNEL)
			party_learn(&child->command->party, parent->party.knows[SPACE_GLOBAL]);
		command_wait_for(parent, child->command);
	}
	list_for_each_safe (child, &run->children, struct child, link) {
		for (size_t i = 0; i < child->wait_count; i++)
			if (child->waits[i])
				command_wait_for(child->command, child->waits[i]);
		command_send(child->command);
		free_child(child);
	}
}
