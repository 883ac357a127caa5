/* Each resident kernel counts its turns until the host says stop, and traps in its own way if its input is negative. */
#define ITEMS 32

struct shared {
	atomic_int stop;
	int in[ITEMS], turns[ITEMS], last_words;
};

#define RESIDENT(name, check)                                                                                          \
	kernel void name(global struct shared *shared)                                                                 \
	{                                                                                                              \
		size_t item = get_local_id(0);                                                                         \
		volatile global int *in = &shared->in[item];                                                           \
		do {                                                                                                   \
			check;                                                                                         \
			shared->turns[item]++;                                                                         \
			barrier(CLK_GLOBAL_MEM_FENCE);                                                                 \
		} while (!stopped(shared));                                                                            \
	}

static bool stopped(global struct shared *shared)
{
	return atomic_load_explicit(&shared->stop, memory_order_acquire, memory_scope_all_svm_devices);
}

__attribute__((noreturn)) static void die(global struct shared *shared, int words)
{
	if (words < -100)
		words = -100;
	shared->last_words = words;
	__builtin_trap();
}

__attribute__((noinline, noreturn)) static void die_elsewhere(global struct shared *shared, int words)
{
	die(shared, words);
}

static int checked(global struct shared *shared, int value)
{
	if (value >= 0)
		return value;
	die(shared, value);
}

/* clang-format off */
#define TRAP shared->last_words = *in, __builtin_trap()
RESIDENT(plainly, if (*in < 0) TRAP)
RESIDENT(and_returns, if (*in < 0) { TRAP; return; })
RESIDENT(and_breaks, if (*in < 0) { TRAP; break; })
RESIDENT(and_is_unreachable, if (*in < 0) { TRAP; __builtin_unreachable(); })
RESIDENT(for_either_reason, if (*in > 1000 || *in < 0) { TRAP; return; })
RESIDENT(under_two_branches, if (item % 2) { if (*in < 0) { TRAP; return; } })
RESIDENT(in_a_switch, switch (*in) { case 5: return; case 0: break; default: TRAP; return; })
RESIDENT(in_an_inner_loop, for (int i = 0; i <= (int)item; i++) if (*in * i < -6) { TRAP; return; })
RESIDENT(after_a_loop, if (*in < 0) { while (shared->last_words > *in) shared->last_words--; __builtin_trap(); })
RESIDENT(in_a_function, if (*in < 0) die(shared, *in))
RESIDENT(in_a_real_call, if (*in < 0) die_elsewhere(shared, *in))
RESIDENT(in_a_function_that_returns, shared->turns[item] += checked(shared, *in))
/* clang-format on */

kernel void at_a_shared_label(global struct shared *shared)
{
	size_t item = get_local_id(0);
	volatile global int *in = &shared->in[item];
	for (int i = 0; i < *in; i++)
		if (*in > 1000)
			goto fail;
	do {
		if (*in < 0)
			goto fail;
		shared->turns[item]++;
	} while (!stopped(shared));
	return;
fail:
	TRAP;
}

kernel void before_the_loop(global struct shared *shared)
{
	size_t item = get_local_id(0);
	volatile global int *in = &shared->in[item];
	if (*in >= 0) {
		do
			shared->turns[item]++;
		while (!stopped(shared));
		return;
	}
	TRAP;
}

static void serve(global struct shared *shared)
{
	while (!stopped(shared))
		shared->turns[get_local_id(0)] = 1;
}

/* The work-items leave the first loop at different times, and must all come to the second. */
kernel void only_after_serving(global struct shared *shared)
{
	for (size_t i = 0; i < get_local_id(0); i++)
		((volatile global int *)shared->in)[get_local_id(0)]++;
	serve(shared);
	__builtin_trap();
}

kernel void all_trap(global struct shared *shared)
{
	__builtin_trap();
}

kernel void leave_a_mark(global struct shared *shared)
{
	shared->last_words = 1;
}

#ifdef __GFX11__
/* LLVM 19 ends kernels like this. */
kernel void store_astray_and_release_registers(global struct shared *shared)
{
	__asm__ volatile("global_store_b32 %0, %1, off\n s_nop 0\n s_sendmsg sendmsg(MSG_DEALLOC_VGPRS)\n s_endpgm"
	                 :
	                 : "v"(0xdead000000000000ul), "v"(0));
}
#endif
