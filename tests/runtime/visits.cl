#define LOAD(flag) atomic_load_explicit(flag, memory_order_acquire, memory_scope_all_svm_devices)

enum {
	ARRIVALS,
	AWAITED,
	HOLD,
	DEPTH,
	NUMERATOR,
	QUOTIENT,
	SUM
};

static __attribute__((noinline)) uint recurse(uint depth)
{
	volatile uint frame[1000];
	frame[depth % 1000] = depth;
	return depth ? recurse(depth - 1) + frame[depth % 1000] : 0;
}

/* It is brief, unless its words say otherwise. The sum is in registers while it waits. */
kernel void errand(global uint *words, global uint *target)
{
	global atomic_uint *flags = (global atomic_uint *)words;
	float quotient = as_float(words[NUMERATOR]) / 3;
	uint sum = words[SUM] + recurse(words[DEPTH]);
	atomic_fetch_add_explicit(&flags[ARRIVALS], 1, memory_order_acq_rel, memory_scope_all_svm_devices);
	while (LOAD(&flags[HOLD]) || LOAD(&flags[ARRIVALS]) < words[AWAITED])
		;
	words[QUOTIENT] = as_uint(quotient * (float)(words[DEPTH] + 1));
	*target = sum + 1;
}
