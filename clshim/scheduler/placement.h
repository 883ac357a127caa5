/* Which ring a command goes to. All under the scheduler's lock. */
#pragma once

#include "clshim/scheduler/ring.h"

/* The ring whose last command `command` waits for, if it may join that chain. */
struct ring *placement_find_chain(cl_event command);

/* For a command that waits only for commands on rings. NULL if it must wait on the host instead. */
struct ring *placement_behind_others(cl_event command);

/* For a command that waits for nothing. Leaves *out NULL if the command is starved: it is then reconsidered once a
 * ring is free. */
cl_int placement_on_empty_ring(cl_event command, struct ring **out);

bool placement_any_starved(void);

/* Each makes room for a starved command. */
void placement_release_ring(struct ring *ring);
void placement_note_done(cl_event command);
