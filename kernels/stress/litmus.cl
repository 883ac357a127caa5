#include "kernels/stress/litmus.h"

/* The first work-group plays the role. The others press on memory. Instance i has xs[i * stride] and ys[i * stride]. */
kernel void litmus(global atomic_uint *go, global atomic_uint *arrived, global atomic_uint *xs, global atomic_uint *ys,
                   global uint *results, global uint *pressure_words, uint4 settings)
{
	uint test = settings.s0, role = settings.s1, stride = settings.s2, pressure = settings.s3;
	if (get_group_id(0)) {
		press(pressure_words, get_group_id(0), pressure * LITMUS_INSTANCES);
		return;
	}
	for (uint i = 0; i < LITMUS_INSTANCES; i++) {
		if (i % LITMUS_INSTANCES_PER_MEETING == 0) {
			STORE(arrived, i + 1, relaxed);
			while (LOAD(go, relaxed) <= i)
				continue;
		}
		press(pressure_words, i, pressure);
		results[i] = play_role(test, role, &xs[i * stride], &ys[i * stride]);
	}
}
