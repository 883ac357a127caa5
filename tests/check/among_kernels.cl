/* Mistakes that a kernel makes by itself. Each gets a buffer of ITEMS zeros, and runs as two groups of 64. */

kernel void groups_without_release(global int *p)
{
	if (ID == 0) {
		p[1] = 1;                                                             /* [groups_without_release] */
		atomic_store_explicit(FLAG(p, 0), 1, PICK(RELAXED, RELEASE), DEVICE); /* [groups_without_release] */
	} else if (ID == 64) {
		AWAIT(FLAG(p, 0), ACQUIRE, DEVICE);
		p[2] = p[1]; /* [groups_without_release] */
	}
}

/* The first group waits for the second. */
kernel void groups_without_acquire(global int *p)
{
	if (ID == 64) {
		p[1] = 1;
		atomic_store(FLAG(p, 0), 1);
	} else if (ID == 0) {
		AWAIT(FLAG(p, 0), PICK(RELAXED, ACQUIRE), DEVICE); /* [groups_without_acquire] */
		p[2] = p[1];
	}
}

kernel void groups_with_group_scope(global int *p)
{
	atomic_fetch_add_explicit(FLAG(p, 0), 1, RELAXED, PICK(GROUP, DEVICE)); /* [groups_with_group_scope] */
}

kernel void fence_with_group_scope(global int *p)
{
	if (ID == 0) {
		p[1] = 1;
		memory_scope scope = PICK(GROUP, DEVICE);
		atomic_work_item_fence(CLK_GLOBAL_MEM_FENCE, RELEASE, scope); /* [fence_with_group_scope] */
		atomic_store_explicit(FLAG(p, 0), 1, RELAXED, DEVICE);
	} else if (ID == 64) {
		AWAIT(FLAG(p, 0), RELAXED, DEVICE);
		atomic_work_item_fence(CLK_GLOBAL_MEM_FENCE, ACQUIRE, DEVICE);
		p[2] = p[1];
	}
}

kernel void fence_of_local_memory(global int *p)
{
	if (ID == 0) {
		p[1] = 1; /* [fence_of_local_memory] */
		atomic_work_item_fence(PICK(CLK_LOCAL_MEM_FENCE, CLK_GLOBAL_MEM_FENCE), RELEASE, DEVICE);
		atomic_xchg(&p[0], 1);
	} else if (ID == 64) {
		AWAIT(FLAG(p, 0), ACQUIRE, DEVICE);
		p[2] = p[1];
	}
}

/* An update goes on with a release sequence, and another's store ends it. */
kernel void broken_release_sequence(global int *p)
{
	if (ID == 0) {
		p[1] = 1; /* [broken_release_sequence] */
		atomic_store_explicit(FLAG(p, 0), 1, RELEASE, DEVICE);
	} else if (ID == 64) {
		AWAIT(FLAG(p, 0), RELAXED, DEVICE);
		PICK(atomic_store_explicit, atomic_exchange_explicit)(FLAG(p, 0), 2, RELAXED, DEVICE);
	} else if (ID == 65) {
		while (atomic_load_explicit(FLAG(p, 0), RELAXED, DEVICE) != 2)
			;
		atomic_load_explicit(FLAG(p, 0), ACQUIRE, DEVICE);
		p[2] = p[1]; /* [broken_release_sequence] */
	}
}

kernel void last_group_without_barrier(global int *p)
{
	if (ID)
		p[ID] = 1; /* [last_group_without_barrier] */
	PICK(, barrier(CLK_GLOBAL_MEM_FENCE));
	if (LOCAL_ID == 0 && atomic_fetch_add(FLAG(p, 0), 1) == 1)
		for (int i = 2; i < ITEMS; i++)
			p[1] += p[i]; /* [last_group_without_barrier] */
}

kernel void plain_counter(global int *p)
{
	PICK(p[0]++, atomic_inc(p)); /* [plain_counter] */
}

kernel void volatile_flag_between_groups(global int *p)
{
	if (ID == 0)
		PICK(*(volatile global int *)p = 1, atomic_store(FLAG(p, 0), 1)); /* [volatile_flag_between_groups] */
	else if (ID == 64)
		while (!PICK(*(volatile global int *)p, atomic_load(FLAG(p, 0)))) /* [volatile_flag_between_groups] */
			;
}

kernel void barrier_between_groups(global int *p)
{
	p[ID] = 1; /* [barrier_between_groups] */
	barrier(CLK_GLOBAL_MEM_FENCE);
	int other = p[ID ^ PICK(64, 1)]; /* [barrier_between_groups] */
	barrier(CLK_GLOBAL_MEM_FENCE);
	p[ID] = other;
}

