/* Litmus tests: two roles act on the locations x and y, which start at 0, and each notes what it read. */
#pragma once

#include "kernels/stress/shared.h"

#define LITMUS_INSTANCES 512
/* The sides meet this often, so as to work on the same instance at about the same time. */
#define LITMUS_INSTANCES_PER_MEETING 8

enum litmus {
	LITMUS_MESSAGE_PASSING,
	LITMUS_STORE_BUFFERING,
	LITMUS_LOAD_BUFFERING,
	LITMUS_COHERENCE,
};

/* The data is a plain word, which a GPU may have cached along with that of an earlier instance. The reader polls a
 * little, so that it often comes just after the flag. */
static inline tandem_uint pass_message(tandem_uint role, GLOBAL tandem_uint *data, GLOBAL atomic_uint *flag)
{
	const tandem_uint polls = 16;
	if (role == 0) {
		*data = 1;
		STORE(flag, 1u, release);
		return 0;
	}
	for (tandem_uint poll = 0; poll < polls; poll++) {
		if (LOAD(flag, acquire))
			return 2 + *data;
	}
	return 0;
}

static inline tandem_uint store_then_load(GLOBAL atomic_uint *own, GLOBAL atomic_uint *other)
{
#if !defined(__OPENCL_C_VERSION__) || __OPENCL_C_VERSION__ == 200 || defined(__opencl_c_atomic_order_seq_cst)
	STORE(own, 1u, seq_cst);
	return LOAD(other, seq_cst);
#else
	return 0; /* the scenario is skipped */
#endif
}

static inline tandem_uint load_then_store(GLOBAL atomic_uint *own, GLOBAL atomic_uint *other)
{
	tandem_uint seen = LOAD(other, acquire);
	STORE(own, 1u, release);
	return seen;
}

/* The reader's two readings are the digits of its result. */
static inline tandem_uint write_or_read_twice(tandem_uint role, GLOBAL atomic_uint *x)
{
	if (role == 0) {
		STORE(x, 1u, relaxed);
		STORE(x, 2u, relaxed);
		return 0;
	}
	tandem_uint first = LOAD(x, relaxed);
	return 10 * first + LOAD(x, relaxed);
}

static inline tandem_uint play_role(enum litmus test, tandem_uint role, GLOBAL atomic_uint *x, GLOBAL atomic_uint *y)
{
	switch (test) {
	case LITMUS_MESSAGE_PASSING:
		return pass_message(role, (GLOBAL tandem_uint *)x, y);
	case LITMUS_STORE_BUFFERING:
		return store_then_load(role ? y : x, role ? x : y);
	case LITMUS_LOAD_BUFFERING:
		return load_then_store(role ? y : x, role ? x : y);
	default:
		return write_or_read_twice(role, x);
	}
}

/* Memory pressure: changes `count` words, each on a cache line of its own, from a place that depends on `seed`. */
#define PRESSURE_WORDS (1u << 19)

static inline void press(GLOBAL volatile tandem_uint *words, tandem_uint seed, tandem_uint count)
{
	const tandem_uint stride = 17 * 16;
	for (tandem_uint i = 0; i < count; i++)
		words[(scramble(seed) + i * stride) % PRESSURE_WORDS] = seed;
}
