/* The names of the targets for the CPU device: one for each x86-64 level, and one for that of the running CPU. */
#pragma once

#include <string.h>

#define HOST_TARGET "host"
#define HIGHEST_X86_64_LEVEL 4

/* `level` counts from 1. */
static inline const char *host_target_of_level(unsigned level)
{
	static const char *const names[HIGHEST_X86_64_LEVEL] = { "x86-64", "x86-64-v2", "x86-64-v3", "x86-64-v4" };
	return names[level - 1];
}

/* Of the widest register. */
static inline unsigned vector_bytes_of_level(unsigned level)
{
	static const unsigned bytes[HIGHEST_X86_64_LEVEL] = { 16, 16, 32, 64 };
	return bytes[level - 1];
}

/* 0 unless `target` names a level. */
static inline unsigned level_of_host_target(const char *target)
{
	for (unsigned level = 1; level <= HIGHEST_X86_64_LEVEL; level++)
		if (!strcmp(target, host_target_of_level(level)))
			return level;
	return 0;
}
