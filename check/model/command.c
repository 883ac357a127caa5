#include "check/model/command.h"

#include <sched.h>
#include <stdlib.h>

#include "check/model/access.h"
#include "check/model/atomic.h"
#include "check/model/lock.h"

struct clock *all_finished;
unsigned commands_waiting, commands_under_way, commands_stalled;

struct command *command_create(struct party *maker, uint32_t site)
{
	struct command *command = NEW(struct command);
	command->references = 1;
	command->role.site = site;
	list_init(&command->link);
	if (maker)
		party_learn(&command->party, party_publish(maker, SPACE_GLOBAL));
	return command;
}

struct command *command_hold(struct command *command)
{
	command->references++;
	return command;
}

void command_drop(struct command *command)
{
	if (!command || --command->references)
		return;
	party_end(&command->party);
	free(command->touches);
	free(command);
}

static void *with_room(void *items, size_t count, size_t item_bytes)
{
	return !count || is_power_of_two(count) ? must_exist(reallocarray(items, MAX(2 * count, 1), item_bytes))
	                                        : items;
}

static void push(struct commands *list, struct command *command)
{
	list->items = (struct command **)with_room((void *)list->items, list->count, sizeof(command));
	list->items[list->count++] = command_hold(command);
}

static void clear(struct commands *list)
{
	while (list->count)
		command_drop(list->items[--list->count]);
	free((void *)list->items);
	list->items = NULL;
}

void command_add_touch(struct command *command, struct touch touch)
{
	command->touches = with_room(command->touches, command->touch_count, sizeof(touch));
	command->touches[command->touch_count++] = touch;
}

void command_wait_for(struct command *command, struct command *earlier)
{
	if (earlier->state == COMMAND_FINISHED) {
		party_learn(&command->party, earlier->party.knows[SPACE_GLOBAL]);
		return;
	}
	push(&command->before, earlier);
	push(&earlier->after, command);
	command->awaited++;
}

static void touch_row(struct command *command, const struct touch *touch, uintptr_t address)
{
	if (!touch->region[0] || !shadow_watches_any(address, touch->region[0]))
		return;
	bool writes = touch->kind != TOUCH_READ && touch->kind != TOUCH_MAP_TO_READ, maps = touch->kind > TOUCH_COPY_TO;
	uint32_t site = site_variant(command->role.site, maps ? DEED_MAP : DEED_ACCESS,
	                             writes ? OPERATION_WRITE : OPERATION_READ,
	                             touch->kind >= TOUCH_COPY_TO ? SITE_CARRIES : 0);
	struct access access = access_to(&command->party, site, writes ? ACCESS_WRITE : ACCESS_READ, address,
	                                 touch->region[0], allocation_at(address));
	if (touch->is_of_object && !maps)
		check_unmapped(&access);
	access_by_command(&access);
}

static void touch_box(struct command *command, const struct touch *touch)
{
	for (size_t z = 0; z < touch->region[2]; z++)
		for (size_t y = 0; y < touch->region[1]; y++)
			touch_row(command, touch, touch->address + z * touch->slice_pitch + y * touch->row_pitch);
}

/* A map and an unmap count as the accesses that they allow, since another driver may copy the memory there. */
static void map(struct command *command, struct allocation *allocation, const struct touch *touch)
{
	allocation->was_mapped = true;
	touch_box(command, touch);
	struct mapping *mapping = mapping_add(touch->address, touch_extent(touch), touch->kind == TOUCH_MAP_TO_WRITE,
	                                      record_of(&command->party, command->role.site));
	mapping->has_gaps = touch_extent(touch) != touch->region[0] * touch->region[1] * touch->region[2];
}

static void unmap(struct command *command, uintptr_t address)
{
	struct mapping *mapping = mapping_from(address);
	if (!mapping)
		return;
	struct touch touch = { mapping->writes ? TOUCH_MAP_TO_WRITE : TOUCH_MAP_TO_READ,
		               .region = { mapping->node.last - address + 1 } };
	if (!mapping->has_gaps)
		touch_row(command, &touch, address);
	mapping_remove(mapping);
}

static void check_touch(struct command *command, const struct touch *touch)
{
	struct allocation *allocation = allocation_at(touch->address);
	if (touch->kind <= TOUCH_COPY_TO)
		touch_box(command, touch);
	else if (touch->kind == TOUCH_FREE && allocation)
		access_free(&command->party, command->role.site, allocation);
	else if (touch->kind == TOUCH_UNMAP)
		unmap(command, touch->address);
	else if (allocation && allocation_is_coarse(allocation))
		map(command, allocation, touch);
}

