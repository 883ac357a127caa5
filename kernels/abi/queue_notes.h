/* What a kernel tells the runtime through its queue. The words lie in `reserved2` of amd_queue_t, which no packet
 * processor uses. */
#pragma once

#include <stdint.h>

#define QUEUE_NOTES_OFFSET 112
#define QUEUE_NOTE_LENGTH_SHIFT 48

struct queue_notes {
	/* Why the kernel is about to trap: the address of a text in its code object, with the length above that. */
	uint64_t last_words;
	uint32_t is_alive; /* the kernel sets it, and the watchdog clears it */
};
