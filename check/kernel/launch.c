#include "check/kernel/launch.h"

#include <stdlib.h>

#include "check/kernel/run.h"

struct list running_launches = LIST_INITIALIZER(running_launches);

static const struct check_hooks hooks = {
	.run = run_launch,
	.access = hook_access,
	.atomic = hook_atomic,
	.fence = hook_fence,
	.barrier = hook_barrier,
	.sub_group = hook_sub_group,
	.stop = hook_stop,
	.copy = hook_copy,
	.enqueue = hook_enqueue,
	.enqueued = hook_enqueued,
	.capture = hook_capture,
	.make_user_event = hook_make_user_event,
	.set_user_event = hook_set_user_event,
	.pixel = hook_pixel,
	.leave_loop = hook_leave_loop,
	.signal = hook_signal,
	.sleep = hook_sleep,
	.doze = hook_doze,
	.note = hook_note,
	.set_unwritten = hook_set_unwritten,
	.use_variable = hook_use_variable,
};

struct launch *launch_create(struct command *command, const struct argument *arguments, unsigned count)
{
	struct launch *launch = zeroed(1, sizeof(*launch) + count * sizeof(*arguments));
	*launch = (struct launch){ .hooks = &hooks, .command = command, .argument_count = count };
	list_init(&launch->link);
	for (unsigned i = 0; i < count; i++) {
		launch->arguments[i] = arguments[i];
		allocation_hold(arguments[i].allocation);
	}
	return launch;
}

void launch_free(struct launch *launch)
{
	for (unsigned i = 0; i < launch->argument_count; i++)
		allocation_drop(launch->arguments[i].allocation);
	list_remove(&launch->link);
	command_drop(launch->command);
	free(launch);
}
