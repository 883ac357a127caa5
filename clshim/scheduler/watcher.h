/* The thread that notices what the devices have finished when no application thread is looking: for the backlog,
 * callbacks and printf. It sleeps on the signals of watched commands, and is not involved with any other. It also
 * keeps the scheduler's timers, none of which runs in an idle process. */
#pragma once

#include "clshim/scheduler/command.h"

MUST_CHECK cl_int watcher_start(void);

/* These are for callers that hold the scheduler's lock. */
void watcher_watch(cl_event command);
void watcher_note_on_ring(cl_event command); /* starts to watch it, if it is marked so */
void watcher_watch_all(void);                /* that are on rings now */

/* Makes it poll the rings and choose its signals again. Takes no lock. */
void watcher_wake(void);
