/* Moves commands from stage to stage. For the files of this folder; scheduler.h is what the rest of the driver uses.
 *
 * A command goes to a ring as soon as all that it waits for is done or on a ring. Until then it is in the backlog:
 * a packet that waited for a user event or host work would block its ring, and could not be cancelled. Nobody is told
 * when a device finishes. Whoever waits, asks or enqueues polls the rings, and the watcher does so for the commands
 * that something else depends on.
 *
 * One lock guards it all. It is never held during a wait, a callback, a long transfer or a call that can block in
 * the driver. */
#pragma once

#include "clshim/scheduler/command.h"

void engine_lock(void);

/* First does all that has become due. Afterwards it destroys the objects that died meanwhile. */
void engine_unlock(void);

/* Retires what the devices have finished, and does all that has become due. It may drop the lock meanwhile. */
void engine_poll(void);

/* Makes a command of the backlog due for another look. */
void engine_reconsider(cl_event command);

/* Keeps a command in the backlog until all that it waits for is done, and sees to it that this is noticed. */
void engine_hold(cl_event command);

void engine_watch_awaited(cl_event command);

/* For a command on a ring that someone waits for. Returns the signal that tells when it can be retired. */
struct completion *engine_expose(cl_event command);

/* For a command that the device could not run, or not to its end. */
void engine_fail(cl_event command, const char *cause);

/* Dooms a command that has not yet run to its end. */
void engine_stop(cl_event command);

/* For a command that has been taken off its ring. */
void engine_return_to_backlog(cl_event command);

/* Empties a ring whose HSA queue is gone. Its first unfinished command has failed for `cause`, unless it was doomed. */
void engine_take_back(struct ring *ring, const char *cause);

/* Runs a command that is in STAGE_HOST_READY, without the lock meanwhile. */
void engine_run_on_host(cl_event command);

/* Ends the stage of a command that is with the host. It is then done, or awaits its children. */
void engine_finish_on_host(cl_event command, cl_int status);

/* `status` is CL_COMPLETE or an error. Drops the scheduler's reference. */
void engine_finish(cl_event command, cl_int status);

/* Drops a reference at the next unlock. */
void engine_drop(void *object);

/* Whether a packet can wait for this command. */
static inline bool command_is_awaitable(cl_event command)
{
	return command->ring && !command->error && !command->is_batched && !command->is_stopped &&
	       !command->ops->run_on_host;
}
