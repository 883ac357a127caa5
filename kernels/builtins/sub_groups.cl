/* The sub-group functions of cl_khr_subgroups and its extensions, for every target. A sub-group is a run of work-items
 * with neighbouring linear ids. Each function works on the active lanes, and so is its own non-uniform twin. */
#include "kernels/builtins/sub_groups.h"

#pragma OPENCL EXTENSION cl_khr_fp16 : enable

#define WIDTH __tandem_sub_group_width()
#define LANE __tandem_sub_group_lane()
#define WORD_BITS 32
#define MASK_BITS 64

static uint enqueued_items(void)
{
	return get_enqueued_local_size(0) * get_enqueued_local_size(1) * get_enqueued_local_size(2);
}

OVERLOAD uint get_sub_group_local_id(void)
{
	return LANE;
}

OVERLOAD uint get_sub_group_id(void)
{
	return (uint)get_local_linear_id() / WIDTH;
}

OVERLOAD uint get_sub_group_size(void)
{
	return __tandem_sub_group_cap((uint)work_items_in_group() - get_sub_group_id() * WIDTH);
}

OVERLOAD uint get_max_sub_group_size(void)
{
	return __tandem_sub_group_cap(enqueued_items());
}

OVERLOAD uint get_num_sub_groups(void)
{
	return ((uint)work_items_in_group() + WIDTH - 1) / WIDTH;
}

OVERLOAD uint get_enqueued_num_sub_groups(void)
{
	return (enqueued_items() + WIDTH - 1) / WIDTH;
}

OVERLOAD void sub_group_barrier(cl_mem_fence_flags flags, memory_scope scope)
{
	atomic_work_item_fence(flags, memory_order_release, scope);
	__tandem_sub_group_meet();
	atomic_work_item_fence(flags, memory_order_acquire, scope);
}

OVERLOAD void sub_group_barrier(cl_mem_fence_flags flags)
{
	sub_group_barrier(flags, memory_scope_sub_group);
}

/* Votes */

static uint first_active_lane(void)
{
	return __builtin_ctzl(__tandem_sub_group_ballot(true));
}

OVERLOAD int sub_group_elect(void)
{
	return LANE == first_active_lane();
}

#define DEFINE_VOTES(prefix)                                                                                           \
	OVERLOAD int prefix##_any(int predicate)                                                                       \
	{                                                                                                              \
		return __tandem_sub_group_ballot(predicate) != 0;                                                      \
	}                                                                                                              \
	OVERLOAD int prefix##_all(int predicate)                                                                       \
	{                                                                                                              \
		return __tandem_sub_group_ballot(!predicate) == 0;                                                     \
	}
DEFINE_VOTES(sub_group)
DEFINE_VOTES(sub_group_non_uniform)

/* Ballots. Where a word holds one, no lane computes with 64 bits. */

static uint4 as_ballot(ulong bits)
{
	return (uint4)((uint)bits, WIDTH > WORD_BITS ? (uint)(bits >> WORD_BITS) : 0, 0, 0);
}

/* Of the lanes up to `last`. */
static ulong mask_through(uint last)
{
	return WIDTH > WORD_BITS ? (2UL << last) - 1 : (2U << last) - 1;
}

static ulong mask_below(uint lane)
{
	return mask_through(lane) >> 1;
}

static ulong mask_of_all(void)
{
	return mask_through(get_max_sub_group_size() - 1);
}

static uint count_bits(uint4 ballot, ulong mask)
{
	return popcount(ballot.x & (uint)mask) + popcount(ballot.y & (uint)(mask >> WORD_BITS));
}

OVERLOAD uint4 sub_group_ballot(int predicate)
{
	return as_ballot(__tandem_sub_group_ballot(predicate));
}

OVERLOAD int sub_group_ballot_bit_extract(uint4 ballot, uint index)
{
	uint low = index & WORD_BITS ? ballot.y : ballot.x, high = index & WORD_BITS ? ballot.w : ballot.z;
	return (index & MASK_BITS ? high : low) >> index & 1;
}

OVERLOAD int sub_group_inverse_ballot(uint4 ballot)
{
	return sub_group_ballot_bit_extract(ballot, LANE);
}

#define DEFINE_FORMULA(Result, declarator, formula)                                                                    \
	OVERLOAD Result declarator                                                                                     \
	{                                                                                                              \
		return formula;                                                                                        \
	}
