/* The C11 atomics. Every scope is the whole system here, and an order that is a constant in the kernel folds away. */
#include "kernels/builtins/builtins.h"

#pragma clang diagnostic ignored "-Wunused-parameter"

#define UNPACK(...) __VA_ARGS__

/* The three forms of a function: with an order and a scope, with an order, and with neither. */
#define DEFINE_FORMS(Result, name, parameters, arguments, expression)                                                  \
	OVERLOAD Result name##_explicit(UNPACK parameters, memory_order order, memory_scope scope)                     \
	{                                                                                                              \
		return expression;                                                                                     \
	}                                                                                                              \
	OVERLOAD Result name##_explicit(UNPACK parameters, memory_order order)                                         \
	{                                                                                                              \
		return name##_explicit(UNPACK arguments, order, memory_scope_device);                                  \
	}                                                                                                              \
	OVERLOAD Result name(UNPACK parameters)                                                                        \
	{                                                                                                              \
		return name##_explicit(UNPACK arguments, memory_order_seq_cst);                                        \
	}

/* `Bits` is the integer type in which a `T` is moved and compared. */
#define BITS(SPACE, Bits) ((volatile SPACE Bits *)object)

/* x86 has one instruction for all orders of a read-modify-write, so those all take the strongest. */
#define DEFINE_COMPARE_EXCHANGE(name, SPACE, EXPECTED_SPACE, T, Bits)                                                  \
	OVERLOAD bool name(volatile SPACE atomic_##T *object, EXPECTED_SPACE T *expected, T desired)                   \
	{                                                                                                              \
		Bits wanted = as_##Bits(*expected);                                                                    \
		Bits found = __sync_val_compare_and_swap(BITS(SPACE, Bits), wanted, as_##Bits(desired));               \
		if (found != wanted)                                                                                   \
			*expected = as_##T(found);                                                                     \
		return found == wanted;                                                                                \
	}                                                                                                              \
	OVERLOAD bool name##_explicit(volatile SPACE atomic_##T *object, EXPECTED_SPACE T *expected, T desired,        \
	                              memory_order success, memory_order failure)                                      \
	{                                                                                                              \
		return name(object, expected, desired);                                                                \
	}                                                                                                              \
	OVERLOAD bool name##_explicit(volatile SPACE atomic_##T *object, EXPECTED_SPACE T *expected, T desired,        \
	                              memory_order success, memory_order failure, memory_scope scope)                  \
	{                                                                                                              \
		return name(object, expected, desired);                                                                \
	}

#define DEFINE_COMPARE_EXCHANGES(SPACE, EXPECTED_SPACE, T, Bits)                                                       \
	DEFINE_COMPARE_EXCHANGE(atomic_compare_exchange_strong, SPACE, EXPECTED_SPACE, T, Bits)                        \
	DEFINE_COMPARE_EXCHANGE(atomic_compare_exchange_weak, SPACE, EXPECTED_SPACE, T, Bits)

#define DEFINE_MOVES(SPACE, T, Bits)                                                                                   \
	OVERLOAD void atomic_init(volatile SPACE atomic_##T *object, T value)                                          \
	{                                                                                                              \
		*(volatile SPACE T *)object = value;                                                                   \
	}                                                                                                              \
	DEFINE_FORMS(T, atomic_load, (volatile SPACE atomic_##T * object), (object),                                   \
	             as_##T(__atomic_load_n(BITS(SPACE, Bits), order)))                                                \
	DEFINE_FORMS(void, atomic_store, (volatile SPACE atomic_##T * object, T value), (object, value),               \
	             __atomic_store_n(BITS(SPACE, Bits), as_##Bits(value), order))                                     \
	DEFINE_FORMS(T, atomic_exchange, (volatile SPACE atomic_##T * object, T value), (object, value),               \
	             as_##T(__atomic_exchange_n(BITS(SPACE, Bits), as_##Bits(value), __ATOMIC_SEQ_CST)))

#define DEFINE_FETCH(SPACE, T, Operand, operation)                                                                     \
	DEFINE_FORMS(T, atomic_fetch_##operation, (volatile SPACE atomic_##T * object, Operand value),                 \
	             (object, value), __atomic_fetch_##operation(BITS(SPACE, T), (T)value, __ATOMIC_SEQ_CST))

#define DEFINE_FETCHES(SPACE, T, Operand)                                                                              \
	DEFINE_FETCH(SPACE, T, Operand, add)                                                                           \
	DEFINE_FETCH(SPACE, T, Operand, sub)                                                                           \
	DEFINE_FETCH(SPACE, T, Operand, or)                                                                            \
	DEFINE_FETCH(SPACE, T, Operand, xor)                                                                           \
	DEFINE_FETCH(SPACE, T, Operand, and)                                                                           \
	DEFINE_FETCH(SPACE, T, Operand, min)                                                                           \
	DEFINE_FETCH(SPACE, T, Operand, max)

#define DEFINE_FLAG(SPACE)                                                                                             \
	DEFINE_FORMS(bool, atomic_flag_test_and_set, (volatile SPACE atomic_flag * object), (object),                  \
	             __atomic_exchange_n(BITS(SPACE, int), 1, __ATOMIC_SEQ_CST))                                       \
	DEFINE_FORMS(void, atomic_flag_clear, (volatile SPACE atomic_flag * object), (object),                         \
	             __atomic_store_n(BITS(SPACE, int), 0, order))

#define FOR_EACH_TYPE(DEFINE, ...)                                                                                     \
	DEFINE(__VA_ARGS__, int, int)                                                                                  \
	DEFINE(__VA_ARGS__, uint, uint)                                                                                \
	DEFINE(__VA_ARGS__, long, long)                                                                                \
	DEFINE(__VA_ARGS__, ulong, ulong)                                                                              \
	DEFINE(__VA_ARGS__, float, uint)                                                                               \
	DEFINE(__VA_ARGS__, double, ulong)

/* The operands of mixed sign are for atomic_uintptr_t and atomic_intptr_t. */
#define DEFINE_ATOMICS(SPACE)                                                                                          \
	FOR_EACH_TYPE(DEFINE_MOVES, SPACE)                                                                             \
	DEFINE_FETCHES(SPACE, int, int)                                                                                \
	DEFINE_FETCHES(SPACE, uint, uint)                                                                              \
	DEFINE_FETCHES(SPACE, long, long)                                                                              \
	DEFINE_FETCHES(SPACE, ulong, ulong)                                                                            \
	DEFINE_FETCHES(SPACE, ulong, long)                                                                             \
	DEFINE_FETCHES(SPACE, long, ulong)                                                                             \
	DEFINE_FLAG(SPACE)

#define DEFINE_NAMED_SPACE(SPACE)                                                                                      \
	DEFINE_ATOMICS(SPACE)                                                                                          \
	FOR_EACH_TYPE(DEFINE_COMPARE_EXCHANGES, SPACE, global)                                                         \
	FOR_EACH_TYPE(DEFINE_COMPARE_EXCHANGES, SPACE, local)                                                          \
	FOR_EACH_TYPE(DEFINE_COMPARE_EXCHANGES, SPACE, private)

DEFINE_NAMED_SPACE(global)
DEFINE_NAMED_SPACE(local)
DEFINE_ATOMICS(generic)
FOR_EACH_TYPE(DEFINE_COMPARE_EXCHANGES, generic, generic)
