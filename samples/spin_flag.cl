/* The kernel's side of the exchange in take_turns.h. */

#define STOP (-1)

struct exchange {
	atomic_int turn; /* odd: the kernel's; even: the host's */
	uint payload;
};

kernel void answer(global struct exchange *exchange)
{
	for (;;) {
		/* Acquire, paired with the host's release of the turn: its payload is visible after this. */
		int turn = atomic_load_explicit(&exchange->turn, memory_order_acquire, memory_scope_all_svm_devices);
		if (turn == STOP)
			return;
		if (turn % 2 == 0)
			continue;
		exchange->payload = 3 * exchange->payload + 1;
		/* Release, paired with the host's acquire load: it publishes the answer. */
		atomic_store_explicit(&exchange->turn, turn + 1, memory_order_release, memory_scope_all_svm_devices);
	}
}
