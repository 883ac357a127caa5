/* The C11 atomics, and the 64-bit ones of OpenCL C 1.x, which libclc lacks. Every scope is the whole system here, and
 * an order that is a constant in the kernel folds away. */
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

#define FOR_EACH_OPERATION(DEFINE, ...)                                                                                \
	DEFINE(__VA_ARGS__, add)                                                                                       \
	DEFINE(__VA_ARGS__, sub)                                                                                       \
	DEFINE(__VA_ARGS__, or)                                                                                        \
	DEFINE(__VA_ARGS__, xor)                                                                                       \
	DEFINE(__VA_ARGS__, and)                                                                                       \
	DEFINE(__VA_ARGS__, min)                                                                                       \
	DEFINE(__VA_ARGS__, max)

#define DEFINE_FETCHES(SPACE, T, Operand) FOR_EACH_OPERATION(DEFINE_FETCH, SPACE, T, Operand)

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

#define DEFINE_ATOM_UPDATE(SPACE, T, operation)                                                                        \
	OVERLOAD T atom_##operation(volatile SPACE T *object, T value)                                                 \
	{                                                                                                              \
		return __atomic_fetch_##operation(object, value, __ATOMIC_SEQ_CST);                                    \
	}

#define DEFINE_ATOMS(SPACE, T)                                                                                         \
	FOR_EACH_OPERATION(DEFINE_ATOM_UPDATE, SPACE, T)                                                               \
	OVERLOAD T atom_inc(volatile SPACE T *object)                                                                  \
	{                                                                                                              \
		return atom_add(object, (T)1);                                                                         \
	}                                                                                                              \
	OVERLOAD T atom_dec(volatile SPACE T *object)                                                                  \
	{                                                                                                              \
		return atom_sub(object, (T)1);                                                                         \
	}                                                                                                              \
	OVERLOAD T atom_xchg(volatile SPACE T *object, T value)                                                        \
	{                                                                                                              \
		return __atomic_exchange_n(object, value, __ATOMIC_SEQ_CST);                                           \
	}                                                                                                              \
	OVERLOAD T atom_cmpxchg(volatile SPACE T *object, T expected, T value)                                         \
	{                                                                                                              \
		return __sync_val_compare_and_swap(object, expected, value);                                           \
	}

#define DEFINE_NAMED_SPACE(SPACE)                                                                                      \
	DEFINE_ATOMS(SPACE, long)                                                                                      \
	DEFINE_ATOMS(SPACE, ulong)                                                                                     \
	DEFINE_ATOMICS(SPACE)                                                                                          \
	FOR_EACH_TYPE(DEFINE_COMPARE_EXCHANGES, SPACE, global)                                                         \
	FOR_EACH_TYPE(DEFINE_COMPARE_EXCHANGES, SPACE, local)                                                          \
	FOR_EACH_TYPE(DEFINE_COMPARE_EXCHANGES, SPACE, private)

DEFINE_NAMED_SPACE(global)
DEFINE_NAMED_SPACE(local)
DEFINE_ATOMICS(generic)
FOR_EACH_TYPE(DEFINE_COMPARE_EXCHANGES, generic, generic)
