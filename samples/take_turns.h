/* The host's side of an exchange with the running kernel of spin_flag.cl. */
#pragma once

#include <stdatomic.h>
#include <stdint.h>

/* In fine-grained memory, zero at first. */
struct exchange {
	atomic_int turn; /* odd: the kernel's; even: the host's */
	uint32_t payload;
};

/* Takes turns for about a second, checks every answer, tells the kernel to end, and prints the round trips'
 * percentiles. A wrong or missing answer ends the program. */
void take_turns(struct exchange *exchange);
