/* Every loop here has a bound, so that a GPU which cannot stop a kernel is never left with one. */
#include "kernels/selftest/steps.h"

kernel void do_nothing(void)
{
}

kernel void scramble_words(global uint *words)
{
	words[get_global_id(0)] = scramble(words[get_global_id(0)]);
}

kernel void use_scratch(global uint *words)
{
	words[get_global_id(0)] = walk_private_array(words[get_global_id(0)]);
}

kernel void reverse_groups(global uint *words)
{
	local uint shared[GROUP_SIZE];
	shared[get_local_id(0)] = words[get_global_id(0)];
	barrier(CLK_LOCAL_MEM_FENCE);
	words[get_global_id(0)] = shared[GROUP_SIZE - 1 - get_local_id(0)];
}

/* Release, paired with the host's acquire of `said`. */
static void answer(global struct dialogue *dialogue, uint count)
{
	dialogue->answer = scramble(dialogue->question);
	STORE(&dialogue->said, count, release);
}

/* Answers, and keeps running until the host lets it go. It polls by exchange, which no cache can serve, so that a GPU
 * whose loads are stale fails the step that is about them and not this one. */
kernel void answer_once(global atomic_uint *go, global struct dialogue *dialogue, ulong polls)
{
	answer(dialogue, 1);
	while (!EXCHANGE(go, 0u, relaxed)) {
		if (!poll_again(&polls)) {
			STORE(&dialogue->said, GAVE_UP, relaxed);
			return;
		}
		tandem_sleep(0);
	}
}

/* Answers at once, and then each time that `go` counts up, until that is UINT_MAX. It has read `go` and the question
 * before the host changes them, so a cache that keeps either shows. */
kernel void answer_each(global atomic_uint *go, global struct dialogue *dialogue, ulong polls)
{
	for (uint count = 0; poll_again(&polls);) {
		/* Acquire, paired with the host's store, which follows its question. */
		uint turn = LOAD(go, acquire);
		if (turn == UINT_MAX)
			return;
		if (turn == count)
			answer(dialogue, ++count);
		else
			tandem_sleep(0);
	}
	STORE(&dialogue->said, GAVE_UP, relaxed);
}
