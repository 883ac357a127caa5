/* What each target gives the sub-group functions. A lane is a work-item's place in its sub-group, and the active lanes
 * are those that make a call together. */
#pragma once

#include "kernels/builtins/builtins.h"

uint __tandem_sub_group_width(void); /* the lanes of a whole sub-group: a power of two, 64 at most */
uint __tandem_sub_group_lane(void);
/* The lesser of the width and `items`, which are at least as many as the caller's sub-group has. */
uint __tandem_sub_group_cap(uint items);

/* No memory access is moved past this. It returns true, which the optimiser cannot tell. */
bool __tandem_sub_group_meet(void);
/* A bit for each active lane in which `predicate` holds. */
ulong __tandem_sub_group_ballot(bool predicate);
/* The word of an active lane. For the second, all must name the same one. */
uint __tandem_sub_group_shuffle(uint word, uint lane);
uint __tandem_sub_group_read(uint word, uint lane);

#define COMBINE_add(a, b) ((a) + (b))
#define COMBINE_mul(a, b) ((a) * (b))
#define COMBINE_and(a, b) ((a) & (b))
#define COMBINE_or(a, b) ((a) | (b))
#define COMBINE_xor(a, b) ((a) ^ (b))
#define COMBINE_min(a, b) __builtin_elementwise_min(a, b)
#define COMBINE_max(a, b) __builtin_elementwise_max(a, b)

/* Each list has X(type, operation). Other types are converted to these: sums and products are unsigned, so they wrap.
 */
#define ORDERINGS(X, T) X(T, min) X(T, max)
#define BIT_OPERATIONS(X, T) X(T, and) X(T, or) X(T, xor)
#define UNSIGNED_OPERATIONS(X, T) X(T, add) ORDERINGS(X, T) BIT_OPERATIONS(X, T)
#define REAL_OPERATIONS(X, T) X(T, add) ORDERINGS(X, T)
#define PRODUCTS(X) X(uint, mul) X(ulong, mul) X(float, mul) X(double, mul)
#define OTHER_OPERATIONS(X)                                                                                            \
	ORDERINGS(X, int)                                                                                              \
	ORDERINGS(X, long)                                                                                             \
	UNSIGNED_OPERATIONS(X, uint) UNSIGNED_OPERATIONS(X, ulong) REAL_OPERATIONS(X, float) REAL_OPERATIONS(X, double)

/* Over the active lanes. A cluster is a power of two of neighbouring lanes. */
#define DECLARE_ARITHMETIC(T, operation)                                                                               \
	OVERLOAD T __tandem_sub_group_reduce_##operation(T value, T identity);                                         \
	OVERLOAD T __tandem_sub_group_cluster_##operation(T value, T identity, uint cluster);                          \
	OVERLOAD T __tandem_sub_group_scan_##operation(T value, T identity, bool is_inclusive);
PRODUCTS(DECLARE_ARITHMETIC)
OTHER_OPERATIONS(DECLARE_ARITHMETIC)
