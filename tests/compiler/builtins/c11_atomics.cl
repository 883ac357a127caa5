/* OpenCL C 1.2, built with no options. */
#pragma OPENCL EXTENSION cl_amd_c11_atomics : enable
#define NULL 0

/* p[1] says that the kernel runs. p[2] is what the host wrote before it set the flag. */
#define DEFINE_WAIT(name, step)                                                                                        \
	kernel void name(global volatile atomic_int *p)                                                                \
	{                                                                                                              \
		uint counter = 1;                                                                                      \
		p[1] = 1;                                                                                              \
		while (p[0] == 0) {                                                                                    \
			step;                                                                                          \
		}                                                                                                      \
		p[0] = counter;                                                                                        \
		p[3] = ((global int *)p)[2];                                                                           \
	}

DEFINE_WAIT(count, counter++)
DEFINE_WAIT(count_to_ten, counter = (counter + 1) % 10)
DEFINE_WAIT(triple, counter *= 3)
DEFINE_WAIT(count_with_fence, counter++; mem_fence(CLK_GLOBAL_MEM_FENCE))
DEFINE_WAIT(count_to_ten_with_fence, counter = (counter + 1) % 10; mem_fence(CLK_GLOBAL_MEM_FENCE))
DEFINE_WAIT(triple_with_fence, counter *= 3; mem_fence(CLK_GLOBAL_MEM_FENCE))

struct contest {
	atomic_int started, rounds;
	atomic_int added, swapped, locked_count;
	atomic_flag lock;
	atomic_ulong subtracted;
};

kernel void contend(global struct contest *contest)
{
	contest->started = 1;
	for (int i = atomic_load(&contest->rounds); i > 0; i--) {
		atomic_fetch_add(&contest->added, 1);
		atomic_fetch_sub_explicit(&contest->subtracted, 1, memory_order_relaxed, memory_scope_device);
		int seen = atomic_load_explicit(&contest->swapped, memory_order_acquire, memory_scope_all_svm_devices);
		while (!atomic_compare_exchange_weak(&contest->swapped, &seen, seen + 1))
			;
		while (atomic_flag_test_and_set_explicit(&contest->lock, memory_order_acquire))
			;
		contest->locked_count = contest->locked_count + 1;
		atomic_flag_clear_explicit(&contest->lock, memory_order_release);
	}
}

kernel void return_old_values(global long *out)
{
	local atomic_int number;
	local atomic_uint bits;
	local atomic_double real;
	atomic_init(&number, -5);
	atomic_init(&bits, 0xc);
	atomic_store(&real, 1.5);
	atomic_work_item_fence(CLK_LOCAL_MEM_FENCE, memory_order_acq_rel, memory_scope_work_group);
	*out++ = atomic_fetch_max(&number, 3);
	*out++ = atomic_fetch_min(&number, -7);
	*out++ = atomic_exchange(&number, 0);
	*out++ = atomic_fetch_or(&bits, 0x3);
	*out++ = atomic_fetch_and(&bits, 0x6);
	*out++ = atomic_fetch_xor(&bits, 0x5);
	*out++ = atomic_fetch_max(&bits, UINT_MAX);
	*out++ = atomic_inc(&bits);
	double expected = 0;
	*out++ = atomic_compare_exchange_strong(&real, &expected, 9);
	*out++ = 2 * expected;
}
