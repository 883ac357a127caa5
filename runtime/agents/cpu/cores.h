/* The cores that the CPU agent may use, and how they lie on the NUMA nodes. */
#pragma once

#include <sched.h>
#include <stdbool.h>
#include <stdint.h>

/* Takes those of the main thread, since the caller may be a thread that the application has pinned. */
void cores_open(void);

const cpu_set_t *cores_all(void);
uint32_t cores_count(void); /* fewer than those, if a cgroup allows only the time of so many */

/* Compute unit N is the Nth of them. The rank must be below their number. */
int cores_nth(uint32_t rank);

/* Those of our cores that share a node with the one of this rank. Ranks beyond the last core wrap. */
cpu_set_t cores_near(uint32_t rank);

/* Moves the calling thread to another of the cores that it may use, and leaves it all of them. False if it has no
 * other. Nobody else may set its cores meanwhile. */
bool cores_move_away(void);
