struct collected {
	int sum, sum_up_to, largest_before, last, any, all;
	double least;
};

kernel void collect(global struct collected *out)
{
	int id = get_global_id(0);
	out[id].sum = work_group_reduce_add(id);
	out[id].sum_up_to = work_group_scan_inclusive_add((long)id);
	out[id].largest_before = work_group_scan_exclusive_max(id);
	out[id].last = work_group_broadcast(id, get_local_size(0) - 1);
	out[id].any = work_group_any(id == 0) != 0;
	out[id].all = work_group_all(id != 0) != 0;
	out[id].least = work_group_reduce_min(id + 0x1p-40);
}

/* Writes through a generic pointer, and gives the initial of its space. */
__attribute__((noinline)) static char mark(int *pointer, int value)
{
	*pointer = value;
	return to_global(pointer) ? 'g' : to_local(pointer) ? 'l' : to_private(pointer) ? 'p' : '?';
}

kernel void visit_spaces(global char *spaces, global int *sum)
{
	local int shared;
	int own;
	spaces[0] = mark(sum, 100);
	spaces[1] = mark(&shared, 20);
	spaces[2] = mark(&own, 3);
	*sum += shared + own;
}

#define COUNT_WITH(order, scope)                                                                                       \
	atomic_work_item_fence(CLK_GLOBAL_MEM_FENCE, memory_order_##order, memory_scope_##scope);                      \
	atomic_fetch_add_explicit(counters++, 1, memory_order_##order, memory_scope_##scope);

#define COUNT_IN(scope)                                                                                                \
	COUNT_WITH(relaxed, scope)                                                                                     \
	COUNT_WITH(acquire, scope)                                                                                     \
	COUNT_WITH(release, scope)                                                                                     \
	COUNT_WITH(acq_rel, scope)                                                                                     \
	COUNT_WITH(seq_cst, scope)

/* For one work-group. The last counter's order and scope are known only at run time. */
kernel void count_in_every_way(global atomic_int *counters)
{
	COUNT_IN(work_group)
	COUNT_IN(device)
	COUNT_IN(all_svm_devices)
	bool odd = get_local_id(0) % 2;
	atomic_fetch_add_explicit(counters, 1, odd ? memory_order_relaxed : memory_order_seq_cst,
	                          odd ? memory_scope_work_group : memory_scope_device);
}

#define CELL cells[get_global_id(0) * get_global_size(1) + get_global_id(1)]

kernel void number_columns(global int *cells)
{
	CELL += get_global_id(0) * 1000 + get_global_id(1);
}

kernel void measure_columns(global int *cells)
{
	CELL += get_local_id(1);
}
