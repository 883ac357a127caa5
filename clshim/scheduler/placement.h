/* Which ring a command goes to. All under the scheduler's lock. */
#pragma once

#include "clshim/scheduler/ring.h"

/* The ring whose last command `command` waits for, if it may join that chain. */
struct ring *placement_find_chain(cl_event command);

/* For a command that waits only for commands on rings. NULL if it must wait on the host instead. */
struct ring *placement_behind_others(cl_event command);

/* For a command that waits for nothing. With NULL it rests, and is reconsidered once a ring may be free. */
struct ring *placement_on_empty_ring(cl_event command);

/* For a command whose new ring could not be opened. It waits for another, or fails if there is none. */
void placement_do_without(cl_event command, const char *cause);

bool placement_any_starved(void);

/* Lets starved commands have more rings where none has come free for a while. Returns when to call it again. */
uint64_t placement_relieve(void);

/* Lets the queue's first starved command join its batch, if it can. */
void placement_feed_batch(cl_command_queue queue);

/* For a command that has left `ring`: a batch counts among its queue's rings until its last command is done. */
void placement_pass_share(cl_event command, struct ring *ring);

/* Each makes room for a starved command. */
void placement_release_ring(struct ring *ring);
void placement_note_room(cl_device_id device);
void placement_note_done(cl_event command);
