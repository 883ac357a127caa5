/* The constants are too large to be part of an instruction's operand field. */
kernel void saturate(global uint4 *values)
{
	global uint4 *value = &values[get_global_id(0)];
	uint x = value->x;
	*value = (uint4)(sub_sat(173u, x), sub_sat(x, 777u), add_sat(x, 999u), x > 500 ? x - 500 : 0);
}

/* The first two values are the largest int and -2. */
kernel void distances(global long *values)
{
	int largest = values[0], small = values[1];
	*values++ = abs_diff(largest, small);
	*values++ = abs_diff((int4)small, (int4)largest).w;
	*values++ = abs(~largest);
	*values++ = abs_diff(LONG_MAX - INT_MAX + largest, (long)small);
}

/* Starts from values[0], and leaves what each call returned after it. */
kernel void long_atomics(global long *values)
{
	global long *old = values + 1;
	*old++ = atom_add(values, 1L << 40);
	*old++ = atom_inc(values);
	*old++ = atom_min(values, -8L);
	*old++ = atom_cmpxchg(values, 0L, 1L);
	*old++ = atom_cmpxchg(values, -8L, 6L);
	*old++ = atom_max((global ulong *)values, ULONG_MAX);
}

kernel void store_three_halves(global half *halves)
{
	vstorea_half3((float3)(1, 2, -2), 0, halves);
	vstorea_half3_rtp((double3)(1.0001, 0, 0.5), 1, halves);
}

kernel void rare_overloads(global double3 *values)
{
	prefetch(values, 1);
	*values = smoothstep(0.0, 2.0, *values);
}

kernel void divide_doubles(global double *values)
{
	values[0] = fmod(values[0], values[1]);
}

/* Each work-item has other picks, with bits that do not count. */
kernel void pick(global uint4 *values)
{
	global uint4 *own = &values[3 * get_global_id(0)];
	uint4 picks = own[0];
	own[0] = as_uint4(shuffle2(as_float4(own[1]), as_float4(own[2]), picks));
	own[1] = convert_uint4(
	        shuffle((uchar16)(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15), convert_uchar4(picks)));
	own[2] = convert_uint4(shuffle2((double2)(0, 1), (double2)(2, 3), convert_ulong4(picks)));
}

kernel void divide_floats(global float4 *values)
{
	global float4 *value = &values[get_global_id(0)];
	value->zw = (float2)(fmod(value->x, value->y), remainder(value->x, value->y));
}
