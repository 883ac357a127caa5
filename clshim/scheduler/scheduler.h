/* Running commands in the order that their queues and wait lists demand. engine.h says how. */
#pragma once

#include "clshim/scheduler/command.h"

MUST_CHECK cl_int scheduler_add_queue(cl_command_queue queue);

/* Takes over the caller's reference, even on failure. With `blocking`, scheduler_wait() must follow. */
MUST_CHECK cl_int scheduler_enqueue(cl_event command, cl_uint wait_count, const cl_event *wait_list, bool blocking);

/* For a command whose claim was put off. */
void scheduler_resume(cl_event command);

/* For a command in STAGE_AWAITS_CHILDREN. `status` is CL_COMPLETE or an error. */
void scheduler_end_children(cl_event command, cl_int status);

/* Fails a launch that has not ended, wherever it is. False if it is on a device that cannot stop it. */
MUST_CHECK bool scheduler_stop(cl_event command);

/* Each returns the event's status. A wait reports a failure, and a query does if the application is told the status. */
cl_int scheduler_wait(cl_event event);
cl_int scheduler_query(cl_event event, bool reports);

/* Waits for what the queue holds now. False if that reports a failure. */
MUST_CHECK bool scheduler_finish(cl_command_queue queue);

/* Whether a new command would follow a kernel that is on a GPU's ring. It is a hint, which may be outdated at once. */
bool scheduler_would_chain(cl_command_queue queue, cl_uint wait_count, const cl_event *wait_list);

/* To be called before memory is allocated or locked: finished commands may still hold some that the application has
 * released, and a GPU may have cached it. */
void scheduler_note_new_memory(void);

/* For a queue or object that the application lets go of: has its commands noticed as soon as they are done. */
void scheduler_forsake_queue(struct object *object);
void scheduler_watch_users(struct object *object);

/* For an object that gets a destructor callback. */
void scheduler_note_destructor(struct object *object);

/* Whether the command cannot finish before the application sets a user event. */
bool scheduler_awaits_user_event(cl_event command);

/* False if the status was set before. */
bool scheduler_set_user_status(cl_event event, cl_int status);

/* For a user event that the application lets go of: ends it, unless it is set or awaited. */
void scheduler_forsake_user_event(struct object *object);

/* The callback's task is posted when its trigger is reached. False if that was before. */
bool scheduler_add_callback(struct event_callback *callback);
