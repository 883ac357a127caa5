/* Ordinary kernels of the kinds that LLVM, or our use of it, is apt to get wrong. Cell i of `cells` starts as 1000 + i.
 */
#define KERNEL(name)                                                                                                   \
	kernel void name(global int *restrict out, global int *restrict cells, global const int *restrict in)

KERNEL(take_adjacent)
{
	int i = get_global_id(0), old = -1;
	if (in[i] & 1) {
		old = cells[i];
		cells[i] = 0;
	}
	out[i] = old;
}

KERNEL(take_scattered)
{
	int i = get_global_id(0), old = -1;
	if (in[i] & 1) {
		old = cells[i ^ 5];
		cells[i ^ 5] = 0;
	}
	out[i] = old;
}

/* The group size keeps our vectoriser out, so the loop is LLVM's to vectorise. */
__attribute__((reqd_work_group_size(1, 1, 1))) KERNEL(take_in_loop)
{
	for (int i = get_group_id(0); i < in[ITEMS]; i++) {
		int old = -1;
		if (in[i] & 1) {
			old = cells[i];
			cells[i] = 0;
		}
		out[i] = old;
	}
}

#define LEADER_KEEPS_OLD_VALUE(cell)                                                                                   \
	int id = get_local_id(0);                                                                                      \
	cell[id] = 7;                                                                                                  \
	barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);                                                           \
	int old = id == 0 ? cell[0] : 7;                                                                               \
	cell[id] = 100;                                                                                                \
	barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);                                                           \
	out[id] = old + cell[id] - 100

KERNEL(leader_in_local_memory)
{
	local int cell[ITEMS];
	LEADER_KEEPS_OLD_VALUE(cell);
}

global int program_cell[ITEMS];

KERNEL(leader_in_program_variable)
{
	LEADER_KEEPS_OLD_VALUE(program_cell);
}

KERNEL(leader_in_buffer)
{
	LEADER_KEEPS_OLD_VALUE(cells);
}

static __attribute__((noinline)) void overwrite(int *cell)
{
	*cell = 100;
}

KERNEL(leader_with_call_and_reduction)
{
	local int cell[ITEMS];
	int id = get_local_id(0);
	cell[id] = 7;
	barrier(CLK_LOCAL_MEM_FENCE);
	int old = id == 0 ? cell[0] : 7;
	overwrite(&cell[id]);
	out[id] = old + work_group_reduce_add(0) + cell[id] - 100;
}

KERNEL(swizzle_after_continue)
{
	int i = get_global_id(0);
	global const int *at = in + i;
	int2 pair = vload2(0, cells + i);
	for (int left = in [i + 7] & 3; left > 0; left--) {
		if (in[i + 3] & 3) {
			if (*at & 2)
				at += 2;
			else if (in[i + 11] & 1)
				continue;
		}
		pair = pair.yx;
	}
	vstore2(pair + (int)(at - in) * 10000, i, out);
}

KERNEL(padded_array)
{
	int i = get_global_id(0);
	float3 own = (float3)(in[i], in[i + 1], in[i + 2]), chosen = own + 1;
	float3 array[8] = { own, (float3)(in[0], in[1], in[2]), chosen };
	if (in[i + 3] & 1)
		chosen = array[in[i + 4] & 7];
	chosen += array[i & 7];
	out[i] = chosen.x + chosen.y + chosen.z;
}

#define PLACES(name, attribute)                                                                                        \
	attribute KERNEL(name)                                                                                         \
	{                                                                                                              \
		local int copied[ITEMS];                                                                               \
		int count = get_local_size(0) * get_local_size(1) * get_local_size(2);                                 \
		int id =                                                                                               \
		        (get_local_id(2) * get_local_size(1) + get_local_id(1)) * get_local_size(0) + get_local_id(0); \
		event_t copy = async_work_group_copy(copied, cells, count, 0);                                         \
		wait_group_events(1, &copy);                                                                           \
		int wrong = get_local_linear_id() != id;                                                               \
		wrong |= (copied[id] != 1000 + id) << 1;                                                               \
		wrong |= (work_group_scan_exclusive_add(1) != id) << 2;                                                \
		wrong |= (work_group_scan_inclusive_max(id) != id) << 3;                                               \
		wrong |= (work_group_reduce_add(id) != count * (count - 1) / 2) << 4;                                  \
		wrong |= (work_group_broadcast(id, get_local_size(0) - 1, get_local_size(1) - 1,                       \
		                               get_local_size(2) - 1) != count - 1)                                    \
		         << 5;                                                                                         \
		wrong |= (!work_group_any(id == count - 1) || work_group_all(id)) << 6;                                \
		wrong |= (cells[get_local_id(1)] != 1000 + get_local_id(1)) << 7;                                      \
		out[get_global_linear_id()] = wrong;                                                                   \
	}

PLACES(places, )
PLACES(places_in_rows_of_a_wave, __attribute__((reqd_work_group_size(64, 2, 1))))

/* Nothing lies between the heads of the two loops. No work-item may pass the barrier while another still counts. */
kernel void count_then_meet(global int *out, global int *cells, global const int *in)
{
	size_t item = get_local_id(0);
	volatile global int *counts = cells, *rounds = cells + ITEMS;
	out[item] = rounds[item] = 0;
	do {
		for (int i = 0; i <= (int)item % 8; i++)
			if (++counts[item] * i < -6)
				return;
		barrier(CLK_GLOBAL_MEM_FENCE);
		out[item] += counts[(item + 1) % ITEMS];
		barrier(CLK_GLOBAL_MEM_FENCE);
	} while (++rounds[item] < 3);
}

__attribute__((noinline)) static void add_to_either(int *first, int *second, bool takes_first, int amount)
{
	(takes_first ? first : second)[get_local_id(0)] += amount;
}

/* The optimiser puts the address of `near` into the function, as a constant. */
kernel void generic_in_a_call(global int *out, global int *cells, global const int *in)
{
	local int near[ITEMS + 1];
	size_t item = get_local_id(0);
	near[item + 1] = 0;
	add_to_either(near + 1, cells, in[item] % 2, in[item]);
	out[item] = 2 * near[item + 1] + cells[item];
}
