/* What a container or a service manager allows this process: the tightest limit of its cgroup and of those above it,
 * in cgroup v2 or v1. Each is UINT64_MAX where there is none. */
#pragma once

#include <stdint.h>

/* The CPU time, in cores, rounded up. */
uint64_t cgroup_core_limit(void);

uint64_t cgroup_memory_limit_bytes(void);
