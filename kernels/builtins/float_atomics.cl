/* cl_ext_float_atomics for float and double. */
#include "kernels/builtins/float_atomics.h"

/* On the CPU LLVM then makes the loop for each lane, where ours would have all lanes of a vector try in every round. */
#ifdef TARGET_HOST
#define LEAVES_SUMS_TO_LLVM true
#else
#define LEAVES_SUMS_TO_LLVM false
#endif

#define DEFINE_TYPE(T, Bits)                                                                                           \
	__attribute__((always_inline)) static T update_##T(volatile atomic_##T *object, enum update update, T operand, \
	                                                   memory_order order, memory_scope scope)                     \
	{                                                                                                              \
		if (LEAVES_SUMS_TO_LLVM && update <= UPDATE_sub)                                                       \
			return __atomic_fetch_add((volatile T *)object, update == UPDATE_sub ? -operand : operand,     \
			                          __ATOMIC_SEQ_CST);                                                   \
		volatile atomic_##Bits *word = (volatile atomic_##Bits *)object;                                       \
		Bits seen = atomic_load_explicit(word, memory_order_relaxed, scope);                                   \
		while (!atomic_compare_exchange_weak_explicit(word, &seen,                                             \
		                                              as_##Bits(UPDATED(update, as_##T(seen), operand)),       \
		                                              order, memory_order_relaxed, scope))                     \
			continue;                                                                                      \
		return as_##T(seen);                                                                                   \
	}                                                                                                              \
	DEFINE_FETCHES(global, T)                                                                                      \
	DEFINE_FETCHES(local, T)                                                                                       \
	DEFINE_FETCHES(generic, T)

DEFINE_TYPE(float, uint)
DEFINE_TYPE(double, ulong)
