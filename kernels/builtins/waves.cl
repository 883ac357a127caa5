/* On the GPU a sub-group is a wave. */
#include "kernels/builtins/sub_groups.h"

#define FIRST_ISA_WITH_PERMUTE 8000
#define NO_LANE (-1)
#define MASK_BITS 64

extern constant bool __oclc_wavefrontsize64;
extern constant int __oclc_ISA_version;

/* Clang offers these only when it knows the chip. */
ulong ballot_of_64(bool predicate) __asm("llvm.amdgcn.ballot.i64");
uint ballot_of_32(bool predicate) __asm("llvm.amdgcn.ballot.i32");
uint permute_backward(uint byte_address, uint word) __asm("llvm.amdgcn.ds.bpermute");

uint __tandem_sub_group_width(void)
{
	return __oclc_wavefrontsize64 ? 64 : 32;
}

uint __tandem_sub_group_lane(void)
{
	uint low = __builtin_amdgcn_mbcnt_lo(-1, 0);
	return __oclc_wavefrontsize64 ? __builtin_amdgcn_mbcnt_hi(-1, low) : low;
}

uint __tandem_sub_group_cap(uint items)
{
	return min(items, __tandem_sub_group_width());
}

bool __tandem_sub_group_meet(void)
{
	__builtin_amdgcn_wave_barrier();
	uint hidden = true;
	__asm__("" : "+s"(hidden));
	return hidden;
}

ulong __tandem_sub_group_ballot(bool predicate)
{
	return __oclc_wavefrontsize64 ? ballot_of_64(predicate) : ballot_of_32(predicate);
}

uint __tandem_sub_group_read(uint word, uint lane)
{
	return __builtin_amdgcn_readlane(word, __builtin_amdgcn_readfirstlane(lane));
}

uint __tandem_sub_group_shuffle(uint word, uint lane)
{
	if (__oclc_ISA_version >= FIRST_ISA_WITH_PERMUTE)
		return permute_backward(lane * sizeof(uint), word);
	uint result = 0;
	for (ulong sources = __tandem_sub_group_ballot(true); sources; sources &= sources - 1) {
		uint source = __builtin_ctzl(sources), offered = __builtin_amdgcn_readlane(word, source);
		result = source == lane ? offered : result;
	}
	return result;
}

static ulong active_lanes(void)
{
	return __tandem_sub_group_ballot(true);
}

static bool is_whole_wave(void)
{
	return active_lanes() == ULONG_MAX >> (MASK_BITS - __tandem_sub_group_width());
}

static ulong active_lanes_of_cluster(uint cluster)
{
	cluster = min(cluster, __tandem_sub_group_width());
	return active_lanes() & ULONG_MAX >> (MASK_BITS - cluster) << (__tandem_sub_group_lane() & -cluster);
}

/* NO_LANE if there is none. */
static int last_of(ulong lanes)
{
	return MASK_BITS - 1 - (int)clz(lanes);
}

static int lane_before(ulong peers)
{
	return last_of(peers & ((1UL << __tandem_sub_group_lane()) - 1));
}

/* An inactive lane cannot pass anything on. So each lane points to the peer before it, and in each step takes in what
 * that one has and where it points, which doubles its reach. */
#define DEFINE_ANY_LANES(T, operation)                                                                                 \
	static OVERLOAD T scan_peers_##operation(T value, ulong peers)                                                 \
	{                                                                                                              \
		for (int before = lane_before(peers); __tandem_sub_group_ballot(before != NO_LANE);) {                 \
			T theirs = sub_group_shuffle(value, before);                                                   \
			int further = sub_group_shuffle(before, before);                                               \
			value = before == NO_LANE ? value : COMBINE_##operation(theirs, value);                        \
			before = before == NO_LANE ? NO_LANE : further;                                                \
		}                                                                                                      \
		return value;                                                                                          \
	}                                                                                                              \
	static OVERLOAD T reduce_active_##operation(T value)                                                           \
	{                                                                                                              \
		return sub_group_broadcast(scan_peers_##operation(value, active_lanes()), last_of(active_lanes()));    \
	}                                                                                                              \
	static OVERLOAD T scan_active_##operation(T value, bool is_inclusive)                                          \
	{                                                                                                              \
		T inclusive = scan_peers_##operation(value, active_lanes());                                           \
		return is_inclusive ? inclusive : sub_group_shuffle(inclusive, lane_before(active_lanes()));           \
	}                                                                                                              \
	OVERLOAD T __tandem_sub_group_cluster_##operation(T value, T identity, uint cluster)                           \
	{                                                                                                              \
		(void)identity;                                                                                        \
		ulong peers = active_lanes_of_cluster(cluster);                                                        \
		return sub_group_shuffle(scan_peers_##operation(value, peers), last_of(peers));                        \
	}

#define DEFINE_ARITHMETIC(T, operation, reduced, scanned)                                                              \
	DEFINE_ANY_LANES(T, operation)                                                                                 \
	OVERLOAD T __tandem_sub_group_reduce_##operation(T value, T identity)                                          \
	{                                                                                                              \
		(void)identity;                                                                                        \
		return reduced;                                                                                        \
	}                                                                                                              \
	OVERLOAD T __tandem_sub_group_scan_##operation(T value, T identity, bool is_inclusive)                         \
	{                                                                                                              \
		T result = scanned;                                                                                    \
		return lane_before(active_lanes()) == NO_LANE && !is_inclusive ? identity : result;                    \
	}

#define DEFINE_PRODUCT(T, operation)                                                                                   \
	DEFINE_ARITHMETIC(T, operation, reduce_active_##operation(value), scan_active_##operation(value, is_inclusive))

/* For a whole wave the device libraries have quicker ways, which need no trip through the local data share. */
#define SUFFIX_int i32
#define SUFFIX_uint u32
#define SUFFIX_long i64
#define SUFFIX_ulong u64
#define SUFFIX_float f32
#define SUFFIX_double f64
#define JOIN(a, b) a##b
#define WITH_SUFFIX(name, suffix) JOIN(name, suffix)
#define WAVE_FUNCTION(kind, T, operation) WITH_SUFFIX(__ockl_##kind##_##operation##_, SUFFIX_##T)

#define DEFINE_OTHER(T, operation)                                                                                     \
	T WAVE_FUNCTION(wfred, T, operation)(T value);                                                                 \
	T WAVE_FUNCTION(wfscan, T, operation)(T value, bool is_inclusive);                                             \
	DEFINE_ARITHMETIC(T, operation,                                                                                \
	                  is_whole_wave() ? WAVE_FUNCTION(wfred, T, operation)(value)                                  \
	                                  : reduce_active_##operation(value),                                          \
	                  is_whole_wave() ? WAVE_FUNCTION(wfscan, T, operation)(value, is_inclusive)                   \
	                                  : scan_active_##operation(value, is_inclusive))

PRODUCTS(DEFINE_PRODUCT)
OTHER_OPERATIONS(DEFINE_OTHER)
