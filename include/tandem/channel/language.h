/* The types and atomics of tandem/channel.h, in the language at hand. */
#ifndef TANDEM_CHANNEL_LANGUAGE_H
#define TANDEM_CHANNEL_LANGUAGE_H

#define TANDEM_INLINE_ static inline __attribute__((always_inline, unused))
#define TANDEM_FUNCTION_ static inline __attribute__((unused))
#define TANDEM_SELDOM_ static inline __attribute__((cold, unused))
#define TANDEM_USUALLY_(condition) __builtin_expect(!!(condition), 1)
#define TANDEM_RARELY_(condition) __builtin_expect(!!(condition), 0)

#ifdef __OPENCL_C_VERSION__

#if __OPENCL_C_VERSION__ < 200
#error "tandem/channel.h needs the build option -cl-std=CL2.0 or -cl-std=CL3.0"
#elif __OPENCL_C_VERSION__ == 200 || defined(__opencl_c_atomic_scope_all_devices)
#define TANDEM_SCOPE memory_scope_all_svm_devices
#elif defined(__x86_64__) || defined(__aarch64__)
#define TANDEM_SCOPE memory_scope_device /* the device is the host's own processor */
#else
#error "tandem/channel.h needs atomics whose scope includes the host"
#endif

typedef int tandem_int;
typedef uint tandem_uint;
typedef ulong tandem_ulong;
typedef atomic_uint tandem_atomic_;

#define TANDEM_SHARED_ __global
#define TANDEM_RELAXED_ memory_order_relaxed
#define TANDEM_ACQUIRE_ memory_order_acquire
#define TANDEM_RELEASE_ memory_order_release
#define TANDEM_ACQ_REL_ memory_order_acq_rel

#define tandem_load_(word, order) atomic_load_explicit(word, order, TANDEM_SCOPE)
#define tandem_store_(word, value, order) atomic_store_explicit(word, value, order, TANDEM_SCOPE)
#define tandem_fetch_(op, word, value, order) atomic_fetch_##op##_explicit(word, value, order, TANDEM_SCOPE)
#define tandem_swap_if_(word, expected, value, order, failure_order)                                                   \
	atomic_compare_exchange_strong_explicit(word, expected, value, order, failure_order, TANDEM_SCOPE)

/* Keeps the compiler from moving an atomic load before an atomic store. LLVM never does. */
#define tandem_keep_order_() ((void)0)

#else

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef int32_t tandem_int;
typedef uint32_t tandem_uint;
typedef uint64_t tandem_ulong;
typedef uint32_t tandem_atomic_; /* C and C++ have no atomic type in common, but share these built-ins */

#define TANDEM_SHARED_
#define TANDEM_RELAXED_ __ATOMIC_RELAXED
#define TANDEM_ACQUIRE_ __ATOMIC_ACQUIRE
#define TANDEM_RELEASE_ __ATOMIC_RELEASE
#define TANDEM_ACQ_REL_ __ATOMIC_ACQ_REL

#define tandem_load_(word, order) __atomic_load_n(word, order)
#define tandem_store_(word, value, order) __atomic_store_n(word, value, order)
#define tandem_fetch_(op, word, value, order) __atomic_fetch_##op(word, value, order)
#define tandem_swap_if_(word, expected, value, order, failure_order)                                                   \
	__atomic_compare_exchange_n(word, expected, value, false, order, failure_order)
#define tandem_keep_order_() __atomic_signal_fence(__ATOMIC_SEQ_CST)

#endif

TANDEM_INLINE_ tandem_uint tandem_min_(tandem_uint a, tandem_uint b)
{
	return a < b ? a : b;
}

/* The distance may lead out of the allocation, as from a shared channel to its file. */
TANDEM_INLINE_ TANDEM_SHARED_ void *tandem_offset_(TANDEM_SHARED_ const void *base, tandem_ulong bytes)
{
	return (TANDEM_SHARED_ void *)((uintptr_t)base + (uintptr_t)bytes);
}

#endif