static void begin(struct command *command)
{
	command->party.agent = actor_begin(command->party.knows[SPACE_GLOBAL], command->role);
}

void command_set_stalled(struct command *command, bool is_stalled)
{
	commands_stalled += is_stalled - command->is_stalled;
	command->is_stalled = is_stalled;
}

static void set_state(struct command *command, enum command_state state)
{
	command_set_stalled(command, false);
	bool counts = command->finishes_itself && !command->is_user_event;
	commands_under_way -= counts && (command->state == COMMAND_READY || command->state == COMMAND_RUNNING);
	commands_under_way += counts && (state == COMMAND_READY || state == COMMAND_RUNNING);
	commands_waiting += (state == COMMAND_WAITING) - (command->state == COMMAND_WAITING);
	command->state = state;
	if (state != COMMAND_WAITING)
		clear(&command->before);
	changes++;
}

/* Adds those that now wait for nothing to `ready`. */
static void end(struct command *command, struct commands *ready)
{
	struct clock **knows = &command->party.knows[SPACE_GLOBAL];
	if (command->party.agent)
		actor_end(command->party.agent, knows);
	set_state(command, COMMAND_FINISHED);
	clock_join(&all_finished, *knows);
	if (command->queue_knows)
		clock_join(command->queue_knows, *knows);
	list_remove(&command->link);
	for (size_t i = 0; i < command->after.count; i++) {
		struct command *later = command->after.items[i];
		if (later->state != COMMAND_WAITING)
			continue;
		party_learn(&later->party, *knows);
		later->has_failed |= command->has_failed;
		if (!--later->awaited)
			push(ready, later);
	}
	clear(&command->after);
}

/* By a list, since a chain of commands may be too long for the stack. */
static void run_ready(struct commands *ready)
{
	while (ready->count) {
		struct command *command = ready->items[--ready->count];
		set_state(command, COMMAND_READY);
		if (command->has_failed)
			command->touch_count = 0;
		if (!command->finishes_itself) {
			if (command->touch_count)
				begin(command);
			for (size_t i = 0; i < command->touch_count; i++)
				check_touch(command, &command->touches[i]);
			end(command, ready);
		}
		command_drop(command);
	}
	clear(ready);
}

void command_send(struct command *command)
{
	struct commands ready = { 0 };
	set_state(command, COMMAND_WAITING);
	if (!command->awaited)
		push(&ready, command);
	run_ready(&ready);
}

void command_finish(struct command *command)
{
	struct commands ready = { 0 };
	if (command->state != COMMAND_FINISHED)
		end(command, &ready);
	run_ready(&ready);
}

void command_end_own_work(struct command *command)
{
	actor_end(command->party.agent, &command->party.knows[SPACE_GLOBAL]);
	set_state(command, COMMAND_WAITING);
	command->party.agent = 0;
	command->finishes_itself = false;
	command->role.kernel = NULL;
}

void command_set_by_user(struct command *command, struct party *setter, bool has_failed)
{
	if (!command->is_user_event || command->state == COMMAND_FINISHED)
		return;
	party_learn(&command->party, party_publish(setter, SPACE_GLOBAL));
	command->has_failed = has_failed;
	command_finish(command);
}

static struct command *unfinished_before(const struct command *command)
{
	for (size_t i = command->before.count; i-- > 0;)
		if (command->before.items[i]->state != COMMAND_FINISHED)
			return command->before.items[i];
	return NULL;
}

const struct command *command_blocker(const struct command *command)
{
	while (unfinished_before(command))
		command = unfinished_before(command);
	return command;
}

/* They were cancelled or have faulted, so none of them is checked any more. */
static void abandon_earlier(struct command *command)
{
	struct commands path = { 0 };
	for (push(&path, command); path.count;) {
		struct command *last = path.items[path.count - 1], *earlier = unfinished_before(last);
		if (earlier) {
			earlier->touch_count = 0;
			push(&path, earlier);
			continue;
		}
		if (--path.count)
			command_finish(last);
		command_drop(last);
	}
	clear(&path);
}

void command_settle(struct command *command)
{
	if (command->state == COMMAND_FINISHED)
		return;
	command->touch_count = 0;
	abandon_earlier(command);
	command_finish(command);
}

void command_start(struct command *command)
{
	/* The driver may start it before the call that enqueued it has returned. */
	for (model_lock(); command->state == COMMAND_UNSENT; model_lock()) {
		model_unlock();
		sched_yield();
	}
	abandon_earlier(command);
	begin(command);
	set_state(command, COMMAND_RUNNING);
}
