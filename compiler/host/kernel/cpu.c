#include "compiler/host/kernel/cpu.h"

#include "compiler/shared/host_targets.h"

struct cpu cpu;

void cpu_choose(unsigned x86_64_level)
{
	cpu = (struct cpu){ x86_64_level, vector_bytes_of_level(x86_64_level) };
}
