/* The few PM4 commands with which a runtime invalidates caches. Each function is false if the queue has failed. */
#pragma once

#include "sim/cp/packet.h"

/* Before gfx9, a slot of the ring may hold PM4 commands in place of an AQL packet. */
bool pm4_is_raw(const struct packet *packet);
bool pm4_run_raw(const struct packet *packet);

bool pm4_run_vendor_packet(const struct packet *packet);
