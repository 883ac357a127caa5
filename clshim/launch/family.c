/* When a member's kernel has ended, the commands in its outbox become members too. Each waits here for its events, and
 * then goes to the scheduler as a command of its device queue. It is complete when it and all its children are. Once
 * the first launch has run, only the one thread of children_crew touches a family, so there is no lock. */
#include "clshim/launch/family.h"

#include <stdio.h>

#include "clshim/commands/enqueue.h"
#include "clshim/commands/slot_pool.h"
#include "clshim/launch/launch.h"
#include "clshim/launch/outbox.h"
#include "clshim/scheduler/scheduler.h"
#include "util/table.h"

/* The rest stay here, where a failure can drop them. */
#define MAX_RUNNING 256
#define OUT_OF_MEMORY "the host is out of memory"

struct member {
	struct family *family;
	struct list family_link;
	struct list link;          /* among the ready, the running or the finished */
	struct table_link blocked; /* by the event that it waits for now */
	struct member *parent;     /* its nearest ancestor that has an event, or else the first launch */
	size_t unfinished;         /* itself, and those whose parent it is */
	uint32_t passed_waits;
	bool has_failed; /* because of a user event */
	struct request request;
	struct outbox *outbox;
	struct event_callback ended;
	uint64_t start_ns, end_ns;
};

struct family {
	struct children children;
	cl_event command;
	struct heritage heritage;
	struct member first;
	struct list members, ready, running, finished;
	struct table blocked;
	uint32_t running_count;
	bool has_ended, has_made_events;
	bool is_broken; /* nothing more starts */
};

/* `cause` is NULL if the application has been told. */
static void break_family(struct family *family, const char *cause)
{
	if (cause && !family->is_broken) {
		char text[256];
		snprintf(text, sizeof(text), "the launch of %.100s failed: %s", family->command->kernel_name, cause);
		context_report_failure(family->command->context, text);
	}
	family->is_broken = true;
}

static struct device_event *find_event(struct family *family, uint64_t handle)
{
	struct device_event *event = device_event_find(family->heritage.events, handle, family->heritage.family);
	if (!event)
		break_family(family, "a kernel has released an event more often than it held it");
	return event;
}

static void release_event(const struct family *family, uint64_t handle)
{
	device_event_release(family->heritage.events, handle, family->heritage.family);
}

static void pass_waits(struct member *member)
{
	struct family *family = member->family;
	for (; member->passed_waits < member->request.command.wait_count; member->passed_waits++) {
		uint64_t handle = member->request.waits[member->passed_waits];
		struct device_event *event = find_event(family, handle);
		/* Acquire, paired with the release in set_user_event_status(). */
		uint32_t state = event ? __atomic_load_n(&event->state, __ATOMIC_ACQUIRE) : 0;
		if (!(state & EVENT_IS_DONE)) {
			table_insert(&family->blocked, &member->blocked, handle);
			return;
		}
		member->has_failed |= state & EVENT_HAS_FAILED;
		release_event(family, handle);
	}
	list_append(&family->ready, &member->link);
}

/* Also drops the reference that the event had for this. */
static void wake_waiters(struct family *family, uint64_t handle)
{
	struct list woken = LIST_INITIALIZER(woken);
	for (struct table_link *link; (link = table_find(&family->blocked, handle));) {
		table_remove(&family->blocked, link);
		list_append(woken.next, &container_of(link, struct member, blocked)->link);
	}
	list_for_each_safe (member, &woken, struct member, link) {
		list_remove(&member->link);
		pass_waits(member);
	}
	release_event(family, handle);
}

static struct member *add_member(struct family *family, struct member *parent)
{
	struct member *member = malloc(sizeof(*member));
	if (!member) {
		break_family(family, OUT_OF_MEMORY);
		return NULL;
	}
	*member = (struct member){ .family = family, .parent = parent, .unfinished = 1 };
	list_init(&member->link);
	list_append(&family->members, &member->family_link);
	parent->unfinished++;
	return member;
}

static void free_member(struct member *member)
{
	list_remove(&member->family_link);
	request_free(&member->family->heritage, &member->request);
	outbox_give(member->outbox);
	free(member);
}

/* One that has no event need not outlast its kernel, so a long line of descent takes no memory. */
static void read_commands(struct member *sender)
{
	struct family *family = sender->family;
	struct member *parent = sender->request.command.event || !sender->parent ? sender : sender->parent;
	struct list in_order = LIST_INITIALIZER(in_order);
	for (uint64_t address = sender->outbox->last_command; address && !family->is_broken;) {
		struct member *child = add_member(family, parent);
		const char *problem = child ? request_read(&family->heritage, address, &child->request) : OUT_OF_MEMORY;
		if (problem) {
			break_family(family, problem);
			return;
		}
		list_append(in_order.next, &child->link);
		address = child->request.command.previous;
	}
	list_for_each_safe (child, &in_order, struct member, link) {
		list_remove(&child->link);
		pass_waits(child);
	}
}

