/* Kernels that wait for the host. Each loop ends when `go` is UINT_MAX. */
#include "kernels/stress/shared.h"

static uint poll_acquire(global atomic_uint *go)
{
	return LOAD(go, acquire);
}

static uint poll_relaxed(global atomic_uint *go)
{
	return LOAD(go, relaxed);
}

static uint poll_or(global atomic_uint *go)
{
	return FETCH(or, go, 0u, acquire);
}

static uint poll_swap(global atomic_uint *go)
{
	uint seen = 0;
	SWAP_IF(strong, go, &seen, 0u, acquire);
	return seen;
}

/* Every work-item spins until the turn has come, and answers the question. `words` holds the question, and then an
 * answer and a spin count for each work-item. The question is a plain load from the same place every turn, which is
 * stale unless the acquire does its job. */
#define TAKE_TURNS(name, poll, body, after)                                                                            \
	kernel void name(global atomic_uint *go, global atomic_uint *answered, global uint *words, uint turns)         \
	{                                                                                                              \
		global uint *own = &words[1 + 2 * get_global_id(0)];                                                   \
		uint spins = 1;                                                                                        \
		for (uint turn = 1; turn <= turns; turn++) {                                                           \
			while (poll(go) < turn) {                                                                      \
				body;                                                                                  \
			}                                                                                              \
			after;                                                                                         \
			own[0] = scramble(words[0] + get_global_id(0));                                                \
			FETCH(add, answered, 1u, release);                                                             \
			barrier(CLK_LOCAL_MEM_FENCE);                                                                  \
		}                                                                                                      \
		own[1] = spins;                                                                                        \
	}

TAKE_TURNS(empty_loop, poll_acquire, , )
TAKE_TURNS(counting_loop, poll_acquire, spins++, )
TAKE_TURNS(modulo_loop, poll_acquire, spins = (spins + 1) % 10, )
TAKE_TURNS(tripling_loop, poll_acquire, spins *= 3, )
TAKE_TURNS(fencing_loop, poll_acquire, spins++; mem_fence(CLK_GLOBAL_MEM_FENCE), )
TAKE_TURNS(storing_loop, poll_acquire, own[1] = spins++, )
TAKE_TURNS(relaxed_loop, poll_relaxed, spins++, FENCE(acquire))
TAKE_TURNS(or_loop, poll_or, spins++, )
TAKE_TURNS(swapping_loop, poll_swap, spins++, )
