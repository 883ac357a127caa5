/* The host's side of an exchange with the running kernel of spin_flag.cl. */
#pragma once

#include <stdatomic.h>
#include <stdint.h>

/* In fine-grained memory, zero at first. */
struct exchange {
	atomic_int turn; /* odd: the kernel's; even: the host's */
	uint32_t payload;
};

#define MAX_ROUNDS 100000

#define TAKE_TURNS_HELP                                                                                                \
	"Takes ROUNDS turns with a running kernel, and prints how long a round trip takes. By default it goes on\n"    \
	"for up to a second."

/* Takes turns, checks every answer, tells the kernel to end, and prints the round trips' percentiles. With `rounds` 0
 * it goes on for up to a second. A wrong or missing answer ends the program. */
void take_turns(struct exchange *exchange, int rounds);