static void read_outbox(struct member *sender)
{
	struct family *family = sender->family;
	family->has_made_events |= sender->outbox->has_made_events;
	read_commands(sender);
	for (uint64_t handle = sender->outbox->last_set_event; handle && !family->is_broken;) {
		struct device_event *event = find_event(family, handle);
		if (!event)
			return;
		uint64_t previous = event->previous_set;
		event->previous_set = 0;
		wake_waiters(family, handle);
		handle = previous;
	}
}

static void count_finished(struct member *member)
{
	if (!--member->unfinished && member->parent)
		list_append(&member->family->finished, &member->link);
}

static void end_run(struct member *member)
{
	if (member->outbox)
		read_outbox(member);
	outbox_give(member->outbox);
	member->outbox = NULL;
	request_free(&member->family->heritage, &member->request);
	count_finished(member);
}

static void advance(struct family *family);

static void note_kernel_ended(struct task *task)
{
	struct member *member = container_of(task, struct member, ended.task);
	struct family *family = member->family;
	member->start_ns = member->ended.event->times.start_ns;
	member->end_ns = member->ended.event->times.end_ns;
	object_drop(member->ended.event);
	list_remove(&member->link);
	family->running_count--;
	if (member->ended.status != CL_COMPLETE)
		break_family(family, NULL);
	end_run(member);
	advance(family);
}

static void run_block(struct member *member, struct block_call *call)
{
	struct family *family = member->family;
	cl_event command;
	if (call->code->enqueues && outbox_take(&family->heritage, &member->outbox) != CL_SUCCESS) {
		break_family(family, OUT_OF_MEMORY);
		return;
	}
	call->outbox = member->outbox;
	if (launch_create_for_block(member->request.queue, call, &command) != CL_SUCCESS) {
		break_family(family, "there is too little local or host memory for a block that it enqueued");
		return;
	}
	member->ended = (struct event_callback){ .task.run = note_kernel_ended,
		                                 .crew = &children_crew,
		                                 .event = object_hold(command),
		                                 .trigger = CL_COMPLETE };
	list_append(&command->callbacks, &member->ended.task.link);
	command->watched = true;
	command->has_event = member->request.command.event;
	list_append(&family->running, &member->link);
	family->running_count++;
	if (scheduler_enqueue(command, 0, NULL, false) != CL_SUCCESS)
		break_family(family, OUT_OF_MEMORY);
}

static cl_int make_grid(struct block_call *call, cl_device_id device, const struct device_command *command)
{
	size_t offset[DIMENSIONS], size[DIMENSIONS], group_size[DIMENSIONS];
	for (size_t d = 0; d < DIMENSIONS; d++) {
		offset[d] = command->offset[d];
		size[d] = command->size[d];
		group_size[d] = command->group_size[d];
	}
	return grid_make(&call->grid, call->code, device, command->dimensions, offset, size,
	                 group_size[0] ? group_size : NULL);
}

static void start(struct member *member)
{
	const struct heritage *heritage = &member->family->heritage;
	const struct request *request = &member->request;
	if (request->command.block == NO_BLOCK || member->has_failed) {
		end_run(member);
		return;
	}
	struct block_call call = { .code = &heritage->module->blocks[request->command.block],
		                   .local_bytes = request->local_bytes,
		                   .captures = request->captures,
		                   .capture_bytes = request->command.capture_words * sizeof(uint64_t) };
	if (make_grid(&call, heritage->device, &request->command) != CL_SUCCESS)
		break_family(member->family, "a block that it enqueued has a range that is not valid");
	else if (grid_is_empty(&call.grid))
		end_run(member);
	else
		run_block(member, &call);
}

/* Returns whether a kernel has asked for them. The member then has one more child, which stores them. */
static bool publish_times(struct member *member, struct device_event *event)
{
	if (__atomic_load_n(&event->times_destination, __ATOMIC_RELAXED) == TIMES_ARE_KNOWN)
		return false;
	bool is_timed = member->end_ns;
	event->times_ns[0] = member->end_ns - member->start_ns;
	event->times_ns[1] = is_timed ? MAX(profiling_now_ns(), member->end_ns) - member->start_ns : 0;
	/* Release, paired with the acquire in capture_event_profiling_info(). */
	uint64_t destination = __atomic_exchange_n(&event->times_destination, TIMES_ARE_KNOWN, __ATOMIC_RELEASE);
	struct member *storer = destination ? add_member(member->family, member) : NULL;
	if (!storer)
		return false;
	storer->request.queue = member->request.queue;
	uint64_t captures[] = { destination, event->times_ns[0], event->times_ns[1] };
	run_block(storer, &(struct block_call){ .code = &member->family->heritage.module->blocks[BLOCK_STORING_TIMES],
	                                        .grid = { 1, { 1, 1, 1 }, { 1, 1, 1 } },
	                                        .captures = captures,
	                                        .capture_bytes = sizeof(captures) });
	return true;
}

