/* Kernels that do not end well. */
#include "kernels/stress/shared.h"

kernel void spin(global atomic_uint *go, global atomic_uint *started)
{
	FETCH(add, started, 1u, release);
	while (!LOAD(go, acquire))
		continue;
}

kernel void write_wildly(ulong address, global uint *out)
{
	*(global volatile uint *)address = 1;
	*out = 0;
}

kernel void read_wildly(ulong address, global uint *out)
{
	*out = *(global volatile uint *)address;
}

kernel void trap(ulong address, global uint *out)
{
	if (address)
		__builtin_trap();
	*out = 0;
}

kernel void survive(ulong address, global uint *out)
{
	*out = scramble(address);
}
