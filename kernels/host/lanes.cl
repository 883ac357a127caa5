/* Sub-groups on the CPU. A function gathers a value from each lane into a vector, which is then the same in all lanes,
 * computes with that vector, and picks each lane's result from another. So the compiler need know only gathering and
 * picking: see compiler/host/kernel/sub_groups.h. */
#include "kernels/builtins/sub_groups.h"
#include "kernels/host/host.h"

_Static_assert(HOST_SUB_GROUP_SIZE == 16, "the vectors of this file have an element for each lane");

void __tandem_lanes_mark(void);
uint __tandem_lanes_cap(uint items);
ushort __tandem_lanes_ballot(bool predicate);

#define DECLARE_LANES(T)                                                                                               \
	T##16 __tandem_lanes_gather_##T(T value, T of_inactive_lanes);                                                 \
	T __tandem_lanes_pick_##T(T##16 values, uint index);
DECLARE_LANES(int)
DECLARE_LANES(uint)
DECLARE_LANES(long)
DECLARE_LANES(ulong)
DECLARE_LANES(float)
DECLARE_LANES(double)

uint __tandem_sub_group_width(void)
{
	__tandem_lanes_mark();
	return HOST_SUB_GROUP_SIZE;
}

uint __tandem_sub_group_lane(void)
{
	return __tandem_item_linear_id() % __tandem_sub_group_width();
}

uint __tandem_sub_group_cap(uint items)
{
	return __tandem_lanes_cap(items);
}

bool __tandem_sub_group_meet(void)
{
	return __tandem_lanes_ballot(true);
}

ulong __tandem_sub_group_ballot(bool predicate)
{
	return __tandem_lanes_ballot(predicate);
}

uint __tandem_sub_group_shuffle(uint word, uint lane)
{
	return __tandem_lanes_pick_uint(__tandem_lanes_gather_uint(word, 0), lane);
}

uint __tandem_sub_group_read(uint word, uint lane)
{
	return __tandem_sub_group_shuffle(word, lane);
}

/* The values of the lanes that lie so many before, with the identity in front. */
#define BACK(T, all, n)                                                                                                \
	__builtin_shufflevector((T##16)identity, all, 16 - n, 17 - n, 18 - n, 19 - n, 20 - n, 21 - n, 22 - n, 23 - n,  \
	                        24 - n, 25 - n, 26 - n, 27 - n, 28 - n, 29 - n, 30 - n, 31 - n)

#define DEFINE_ARITHMETIC(T, operation)                                                                                \
	OVERLOAD T __tandem_sub_group_reduce_##operation(T value, T identity)                                          \
	{                                                                                                              \
		T##16 all = __tandem_lanes_gather_##T(value, identity);                                                \
		T##8 eight = COMBINE_##operation(all.lo, all.hi);                                                      \
		T##4 four = COMBINE_##operation(eight.lo, eight.hi);                                                   \
		four = COMBINE_##operation(four, four.zwxy);                                                           \
		return __tandem_lanes_pick_##T((T##16)(COMBINE_##operation(four, four.yxwz).x), 0);                    \
	}                                                                                                              \
	OVERLOAD T __tandem_sub_group_cluster_##operation(T value, T identity, uint cluster)                           \
	{                                                                                                              \
		T##16 all = __tandem_lanes_gather_##T(value, identity);                                                \
		all = cluster > 1 ? COMBINE_##operation(all, all.s1032547698badcfe) : all;                             \
		all = cluster > 2 ? COMBINE_##operation(all, all.s23016745ab89efcd) : all;                             \
		all = cluster > 4 ? COMBINE_##operation(all, all.s45670123cdef89ab) : all;                             \
		all = cluster > 8 ? COMBINE_##operation(all, all.s89abcdef01234567) : all;                             \
		return __tandem_lanes_pick_##T(all, __tandem_sub_group_lane());                                        \
	}                                                                                                              \
	OVERLOAD T __tandem_sub_group_scan_##operation(T value, T identity, bool is_inclusive)                         \
	{                                                                                                              \
		T##16 all = __tandem_lanes_gather_##T(value, identity);                                                \
		all = COMBINE_##operation(BACK(T, all, 1), all);                                                       \
		all = COMBINE_##operation(BACK(T, all, 2), all);                                                       \
		all = COMBINE_##operation(BACK(T, all, 4), all);                                                       \
		all = COMBINE_##operation(BACK(T, all, 8), all);                                                       \
		return __tandem_lanes_pick_##T(is_inclusive ? all : BACK(T, all, 1), __tandem_sub_group_lane());       \
	}

PRODUCTS(DEFINE_ARITHMETIC)
OTHER_OPERATIONS(DEFINE_ARITHMETIC)
