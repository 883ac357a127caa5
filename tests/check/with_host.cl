/* The kernels that a host talks to. Word 0 of `p` is a flag. */

kernel void take(global int *p, global int *data)
{
	AWAIT(FLAG(p, 0), ACQUIRE, SYSTEM);
	p[2] = data[1]; /* [host_without_release] [host_flag_before_data] [data_in_coarse_memory] [data_without_atomics]
	                 */
}

kernel void give(global int *p)
{
	p[1] = 42; /* [host_without_acquire] [thread_not_joined] [host_fence_missing] [cxx_without_acquire] */
	atomic_store_explicit(FLAG(p, 0), 1, RELEASE, SYSTEM); /* [host_volatile_flag] [flag_without_atomics] */
}

kernel void kernel_without_acquire(global int *p, global int *data)
{
	AWAIT(FLAG(p, 0), PICK(RELAXED, ACQUIRE), SYSTEM); /* [kernel_without_acquire] */
	p[2] = data[1];                                    /* [kernel_without_acquire] */
}

kernel void kernel_without_release(global int *p)
{
	p[1] = 42;
	atomic_store_explicit(FLAG(p, 0), 1, PICK(RELAXED, RELEASE), SYSTEM); /* [kernel_without_release] */
}

kernel void kernel_with_device_scope(global int *p)
{
	p[1] = 42;
	atomic_store_explicit(FLAG(p, 0), 1, RELEASE, PICK(DEVICE, SYSTEM)); /* [kernel_with_device_scope] */
}

kernel void kernel_flag_before_data(global int *p)
{
	PICK(, p[1] = 42);
	atomic_store_explicit(FLAG(p, 0), 1, RELEASE, SYSTEM);
	PICK(p[1] = 42, ); /* [kernel_flag_before_data] */
}

kernel void kernel_plain_flag(global int *p, global int *data)
{
	while (!PICK(p[0], atomic_load_explicit(FLAG(p, 0), ACQUIRE, SYSTEM))) /* [kernel_plain_flag] */
		;
	p[2] = data[1];
}

/* Word 0 counts what the host has written, and word 1 what the kernel has read. */
kernel void ring_slot_reused(global int *p)
{
	int sum = 0;
	for (int i = 0; i < 20; i++) {
		while (atomic_load_explicit(FLAG(p, 0), ACQUIRE, SYSTEM) == i)
			;
		sum += p[4 + i % 4]; /* [ring_slot_reused] */
		atomic_store_explicit(FLAG(p, 1), i + 1, PICK(RELAXED, RELEASE), SYSTEM);
	}
	p[2] = sum;
}

kernel void handshake_with_host(global int *p)
{
	atomic_store_explicit(FLAG(p, 1), 1, PICK(RELEASE, memory_order_seq_cst), SYSTEM);
	p[2] = atomic_load_explicit(FLAG(p, 0), memory_order_seq_cst, SYSTEM); /* [handshake_with_host] */
}

/* Only the host knows that the first has ended when it lets the second go on. */
kernel void relay_from(global int *p)
{
	p[1] = 42; /* [relay_by_host] */
	atomic_store_explicit(FLAG(p, 3), 1, PICK(RELAXED, RELEASE), SYSTEM);
}

kernel void increment(global int *p)
{
	p[ID]++; /* [queues_unordered] [out_of_order] [result_too_early] [kernel_on_mapped] [freed_in_use] */
}

kernel void twice(global int *p)
{
	p[ID] *= 2; /* [used_after_free] [beyond_sub_buffer] [unwritten_buffer] [beyond_heap] [stored_binary] */
}

kernel void unlock_without_release(global int *p)
{
	for (int i = 0; i < 20; i++) {
		while (atomic_exchange_explicit(FLAG(p, 0), 1, ACQUIRE, SYSTEM))
			;
		p[1]++; /* [unlock_without_release] */
		atomic_store_explicit(FLAG(p, 0), 0, RELEASE, SYSTEM);
	}
}

kernel void heartbeat(global int *p)
{
	do
		atomic_fetch_add_explicit(FLAG(p, 3), 1, RELAXED, SYSTEM);
	while (!atomic_load_explicit(FLAG(p, 0), RELAXED, PICK(DEVICE, SYSTEM))); /* [heartbeat] */
}

kernel void paint(write_only image2d_t image)
{
	write_imagef(image, (int2)(ID % 8, ID / 8), 1.0f); /* [image_unordered] [image_mapped] [beyond_image] */
}

struct node {
	global struct node *next;
};

kernel void unwritten_pointer(global struct node *node)
{
	for (int i = 0; i < PICK(3, 2); i++)
		node = node->next; /* [unwritten_pointer] */
}
