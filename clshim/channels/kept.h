/* The driver's part in a flag or channel of <tandem/channel.h>. It passes on what a kernel or another process cannot
 * deliver by itself: a GPU's wake-ups, readiness for descriptors, and failures. */
#pragma once

#include <tandem/channel.h>

#include "clshim/platform/context.h"
#include "util/list.h"
#include "util/table.h"

/* A kernel adds to the signal, and the runtime's handler thread then wakes that side. */
struct bell {
	hsa_signal_t signal;
	struct kept *kept;
	tandem_side side;
	_Atomic int descriptor; /* an eventfd, or -1 */
};

/* The application has one reference, and so has each launch with the channel as an argument. The last takes the
 * channel and its memory with it. */
struct lease {
	struct object object;
	struct kept *kept;
	cl_context context; /* held */
};

struct kept {
	struct object object;
	tandem_keeper_ keeper;
	struct table_link link; /* by the address of its head */
	struct lease *lease;    /* without a reference */
	bool is_channel;
	int file; /* of a shared channel's body, or -1 */
	void *body;

	pthread_mutex_t memory_lock; /* held while the driver touches the channel's memory */
	tandem_control_ *control;    /* NULL once the application has destroyed it */

	pthread_mutex_t descriptor_lock; /* for the peers, and for opening, writing and closing descriptors */
	struct list peers;
	struct bell bells[2];
};

cl_int clKeepChannelTANDEM(cl_context context, tandem_keeping_ *keeping);

/* Whether the process has any flag or channel. */
bool channels_exist(void);

/* The lease of the flag or channel at that address, or NULL. It has no reference: see object_hold_if_alive(). */
struct lease *channel_lease_at(const void *address, uint32_t *generation);

/* Fails each flag and channel whose address is one of the 8-byte words among the `bytes` of a launch that has failed.
 */
void channels_fail_among(const void *words, size_t bytes);

/* `cause` has bits of the channel's state. */
void kept_fail(struct kept *kept, uint32_t cause);

/* A client has left that side in good order, by its own account. */
void kept_count_departure(struct kept *kept, tandem_side side);
