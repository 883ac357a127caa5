#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
#pragma OPENCL EXTENSION cl_khr_int64_extended_atomics : enable
#pragma OPENCL EXTENSION cl_khr_subgroups : enable

kernel void ids(global uint *out)
{
	size_t index =
	        (get_global_id(2) * get_global_size(1) + get_global_id(1)) * get_global_size(0) + get_global_id(0);
	out[index] = get_local_id(0) | get_local_id(1) << 8 | get_local_id(2) << 16 | get_group_id(2) << 24;
}

/* Waves that have nothing left to add leave early, and the barriers must not wait for them. */
kernel void tree_sum(global uint *out)
{
	local uint sums[256];
	uint item = get_local_id(0);
	sums[item] = get_global_id(0);
	for (uint half_size = 128; half_size; half_size /= 2) {
		barrier(CLK_LOCAL_MEM_FENCE);
		if (item / 64 * 64 >= half_size)
			return;
		if (item < half_size)
			sums[item] += sums[item + half_size];
	}
	if (!item)
		out[get_group_id(0)] = sums[0];
}

#define APPLY_ATOMICS(T, U, space, prefix, cells)                                                                      \
	do {                                                                                                           \
		T value = (T)get_local_id(0) - 30;                                                                     \
		prefix##_add(&(cells)[0], value);                                                                      \
		prefix##_min(&(cells)[1], value);                                                                      \
		prefix##_max((space U *)&(cells)[2], value);                                                           \
		prefix##_xor(&(cells)[3], value * value);                                                              \
		prefix##_sub(&(cells)[4], prefix##_inc(&(cells)[5]));                                                  \
		for (T old = 0, seen; (seen = prefix##_cmpxchg(&(cells)[6], old, old + 3)) != old;)                    \
			old = seen;                                                                                    \
		prefix##_add(&(cells)[7], prefix##_xchg(&(cells)[8], 2));                                              \
	} while (0)

#define ATOMIC_CELLS 9

kernel void atomics(global int *narrow, global long *wide)
{
	local int local_narrow[ATOMIC_CELLS];
	local long local_wide[ATOMIC_CELLS];
	uint item = get_local_id(0);
	if (item < ATOMIC_CELLS)
		local_wide[item] = local_narrow[item] = 0;
	barrier(CLK_LOCAL_MEM_FENCE);
	APPLY_ATOMICS(int, uint, global, atomic, narrow);
	APPLY_ATOMICS(int, uint, local, atomic, local_narrow);
	APPLY_ATOMICS(long, ulong, global, atom, wide);
	APPLY_ATOMICS(long, ulong, local, atom, local_wide);
	barrier(CLK_LOCAL_MEM_FENCE);
	if (item < ATOMIC_CELLS) {
		narrow[ATOMIC_CELLS + item] = local_narrow[item];
		wide[ATOMIC_CELLS + item] = local_wide[item];
	}
}

typedef struct __attribute__((packed)) {
	char padding;
	ulong value;
} misaligned;

__attribute__((noinline)) ulong triple(misaligned *place)
{
	return place->value *= 3;
}

/* One instruction's lanes go to all three kinds of memory. */
kernel void generic_pointers(global misaligned *in_global, global ulong *out)
{
	local misaligned in_local[96];
	misaligned in_private[2];
	uint item = get_local_id(0);
	misaligned *places[] = { &in_global[item], &in_local[item], &in_private[item % 2] };
	misaligned *place = places[item % 3];
	place->value = 0x0102030405060708 + item;
	out[item] = triple(place) + (item % 3 == 2 ? in_private[item % 2].value : place->value);
}

__attribute__((noinline)) uint square(uint n)
{
	volatile uint kept = n;
	return kept * kept;
}

__attribute__((noinline)) uint sum_of_squares(uint n)
{
	volatile uint sum = 0;
	for (; n; n--)
		sum += square(n);
	return sum;
}

kernel void nested_calls(global uint *out)
{
	out[get_local_id(0)] = sum_of_squares(get_local_id(0) % 8);
}

kernel void read_private(global uint *index_and_result)
{
	volatile uint values[40];
	values[0] = 1;
	*index_and_result = values[*index_and_result];
}

kernel void sub_groups(global int *out)
{
	int value = get_local_id(0) * get_local_id(0) - 99;
	out += get_local_id(0) * 3;
	out[0] = sub_group_reduce_max(value);
	out[1] = sub_group_scan_inclusive_add(value);
	out[2] = sub_group_broadcast(value, 7);
}

/* The lane that takes the lock waits for the others at the end of the loop. */
kernel void spin_lock(global int *lock)
{
	while (atomic_cmpxchg(lock, 0, 1))
		;
	atomic_xchg(lock, 0);
}

kernel void acquire(global atomic_int *flag, global int *out)
{
	*out = __opencl_atomic_load(flag, memory_order_acquire, memory_scope_all_svm_devices);
}

#define MATH_KERNEL(T)                                                                                                 \
	kernel void math_##T(global const T *xs, global const T *ys, global T *out)                                    \
	{                                                                                                              \
		T x = xs[get_global_id(0)], y = ys[get_global_id(0)];                                                  \
		out += get_global_id(0) * 7;                                                                           \
		out[0] = x / y;                                                                                        \
		out[1] = sqrt(x);                                                                                      \
		out[2] = sin(x);                                                                                       \
		out[3] = exp(x);                                                                                       \
		out[4] = log(x);                                                                                       \
		out[5] = atan2(x, y);                                                                                  \
		out[6] = cbrt(x);                                                                                      \
	}
MATH_KERNEL(float)
MATH_KERNEL(double)

#ifdef __GFX11__
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
#if LANES == 32
#define SUMS(T) T##8
#define HALF_SUMS half16
#define WMMA(types) __builtin_amdgcn_wmma_##types##_w32
#else
#define SUMS(T) T##4
#define HALF_SUMS half8
#define WMMA(types) __builtin_amdgcn_wmma_##types##_w64
#endif

/* Each result is A B + 2, in another type. B is given by columns, and one wave runs this. */
kernel void matrix_products(global const int16 *a, global const int16 *b, global int (*out)[16][16])
{
	uint lane = get_local_id(0), n = lane % 16;
	half16 half_a = convert_half16(a[n]), half_b = convert_half16(b[n]);
	short16 bfloat_a = convert_short16(as_int16(convert_float16(a[n])) >> 16);
	short16 bfloat_b = convert_short16(as_int16(convert_float16(b[n])) >> 16);
	SUMS(float) from_halves = WMMA(f32_16x16x16_f16)(half_a, half_b, (SUMS(float))2);
	SUMS(float) from_bfloats = WMMA(f32_16x16x16_bf16)(bfloat_a, bfloat_b, (SUMS(float))2);
	SUMS(int)
	from_bytes = WMMA(i32_16x16x16_iu8)(true, as_int4(convert_char16(a[n])), false, as_int4(convert_uchar16(b[n])),
	                                    (SUMS(int))2, false);
	HALF_SUMS in_high_halves = WMMA(f16_16x16x16_f16)(half_a, half_b, (HALF_SUMS)2, true);
	for (uint i = 0; i < 256 / LANES; i++) {
		uint row = i * (LANES / 16) + lane / 16;
		out[0][row][n] = from_halves[i];
		out[1][row][n] = from_bfloats[i];
		out[2][row][n] = from_bytes[i];
		out[3][row][n] = in_high_halves[2 * i + 1];
	}
}
#endif