static void complete(struct member *member)
{
	uint64_t handle = member->request.command.event;
	struct device_event *event = handle ? find_event(member->family, handle) : NULL;
	if (event && publish_times(member, event))
		return;
	if (event) {
		__atomic_fetch_or(&event->state, EVENT_IS_DONE | (member->has_failed ? EVENT_HAS_FAILED : 0),
		                  __ATOMIC_RELAXED);
		wake_waiters(member->family, handle);
	}
	member->parent->has_failed |= member->has_failed;
	count_finished(member->parent);
	free_member(member);
}

/* Events that kernels did not release end here, and so does all that a failure has left. */
static void end_family(struct family *family)
{
	if (family->first.unfinished)
		break_family(family,
		             "a command that it enqueued waits for an event that no kernel is left to complete");
	const struct heritage *heritage = &family->heritage;
	table_clear(&family->blocked, NULL);
	list_for_each_safe (member, &family->members, struct member, family_link)
		free_member(member);
	if (family->has_made_events)
		slot_pool_give_all(heritage->events, heritage->family);
	for (size_t i = 0; family->is_broken && i < heritage->queue_count; i++)
		slot_pool_give_all(heritage->queues[i]->cells, heritage->family);

	cl_event command = family->command;
	cl_int status = family->first.has_failed ? CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST : CL_COMPLETE;
	if (family->is_broken)
		status = CL_OUT_OF_RESOURCES;
	if (status != CL_COMPLETE && command->on_failure)
		command->on_failure(command->work);
	family->has_ended = true;
	scheduler_end_children(command, status);
}

static void advance(struct family *family)
{
	while (!family->is_broken) {
		struct member *finished = list_first(&family->finished, struct member, link);
		struct member *ready =
		        family->running_count < MAX_RUNNING ? list_first(&family->ready, struct member, link) : NULL;
		if (!finished && !ready)
			break;
		list_remove(finished ? &finished->link : &ready->link);
		if (finished)
			complete(finished);
		else
			start(ready);
	}
	if (!family->running_count)
		end_family(family);
}

static void begin(struct task *task)
{
	struct family *family = container_of(task, struct family, children.begin);
	current_call = "enqueue_kernel";
	if (family->command->error)
		break_family(family, NULL);
	end_run(&family->first);
	advance(family);
	object_drop(family);
}

static void stop(struct task *task)
{
	struct family *family = container_of(task, struct family, children.stop);
	if (!family->has_ended)
		break_family(family, "the application stopped it");
	list_for_each (member, &family->running, struct member, link)
		if (!scheduler_stop(member->ended.event))
			break;
	object_drop(family);
}

static void finalize_family(struct object *object)
{
	struct family *family = (struct family *)object;
	outbox_give(family->first.outbox);
	object_drop(family->heritage.default_queue);
	free((void *)family->heritage.queues);
}

static struct object_class family_class = OBJECT_CLASS(struct family, "family", CL_INVALID_EVENT, finalize_family);

void family_add_queue(struct children *children, cl_command_queue queue)
{
	struct heritage *heritage = &((struct family *)children)->heritage;
	heritage->queues[heritage->queue_count++] = queue;
}

static cl_int fill_family(struct family *family, cl_event command, const struct module *module, size_t max_queues)
{
	task_init(&family->children.begin, begin);
	task_init(&family->children.stop, stop);
	family->command = command;
	family->first = (struct member){ .family = family, .unfinished = 1 };
	list_init(&family->members);
	list_init(&family->ready);
	list_init(&family->running);
	list_init(&family->finished);

	struct heritage *heritage = &family->heritage;
	heritage->device = command->queue->device;
	heritage->module = module;
	heritage->default_queue = queue_hold_default(command->context, heritage->device);
	if (!(heritage->queues = (cl_command_queue *)calloc(max_queues + 1, sizeof(cl_command_queue))))
		return out_of_host_memory();
	if (heritage->default_queue)
		family_add_queue(&family->children, heritage->default_queue);
	TRY(heritage_begin(heritage));
	return outbox_take(heritage, &family->first.outbox);
}

cl_int family_create(cl_event command, const struct module *module, size_t max_queues, struct children **children,
                     struct outbox **outbox)
{
	struct family *family = object_create(&family_class);
	cl_int error = family ? fill_family(family, command, module, max_queues) : out_of_host_memory();
	if (error != CL_SUCCESS) {
		object_drop(family);
		return error;
	}
	*children = &family->children;
	*outbox = family->first.outbox;
	return CL_SUCCESS;
}
