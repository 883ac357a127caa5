/* cl_amd_c11_atomics: the atomics of OpenCL C 2.0 for earlier versions, with C11's operators too.
 * Only a program that enables the extension gets this header. Whatever scope it names, it gets that of the system. */
#pragma clang system_header

#if __OPENCL_C_VERSION__ < 200

typedef volatile int atomic_int;
typedef volatile uint atomic_uint;
typedef volatile long atomic_long;
typedef volatile ulong atomic_ulong;
typedef volatile float atomic_float;
typedef volatile double atomic_double;
typedef volatile intptr_t atomic_intptr_t;
typedef volatile uintptr_t atomic_uintptr_t;
typedef volatile size_t atomic_size_t;
typedef volatile ptrdiff_t atomic_ptrdiff_t;
typedef volatile int atomic_flag;

typedef enum memory_order {
	memory_order_relaxed = __ATOMIC_RELAXED,
	memory_order_acquire = __ATOMIC_ACQUIRE,
	memory_order_release = __ATOMIC_RELEASE,
	memory_order_acq_rel = __ATOMIC_ACQ_REL,
	memory_order_seq_cst = __ATOMIC_SEQ_CST,
} memory_order;

typedef enum memory_scope {
	memory_scope_work_item,
	memory_scope_work_group,
	memory_scope_device,
	memory_scope_all_svm_devices,
	memory_scope_all_devices = memory_scope_all_svm_devices,
} memory_scope;

#define ATOMIC_VAR_INIT(value) (value)
#define ATOMIC_FLAG_INIT 0

#define atomic_init(object, value) ((void)(*(object) = (value)))
#define atomic_work_item_fence(flags, order, scope) __atomic_thread_fence(order)

/* OpenCL C has `static` only since 1.2. */
#define __C11_FUNCTION __attribute__((overloadable, internal_linkage))

/* Clang's own operations move integers only, so the value goes by way of its bits. */
#define __DEFINE_MOVES(space, type, bits)                                                                              \
	__C11_FUNCTION type __c11_load(const volatile space type *__object, int __order)                               \
	{                                                                                                              \
		return as_##type(__atomic_load_n((const volatile space bits *)__object, __order));                     \
	}                                                                                                              \
	__C11_FUNCTION void __c11_store(volatile space type *__object, type __value, int __order)                      \
	{                                                                                                              \
		__atomic_store_n((volatile space bits *)__object, as_##bits(__value), __order);                        \
	}                                                                                                              \
	__C11_FUNCTION type __c11_exchange(volatile space type *__object, type __value, int __order)                   \
	{                                                                                                              \
		return as_##type(__atomic_exchange_n((volatile space bits *)__object, as_##bits(__value), __order));   \
	}                                                                                                              \
	__DEFINE_COMPARE_EXCHANGE(space, __private, type, bits)                                                        \
	__DEFINE_COMPARE_EXCHANGE(space, __local, type, bits)                                                          \
	__DEFINE_COMPARE_EXCHANGE(space, __global, type, bits)

#define __DEFINE_COMPARE_EXCHANGE(space, expected_space, type, bits)                                                   \
	__C11_FUNCTION bool __c11_compare_exchange(volatile space type *__object, expected_space type *__expected,     \
	                                           type __value, int __success, int __failure)                         \
	{                                                                                                              \
		bits __seen = as_##bits(*__expected);                                                                  \
		if (__atomic_compare_exchange_n((volatile space bits *)__object, &__seen, as_##bits(__value), false,   \
		                                __success, __failure))                                                 \
			return true;                                                                                   \
		*__expected = as_##type(__seen);                                                                       \
		return false;                                                                                          \
	}

#define __DEFINE_FOR_EACH_TYPE(space)                                                                                  \
	__DEFINE_MOVES(space, int, uint)                                                                               \
	__DEFINE_MOVES(space, uint, uint)                                                                              \
	__DEFINE_MOVES(space, float, uint)                                                                             \
	__DEFINE_MOVES(space, long, ulong)                                                                             \
	__DEFINE_MOVES(space, ulong, ulong)                                                                            \
	__DEFINE_MOVES(space, double, ulong)

__DEFINE_FOR_EACH_TYPE(__global)
__DEFINE_FOR_EACH_TYPE(__local)

#define atomic_load_explicit(object, order, ...) __c11_load(object, order)
#define atomic_store_explicit(object, value, order, ...) __c11_store(object, value, order)
#define atomic_exchange_explicit(object, value, order, ...) __c11_exchange(object, value, order)
#define atomic_compare_exchange_strong_explicit(object, expected, value, success, failure, ...)                        \
	__c11_compare_exchange(object, expected, value, success, failure)
#define atomic_compare_exchange_weak_explicit atomic_compare_exchange_strong_explicit
#define atomic_fetch_add_explicit(object, value, order, ...) __atomic_fetch_add(object, value, order)
#define atomic_fetch_sub_explicit(object, value, order, ...) __atomic_fetch_sub(object, value, order)
#define atomic_fetch_and_explicit(object, value, order, ...) __atomic_fetch_and(object, value, order)
#define atomic_fetch_or_explicit(object, value, order, ...) __atomic_fetch_or(object, value, order)
#define atomic_fetch_xor_explicit(object, value, order, ...) __atomic_fetch_xor(object, value, order)
#define atomic_fetch_min_explicit(object, value, order, ...) __atomic_fetch_min(object, value, order)
#define atomic_fetch_max_explicit(object, value, order, ...) __atomic_fetch_max(object, value, order)
#define atomic_flag_test_and_set_explicit(object, order, ...) (__atomic_exchange_n(object, 1, order) != 0)
#define atomic_flag_clear_explicit(object, order, ...) __atomic_store_n(object, 0, order)

#define atomic_load(object) atomic_load_explicit(object, memory_order_seq_cst)
#define atomic_store(object, value) atomic_store_explicit(object, value, memory_order_seq_cst)
#define atomic_exchange(object, value) atomic_exchange_explicit(object, value, memory_order_seq_cst)
#define atomic_compare_exchange_strong(object, expected, value)                                                        \
	atomic_compare_exchange_strong_explicit(object, expected, value, memory_order_seq_cst, memory_order_seq_cst)
#define atomic_compare_exchange_weak atomic_compare_exchange_strong
#define atomic_fetch_add(object, value) atomic_fetch_add_explicit(object, value, memory_order_seq_cst)
#define atomic_fetch_sub(object, value) atomic_fetch_sub_explicit(object, value, memory_order_seq_cst)
#define atomic_fetch_and(object, value) atomic_fetch_and_explicit(object, value, memory_order_seq_cst)
#define atomic_fetch_or(object, value) atomic_fetch_or_explicit(object, value, memory_order_seq_cst)
#define atomic_fetch_xor(object, value) atomic_fetch_xor_explicit(object, value, memory_order_seq_cst)
#define atomic_fetch_min(object, value) atomic_fetch_min_explicit(object, value, memory_order_seq_cst)
#define atomic_fetch_max(object, value) atomic_fetch_max_explicit(object, value, memory_order_seq_cst)
#define atomic_flag_test_and_set(object) atomic_flag_test_and_set_explicit(object, memory_order_seq_cst)
#define atomic_flag_clear(object) atomic_flag_clear_explicit(object, memory_order_seq_cst)

#endif
