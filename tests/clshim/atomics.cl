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
	CONTENDER(umin, type, atomic_fetch_min_explicit((global atomic_u##type *)word, operand, ORDER),                \
	          min((u##type)old, (u##type)operand))                                                                 \
	CONTENDER(umax, type, atomic_fetch_max_explicit((global atomic_u##type *)word, operand, ORDER),                \
	          max((u##type)old, (u##type)operand))                                                                 \
	CONTENDER(exchange, type, atomic_exchange_explicit(word, operand, ORDER), operand)                             \
	CONTENDER(strong, type, SWAPPED(strong) ? seen : operand, operand)                                             \
	CONTENDER(weak, type, SWAPPED(weak) ? seen : operand, operand)

/* Those of OpenCL 1, whose names begin with `prefix`. */
#define PLAIN(type) ((global type *)word)
#define OLD_CONTENDERS(prefix, type)                                                                                   \
	CONTENDER(old_add, type, prefix##add(PLAIN(type), operand), (u##type)old + operand)                            \
	CONTENDER(old_sub, type, prefix##sub(PLAIN(type), operand), (u##type)old - operand)                            \
	CONTENDER(old_inc, type, prefix##inc(PLAIN(type)), (u##type)old + 1)                                           \
	CONTENDER(old_dec, type, prefix##dec(PLAIN(type)), (u##type)old - 1)                                           \
	CONTENDER(old_or, type, prefix## or (PLAIN(type), operand), old | operand)                                     \
	CONTENDER(old_and, type, prefix## and (PLAIN(type), operand), (old & operand))                                 \
	CONTENDER(old_xor, type, prefix## xor (PLAIN(type), operand), old ^ operand)                                   \
	CONTENDER(old_min, type, prefix##min(PLAIN(type), operand), min(old, operand))                                 \
	CONTENDER(old_max, type, prefix##max(PLAIN(type), operand), max(old, operand))                                 \
	CONTENDER(old_xchg, type, prefix##xchg(PLAIN(type), operand), operand)                                         \
	CONTENDER(old_cmpxchg, type, prefix##cmpxchg(PLAIN(type), seen, operand), old == seen ? operand : old)

CONTENDERS(int)
CONTENDERS(long)
OLD_CONTENDERS(atomic_, int)
OLD_CONTENDERS(atom_, long)
