#include "kernels/stress/shared.h"

/* Adds to the signal once for each turn that the host gives, after the work that the host asks for. */
kernel void wake_host(global atomic_uint *go, global uint *work, ulong signal, uint turns)
{
	for (uint turn = 1; turn <= turns; turn++) {
		while (LOAD(go, acquire) < turn)
			tandem_sleep(0);
		work[1] = scramble_often(turn, work[0]);
		tandem_signal_add(signal, 1);
	}
}
