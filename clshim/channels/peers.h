/* The other processes that a channel was exported to. Each has a socket, whose protocol is in <tandem/client.h>, and
 * one thread listens to them all. */
#pragma once

#include "clshim/channels/kept.h"

/* Returns a descriptor that holds the ticket, the channel's file and a new peer's socket, or -1 with errno. */
int peers_invite(struct kept *kept, tandem_side side, const void *ticket, size_t bytes);

/* These two need the descriptor lock. */
void peers_ring(const struct kept *kept, tandem_side side);
void peers_dismiss(const struct kept *kept);
