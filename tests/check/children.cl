/* Mistakes of kernels that enqueue kernels. Each gets a buffer of ITEMS zeros, and runs as two groups of 64. */

#define NO_WAIT CLK_ENQUEUE_FLAGS_NO_WAIT
#define WAIT_GROUP CLK_ENQUEUE_FLAGS_WAIT_WORK_GROUP
#define WAIT_KERNEL CLK_ENQUEUE_FLAGS_WAIT_KERNEL
#define ONE ndrange_1D(1)

kernel void child_before_its_group(global int *p)
{
	p[ID] = 1; /* [child_before_its_group] */
	if (ID == 0)
		enqueue_kernel(get_default_queue(), PICK(NO_WAIT, WAIT_GROUP), ONE, ^{
		  p[0] = p[63]; /* [child_before_its_group] */
		});
}

kernel void child_before_its_parent(global int *p)
{
	p[ID] = 1; /* [child_before_its_parent] */
	if (ID == 0)
		enqueue_kernel(get_default_queue(), PICK(WAIT_GROUP, WAIT_KERNEL), ndrange_1D(64, 64, 8), ^{
		  p[ID]++; /* [child_before_its_parent] */
		});
}

/* The correction waits for a grandchild too, by way of a marker. */
kernel void siblings_without_event(global int *p)
{
	if (ID)
		return;
	queue_t queue = get_default_queue();
	clk_event_t first, marked;
	p[0] = 1;
	enqueue_kernel(queue, NO_WAIT, ONE, 0, NULL, &first, ^{
	  enqueue_kernel(queue, NO_WAIT, ONE, ^{
	    p[0]++; /* [siblings_without_event] */
	  });
	});
	capture_event_profiling_info(first, CLK_PROFILING_COMMAND_EXEC_TIME, p + 8);
	enqueue_marker(queue, 1, &first, &marked);
	enqueue_kernel(queue, NO_WAIT, ONE, PICK(0, 1), PICK((clk_event_t *)NULL, &marked), NULL, ^{
	  p[0]++; /* [siblings_without_event] */
	});
}

kernel void user_event_too_early(global int *p)
{
	if (ID)
		return;
	clk_event_t ready = create_user_event();
	enqueue_kernel(get_default_queue(), NO_WAIT, ONE, 1, &ready, NULL, ^{
	  p[1] = p[0]; /* [user_event_too_early] */
	});
	if (WRONG)
		set_user_event_status(ready, CL_COMPLETE);
	p[0] = 1; /* [user_event_too_early] */
	set_user_event_status(ready, CL_COMPLETE);
}

kernel void child_beyond_local(global int *p)
{
	void (^block)(local void *) = ^(local void *room) {
	  ((local int *)room)[LOCAL_ID] = 1; /* [child_beyond_local] */
	};
	if (ID == 0)
		enqueue_kernel(get_default_queue(), NO_WAIT, ndrange_1D(8, 8), block, PICK(8u, 32u));
}

kernel void child_with_local_pointer(global int *p)
{
	local int shared[64];
	int *place = PICK(shared, p);
	void (^block)(void) = ^{
	  *place = 1;
	};
	if (ID == 0)
		enqueue_kernel(get_default_queue(), NO_WAIT, ONE, block); /* [child_with_local_pointer] */
}

kernel void parent_awaits_child(global int *p)
{
	if (ID)
		return;
	enqueue_kernel(get_default_queue(), NO_WAIT, ONE, ^{
	  atomic_store(FLAG(p, 0), 1);
	});
	if (WRONG)
		AWAIT(FLAG(p, 0), ACQUIRE, DEVICE); /* [parent_awaits_child] */
}
