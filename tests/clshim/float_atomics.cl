#pragma OPENCL EXTENSION cl_khr_fp16 : enable

#define RELAXED memory_order_relaxed
#define SYSTEM memory_scope_all_svm_devices

#define DEFINE_KERNELS(T)                                                                                              \
	/* A round has an operation of each kind, and changes nothing in all. */                                       \
	kernel void contend_##T(global atomic_##T *sum, global atomic_int *stop, global atomic_int *rounds)            \
	{                                                                                                              \
		while (!atomic_load_explicit(stop, RELAXED, SYSTEM)) {                                                 \
			atomic_fetch_add_explicit(sum, (T)3, RELAXED, SYSTEM);                                         \
			atomic_fetch_min_explicit(sum, (T)1000, memory_order_acquire, SYSTEM);                         \
			atomic_fetch_sub_explicit(sum, (T)2, memory_order_release, SYSTEM);                            \
			atomic_fetch_max_explicit(sum, (T) - 1000, memory_order_acq_rel, SYSTEM);                      \
			atomic_fetch_sub_explicit(sum, (T)1, memory_order_seq_cst, SYSTEM);                            \
			atomic_fetch_add_explicit(rounds, 1, RELAXED, SYSTEM);                                         \
		}                                                                                                      \
	}                                                                                                              \
	/* Each work-item gets its own ticket from a sum in local memory, and marks it. */                             \
	kernel void gather_##T(global double *out, global atomic_##T *shared, global int *marks)                       \
	{                                                                                                              \
		local atomic_##T in_group[3];                                                                          \
		size_t id = get_local_id(0);                                                                           \
		if (id < 3)                                                                                            \
			atomic_store(&in_group[id], (T)(id == 0 ? 0 : NAN));                                           \
		barrier(CLK_LOCAL_MEM_FENCE);                                                                          \
		atomic_inc(&marks[(int)(atomic_fetch_add(&in_group[0], (T)0.5) * 2)]);                                 \
		atomic_fetch_min(&in_group[1], (T)(id % 7 ? 20.0f - id : NAN));                                        \
		atomic_fetch_max_explicit(&in_group[2], (T)(id % 7 ? id - 200.0f : NAN), RELAXED,                      \
		                          memory_scope_work_group);                                                    \
		atomic_fetch_sub(&shared[id % 2], (T)(id % 2 + 1));                                                    \
		barrier(CLK_LOCAL_MEM_FENCE);                                                                          \
		if (id < 3 && get_group_id(0) == 0)                                                                    \
			out[id] = atomic_exchange(&in_group[id], (T)0);                                                \
	}                                                                                                              \
	kernel void read_##T(global double *out, global atomic_##T *shared)                                            \
	{                                                                                                              \
		out[3 + get_global_id(0)] = atomic_load(&shared[get_global_id(0)]);                                    \
	}

DEFINE_KERNELS(half)
DEFINE_KERNELS(float)
DEFINE_KERNELS(double)
