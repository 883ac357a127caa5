/* Built by plain clang, with no library. */
global int counter = 7;
global int *global counter_address = &counter;
global char zeros[10000];
global long wide __attribute__((aligned(16384))) = 5;
constant int primes[4] = { 2, 3, 5, 7 };

__attribute__((reqd_work_group_size(8, 4, 2), work_group_size_hint(2, 2, 1), vec_type_hint(float4))) kernel void
described(global const volatile int *restrict in, local float4 *tile, char small, constant long *table)
{
	local int shared[32];
	shared[small] = in[0] + primes[small];
	__builtin_amdgcn_s_barrier();
	counter = shared[in[1]] + tile[0].x + table[0] + zeros[small];
}

kernel void empty(void)
{
}
