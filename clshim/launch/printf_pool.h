/* Each running launch of a kernel that prints has a buffer to itself, which one thread prints to standard output. */
#pragma once

#include "clshim/scheduler/command.h"

struct printf_claim {
	cl_event command;
	struct list link;         /* among those that wait for a buffer */
	struct printf_slot *slot; /* NULL if there was no memory for one */
	void *buffer;
};

/* Under the scheduler's lock. If no buffer is at hand it returns false, and resumes the command later. */
bool printf_pool_claim(struct printf_claim *claim, cl_event command);

/* Prints the rest, and gives the buffer back. False if the kernel gave up a call. */
MUST_CHECK bool printf_pool_finish(struct printf_claim *claim);