kernel void barrier_missing_in_wave(global int *p)
{
	local int sums[64];
	sums[LOCAL_ID] = 1;
	barrier(CLK_LOCAL_MEM_FENCE);
	for (int half_size = 32; half_size; half_size /= 2) {
		if (LOCAL_ID < half_size)
			sums[LOCAL_ID] += sums[LOCAL_ID + half_size]; /* [barrier_missing_in_wave] */
		if (half_size > PICK(8, 0))
			barrier(CLK_LOCAL_MEM_FENCE);
	}
	p[ID] = sums[LOCAL_ID];
}

kernel void barrier_missing_before_reuse(global int *p)
{
	local int shared;
	for (int i = 0; i < 2; i++) {
		if (LOCAL_ID == 63)
			shared = i; /* [barrier_missing_before_reuse] */
		barrier(CLK_LOCAL_MEM_FENCE);
		p[ID] += shared; /* [barrier_missing_before_reuse] */
		PICK(, barrier(CLK_LOCAL_MEM_FENCE));
	}
}

kernel void barrier_of_local_memory(global int *p)
{
	p[ID] = 1; /* [barrier_of_local_memory] */
	barrier(PICK(CLK_LOCAL_MEM_FENCE, CLK_GLOBAL_MEM_FENCE));
	if (LOCAL_ID == 0)
		p[ID] = p[ID + 1]; /* [barrier_of_local_memory] */
}

kernel void bytes_of_a_word(global int *p)
{
	((global char *)p)[ID] = 1; /* [bytes_of_a_word] */
	if (ID < 64)
		p[64 + ID] = ((global char *)p)[PICK(ID ^ 1, ID)]; /* [bytes_of_a_word] */
}

kernel void lanes_of_a_vector(global int4 *p)
{
	if (ID == 0)
		p->xy = 1; /* [lanes_of_a_vector] */
	else if (ID == 1)
		p->z = PICK(p->y, p->w); /* [lanes_of_a_vector] */
}

kernel void copy_not_awaited(global int *p)
{
	local int tile[64];
	event_t copy = async_work_group_copy(tile, p + get_group_id(0) * 64, 64, 0); /* [copy_not_awaited] */
	PICK(barrier(CLK_LOCAL_MEM_FENCE), wait_group_events(1, &copy));
	int value = tile[LOCAL_ID]; /* [copy_not_awaited] */
	PICK(wait_group_events(1, &copy), );
	p[ID] = value;
}

kernel void beyond_global(global int *p)
{
	if (ID + PICK(0, 1) < ITEMS)
		p[ID + 1] = 1; /* [beyond_global] */
}

kernel void before_global(global int *p)
{
	if (ID == 0)
		vstore2(1, 0, p - PICK(1, 0)); /* [before_global] */
}

kernel void beyond_local(global int *p)
{
	local int first[PICK(64, 65)], second[64];
	second[LOCAL_ID] = first[LOCAL_ID + 1] = 1; /* [beyond_local] */
	p[ID] = second[LOCAL_ID];
}

kernel void beyond_private(global int *p)
{
	int values[4];
	for (int i = 0; i < PICK(5, 4); i++)
		values[i] = i; /* [beyond_private] */
	p[ID] = values[ID % 4];
}

kernel void unwritten_local(global int *p)
{
	local int tile[64];
	if (LOCAL_ID < PICK(63, 64) || get_group_id(0) == 0)
		tile[LOCAL_ID] = 1;
	barrier(CLK_LOCAL_MEM_FENCE);
	p[ID] = tile[63 - LOCAL_ID]; /* [unwritten_local] */
}

kernel void unwritten_array(global int *p)
{
	int values[4];
	for (int i = 0; i < PICK(3, 4); i++)
		values[i] = i;
	p[ID] = values[ID % 4]; /* [unwritten_array] */
}

kernel void unwritten_variable(global int *p)
{
	int value;
	if (ID != PICK(5, ITEMS))
		value = 1;
	p[ID] = value; /* [unwritten_variable] */
}

kernel void barrier_in_branch(global int *p)
{
	if (PICK(LOCAL_ID, get_group_id(0)) % 2)
		barrier(CLK_LOCAL_MEM_FENCE); /* [barrier_in_branch] */
	else
		barrier(CLK_LOCAL_MEM_FENCE); /* [barrier_in_branch] */
	p[ID] = 1;
}

kernel void return_before_barrier(global int *p)
{
	if (ID >= PICK(100, 64))
		return;
	p[ID] = work_group_reduce_add(1); /* [return_before_barrier] */
}

kernel void handshake_between_groups(global int *p)
{
	if (LOCAL_ID)
		return;
	int me = get_group_id(0);
	atomic_store_explicit(FLAG(p, me), 1, RELEASE, DEVICE); /* [handshake_between_groups] */
	PICK(, atomic_work_item_fence(CLK_GLOBAL_MEM_FENCE, memory_order_seq_cst, DEVICE));
	p[2 + me] = atomic_load_explicit(FLAG(p, 1 - me), ACQUIRE, DEVICE); /* [handshake_between_groups] */
	/* Meeting needs no such order. */
	atomic_store_explicit(FLAG(p, 4 + me), 1, RELEASE, DEVICE);
	AWAIT(FLAG(p, 5 - me), ACQUIRE, DEVICE);
}

