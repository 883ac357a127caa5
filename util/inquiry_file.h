/* How `tandem waits` asks a process what it is waiting for.
 *
 * The process has a memory file of this name and layout, and a thread that sleeps on `asked`. The asker opens the file
 * through /proc/PID/fd, which Linux allows only to the process's own user and to root. So there is no name that others
 * could see or take, no signal, and nothing to clean up. An asker holds the file's flock(), counts `asked` up, and
 * waits until `answered` is the same. */
#pragma once

#include <limits.h>
#include <linux/futex.h>
#include <stdatomic.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "util/clock.h"

/* The number is the layout's version. */
#define INQUIRY_FILE_NAME "tandem-waits-1"
#define INQUIRY_TEXT_BYTES (256 << 10)

struct inquiry_file {
	_Atomic uint32_t asked, answered; /* each store publishes what came before it to the other side's load */
	char text[INQUIRY_TEXT_BYTES];
};

/* As futex_wait() and futex_wake(), between processes. */
static inline void inquiry_sleep(_Atomic uint32_t *word, uint32_t seen, uint64_t deadline_ns)
{
	struct timespec deadline = timespec_from_ns(deadline_ns);
	syscall(SYS_futex, word, FUTEX_WAIT_BITSET, seen, deadline_ns == NO_DEADLINE ? NULL : &deadline, NULL,
	        FUTEX_BITSET_MATCH_ANY);
}

static inline void inquiry_wake(_Atomic uint32_t *word)
{
	syscall(SYS_futex, word, FUTEX_WAKE, INT_MAX, NULL, NULL, 0);
}