DEFINE_FORMULA(uint, sub_group_ballot_bit_count(uint4 ballot), count_bits(ballot, mask_of_all()))
DEFINE_FORMULA(uint, sub_group_ballot_inclusive_scan(uint4 ballot), count_bits(ballot, mask_through(LANE)))
DEFINE_FORMULA(uint, sub_group_ballot_exclusive_scan(uint4 ballot), count_bits(ballot, mask_below(LANE)))
DEFINE_FORMULA(uint, sub_group_ballot_find_lsb(uint4 ballot), ctz(upsample(ballot.y, ballot.x) & mask_of_all()))
DEFINE_FORMULA(uint, sub_group_ballot_find_msb(uint4 ballot),
               MASK_BITS - 1 - clz(upsample(ballot.y, ballot.x) & mask_of_all()))
DEFINE_FORMULA(uint4, get_sub_group_eq_mask(void), as_ballot(mask_through(LANE) ^ mask_below(LANE)))
DEFINE_FORMULA(uint4, get_sub_group_le_mask(void), as_ballot(mask_through(LANE)))
DEFINE_FORMULA(uint4, get_sub_group_lt_mask(void), as_ballot(mask_below(LANE)))
DEFINE_FORMULA(uint4, get_sub_group_ge_mask(void), as_ballot(mask_of_all() & ~mask_below(LANE)))
DEFINE_FORMULA(uint4, get_sub_group_gt_mask(void), as_ballot(mask_of_all() & ~mask_through(LANE)))

/* Moving values between lanes */

static uint rotated_lane(int delta)
{
	int size = get_max_sub_group_size(), rest = delta % size;
	uint lane = LANE + (rest < 0 ? rest + size : rest);
	return lane < (uint)size ? lane : lane - size;
}

static uint lane_rotated_in_cluster(int delta, uint cluster)
{
	return (LANE & -cluster) | ((LANE + delta) & (cluster - 1));
}

#define MOVE_AS(Bits, T, primitive) as_##T((Bits)primitive(as_##Bits(value), lane))
#define MOVE_uchar(T, primitive) MOVE_AS(uchar, T, primitive)
#define MOVE_ushort(T, primitive) MOVE_AS(ushort, T, primitive)
#define MOVE_uint(T, primitive) MOVE_AS(uint, T, primitive)
#define MOVE_ulong(T, primitive)                                                                                       \
	as_##T((ulong)primitive(as_ulong(value) >> WORD_BITS, lane) << WORD_BITS | primitive(as_ulong(value), lane))

#define DEFINE_BROADCASTS(T, formula)                                                                                  \
	DEFINE_FORMULA(T, sub_group_broadcast(T value, uint lane), formula)                                            \
	DEFINE_FORMULA(T, sub_group_non_uniform_broadcast(T value, uint lane), sub_group_broadcast(value, lane))
#define DEFINE_VECTOR_BROADCASTS(T, rest)                                                                              \
	DEFINE_BROADCASTS(T, (T)(sub_group_broadcast(value.lo, lane), sub_group_broadcast(value.rest, lane)))

