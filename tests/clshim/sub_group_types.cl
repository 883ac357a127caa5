/* Each function for each type, against a loop over the same values in local memory. */
#pragma OPENCL EXTENSION cl_khr_fp16 : enable

#define lane get_sub_group_local_id()

#define DO_add(a, b) ((a) + (b))
#define DO_mul(a, b) ((a) * (b))
#define DO_min(a, b) ((a) < (b) ? (a) : (b))
#define DO_max(a, b) ((a) > (b) ? (a) : (b))
#define DO_and(a, b) ((a) & (b))
#define DO_or(a, b) ((a) | (b))
#define DO_xor(a, b) ((a) ^ (b))

#define TRY(T, operation, identity)                                                                                    \
	if (is_active[lane]) {                                                                                         \
		T all = identity, before = identity, cluster = identity;                                               \
		for (uint i = 0; i < size; i++) {                                                                      \
			T other = is_active[i] ? values[i] : (T)(identity);                                            \
			all = DO_##operation(all, other);                                                              \
			before = i < lane ? all : before;                                                              \
			cluster = i / 8 == lane / 8 ? DO_##operation(cluster, other) : cluster;                        \
		}                                                                                                      \
		wrong |= sub_group_non_uniform_reduce_##operation(x) != all;                                           \
		wrong |= sub_group_non_uniform_scan_exclusive_##operation(x) != before;                                \
		wrong |= sub_group_non_uniform_scan_inclusive_##operation(x) != (T)DO_##operation(before, x);          \
		wrong |= sub_group_clustered_reduce_##operation(x, 8) != cluster;                                      \
	}

#define TRY_BITS(T) TRY(T, and, -1) TRY(T, or, 0) TRY(T, xor, 0)
#define TRY_NOTHING(T)

/* Most values are 1 or -1, so that every sum and product is exact in any order. */
#define KERNEL(T, lowest, highest, TRY_MORE)                                                                           \
	kernel void try_##T(global uint *failures, global const int *numbers, uint period)                             \
	{                                                                                                              \
		local T values[64];                                                                                    \
		local bool is_active[64];                                                                              \
		uint size = get_sub_group_size(), wrong = 0;                                                           \
		T x = values[lane] = numbers[get_global_id(0)];                                                        \
		is_active[lane] = (lane + 1) % period;                                                                 \
		sub_group_barrier(CLK_LOCAL_MEM_FENCE);                                                                \
		wrong |= sub_group_shuffle(x, size - 1 - lane) != values[size - 1 - lane];                             \
		wrong |= sub_group_broadcast(x, size / 2) != values[size / 2];                                         \
		TRY(T, add, 0)                                                                                         \
		TRY(T, mul, 1)                                                                                         \
		TRY(T, min, highest) TRY(T, max, lowest) TRY_MORE(T) failures[get_global_id(0)] = wrong;               \
	}

KERNEL(char, CHAR_MIN, CHAR_MAX, TRY_BITS)
KERNEL(int, INT_MIN, INT_MAX, TRY_NOTHING)
KERNEL(uint, 0, UINT_MAX, TRY_NOTHING)
KERNEL(long, LONG_MIN, LONG_MAX, TRY_NOTHING)
KERNEL(ulong, 0, ULONG_MAX, TRY_BITS)
KERNEL(half, -INFINITY, INFINITY, TRY_NOTHING)
KERNEL(float, -INFINITY, INFINITY, TRY_NOTHING)
KERNEL(double, -INFINITY, INFINITY, TRY_NOTHING)
