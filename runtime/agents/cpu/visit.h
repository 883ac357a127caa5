/* A visit: an application's thread, the guest, runs kernels that it would otherwise wait for.
 *
 * They run on a stack of the visit's own, in the default floating-point mode and with the signal mask of our threads,
 * so the guest finds all as it left it, even after a fault. A guest must not be kept for long, as its signals wait. So
 * a visit can be broken off at any instruction of a kernel, and the queue's own thread then goes on from there. */
#pragma once

#include <fenv.h>

#include "runtime/agents/cpu/fiber.h"
#include "runtime/agents/cpu/job.h"

enum door {
	DOOR_SHUT,
	DOOR_OPEN,
	DOOR_KNOCKED
};

/* What a guest gets back. */
struct guest {
	sigset_t signals;
	fenv_t float_environment;
};

/* Zeroed to begin with. One thread at a time runs it. */
struct visit {
	struct runner runner;
	struct fiber fiber;
	struct guard_saved saved;
	_Atomic enum door door;
	bool is_ready, is_impossible, has_ended;
};

/* False if there can be no visits. Each visit is one call of `body`. */
bool visit_prepare(struct visit *visit, void (*body)(struct runner *runner));
void visit_finish(struct visit *visit);

/* For the guest. False if the visit was broken off. The guest's signal handlers may run in visit_leave(), so it gives
 * up the queue before that. */
bool visit_begin(struct visit *visit, struct guest *guest);
void visit_leave(const struct guest *guest);

/* For the queue's thread, to break a visit off. It may have no effect: repeat it until it has. */
void visit_knock(struct visit *visit);

/* For the queue's thread: runs the rest of a visit that was broken off. */
void visit_resume(struct visit *visit);
