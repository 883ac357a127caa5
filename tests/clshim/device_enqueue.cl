#define NOW CLK_ENQUEUE_FLAGS_NO_WAIT
#define ONE ndrange_1D(1)

static void add(global int *place, int amount)
{
	atomic_fetch_add((global atomic_int *)place, amount);
}

struct odd {
	char letters[131];
	double8 wide;
};

/* Each work-item writes its ids and what it was given. */
kernel void capture(global int *out, queue_t queue, int flags)
{
	struct odd odd = { .wide = 0.5 };
	for (int i = 0; i < 131; i++)
		odd.letters[i] = i - flags;
	char last = 7;
	size_t offset[] = { 10, 20 }, size[] = { 5, 3 }, group_size[] = { 2, 3 };
	out[15] = enqueue_kernel(
	        queue, flags, ndrange_2D(offset, size, group_size),
	        ^(local void *first, local void *second) {
		  local int *ids = first;
		  local long *sizes = second;
		  size_t mine = get_local_linear_id(), other = get_local_size(0) * get_local_size(1) - 1 - mine;
		  ids[other] = get_global_id(0) * 100 + get_global_id(1);
		  sizes[other] = get_local_size(0);
		  barrier(CLK_LOCAL_MEM_FENCE);
		  out[get_global_linear_id()] =
		          ids[other] * 1000 + sizes[mine] * 200 + odd.letters[130] + last * 2 * odd.wide.s7;
	        },
	        24u, 48u);
}

static void descend(global int *out, int depth, int width)
{
	add(out, 1);
	for (int i = 0; depth && i < width; i++)
		if (enqueue_kernel(get_default_queue(), NOW, ONE, ^{
		      descend(out, depth - 1, width);
		    }))
			add(out + 1, 1);
}

kernel void tree(global int *out, int depth, int width)
{
	descend(out, depth, width);
}

/* The last block comes after the whole tree below the first, by way of a marker and a user event that a child sets. */
kernel void order(global int *out)
{
	queue_t queue = get_default_queue();
	clk_event_t events[2], marked;
	clk_event_t user = events[0] = create_user_event();
	enqueue_kernel(queue, NOW, ONE, 0, NULL, &events[1], ^{
	  descend(out, 3, 2);
	});
	enqueue_marker(queue, 2, events, &marked);
	enqueue_kernel(queue, NOW, ONE, 1, &marked, NULL, ^{
	  out[2] = out[0] + out[3];
	});
	enqueue_kernel(queue, NOW, ONE, 1, &events[1], NULL, ^{
	  out[3] = 100;
	  set_user_event_status(user, CL_COMPLETE);
	  release_event(user);
	});
	release_event(events[1]);
	release_event(marked);
}

kernel void cancel(global int *out)
{
	clk_event_t user = create_user_event();
	enqueue_kernel(get_default_queue(), NOW, ONE, 1, &user, NULL, ^{
	  out[0] = 1;
	});
	enqueue_kernel(get_default_queue(), NOW, ONE, ^{
	  out[1] = 1;
	});
	set_user_event_status(user, -1);
}

kernel void forget(global int *out)
{
	clk_event_t user = create_user_event();
	enqueue_kernel(get_default_queue(), NOW, ONE, 1, &user, NULL, ^{
	  out[0] = 1;
	});
}

kernel void fault(global int *out, queue_t queue)
{
	clk_event_t event;
	enqueue_kernel(queue, NOW, ONE, 0, NULL, &event, ^{
	  enqueue_kernel(queue, NOW, ONE, ^{
	    out[0] = 1;
	  });
	  tandem_fail("as planned");
	});
	enqueue_kernel(queue, NOW, ONE, 1, &event, NULL, ^{
	  out[0] = 1;
	});
}

kernel void fill(global int *out, queue_t queue)
{
	int status = enqueue_kernel(queue, NOW, ONE, ^{
	  add(out, 1);
	});
	if (status != CLK_SUCCESS) {
		add(out + 1, 1);
		atomic_store((global atomic_int *)out + 2, status);
	}
}

/* It releases none of them. */
kernel void hoard(global int *out)
{
	while (is_valid_event(create_user_event()))
		out[0]++;
	clk_event_t event;
	out[1] = enqueue_kernel(get_default_queue(), NOW, ONE, 0, NULL, &event, ^{
	  out[2] = 1;
	});
}

kernel void refusals(global int *out, int local_memory_bytes)
{
	queue_t queue = get_default_queue();
	void (^block)(void) = ^{
	  out[0] = 1;
	};
	void (^with_local)(local void *) = ^(local void *bytes) {
	  out[0] = 1;
	};
	clk_event_t gone = create_user_event();
	release_event(gone);
	out[1] = enqueue_kernel(CLK_NULL_QUEUE, NOW, ONE, block);
	out[2] = enqueue_kernel(queue, NOW, ndrange_1D(8192, get_kernel_work_group_size(block) + 1), block);
	out[3] = enqueue_kernel(queue, NOW, ONE, 1, &gone, NULL, block);
	out[4] = enqueue_kernel(queue, NOW, ONE, with_local, 0u);
	out[5] = enqueue_kernel(queue, NOW, ONE, with_local, local_memory_bytes + 1u);
	out[6] = enqueue_marker(queue, 0, NULL, &gone);
	out[7] = enqueue_kernel(queue, NOW, ndrange_1D(0), block);
	out[8] = get_kernel_work_group_size(block);
	out[9] = get_kernel_preferred_work_group_size_multiple(block);
	out[10] = queue == CLK_NULL_QUEUE;
}

kernel void sub_groups(global int *out)
{
	size_t size[] = { 14, 11 }, group_size[] = { 7, 11 };
	ndrange_t range = ndrange_2D(size, group_size);
	void (^block)(void) = ^{
	  if (get_global_linear_id() == 0)
		  vstore2((int2)(get_max_sub_group_size(), get_num_sub_groups()), 1, out);
	};
	out[0] = get_kernel_max_sub_group_size_for_ndrange(range, block);
	out[1] = get_kernel_sub_group_count_for_ndrange(range, block);
	enqueue_kernel(get_default_queue(), NOW, range, block);
}

/* One event is asked before it is complete, and one after. */
kernel void profile(global ulong *out)
{
	queue_t queue = get_default_queue();
	clk_event_t events[2];
	for (int i = 0; i < 2; i++)
		enqueue_kernel(queue, NOW, ONE, 0, NULL, &events[i], ^{
		  descend((global int *)&out[5], 2, 1);
		});
	capture_event_profiling_info(events[0], CLK_PROFILING_COMMAND_EXEC_TIME, out);
	clk_event_t late = events[1];
	enqueue_kernel(queue, NOW, ONE, 2, events, NULL, ^{
	  capture_event_profiling_info(late, CLK_PROFILING_COMMAND_EXEC_TIME, out + 2);
	  out[4] = out[1];
	});
}

kernel void linger(global atomic_int *gate)
{
	enqueue_kernel(get_default_queue(), NOW, ONE, ^{
	  atomic_store_explicit(gate + 1, 1, memory_order_relaxed, memory_scope_all_svm_devices);
	  while (!atomic_load_explicit(gate, memory_order_relaxed, memory_scope_all_svm_devices))
		  tandem_sleep(1000);
	});
}
