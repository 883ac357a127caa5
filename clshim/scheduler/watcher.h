/* The thread that notices what the devices have finished when no application thread is looking: for the backlog,
 * callbacks and printf. It sleeps on the signals of watched commands, and is not involved with any other. */
#pragma once

#include "clshim/scheduler/command.h"

/* These are for callers that hold the scheduler's lock. */
cl_int watcher_start(void);
void watcher_watch(cl_event command);
void watcher_note_on_ring(cl_event command); /* starts to watch it, if there is a reason */

/* Makes it poll the rings and choose its signals again. Takes no lock. */
void watcher_wake(void);
