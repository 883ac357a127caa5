#include "check/model/lock.h"

#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "util/clock.h"
#include "util/thread.h"

#define SPINS_BEFORE_YIELDING 200
#define SPINS_BEFORE_SLEEPING 400
#define SLEEP_NS (20 * NS_PER_US)

THREAD_LOCAL unsigned inside_checker;
atomic_bool model_is_locked;
static atomic_uint waiters;

/* It is held for some nanoseconds, unless its holder has lost its core or is reporting. */
void model_wait_for_lock(void)
{
	waiters++;
	for (unsigned spins = 0; atomic_load_explicit(&model_is_locked, memory_order_relaxed) ||
	                         atomic_exchange_explicit(&model_is_locked, true, memory_order_acquire);
	     spins++) {
		if (spins < SPINS_BEFORE_YIELDING)
			cpu_relax();
		else if (spins < SPINS_BEFORE_SLEEPING)
			sched_yield();
		else
			sleep_ns(SLEEP_NS);
	}
	waiters--;
}

void model_give_way(void)
{
	for (unsigned spins = 0; spins < SPINS_BEFORE_YIELDING && waiters; spins++)
		cpu_relax();
}

void *must_exist(void *allocation)
{
	if (allocation)
		return allocation;
	fputs("tandem check: out of memory; try a smaller input\n", stderr);
	_exit(EXIT_FAILURE);
}

void *zeroed(size_t count, size_t size)
{
	inside_checker++;
	void *memory = must_exist(calloc(MAX(count, 1), size));
	inside_checker--;
	return memory;
}

void *zeroed_pages(size_t bytes)
{
	void *pages = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
	return must_exist(pages == MAP_FAILED ? NULL : pages);
}
