#pragma once

#include <stdbool.h>

/* LLVM joins a loop with the one around it if nothing lies between their heads. A wave then takes the work-items that
 * have left the inner loop on through the outer one's barrier, while the others still go round. This keeps the head of
 * each loop with a barrier apart. To be called before the optimiser. */
bool keep_barrier_loops_apart(void);
