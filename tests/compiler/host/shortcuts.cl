/* Each kernel tempts the vectoriser into a shortcut, which some of its launches rule out. None has a race, even where
 * `out` and `in` are one buffer. */
#define KERNEL(name) kernel void name(global uint *out, global uint *in, long first, long second)
#define ROW 40

/* Enough work to make vectors worth their while. */
static uint stir(uint x)
{
#pragma unroll
	for (int round = 0; round < 8; round++)
		x = (x ^ x >> 7) * 77;
	return x;
}

KERNEL(sum_of_row)
{
	int i = get_global_id(0), length = first, place = second;
	for (int k = 0; k < length; k++)
		out[i * ROW + place] += in[i * ROW + k] * (k + 3);
}

KERNEL(sum_of_row_backwards)
{
	int i = get_global_id(0), length = first, place = second;
	for (int k = 0; k < length; k++)
		out[i * ROW + place] += in[i * ROW + length - 1 - k] * 3 + 1;
}

KERNEL(two_sums)
{
	int i = get_global_id(0), length = first, place = second;
	for (int k = 0; k < length; k++) {
		out[i * ROW + 7] += stir(i + k);
		in[i * ROW + place] ^= k * 5;
	}
}

#define RAGGED_ROWS(type)                                                                                              \
	KERNEL(ragged_##type##s)                                                                                       \
	{                                                                                                              \
		int i = get_global_id(0), pitch = first;                                                               \
		global type *end = (global type *)(in + WORDS) - i * pitch;                                            \
		uint sum = 0;                                                                                          \
		for (int k = -(i * 7 % (int)second); k < 0; k++)                                                       \
			sum = sum * 3 + end[k];                                                                        \
		out[i] = sum;                                                                                          \
	}
RAGGED_ROWS(uchar)
RAGGED_ROWS(uint)
RAGGED_ROWS(ulong)

KERNEL(row_that_wraps)
{
	uint i = get_global_id(0), sum = 0;
	for (uint k = 0; k < (uint)second; k++)
		sum = sum * 3 + ((global uchar *)in)[i * (uint)first + k - 100];
	out[i] = sum;
}

KERNEL(members)
{
	int i = get_global_id(0);
	global uint *own = in + i * 5, *other = out + i * 5;
	uint a = own[0];
	other[first] = a + 1;
	uint b = own[1], c = own[2];
	own[3] = a ^ b;
	uint d = other[second];
	own[4] = stir(c + d);
	own[2] = b;
	own[1] = own[3] + 9;
}

KERNEL(colours)
{
	int i = get_global_id(0);
	global uchar *from = (global uchar *)(in + WORDS) - 3 * (i * first + 1), *to = (global uchar *)out + 3 * i;
	uchar red = from[0], green = from[1], blue = from[2];
	if (red % 4 || second)
		to[0] = blue, to[1] = red + green, to[2] = green;
}

KERNEL(components)
{
	int i = get_global_id(0);
	uint8 wide = vload8(i * first, in);
	ushort2 narrow = ((global ushort2 *)in)[i];
	ulong2 longs = ((global ulong2 *)in)[i];
	vstore8((uint8)(wide.s7 * 3, wide.s1 ^ wide.s2, narrow.y, wide.s0 + narrow.x, wide.s3 >> 3, longs.x >> 9,
	                wide.s4 - wide.s5, wide.s6 + (longs.y >> 40)),
	        i * second, out);
}

KERNEL(bytes_at_the_edges)
{
	int i = get_global_id(0) - first;
	if (i >= 0 && i < second)
		out[i] = ((global uchar *)in)[i] + ((global ushort *)(in + WORDS))[i - second] +
		         in[WORDS - 2 * second + 2 * i + 1];
}

KERNEL(some_local_cells)
{
	local uchar bytes[GROUP];
	local uint words[GROUP];
	int i = get_local_id(0);
	bytes[i] = words[i] = in[i];
	barrier(CLK_LOCAL_MEM_FENCE);
	if (i >= first && in[i] % 3)
		bytes[i - first] = i, words[i - first] += i;
	barrier(CLK_LOCAL_MEM_FENCE);
	out[get_global_id(0)] = bytes[i] + 256 * words[i];
}

/* A generic pointer may be either kind, so the sum must not stay in a register. */
KERNEL(sum_beside_local_memory)
{
	local uint terms[GROUP];
	int i = get_global_id(0);
	terms[get_local_id(0)] = i;
	barrier(CLK_LOCAL_MEM_FENCE);
	uint *either = second ? (uint *)&out[i] : (uint *)&terms[get_local_id(0)];
	for (int k = 0; k < first; k++)
		out[i] += terms[k] + *either;
}

KERNEL(increment)
{
	for (long i = get_global_id(0); i < 300; i += get_global_size(0))
		out[i] = in[second + i * first];
}

KERNEL(quotients)
{
	int i = get_global_id(0), divisor = first;
	uint near = (in[i] / (uint)divisor - i % 2) * divisor + i % 3 - 1, x = i < 4   ? 0x7ffffffe + i
	                                                                       : i < 8 ? 5 - i
	                                                                               : near;
	vstore4((uint4)(x / (uint)divisor, x % (uint)divisor, (int)x / divisor, (int)x % divisor), i, out);
}

KERNEL(neighbours_at_edges)
{
	int i = get_global_id(0), at;
	if (in[i] % first) {
		at = i + second;
		out[2 * i] = 1;
	} else {
		at = i + 3;
		out[2 * i] = in[at + 9] / first;
	}
	out[2 * i + 1] = in[at] + in[i == 17 ? i : i + 1] * 3 + in[i < 21 ? i : i + second] * 5 + in[max(i - 2, 0)] * 7;
}

/* Which work-item gets which place is open, so each place gets the same. */
KERNEL(append)
{
	uint i = get_global_id(0);
	if (i < first)
		for (int k = 0; k < second; k++)
			if (rotate(in[k] * (i + 1), 7u) % 5 == 0)
				out[1 + atomic_inc(out) % (WORDS - 1)] = 77;
}

KERNEL(volatile_id)
{
	volatile int id = get_local_id(0) + 1, changed = get_local_id(0);
	for (int k = 0; k < first; k++)
		changed += in[id + k] % 3;
	out[get_global_id(0)] = changed + id;
}

KERNEL(filled_cells)
{
	local uint common[ROW];
	uint own[ROW], i = get_global_id(0);
	for (int k = 0; k < ROW; k++)
		own[k] = in[k] + i, common[k] = in[k];
	barrier(CLK_LOCAL_MEM_FENCE);
	if (!get_local_id(0))
		for (int k = 0; k < first; k++)
			common[k] = 0;
	if (in[i] % second == 0)
		for (int k = 0; k < first; k++)
			own[k] = 0;
	barrier(CLK_LOCAL_MEM_FENCE);
	out[i] = stir(own[in[i] % ROW]) + common[i % ROW];
}

KERNEL(gathered_columns)
{
	int x = get_global_id(0), y = get_global_id(1);
	out[y * get_global_size(0) + x] += stir(in[in[x] % WORDS] + in[mad24(y, (int)first, x)]);
}

KERNEL(columns)
{
	local uint cells[GROUP];
	uint y = get_local_id(1), place = get_group_id(0) * ROW + get_global_id(1);
	uint own = cells[y] = stir(in[place]);
	barrier(CLK_LOCAL_MEM_FENCE);
	out[place] = stir(own) + cells[get_local_size(1) - 1 - y];
}

KERNEL(mirrored_triples)
{
	int i = get_global_id(0);
	uchar3 pixel = vload3(ITEMS - i, (global uchar *)in);
	vstore3(pixel + (uchar)stir(pixel.y), 2 * ITEMS - i, (global uchar *)out);
}

/* `a` and `at` advance alike in all work-items, and `own` does so only in some of its steps. */
KERNEL(steps_between_barriers)
{
	uint i = get_global_id(0), at = 3 * i, own = i, sum = 0;
	global uint *a = in + i;
	for (int turn = 0; turn < first; turn++) {
		sum = stir(sum + *a + in[at] + in[own]);
		a += second, at = 7 + at, own += 5;
		barrier(CLK_LOCAL_MEM_FENCE);
		sum = stir(sum + *a + in[at] + in[own]);
		a += turn, at -= second, own += i % 3;
		sum += *a + in[at];
		a += 2, at += turn, own += second;
	}
	out[i] = stir(sum + *a + at + own);
}

KERNEL(volatile_cells)
{
	volatile local uint cells[GROUP];
	uint i = get_local_id(0);
	cells[i] = stir(in[get_global_id(0)]);
	for (uint distance = 32; distance >= first; distance /= 2) {
		barrier(CLK_LOCAL_MEM_FENCE);
		if (i < distance && i + distance < get_local_size(0))
			cells[i] = stir(cells[i] + cells[i + distance]);
	}
	barrier(CLK_LOCAL_MEM_FENCE);
	out[get_global_id(0)] = stir(cells[i] + cells[0]);
}

/* With a `first` of 1 all work-items take part, and with a large one few do. */
KERNEL(shared_extremes)
{
	uint x = stir(in[get_global_id(0)]);
	atomic_max(&out[6], x);
	if (x / 8 % (uint)first)
		return;
	atomic_min(&out[0], x);
	atomic_max(&out[1], x);
	atomic_min((global int *)&out[2], (int)x);
	atomic_max((global int *)&out[3], (int)x);
	atomic_or(&out[4], 1u << x % 29);
	atomic_and(&out[5], ~(1u << x % 31));
}

KERNEL(sorted_cells)
{
	uint cells[ROW], i = get_global_id(0);
	uchar places[ROW];
	for (int k = 0; k < first; k++)
		cells[k] = in[i + k], places[k] = k;
	for (int k = 0; k < first; k++)
		for (int later = k + 1; later < first; later++)
			if (cells[later] < cells[k]) {
				uint cell = cells[k], place = places[k];
				cells[k] = cells[later], places[k] = places[later];
				cells[later] = cell, places[later] = place;
			}
	out[i] = cells[second] + places[second];
}
