/* Running commands in the order that their queues and wait lists demand. engine.h says how. */
#pragma once

#include "clshim/scheduler/command.h"

cl_int scheduler_add_queue(cl_command_queue queue);

/* Takes over the caller's reference, even on failure. With `blocking`, scheduler_wait() must follow. */
cl_int scheduler_enqueue(cl_event command, cl_uint wait_count, const cl_event *wait_list, bool blocking);

/* Each returns the event's status, and counts a failure as reported. */
cl_int scheduler_wait(cl_event event);
cl_int scheduler_query(cl_event event);

/* Waits for what the queue holds now. False if a command has failed, and no call has reported that yet. */
bool scheduler_finish(cl_command_queue queue);

/* Notices what has finished, so that its objects are released. */
void scheduler_poll(void);

/* For a queue or object that the application lets go of: has its commands noticed as soon as they are done. */
void scheduler_watch_queue(cl_command_queue queue);
void scheduler_watch_users(struct object *object);

/* Whether the command cannot finish before the application sets a user event. */
bool scheduler_awaits_user_event(cl_event command);

/* False if the status was set before. */
bool scheduler_set_user_status(cl_event event, cl_int status);

/* For a user event that the application lets go of: ends it, unless it is set or awaited. */
void scheduler_forsake_user_event(cl_event event);

/* The callback's task is posted when its trigger is reached. False if that was before. */
bool scheduler_add_callback(struct event_callback *callback);
