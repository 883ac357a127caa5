#include "runtime/agents/cpu/cores.h"

#include <numa.h>
#include <unistd.h>

#include "util/cgroup.h"
#include "util/macros.h"

static cpu_set_t all;
static uint32_t count;

void cores_open(void)
{
	if (sched_getaffinity(getpid(), sizeof(all), &all)) {
		CPU_ZERO(&all);
		for (long core = MIN(sysconf(_SC_NPROCESSORS_ONLN), CPU_SETSIZE); core-- > 0;)
			CPU_SET(core, &all);
	}
	uint64_t limit = cgroup_core_limit();
	count = MIN((uint64_t)MAX(CPU_COUNT(&all), 1), limit);
}

const cpu_set_t *cores_all(void)
{
	return &all;
}

uint32_t cores_count(void)
{
	return count;
}

int cores_nth(uint32_t rank)
{
	for (int core = 0; core < CPU_SETSIZE; core++)
		if (CPU_ISSET(core, &all) && rank-- == 0)
			return core;
	return 0;
}

cpu_set_t cores_near(uint32_t rank)
{
	cpu_set_t near = all;
	if (numa_max_node() < 1 || numa_available() < 0)
		return near;
	int node = numa_node_of_cpu(cores_nth(rank % MAX(CPU_COUNT(&all), 1)));
	for (int core = 0; core < CPU_SETSIZE; core++)
		if (CPU_ISSET(core, &all) && numa_node_of_cpu(core) != node)
			CPU_CLR(core, &near);
	return near;
}

bool cores_move_away(void)
{
	cpu_set_t own;
	if (count == 1 || sched_getaffinity(0, sizeof(own), &own) || CPU_COUNT(&own) == 1)
		return false;
	cpu_set_t others = own;
	CPU_CLR(sched_getcpu(), &others);
	return !sched_setaffinity(0, sizeof(others), &others) && !sched_setaffinity(0, sizeof(own), &own);
}
