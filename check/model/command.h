/* A copy of the driver's graph of commands, along which knowledge passes.
 *
 * A transfer is checked as soon as those that it waits for have finished here, which is never later than it really
 * runs. A kernel says itself when it starts and finishes. */
#pragma once

#include "check/model/shadow.h"

enum touch_kind {
	TOUCH_READ,
	TOUCH_WRITE,
	TOUCH_COPY_TO, /* from memory that may be unwritten */
	TOUCH_MAP_TO_READ,
	TOUCH_MAP_TO_WRITE,
	TOUCH_UNMAP,
	TOUCH_FREE,
};

/* A box of memory. Its region is in bytes, rows and slices. */
struct touch {
	enum touch_kind kind;
	uintptr_t address;
	size_t region[3], row_pitch, slice_pitch;
	bool is_of_object; /* the command names a buffer or image, and not a pointer */
};

static inline size_t touch_extent(const struct touch *touch)
{
	return (touch->region[2] - 1) * touch->slice_pitch + (touch->region[1] - 1) * touch->row_pitch +
	       touch->region[0];
}

enum command_state {
	COMMAND_UNSENT,
	COMMAND_WAITING,
	COMMAND_READY,
	COMMAND_RUNNING,
	COMMAND_FINISHED,
};

struct commands {
	struct command **items;
	size_t count;
};

struct command {
	unsigned references;
	enum command_state state;
	bool finishes_itself, is_user_event;
	bool is_stalled; /* it runs, but only polls */
	bool has_failed; /* those that wait for it are cancelled */
	struct role role;
	struct party party;
	struct commands before, after;
	size_t awaited; /* those before it that have not finished */
	struct touch *touches;
	size_t touch_count;
	struct list link;           /* in a queue, until it finishes */
	struct clock **queue_knows; /* learns what it knew at its end */
};

extern struct clock *all_finished; /* what the commands knew at their ends */
extern unsigned commands_waiting;
extern unsigned commands_under_way; /* that are ready or running, and are no user events */
extern unsigned commands_stalled;

/* Has one reference. It knows all that `maker` has done, if there is one. */
struct command *command_create(struct party *maker, uint32_t site);
struct command *command_hold(struct command *command);
void command_drop(struct command *command); /* NULL is allowed */

void command_add_touch(struct command *command, struct touch touch);
void command_wait_for(struct command *command, struct command *earlier);
void command_send(struct command *command);

/* For one that finishes itself, when the driver starts it. This takes the lock itself, and returns with it. */
void command_start(struct command *command);
void command_set_stalled(struct command *command, bool is_stalled);
void command_finish(struct command *command);
/* For a kernel that has ended, and that will now be told to wait for its children. */
void command_end_own_work(struct command *command);
/* Ignores a command that is no user event, or that is set. */
void command_set_by_user(struct command *command, struct party *setter, bool has_failed);
/* The driver says that it is over. Only after a failure can that be news. */
void command_settle(struct command *command);

/* Of those that it waits for, directly or not, the first that waits for none. */
const struct command *command_blocker(const struct command *command);
