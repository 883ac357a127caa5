/* cl_ext_float_atomics for half. No GPU has an atomic of 16 bits, so each works on the word around the half. */
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
#include "kernels/builtins/float_atomics.h"

static uint bytes_into_word(volatile atomic_half *object)
{
	return (uintptr_t)object % sizeof(uint);
}

static volatile atomic_uint *word_around(volatile atomic_half *object)
{
	return (volatile atomic_uint *)((volatile char *)object - bytes_into_word(object));
}

static half load_half(volatile atomic_half *object, memory_order order, memory_scope scope)
{
	return as_half((ushort)(atomic_load_explicit(word_around(object), order, scope) >>
	                        bytes_into_word(object) * CHAR_BIT));
}

__attribute__((always_inline)) static half update_half(volatile atomic_half *object, enum update update, half operand,
                                                       memory_order order, memory_scope scope)
{
	volatile atomic_uint *word = word_around(object);
	uint shift = bytes_into_word(object) * CHAR_BIT, seen = atomic_load_explicit(word, memory_order_relaxed, scope);
	for (;;) {
		half old = as_half((ushort)(seen >> shift)), updated = UPDATED(update, old, operand);
		uint wanted = seen ^ (uint)(as_ushort(old) ^ as_ushort(updated)) << shift;
		if (atomic_compare_exchange_weak_explicit(word, &seen, wanted, order, memory_order_relaxed, scope))
			return old;
	}
}

/* Clang declares the stored value as an atomic_half, where the extension has a half. */
#define DEFINE_CLANGS_STORES(SPACE)                                                                                    \
	OVERLOAD void atomic_store_explicit(volatile SPACE atomic_half *object, atomic_half value, memory_order order, \
	                                    memory_scope scope)                                                        \
	{                                                                                                              \
		update_half(object, UPDATE_exchange, *(private half *)&value, order, scope);                           \
	}                                                                                                              \
	OVERLOAD void atomic_store_explicit(volatile SPACE atomic_half *object, atomic_half value, memory_order order) \
	{                                                                                                              \
		update_half(object, UPDATE_exchange, *(private half *)&value, order, memory_scope_device);             \
	}                                                                                                              \
	OVERLOAD void atomic_store(volatile SPACE atomic_half *object, atomic_half value)                              \
	{                                                                                                              \
		update_half(object, UPDATE_exchange, *(private half *)&value, memory_order_seq_cst,                    \
		            memory_scope_device);                                                                      \
	}

#define DEFINE_SPACE(SPACE)                                                                                            \
	DEFINE_FETCHES(SPACE, half)                                                                                    \
	DEFINE_UPDATE(SPACE, half, half, return, atomic_exchange, UPDATE_exchange)                                     \
	DEFINE_UPDATE(SPACE, half, void, (void), atomic_store, UPDATE_exchange)                                        \
	DEFINE_CLANGS_STORES(SPACE)                                                                                    \
	OVERLOAD half atomic_load_explicit(volatile SPACE atomic_half *object, memory_order order, memory_scope scope) \
	{                                                                                                              \
		return load_half(object, order, scope);                                                                \
	}                                                                                                              \
	OVERLOAD half atomic_load_explicit(volatile SPACE atomic_half *object, memory_order order)                     \
	{                                                                                                              \
		return load_half(object, order, memory_scope_device);                                                  \
	}                                                                                                              \
	OVERLOAD half atomic_load(volatile SPACE atomic_half *object)                                                  \
	{                                                                                                              \
		return load_half(object, memory_order_seq_cst, memory_scope_device);                                   \
	}

DEFINE_SPACE(global)
DEFINE_SPACE(local)
DEFINE_SPACE(generic)
