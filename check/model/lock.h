/* One lock guards the whole model, and so puts everything that the checker sees in one order. */
#pragma once

#include <stdatomic.h>

#include "util/macros.h"

#define THREAD_LOCAL _Thread_local __attribute__((tls_model("initial-exec")))

/* Above 0 while the thread runs the checker's code or the driver's, of which the wrappers take no notice. */
extern THREAD_LOCAL unsigned inside_checker;
extern atomic_bool model_is_locked;

void model_wait_for_lock(void);
/* For one that polls, and would otherwise take the lock again before anyone else can. */
void model_give_way(void);

static inline void model_lock(void)
{
	inside_checker++;
	/* Acquire, paired with model_unlock(). */
	if (unlikely(atomic_exchange_explicit(&model_is_locked, true, memory_order_acquire)))
		model_wait_for_lock();
}

static inline void model_unlock(void)
{
	atomic_store_explicit(&model_is_locked, false, memory_order_release);
	inside_checker--;
}

/* Without memory no verdict is possible, so these say so and end the run. */
void *must_exist(void *allocation) __attribute__((returns_nonnull));
void *zeroed(size_t count, size_t size) __attribute__((returns_nonnull));
void *zeroed_pages(size_t bytes) __attribute__((returns_nonnull));

#define NEW(type) ((type *)zeroed(1, sizeof(type)))
