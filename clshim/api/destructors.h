/* The destructor callbacks of a context or memory object: a stack, since the last one set is called first. */
#pragma once

#include <stdatomic.h>
#include <stdlib.h>

#include "clshim/api/status.h"

struct destructor {
	struct destructor *next;
	union {
		void(CL_CALLBACK *of_context)(cl_context context, void *user_data);
		void(CL_CALLBACK *of_mem)(cl_mem mem, void *user_data);
	};
	void *user_data;
};

/* Relaxed throughout: the object's last release orders each push before the pops. */
struct destructors {
	_Atomic(struct destructor *) top;
};

static inline cl_int destructors_push(struct destructors *stack, struct destructor destructor)
{
	struct destructor *entry = malloc(sizeof(*entry));
	if (!entry)
		return out_of_host_memory();
	*entry = destructor;
	entry->next = atomic_exchange_explicit(&stack->top, entry, memory_order_relaxed);
	return CL_SUCCESS;
}

static inline bool destructors_any(const struct destructors *stack)
{
	return atomic_load_explicit(&stack->top, memory_order_relaxed);
}

/* Only for the finalizer. */
static inline bool destructors_pop(struct destructors *stack, struct destructor *out)
{
	struct destructor *entry = atomic_load_explicit(&stack->top, memory_order_relaxed);
	if (!entry)
		return false;
	*out = *entry;
	atomic_store_explicit(&stack->top, entry->next, memory_order_relaxed);
	free(entry);
	return true;
}
