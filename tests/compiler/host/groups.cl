/* The kernels of test_groups.c. */

#define MAX_GROUP 1024

kernel void ids(global ulong *out)
{
	out += get_global_linear_id() * 34;
	*out++ = get_work_dim();
	*out++ = get_local_linear_id();
	for (uint d = 0; d < 4; d++) {
		*out++ = get_global_id(d);
		*out++ = get_local_id(d);
		*out++ = get_group_id(d);
		*out++ = get_local_size(d);
		*out++ = get_enqueued_local_size(d);
		*out++ = get_global_size(d);
		*out++ = get_num_groups(d);
		*out++ = get_global_offset(d);
	}
}

void rotate_left(local int *restrict ring, int *value)
{
	ring[get_local_id(0)] = *value;
	barrier(CLK_LOCAL_MEM_FENCE);
	*value = ring[(get_local_id(0) + 1) % get_local_size(0)];
	barrier(CLK_LOCAL_MEM_FENCE);
}

/* A private array, a counter and a truth value all live across barriers, in a loop and in a called function. */
kernel void rotations(global int *out, local int *ring, int turns)
{
	int seen[8] = { 0 };
	int value = get_global_id(0);
	bool is_odd = value & 1;
	for (int turn = 0; turn < turns; turn++) {
		rotate_left(ring, &value);
		seen[value % 8] += turn;
	}
	out[get_global_id(0)] = value + 1000 * seen[get_local_id(0) % 8] + 1000000 * is_odd;
}

kernel void reverse_some(global int *out, long count)
{
	local int values[MAX_GROUP];
	if (get_local_id(0) >= count)
		return;
	values[get_local_id(0)] = get_global_id(0);
	barrier(CLK_LOCAL_MEM_FENCE);
	out[get_global_id(0)] = values[count - 1 - get_local_id(0)];
}

/* Work-items leave between two barriers, in different turns of a loop whose counter the rest still need. */
kernel void leave_one_by_one(global int *out, long turns)
{
	for (int turn = 0; turn < turns; turn++) {
		if (turn + get_local_id(0) == turns)
			return;
		out[get_global_id(0)] += turn;
		if (turn % 4 == 3)
			barrier(CLK_GLOBAL_MEM_FENCE);
	}
}

kernel void collectives(global int *out)
{
	int id = get_global_id(0);
	out += id * 7;
	*out++ = work_group_reduce_add(id);
	*out++ = work_group_scan_inclusive_add((long)id);
	*out++ = work_group_scan_exclusive_max(id);
	*out++ = work_group_reduce_min((double)id);
	*out++ = work_group_broadcast(id, get_local_size(0) - 1);
	*out++ = work_group_any(id == 5);
	*out++ = work_group_all(id != 5);
}

__attribute__((noinline)) int space_of(int *pointer)
{
	return (to_global(pointer) != NULL) + 2 * (to_local(pointer) != NULL) + 4 * (to_private(pointer) != NULL) +
	       8 * (get_fence(pointer) == CLK_LOCAL_MEM_FENCE);
}

global int program_scope = 7;

kernel void spaces(global int *out, long meets)
{
	local int shared[2];
	int own[2];
	if (meets)
		barrier(CLK_LOCAL_MEM_FENCE);
	out += get_global_id(0) * 4;
	out[0] = space_of(out);
	out[1] = space_of(&shared[1]);
	out[2] = space_of(&own[get_global_id(0) & 1]);
	out[3] = space_of(&program_scope) * program_scope;
}

kernel void stack_spaces(global int *out)
{
	int own[2];
	out[get_global_id(0)] = space_of(&own[get_global_id(0) & 1]);
}

struct record {
	char tag;
	int values[4];
};

kernel void changes_structure(global int *out, struct record record)
{
	record.values[get_global_id(0) % 4] += record.tag;
	out[get_global_id(0)] = record.values[0] + record.values[1] + record.values[2] + record.values[3];
}

kernel void divides(global int *out, global const int *a, global const int *b)
{
	size_t i = get_global_id(0);
	out[i] = a[i] / b[i] + a[i] % b[i] + (uint)a[i] / (uint)b[i] + (int)(((long)a[i] << 32) / b[i] >> 32);
}

/* Lanes in lockstep would never get past the lock. */
kernel void locks(global atomic_int *lock, global int *count)
{
	while (atomic_exchange_explicit(lock, 1, memory_order_acquire))
		;
	*count += get_global_id(0);
	atomic_store_explicit(lock, 0, memory_order_release);
}

/* All read one address, yet each finds another value there, which it takes across a barrier. */
kernel void draws_tickets(global atomic_int *lock, global int *next, global int *tickets)
{
	while (atomic_exchange_explicit(lock, 1, memory_order_acquire))
		;
	int ticket = (*next)++;
	atomic_store_explicit(lock, 0, memory_order_release);
	barrier(CLK_GLOBAL_MEM_FENCE);
	tickets[ticket]++;
}

kernel void signals(ulong signal)
{
	tandem_signal_store(signal, 40);
	tandem_sleep(0);
	tandem_sleep(1);
	tandem_signal_add(signal, 2);
}
