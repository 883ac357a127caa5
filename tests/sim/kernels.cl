/* Built by plain clang, with no device library. Work-groups have 64 work-items unless a kernel says otherwise. */
#define GROUP_SIZE 64
#define ALL_DEVICES memory_scope_all_svm_devices

static uint local_id(void)
{
	return __builtin_amdgcn_workitem_id_x();
}

static uint group_id(void)
{
	return __builtin_amdgcn_workgroup_id_x();
}

static uint global_id(void)
{
	return group_id() * GROUP_SIZE + local_id();
}

static void group_barrier(void)
{
	__builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");
	__builtin_amdgcn_s_barrier();
	__builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup");
}

static uint acquire(global atomic_uint *word)
{
	return __opencl_atomic_load(word, memory_order_acquire, ALL_DEVICES);
}

static void release(global atomic_uint *word, uint value)
{
	__opencl_atomic_store(word, value, memory_order_release, ALL_DEVICES);
}

static uint add(global atomic_uint *word, uint amount)
{
	return __opencl_atomic_fetch_add(word, amount, memory_order_acq_rel, ALL_DEVICES);
}

kernel void copy_plus_one(global uint *out, global const uint *in)
{
	out[global_id()] = in[global_id()] + 1;
}

kernel void number_pages(global uint *out)
{
	out[global_id() * 1024] += global_id();
}

kernel void accumulate(global atomic_uint *total, ulong amount)
{
	add(total, amount);
}

/* The host sets the flag to an odd number after writing the payload; the kernel doubles that, and answers. */
kernel void ping_pong(global atomic_uint *flag, global uint *payload, ulong rounds)
{
	for (uint round = 0; round < rounds; round++) {
		while (acquire(flag) != 2 * round + 1)
			;
		*payload *= 2;
		release(flag, 2 * round + 2);
	}
}

/* In groups of 256, so that it takes several waves. */
kernel void reverse_in_lds(global uint *data)
{
	local uint tile[256];
	global uint *block = data + group_id() * 256;
	tile[local_id()] = block[local_id()];
	group_barrier();
	block[local_id()] = tile[255 - local_id()];
}

static uint sum_through(volatile private uint *array, uint words, uint step)
{
	for (uint i = 0; i < words; i += step)
		array[i] = i ^ global_id();
	uint sum = 0;
	for (uint i = 0; i < words; i += step)
		sum += array[i];
	return sum;
}

kernel void small_scratch(global uint *out, ulong step)
{
	uint array[64];
	out[global_id()] = sum_through(array, 64, step);
}

kernel void large_scratch(global uint *out, ulong step)
{
	uint array[16384];
	out[global_id()] = sum_through(array, 16384, step);
}

kernel void read_unwritten(global uint *out, ulong index)
{
	local uint shared[GROUP_SIZE];
	uint own[GROUP_SIZE];
	out[0] = ((volatile local uint *)shared)[index];
	out[1] = ((volatile private uint *)own)[index];
}

kernel void trap(global uint *out)
{
	__builtin_debugtrap();
	*out = 1;
}

kernel void abort_wave(void)
{
	__builtin_trap();
}

/* Each of these says that it has started, and waits for a word in its own way. */
kernel void wait_atomic(global atomic_uint *word, global atomic_uint *started)
{
	add(started, 1);
	while (!acquire(word))
		;
}

kernel void wait_volatile(volatile global uint *word, global atomic_uint *started)
{
	while (!*word)
		release(started, 1);
}

kernel void wait_cached(global atomic_uint *word, global atomic_uint *started)
{
	while (!__opencl_atomic_load(word, memory_order_relaxed, memory_scope_sub_group))
		__opencl_atomic_store(started, 1, memory_order_relaxed, ALL_DEVICES);
}

kernel void wait_scalar(global uint *word, global atomic_uint *started)
{
	ulong address = (ulong)word;
	ulong uniform = (ulong)(uint)__builtin_amdgcn_readfirstlane(address >> 32) << 32 |
	                (uint)__builtin_amdgcn_readfirstlane(address);
	for (;;) {
		uint value;
		__asm__ volatile("s_load_dword %0, %1, 0\n\ts_waitcnt lgkmcnt(0)" : "=s"(value) : "s"(uniform));
		if (value)
			return;
		__opencl_atomic_store(started, 1, memory_order_relaxed, ALL_DEVICES);
	}
}

kernel void count_until_told(global atomic_uint *counter, global atomic_uint *stop, global atomic_uint *started)
{
	do {
		add(counter, 1);
		release(started, 1);
	} while (!acquire(stop));
}

kernel void record_order(global atomic_uint *next, global uint *order)
{
	if (local_id() == 0)
		order[add(next, 1)] = group_id();
}

kernel void take_ticket(global atomic_uint *next, global uint *ticket)
{
	*ticket = add(next, 1);
}

/* The textbook lock, which the first lane to take it can never release. */
kernel void naive_lock(global atomic_uint *lock, global uint *total)
{
	while (__opencl_atomic_exchange(lock, 1, memory_order_acquire, ALL_DEVICES))
		;
	*total += 1;
	release(lock, 0);
}

#if __GFX9__ || __GFX10__
kernel void set_up_grid_barrier(uint groups)
{
	__builtin_amdgcn_ds_gws_init(groups - 1, 0);
}

/* Counts the groups that leave a round of the barrier before all have arrived. */
kernel void meet_at_grid_barrier(global atomic_uint *arrived, global atomic_uint *early, uint groups)
{
	for (uint round = 1; round <= 3 && local_id() == 0; round++) {
		add(arrived, 1);
		__builtin_amdgcn_ds_gws_barrier(groups - 1, 0);
		add(early, acquire(arrived) < round * groups);
	}
}
#endif

/* Tells two builds of this file apart. */
kernel void store_version(global uint *out)
{
	*out = VERSION;
}
