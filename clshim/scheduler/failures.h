/* When the application hears of a failure. All under the scheduler's lock.
 *
 * A command that fails leaves a debt with its queue, and so does one that such a failure cancels from another queue, or
 * after it was reported. Until a call has reported the debt, each new command fails that the queue's order puts behind
 * it. A call that returns a command's failure reports where in that queue it began, and every debt that the queue's
 * order puts before that command. A user event's error is the application's own doing, and leaves no debt. */
#pragma once

#include "clshim/scheduler/command.h"

/* For a command that has failed of itself. */
void failure_begin(cl_event command, cl_int error);

/* Cancels a new command if its queue has a debt before it. */
void failure_check_queue(cl_event command);

/* Whether the queue's order alone lets the failure of `from` cancel `to`. */
bool failure_binds(cl_event from, cl_event to);

void failure_pass(cl_event from, cl_event to);

void failure_report(cl_event command);
void failure_report_before(cl_command_queue queue, uint64_t serial);
