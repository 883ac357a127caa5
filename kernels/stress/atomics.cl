#include "kernels/stress/atomics.h"

/* Returns the old value. A swap tries until it succeeds, or has used up the polls. */
#define DEFINE_OPERATE(type)                                                                                           \
	static type operate_##type(enum operation operation, global atomic_##type *word, type operand, ulong *polls)   \
	{                                                                                                              \
		type old = 0;                                                                                          \
		switch (operation) {                                                                                   \
		case OPERATION_ADD:                                                                                    \
			return FETCH(add, word, operand, relaxed);                                                     \
		case OPERATION_SUB:                                                                                    \
			return FETCH(sub, word, operand, release);                                                     \
		case OPERATION_AND:                                                                                    \
			return FETCH(and, word, operand, acquire);                                                     \
		case OPERATION_OR:                                                                                     \
			return FETCH(or, word, operand, relaxed);                                                      \
		case OPERATION_XOR:                                                                                    \
			return FETCH(xor, word, operand, acq_rel);                                                     \
		case OPERATION_MIN:                                                                                    \
			return FETCH(min, word, operand, relaxed);                                                     \
		case OPERATION_MAX:                                                                                    \
			return FETCH(max, word, operand, relaxed);                                                     \
		case OPERATION_SWAP_STRONG:                                                                            \
			while (!SWAP_IF(strong, word, &old, operand, relaxed) && poll_again(polls))                    \
				continue;                                                                              \
			return old;                                                                                    \
		case OPERATION_SWAP_WEAK:                                                                              \
			while (!SWAP_IF(weak, word, &old, operand, acquire) && poll_again(polls))                      \
				continue;                                                                              \
			return old;                                                                                    \
		default:                                                                                               \
			return EXCHANGE(word, operand, relaxed);                                                       \
		}                                                                                                      \
	}

/* `counters` are of the work-items that have started and that have finished without giving up. */
#define DEFINE_KERNEL(type, is_signed)                                                                                 \
	DEFINE_OPERATE(type)                                                                                           \
	kernel void contend_##type(global atomic_uint *go, global atomic_uint *counters, global atomic_##type *word,   \
	                           global uint *balances, uint tested, uint steps, ulong seed, ulong polls)            \
	{                                                                                                              \
		FETCH(add, &counters[0], 1u, relaxed);                                                                 \
		while (!LOAD(go, relaxed) && poll_again(&polls))                                                       \
			continue;                                                                                      \
		ulong operand = seed + get_global_id(0);                                                               \
		uint balance = 0;                                                                                      \
		for (uint step = 0; step < steps; step++) {                                                            \
			enum operation operation = operation_at(tested, step);                                         \
			operand = next_operand(operand);                                                               \
			type old = operate_##type(operation, word, (type)operand, &polls);                             \
			balance += fingerprint((type)outcome(operation, is_signed, old, (type)operand));               \
			balance -= fingerprint(old);                                                                   \
		}                                                                                                      \
		balances[get_global_id(0)] = balance;                                                                  \
		if (polls)                                                                                             \
			FETCH(add, &counters[1], 1u, relaxed);                                                         \
	}

DEFINE_KERNEL(int, true)
DEFINE_KERNEL(uint, false)

#if defined(cl_khr_int64_base_atomics) && defined(cl_khr_int64_extended_atomics)
#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
#pragma OPENCL EXTENSION cl_khr_int64_extended_atomics : enable
DEFINE_KERNEL(long, true)
DEFINE_KERNEL(ulong, false)
#endif
