/* The work-group collective functions. Each work-item leaves its value in a cell, and the first one combines them. */
#include "kernels/host/host.h"

#define RESULT_CELL (ITEM_EXCHANGE_CELLS - 1)

/* The same bytes serve each type in turn, so the file is built without strict aliasing. */
#define CELL(T, index) (*(T *)((ulong *)__tandem_item_exchange() + (index)))

#define ADD(a, b) ((a) + (b))
#define LESSER(a, b) ((b) < (a) || (a) != (a) ? (b) : (a))
#define GREATER(a, b) ((b) > (a) || (a) != (a) ? (b) : (a))

/* Afterwards each cell has what the work-items before it gave, and the result cell what all gave. Until the next
 * barrier a work-item overwrites only its own cell, so the others can still read theirs and the result. */
#define DEFINE_SCANS(T, name, COMBINE, identity)                                                                       \
	static void scan_##name##_##T(T value)                                                                         \
	{                                                                                                              \
		CELL(T, get_local_linear_id()) = value;                                                                \
		__tandem_barrier();                                                                                    \
		if (is_first_work_item()) {                                                                            \
			T total = CELL(T, 0);                                                                          \
			CELL(T, 0) = identity;                                                                         \
			for (size_t item = 1; item < work_items_in_group(); item++) {                                  \
				T next = CELL(T, item);                                                                \
				CELL(T, item) = total;                                                                 \
				total = COMBINE(total, next);                                                          \
			}                                                                                              \
			CELL(T, RESULT_CELL) = total;                                                                  \
		}                                                                                                      \
		__tandem_barrier();                                                                                    \
	}                                                                                                              \
	OVERLOAD T work_group_reduce_##name(T value)                                                                   \
	{                                                                                                              \
		scan_##name##_##T(value);                                                                              \
		return CELL(T, RESULT_CELL);                                                                           \
	}                                                                                                              \
	OVERLOAD T work_group_scan_exclusive_##name(T value)                                                           \
	{                                                                                                              \
		scan_##name##_##T(value);                                                                              \
		return CELL(T, get_local_linear_id());                                                                 \
	}                                                                                                              \
	OVERLOAD T work_group_scan_inclusive_##name(T value)                                                           \
	{                                                                                                              \
		T before = work_group_scan_exclusive_##name(value);                                                    \
		return is_first_work_item() ? value : COMBINE(before, value);                                          \
	}

/* The first barrier waits for those who still read an earlier result. */
#define DEFINE_BROADCASTS(T)                                                                                           \
	OVERLOAD T work_group_broadcast(T value, size_t x, size_t y, size_t z)                                         \
	{                                                                                                              \
		__tandem_barrier();                                                                                    \
		if (get_local_id(0) == x && get_local_id(1) == y && get_local_id(2) == z)                              \
			CELL(T, RESULT_CELL) = value;                                                                  \
		__tandem_barrier();                                                                                    \
		return CELL(T, RESULT_CELL);                                                                           \
	}                                                                                                              \
	OVERLOAD T work_group_broadcast(T value, size_t x, size_t y)                                                   \
	{                                                                                                              \
		return work_group_broadcast(value, x, y, 0);                                                           \
	}                                                                                                              \
	OVERLOAD T work_group_broadcast(T value, size_t x)                                                             \
	{                                                                                                              \
		return work_group_broadcast(value, x, 0, 0);                                                           \
	}

/* Signed sums wrap, as they do on the GPU. */
#define ADD_INT(a, b) as_int(as_uint(a) + as_uint(b))
#define ADD_LONG(a, b) as_long(as_ulong(a) + as_ulong(b))

#define DEFINE_COLLECTIVES(T, SUM, lowest, highest)                                                                    \
	DEFINE_SCANS(T, add, SUM, 0)                                                                                   \
	DEFINE_SCANS(T, min, LESSER, highest)                                                                          \
	DEFINE_SCANS(T, max, GREATER, lowest)                                                                          \
	DEFINE_BROADCASTS(T)

DEFINE_COLLECTIVES(int, ADD_INT, INT_MIN, INT_MAX)
DEFINE_COLLECTIVES(uint, ADD, 0, UINT_MAX)
DEFINE_COLLECTIVES(long, ADD_LONG, LONG_MIN, LONG_MAX)
DEFINE_COLLECTIVES(ulong, ADD, 0, ULONG_MAX)
DEFINE_COLLECTIVES(float, ADD, -INFINITY, INFINITY)
DEFINE_COLLECTIVES(double, ADD, -INFINITY, INFINITY)

OVERLOAD int work_group_all(int predicate)
{
	return work_group_reduce_min(predicate != 0);
}

OVERLOAD int work_group_any(int predicate)
{
	return work_group_reduce_max(predicate != 0);
}
