/* cl_khr_int64_base_atomics and cl_khr_int64_extended_atomics, which libclc lacks. */
#include "kernels/builtins/builtins.h"

#define DEFINE_UPDATE(space, type, name, operation)                                                                    \
	OVERLOAD type atom_##name(volatile space type *object, type value)                                             \
	{                                                                                                              \
		return operation(object, value, __ATOMIC_RELAXED);                                                     \
	}

#define DEFINE_ATOMICS(space, type)                                                                                    \
	DEFINE_UPDATE(space, type, add, __atomic_fetch_add)                                                            \
	DEFINE_UPDATE(space, type, sub, __atomic_fetch_sub)                                                            \
	DEFINE_UPDATE(space, type, and, __atomic_fetch_and)                                                            \
	DEFINE_UPDATE(space, type, or, __atomic_fetch_or)                                                              \
	DEFINE_UPDATE(space, type, xor, __atomic_fetch_xor)                                                            \
	DEFINE_UPDATE(space, type, min, __atomic_fetch_min)                                                            \
	DEFINE_UPDATE(space, type, max, __atomic_fetch_max)                                                            \
	DEFINE_UPDATE(space, type, xchg, __atomic_exchange_n)                                                          \
	OVERLOAD type atom_inc(volatile space type *object)                                                            \
	{                                                                                                              \
		return atom_add(object, (type)1);                                                                      \
	}                                                                                                              \
	OVERLOAD type atom_dec(volatile space type *object)                                                            \
	{                                                                                                              \
		return atom_sub(object, (type)1);                                                                      \
	}                                                                                                              \
	OVERLOAD type atom_cmpxchg(volatile space type *object, type expected, type value)                             \
	{                                                                                                              \
		__atomic_compare_exchange_n(object, &expected, value, false, __ATOMIC_RELAXED, __ATOMIC_RELAXED);      \
		return expected;                                                                                       \
	}

DEFINE_ATOMICS(global, long)
DEFINE_ATOMICS(global, ulong)
DEFINE_ATOMICS(local, long)
DEFINE_ATOMICS(local, ulong)