kernel void sub_group_without_barrier(global int *p)
{
	local int cells[64];
	cells[LOCAL_ID] = 1; /* [sub_group_without_barrier] */
	sub_group_barrier(PICK(CLK_GLOBAL_MEM_FENCE, CLK_LOCAL_MEM_FENCE));
	p[ID] = cells[LOCAL_ID ^ 1]; /* [sub_group_without_barrier] */
}

kernel void barrier_of_a_sub_group(global int *p)
{
	local int cells[64];
	cells[LOCAL_ID] = 1; /* [barrier_of_a_sub_group] */
	PICK(sub_group_barrier, barrier)(CLK_LOCAL_MEM_FENCE);
	p[ID] = cells[LOCAL_ID % get_sub_group_size()]; /* [barrier_of_a_sub_group] */
}

kernel void scope_of_a_sub_group(global int *p)
{
	global atomic_int *count = FLAG(p, ID / PICK(64, get_sub_group_size()));
	atomic_fetch_add_explicit(count, 1, RELAXED, memory_scope_sub_group); /* [scope_of_a_sub_group] */
}

kernel void reduction_in_branch(global int *p)
{
	int odd;
	if (ID % 2)
		odd = PICK(sub_group_reduce_add, sub_group_non_uniform_reduce_add)(1); /* [reduction_in_branch] */
	tandem_assert(sub_group_broadcast(odd, 1) == get_sub_group_size() / 2);
}

kernel void float_sum_without_atomic(global float *p)
{
	if (WRONG)
		*p += 0.5f; /* [float_sum_without_atomic] */
	else
		atomic_fetch_add((global atomic_float *)p, 0.5f);
}

kernel void float_maximum_with_group_scope(global atomic_double *p)
{
	atomic_fetch_max_explicit(p, 1.5, RELAXED, PICK(GROUP, DEVICE)); /* [float_maximum_with_group_scope] */
}

__attribute__((noinline)) int element(const int *values, int index)
{
	return values[index]; /* [beyond_chosen_array] */
}

kernel void beyond_chosen_array(global int *p)
{
	int five[5] = { 1 }, four[4] = { 2 };
	int *chosen = five, *other = four;
	for (int i = 0; i < 2 - PICK(0, 1) + p[ID]; i++) {
		p[ID] *= element(chosen, 4);
		int *swapped = chosen;
		chosen = other;
		other = swapped;
	}
}

kernel void beyond_row(global int *p)
{
	int table[3][4];
	table[0][4 + ID % 8] = 1;
	table[ID % 2][PICK(4, 3)] = 1; /* [beyond_row] */
}

kernel void beyond_member(global int *p)
{
	struct {
		struct {
			int x, y;
		} points[2];
		int rest[2];
	} shape;
	shape.points[PICK(2, 1)].y = 1; /* [beyond_member] */
}

/* Clang loads the vector for a store to all its elements too. */
kernel void unwritten_swizzled(global int4 *p)
{
	local int4 values[64];
	values[LOCAL_ID].wzyx = PICK(values[LOCAL_ID], (int4)1); /* [unwritten_swizzled] */
}

kernel void unwritten_vector(global int *p)
{
	int4 sum;
	PICK(, sum.xy = 0; sum.zw = 0);
	sum += p[ID]; /* [unwritten_vector] */
	p[ID] = sum.w;
}

kernel void copies_differ(global int *p)
{
	local int tile[64];
	event_t copy = async_work_group_copy(tile, p, PICK(LOCAL_ID + 1, 64), 0); /* [copies_differ] */
	wait_group_events(1, &copy);
}

kernel void copy_never_awaited(global int *p)
{
	local int tile[64];
	event_t copy = async_work_group_copy(tile, p, 64, 0); /* [copy_never_awaited] */
	PICK(, wait_group_events(1, &copy));
}

/* The last to count may reset the counter plainly, although each fence covers only what came before it. */
kernel void last_group_with_group_scope(global int *p)
{
	if (LOCAL_ID)
		return;
	p[1 + get_group_id(0)] = 1; /* [last_group_with_group_scope] */
	atomic_work_item_fence(CLK_GLOBAL_MEM_FENCE, RELEASE, PICK(GROUP, DEVICE));
	if (atomic_inc(p) == 1) {
		atomic_work_item_fence(CLK_GLOBAL_MEM_FENCE, ACQUIRE, DEVICE);
		p[0] = p[1] + p[2]; /* [last_group_with_group_scope] */
	}
}
