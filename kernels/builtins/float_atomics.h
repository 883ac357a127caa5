/* cl_ext_float_atomics. An update is a loop around the compare-and-exchange of an integer, since the GPUs' own atomics
 * for floats flush denormals, or do not work on memory that is shared with the host. */
#pragma once

#include "kernels/builtins/builtins.h"

enum update {
	UPDATE_add,
	UPDATE_sub,
	UPDATE_min,
	UPDATE_max,
	UPDATE_exchange,
};

/* A NaN loses against any number. */
#define UPDATED(update, old, operand)                                                                                  \
	((update) == UPDATE_add   ? (old) + (operand)                                                                  \
	 : (update) == UPDATE_sub ? (old) - (operand)                                                                  \
	 : (update) == UPDATE_min ? ((old) <= (operand) || __builtin_isnan(operand) ? (old) : (operand))               \
	 : (update) == UPDATE_max ? ((old) >= (operand) || __builtin_isnan(operand) ? (old) : (operand))               \
	                          : (operand))

/* The three forms of a function, on top of the includer's update_TYPE(). `yield` is return, or a cast to void. */
#define DEFINE_UPDATE(SPACE, T, Result, yield, name, update)                                                           \
	OVERLOAD Result name##_explicit(volatile SPACE atomic_##T *object, T operand, memory_order order,              \
	                                memory_scope scope)                                                            \
	{                                                                                                              \
		yield update_##T(object, update, operand, order, scope);                                               \
	}                                                                                                              \
	OVERLOAD Result name##_explicit(volatile SPACE atomic_##T *object, T operand, memory_order order)              \
	{                                                                                                              \
		yield update_##T(object, update, operand, order, memory_scope_device);                                 \
	}                                                                                                              \
	OVERLOAD Result name(volatile SPACE atomic_##T *object, T operand)                                             \
	{                                                                                                              \
		yield update_##T(object, update, operand, memory_order_seq_cst, memory_scope_device);                  \
	}

#define DEFINE_FETCHES(SPACE, T)                                                                                       \
	DEFINE_UPDATE(SPACE, T, T, return, atomic_fetch_add, UPDATE_add)                                               \
	DEFINE_UPDATE(SPACE, T, T, return, atomic_fetch_sub, UPDATE_sub)                                               \
	DEFINE_UPDATE(SPACE, T, T, return, atomic_fetch_min, UPDATE_min)                                               \
	DEFINE_UPDATE(SPACE, T, T, return, atomic_fetch_max, UPDATE_max)
