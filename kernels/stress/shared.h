/* C11 atomics on fine-grained memory, spelt alike for host and kernel. */
#pragma once

#include <tandem/channel.h>

#include "kernels/stress/scramble.h"

#ifdef __OPENCL_C_VERSION__
#define GLOBAL global
#define LOAD(word, order) atomic_load_explicit(word, memory_order_##order, TANDEM_SCOPE)
#define STORE(word, value, order) atomic_store_explicit(word, value, memory_order_##order, TANDEM_SCOPE)
#define FETCH(op, word, value, order) atomic_fetch_##op##_explicit(word, value, memory_order_##order, TANDEM_SCOPE)
#define EXCHANGE(word, value, order) atomic_exchange_explicit(word, value, memory_order_##order, TANDEM_SCOPE)
#define SWAP_IF(strength, word, expected, value, order)                                                                \
	atomic_compare_exchange_##strength##_explicit(word, expected, value, memory_order_##order,                     \
	                                              memory_order_##order, TANDEM_SCOPE)
#define FENCE(order) atomic_work_item_fence(CLK_GLOBAL_MEM_FENCE, memory_order_##order, TANDEM_SCOPE)

/* Bounds a loop that waits: false once `polls_left` is used up. */
static inline bool poll_again(ulong *polls_left)
{
	if (!*polls_left)
		return false;
	--*polls_left;
	return true;
}
#else
#include <stdatomic.h>
#define GLOBAL
#define LOAD(word, order) atomic_load_explicit(word, memory_order_##order)
#define STORE(word, value, order) atomic_store_explicit(word, value, memory_order_##order)
#define FETCH(op, word, value, order) atomic_fetch_##op##_explicit(word, value, memory_order_##order)
#endif
