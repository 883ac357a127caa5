/* What gcc and clang call from code that was compiled with -fsanitize=thread. */
#include "check/host/thread.h"
#include "check/model/access.h"
#include "check/model/atomic.h"
#include "check/model/channel.h"
#include "check/model/pace.h"

#define ORDER_MASK 7 /* gcc may add hints above it */

// NOLINTBEGIN(bugprone-macro-parentheses)

/* Each instrumented file calls it before main(). */
EXPORTED void __tsan_init(void)
{
	host_is_seen = true;
}

EXPORTED void __tsan_func_entry(void *caller)
{
	struct host_thread *thread = this_thread;
	if (thread)
		thread->calls[thread->depth++ % KEPT_CALLS] = (uintptr_t)caller;
}

EXPORTED void __tsan_func_exit(void)
{
	struct host_thread *thread = this_thread;
	if (thread && thread->depth)
		thread->depth--;
}

#define DEFINE_ACCESS(name, bytes, operation, flags)                                                                   \
	EXPORTED void __tsan_##name##bytes(void *address)                                                              \
	{                                                                                                              \
		note_access(CALLER, address, bytes, operation, flags);                                                 \
	}

#define DEFINE_ACCESSES(prefix, bytes)                                                                                 \
	DEFINE_ACCESS(prefix##read, bytes, OPERATION_READ, 0)                                                          \
	DEFINE_ACCESS(prefix##write, bytes, OPERATION_WRITE, 0)                                                        \
	DEFINE_ACCESS(prefix##read_write, bytes, OPERATION_WRITE, 0)                                                   \
	DEFINE_ACCESS(prefix##volatile_read, bytes, OPERATION_READ, SITE_VOLATILE)                                     \
	DEFINE_ACCESS(prefix##volatile_write, bytes, OPERATION_WRITE, SITE_VOLATILE)

#define DEFINE_SIZE(bytes) DEFINE_ACCESSES(, bytes) DEFINE_ACCESSES(unaligned_, bytes)

DEFINE_SIZE(1)
DEFINE_SIZE(2)
DEFINE_SIZE(4)
DEFINE_SIZE(8)
DEFINE_SIZE(16)

EXPORTED void __tsan_read_range(void *address, size_t bytes)
{
	note_access(CALLER, address, bytes, OPERATION_READ, SITE_IN_BULK);
}

EXPORTED void __tsan_write_range(void *address, size_t bytes)
{
	note_access(CALLER, address, bytes, OPERATION_WRITE, 0);
}

static uint64_t step(uintptr_t caller, const volatile void *address, size_t bytes, struct atomic atomic)
{
	atomic.order &= ORDER_MASK;
	atomic.failure_order &= ORDER_MASK;
	atomic.scope = SCOPE_SYSTEM;
	struct host_thread *thread = checked_thread();
	if (!thread)
		return atomic_perform((void *)address, bytes, &atomic);
	uintptr_t start = (uintptr_t)address;
	bool is_watched = watches_everything || shadow_is_watched(start);
	model_lock();
	struct access access =
	        access_to(thread->party, is_watched ? site_of_access(thread, caller, atomic.operation, 0) : 0,
	                  ACCESS_ATOMIC_READ, start, bytes, is_watched ? allocation_at(start) : NULL);
	struct atomic_result result = atomic_step(thread->party, &access, &atomic, is_watched ? access_by_host : NULL);
	bool is_poll = !result.has_changed && atomic.operation != OPERATION_STORE;
	if (is_poll)
		thread_note_poll(thread, access.record, start, result.before);
	model_unlock();
	if (is_poll)
		model_give_way();
	else if (result.has_partner)
		pace_await_partner(&access);
	return result.before;
}

#define DEFINE_UPDATE(bits, name, operation)                                                                           \
	EXPORTED uint##bits##_t __tsan_atomic##bits##_##name(volatile void *address, uint##bits##_t value, int order)  \
	{                                                                                                              \
		return step(CALLER, address, bits / 8, (struct atomic){ operation, value, .order = order });           \
	}

#define DEFINE_COMPARE_EXCHANGE(bits, name)                                                                            \
	EXPORTED bool __tsan_atomic##bits##_compare_exchange_##name(volatile void *address, void *expected,            \
	                                                            uint##bits##_t value, int order, int failure)      \
	{                                                                                                              \
		uint##bits##_t wanted = *(uint##bits##_t *)expected;                                                   \
		uint##bits##_t found = step(CALLER, address, bits / 8,                                                 \
		                            (struct atomic){ OPERATION_COMPARE_EXCHANGE, value, wanted, order,         \
		                                             .failure_order = failure });                              \
		if (found != wanted)                                                                                   \
			*(uint##bits##_t *)expected = found;                                                           \
		return found == wanted;                                                                                \
	}

#define DEFINE_ATOMICS(bits)                                                                                           \
	EXPORTED uint##bits##_t __tsan_atomic##bits##_load(const volatile void *address, int order)                    \
	{                                                                                                              \
		return step(CALLER, address, bits / 8, (struct atomic){ OPERATION_LOAD, .order = order });             \
	}                                                                                                              \
	EXPORTED void __tsan_atomic##bits##_store(volatile void *address, uint##bits##_t value, int order)             \
	{                                                                                                              \
		step(CALLER, address, bits / 8, (struct atomic){ OPERATION_STORE, value, .order = order });            \
	}                                                                                                              \
	EXPORTED uint##bits##_t __tsan_atomic##bits##_compare_exchange_val(                                            \
	        volatile void *address, uint##bits##_t expected, uint##bits##_t value, int order, int failure)         \
	{                                                                                                              \
		return step(CALLER, address, bits / 8,                                                                 \
		            (struct atomic){ OPERATION_COMPARE_EXCHANGE, value, expected, order,                       \
		                             .failure_order = failure });                                              \
	}                                                                                                              \
	DEFINE_COMPARE_EXCHANGE(bits, strong)                                                                          \
	DEFINE_COMPARE_EXCHANGE(bits, weak)                                                                            \
	DEFINE_UPDATE(bits, exchange, OPERATION_EXCHANGE)                                                              \
	DEFINE_UPDATE(bits, fetch_add, OPERATION_ADD)                                                                  \
	DEFINE_UPDATE(bits, fetch_sub, OPERATION_SUBTRACT)                                                             \
	DEFINE_UPDATE(bits, fetch_and, OPERATION_AND)                                                                  \
	DEFINE_UPDATE(bits, fetch_or, OPERATION_OR)                                                                    \
	DEFINE_UPDATE(bits, fetch_xor, OPERATION_XOR)                                                                  \
	DEFINE_UPDATE(bits, fetch_nand, OPERATION_NAND)

DEFINE_ATOMICS(8)
DEFINE_ATOMICS(16)
DEFINE_ATOMICS(32)
DEFINE_ATOMICS(64)

/* No kernel has atomics of 16 bytes, so the lock makes them atomic, and they only pass knowledge on. */
typedef unsigned __int128 wide;

static wide step_wide(volatile wide *address, const wide *expected, const wide *value, int order)
{
	struct host_thread *thread = checked_thread();
	order &= ORDER_MASK;
	model_lock();
	wide before = *address;
	bool writes = value && (!expected || *expected == before);
	if (thread && order != ORDER_RELAXED && order != ORDER_RELEASE)
		sync_acquire(thread->party, (uintptr_t)address);
	if (thread && writes && order >= ORDER_RELEASE)
		sync_release(thread->party, (uintptr_t)address);
	if (writes)
		*address = *value;
	changes += writes;
	model_unlock();
	return before;
}

EXPORTED wide __tsan_atomic128_load(volatile void *address, int order)
{
	return step_wide(address, NULL, NULL, order);
}

EXPORTED void __tsan_atomic128_store(volatile void *address, wide value, int order)
{
	step_wide(address, NULL, &value, order);
}

EXPORTED wide __tsan_atomic128_exchange(volatile void *address, wide value, int order)
{
	return step_wide(address, NULL, &value, order);
}

EXPORTED wide __tsan_atomic128_compare_exchange_val(volatile void *address, wide expected, wide value, int order,
                                                    int failure)
{
	return step_wide(address, &expected, &value, failure && order == ORDER_RELEASE ? ORDER_ACQ_REL : order);
}

EXPORTED bool __tsan_atomic128_compare_exchange_strong(volatile void *address, void *expected, wide value, int order,
                                                       int failure)
{
	wide wanted = *(wide *)expected,
	     found = __tsan_atomic128_compare_exchange_val(address, wanted, value, order, failure);
	*(wide *)expected = found;
	return found == wanted;
}

EXPORTED bool __tsan_atomic128_compare_exchange_weak(volatile void *address, void *expected, wide value, int order,
                                                     int failure)
{
	return __tsan_atomic128_compare_exchange_strong(address, expected, value, order, failure);
}

EXPORTED void __tsan_atomic_thread_fence(int order)
{
	atomic_thread_fence(memory_order_seq_cst);
	struct host_thread *thread = checked_thread();
	if (!thread)
		return;
	model_lock();
	fence_step(thread->party, site_of_access(thread, CALLER, OPERATION_NONE, 0), FENCE_GLOBAL, order & ORDER_MASK,
	           SCOPE_SYSTEM);
	model_unlock();
}

EXPORTED void __tandem_check_note(uint32_t note, void *address, uint64_t number)
{
	struct host_thread *thread = checked_thread();
	if (!thread)
		return;
	model_lock();
	channel_note(thread->party, site_of_access(thread, CALLER, OPERATION_NONE, 0), note, (uintptr_t)address,
	             number);
	model_unlock();
}

EXPORTED void __tsan_acquire(void *key)
{
	thread_acquire(key);
}

EXPORTED void __tsan_release(void *key)
{
	thread_release(key);
}

/* These say nothing about memory that a kernel could share. */
#define DEFINE_NOTHING(name, ...)                                                                                      \
	EXPORTED void __tsan_##name(__VA_ARGS__)                                                                       \
	{                                                                                                              \
	}
#define UNUSED __attribute__((unused))

DEFINE_NOTHING(atomic_signal_fence, UNUSED int order)
DEFINE_NOTHING(vptr_read, UNUSED void *place)
DEFINE_NOTHING(vptr_update, UNUSED void *place, UNUSED void *value)
DEFINE_NOTHING(ignore_thread_begin, void)
DEFINE_NOTHING(ignore_thread_end, void)

// NOLINTEND(bugprone-macro-parentheses)
