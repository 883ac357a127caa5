/* Each kernel gives a work-item `x`, and takes RESULTS words from it. sub_groups.c has the same in C. */
#define KERNEL(name) kernel void name(global const uint *all_in, global uint *all_out)
#define x (all_in[get_global_linear_id()])
#define out (all_out + get_global_linear_id() * RESULTS)
#define lane get_sub_group_local_id()

KERNEL(ids)
{
	out[0] = lane;
	out[1] = get_sub_group_id();
	out[2] = get_sub_group_size();
	out[3] = get_max_sub_group_size();
	out[4] = get_num_sub_groups();
	out[5] = get_enqueued_num_sub_groups();
}

KERNEL(together)
{
	uint size = get_sub_group_size(), only_in_last;
	if (lane == size - 1)
		only_in_last = sub_group_non_uniform_reduce_add(x);
	out[0] = sub_group_broadcast(only_in_last, size - 1);
	out[1] = sub_group_reduce_add(x);
	out[2] = sub_group_scan_exclusive_min((char)x);
	out[3] = sub_group_scan_inclusive_add((double)(x % 1000));
	out[4] = sub_group_shuffle((ulong)x << 20, x % size) >> 20;
	out[5] = sub_group_broadcast((ushort3)(1, 2, x), size / 2).z;
	out[6] = sub_group_any(x % 16 == 0) + 2 * sub_group_all(x % 16 != 1);
	out[7] = get_global_id(0) >> 31;
}

KERNEL(apart)
{
	if (x % 3 == 0) {
		out[0] = sub_group_broadcast_first(x);
		out[1] = sub_group_non_uniform_reduce_max((float)(x % 1000));
	} else {
		out[0] = sub_group_broadcast_first(x);
		if (x % 5 == 0)
			return;
		out[1] = sub_group_non_uniform_scan_exclusive_mul((long)x);
		out[2] = sub_group_elect();
	}
	uint4 ballot = sub_group_ballot(x & 1);
	out[3] = ballot.s0;
	out[4] = ballot.s1;
	out[5] = sub_group_ballot_exclusive_scan(ballot);
	out[6] = sub_group_clustered_reduce_xor(x, 4);
	out[7] = sub_group_non_uniform_scan_inclusive_add(x);
}

KERNEL(in_loops)
{
	for (uint turn = 0; turn < x % 7; turn++) {
		if (x >> turn & 16)
			continue;
		out[0] = out[0] * 3 + sub_group_non_uniform_reduce_add(x + turn);
		for (uint inner = 0; inner < x % 3; inner++)
			out[1] = out[1] * 3 + sub_group_non_uniform_scan_exclusive_add(1);
	}
	out[2] = sub_group_reduce_add(1);
}

/* The first three loops serve one key in each turn. The last two have nothing between their heads. */
KERNEL(by_key)
{
	uint key = x % 4, result;
	for (;;) {
		if (sub_group_broadcast_first(key) == key) {
			out[0] = sub_group_non_uniform_reduce_add(1);
			break;
		}
	}
	for (bool done = false; !done;) {
		uint served = sub_group_broadcast_first(key);
		if (served == key) {
			result = sub_group_non_uniform_reduce_add(1);
			done = true;
		}
	}
	out[1] = result;
	while (true) {
		uint served = sub_group_broadcast_first(key);
		if (served != key && x & 8)
			continue;
		if (served == key) {
			out[2] = sub_group_non_uniform_reduce_add(1);
			break;
		}
	}

	uint steps = key, sum = 0;
	do {
		do
			steps++;
		while (steps % 4);
		sum += sub_group_reduce_add(1);
	} while (steps < 12);
	out[3] = sum;
}

/* Sub-groups make different numbers of turns before the barrier. */
KERNEL(through_memory)
{
	local uint cells[256], sums[16];
	local uint *own = cells + get_sub_group_id() * get_max_sub_group_size();
	uint value = x;
	for (uint turn = 0; turn <= get_sub_group_id(); turn++) {
		own[lane] = value;
		sub_group_barrier(CLK_LOCAL_MEM_FENCE);
		value = own[lane ? lane - 1 : get_sub_group_size() - 1];
		sub_group_barrier(CLK_LOCAL_MEM_FENCE);
	}
	out[0] = value;
	uint sum = sub_group_reduce_add(value);
	if (sub_group_elect())
		sums[get_sub_group_id()] = sum;
	barrier(CLK_LOCAL_MEM_FENCE);
	out[1] = sub_group_reduce_add(lane < get_num_sub_groups() ? sums[lane] : 0);
	out[2] = work_group_reduce_add(x);
}

__attribute__((noinline)) void await(local atomic_uint *counter, uint value)
{
	while (atomic_load_explicit(counter, memory_order_acquire, memory_scope_work_group) != value)
		;
}

/* The last sub-group goes first. */
KERNEL(waiting)
{
	local atomic_uint next;
	local uint total;
	if (get_local_linear_id() == 0) {
		atomic_init(&next, get_num_sub_groups() - 1);
		total = 0;
	}
	barrier(CLK_LOCAL_MEM_FENCE);
	uint sum = sub_group_reduce_add(x), so_far = 0;
	if (lane == 0) {
		await(&next, get_sub_group_id());
		so_far = total += sum;
		atomic_store_explicit(&next, get_sub_group_id() - 1, memory_order_release, memory_scope_work_group);
	}
	out[0] = sub_group_broadcast(so_far, 0);
}

/* Each of these two has what keeps other kernels from being vector code. */
KERNEL(jumping)
{
	uint turns = x % 4, value = x;
	if (x & 64)
		goto inside;
	while (turns--) {
		value *= 3;
	inside:
		out[1] = 0;
	}
	out[0] = sub_group_reduce_add(value);
}

KERNEL(roomy)
{
	uint many[4200];
	many[x % 4200] = x;
	many[x % 4200 ^ 1] = 0;
	out[0] = sub_group_reduce_add(many[*(volatile global uint *)&x % 4200]);
}

kernel void produce(write_only pipe uint numbers)
{
	reserve_id_t id = sub_group_reserve_write_pipe(numbers, get_sub_group_size());
	write_pipe(numbers, id, lane, &(uint){ get_global_id(0) });
	sub_group_commit_write_pipe(numbers, id);
}

kernel void consume(read_only pipe uint numbers, global uint *taken)
{
	reserve_id_t id = sub_group_reserve_read_pipe(numbers, get_sub_group_size());
	read_pipe(numbers, id, lane, taken + get_global_id(0));
	sub_group_commit_read_pipe(numbers, id);
}

__attribute__((reqd_work_group_size(32, 2, 1))) kernel void fixed(void)
{
}
