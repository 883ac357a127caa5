#pragma once

/* This CPU runs code for x86-64-v<level>: from 1 to 4. */
static inline unsigned x86_64_level(void)
{
	if (__builtin_cpu_supports("x86-64-v4"))
		return 4;
	if (__builtin_cpu_supports("x86-64-v3"))
		return 3;
	return __builtin_cpu_supports("x86-64-v2") ? 2 : 1;
}
