/* When a processor looks whether the application has put a handler of its own in place of the guard's.
 *
 * Nothing tells us of that, and a look takes a system call for each signal, which can cost as much as a whole launch.
 * So before a kernel it looks at SIGSEGV alone, which every crash handler takes, and that only if no look has covered
 * the packet. A look covers the packets that were submitted before it, and those that come so soon after it that no one
 * can have returned from sigaction() and launched since. One is taken as soon as the ring is empty, while the
 * application is still learning of the last kernel's end. The other signals get a look when that costs little beside
 * the rest. */
#pragma once

#include "runtime/core/packet.h"

/* Zeroed to begin with. */
struct lookout {
	uint64_t covered_index, covered_until_ns; /* the packets below the one, and those that start before the other */
	uint64_t look_ns;                         /* the least that a look has taken */
	uint64_t idle_since_ns;                   /* 0 while there are packets */
	uint64_t pause_ns;                        /* how long the ring was last empty */
	uint64_t all_due_ns;
};

void lookout_before_kernel(struct lookout *lookout, const amd_queue_t *queue, uint64_t index);

/* After a kernel, if no packet follows it yet. */
void lookout_while_idle(struct lookout *lookout);
