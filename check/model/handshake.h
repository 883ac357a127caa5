/* Warning of two parties that each raise a flag and then look at the other's. Unless all four steps are seq_cst, both
 * may see a flag that is still down. That is no race, so only its shape gives it away. */
#pragma once

#include "check/model/shadow.h"

/* Comes before the step acquires anything. */
void handshake_step(struct party *party, const struct access *access, uint64_t before, uint64_t after);
void handshake_fence(struct party *party, struct fence fence);
void handshake_end(struct party *party);
/* At the end of the process. */
void handshakes_settle(void);