#define DEFINE_MOVES(T, Bits)                                                                                          \
	DEFINE_BROADCASTS(T, MOVE_##Bits(T, __tandem_sub_group_read))                                                  \
	DEFINE_VECTOR_BROADCASTS(T##2, hi)                                                                             \
	DEFINE_VECTOR_BROADCASTS(T##3, z)                                                                              \
	DEFINE_VECTOR_BROADCASTS(T##4, hi)                                                                             \
	DEFINE_VECTOR_BROADCASTS(T##8, hi)                                                                             \
	DEFINE_VECTOR_BROADCASTS(T##16, hi)                                                                            \
	DEFINE_FORMULA(T, sub_group_broadcast_first(T value), sub_group_broadcast(value, first_active_lane()))         \
	DEFINE_FORMULA(int, sub_group_non_uniform_all_equal(T value),                                                  \
	               sub_group_all(value == sub_group_broadcast_first(value)))                                       \
	DEFINE_FORMULA(T, sub_group_shuffle(T value, uint lane), MOVE_##Bits(T, __tandem_sub_group_shuffle))           \
	DEFINE_FORMULA(T, sub_group_shuffle_xor(T value, uint mask), sub_group_shuffle(value, LANE ^ mask))            \
	DEFINE_FORMULA(T, sub_group_shuffle_up(T value, uint delta), sub_group_shuffle(value, LANE - delta))           \
	DEFINE_FORMULA(T, sub_group_shuffle_down(T value, uint delta), sub_group_shuffle(value, LANE + delta))         \
	DEFINE_FORMULA(T, sub_group_rotate(T value, int delta), sub_group_shuffle(value, rotated_lane(delta)))         \
	DEFINE_FORMULA(T, sub_group_clustered_rotate(T value, int delta, uint cluster),                                \
	               sub_group_shuffle(value, lane_rotated_in_cluster(delta, cluster)))

/* Arithmetic, done in the type `Wide` */

#define DEFINE_REDUCE_AND_SCANS(prefix, T, name, operation, operand, identity)                                         \
	DEFINE_FORMULA(T, prefix##_reduce_##name(T value), __tandem_sub_group_reduce_##operation(operand, identity))   \
	DEFINE_FORMULA(T, prefix##_scan_inclusive_##name(T value),                                                     \
	               __tandem_sub_group_scan_##operation(operand, identity, true))                                   \
	DEFINE_FORMULA(T, prefix##_scan_exclusive_##name(T value),                                                     \
	               __tandem_sub_group_scan_##operation(operand, identity, false))

#define DEFINE_NON_UNIFORM(T, name, operation, operand, identity)                                                      \
	DEFINE_REDUCE_AND_SCANS(sub_group_non_uniform, T, name, operation, operand, identity)                          \
	DEFINE_FORMULA(T, sub_group_clustered_reduce_##name(T value, uint cluster),                                    \
	               __tandem_sub_group_cluster_##operation(operand, identity, cluster))

#define DEFINE_OPERATION(T, Wide, operation, identity)                                                                 \
	DEFINE_NON_UNIFORM(T, operation, operation, (Wide)value, (Wide)(identity))
#define DEFINE_CORE_OPERATION(T, Wide, operation, identity)                                                            \
	DEFINE_OPERATION(T, Wide, operation, identity)                                                                 \
	DEFINE_REDUCE_AND_SCANS(sub_group, T, operation, operation, (Wide)value, (Wide)(identity))

#define DEFINE_NUMBER(T, Bits, Wrapping, Ordered, lowest, highest)                                                     \
	DEFINE_MOVES(T, Bits)                                                                                          \
	DEFINE_CORE_OPERATION(T, Wrapping, add, 0)                                                                     \
	DEFINE_CORE_OPERATION(T, Ordered, min, highest)                                                                \
	DEFINE_CORE_OPERATION(T, Ordered, max, lowest)                                                                 \
	DEFINE_OPERATION(T, Wrapping, mul, 1)

#define DEFINE_INTEGER(T, Bits, Wrapping, Ordered, lowest, highest)                                                    \
	DEFINE_NUMBER(T, Bits, Wrapping, Ordered, lowest, highest)                                                     \
	DEFINE_OPERATION(T, Wrapping, and, -1)                                                                         \
	DEFINE_OPERATION(T, Wrapping, or, 0)                                                                           \
	DEFINE_OPERATION(T, Wrapping, xor, 0)

DEFINE_INTEGER(char, uchar, uint, int, CHAR_MIN, CHAR_MAX)
DEFINE_INTEGER(uchar, uchar, uint, uint, 0, UCHAR_MAX)
DEFINE_INTEGER(short, ushort, uint, int, SHRT_MIN, SHRT_MAX)
DEFINE_INTEGER(ushort, ushort, uint, uint, 0, USHRT_MAX)
DEFINE_INTEGER(int, uint, uint, int, INT_MIN, INT_MAX)
DEFINE_INTEGER(uint, uint, uint, uint, 0, UINT_MAX)
DEFINE_INTEGER(long, ulong, ulong, long, LONG_MIN, LONG_MAX)
DEFINE_INTEGER(ulong, ulong, ulong, ulong, 0, ULONG_MAX)
DEFINE_NUMBER(half, ushort, float, float, -INFINITY, INFINITY)
DEFINE_NUMBER(float, uint, float, float, -INFINITY, INFINITY)
DEFINE_NUMBER(double, ulong, double, double, -INFINITY, INFINITY)

DEFINE_NON_UNIFORM(int, logical_and, and, (uint)(value != 0), 1U)
DEFINE_NON_UNIFORM(int, logical_or, or, (uint)(value != 0), 0U)
DEFINE_NON_UNIFORM(int, logical_xor, xor, (uint)(value != 0), 0U)
