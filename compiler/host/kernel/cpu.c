#include "compiler/host/kernel/cpu.h"

struct cpu cpu;

void cpu_choose(unsigned x86_64_level)
{
	static const unsigned vector_bytes[] = { [1] = 16, [2] = 16, [3] = 32, [4] = 64 };
	cpu = (struct cpu){ x86_64_level, vector_bytes[x86_64_level] };
}
