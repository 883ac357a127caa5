/* Each kernel changes a word by one atomic operation, again and again, while the host adds to it. It sums up its own
 * changes from the old values that it gets. If an operation were a read and a write, it would undo an addition. */
#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
#pragma OPENCL EXTENSION cl_khr_int64_extended_atomics : enable

#define ORDER memory_order_relaxed, memory_scope_all_svm_devices

#define CONTENDER(name, type, operation, result)                                                                       \
	kernel void name##_##type(global atomic_##type *word, global atomic_int *stop, global atomic_int *rounds,      \
	                          global ulong *change)                                                                \
	{                                                                                                              \
		u##type sum = 0;                                                                                       \
		for (int round = 1; !atomic_load_explicit(stop, ORDER); round++) {                                     \
			/* Near the word, so that min and max sometimes change it. */                                  \
			type seen = atomic_load_explicit(word, ORDER);                                                 \
			type operand = (u##type)seen + round % 7 - 3;                                                  \
			type old = operation;                                                                          \
			sum += (u##type)(result) - old;                                                                \
			atomic_store_explicit(rounds, round, ORDER);                                                   \
		}                                                                                                      \
		*change = sum;                                                                                         \
	}

#define SWAPPED(how) atomic_compare_exchange_##how##_explicit(word, &seen, operand, memory_order_relaxed, ORDER)

#define CONTENDERS(type)                                                                                               \
	CONTENDER(add, type, atomic_fetch_add_explicit(word, operand, ORDER), (u##type)old + operand)                  \
	CONTENDER(sub, type, atomic_fetch_sub_explicit(word, operand, ORDER), (u##type)old - operand)                  \
	CONTENDER(or, type, atomic_fetch_or_explicit(word, operand, ORDER), old | operand)                             \
	CONTENDER(and, type, atomic_fetch_and_explicit(word, operand, ORDER), old &operand)                            \
	CONTENDER(xor, type, atomic_fetch_xor_explicit(word, operand, ORDER), old ^ operand)                           \
	CONTENDER(min, type, atomic_fetch_min_explicit(word, operand, ORDER), min(old, operand))                       \
	CONTENDER(max, type, atomic_fetch_max_explicit(word, operand, ORDER), max(old, operand))                       \
	CONTENDER(exchange, type, atomic_exchange_explicit(word, operand, ORDER), operand)                             \
	CONTENDER(strong, type, SWAPPED(strong) ? seen : operand, operand)                                             \
	CONTENDER(weak, type, SWAPPED(weak) ? seen : operand, operand)

CONTENDERS(int)
CONTENDERS(long)
