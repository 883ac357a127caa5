/* The processors that the code is for. The process compiles for just one level. */
#pragma once

extern struct cpu {
	unsigned x86_64_level;
	unsigned vector_bytes; /* of a register */
} cpu;

void cpu_choose(unsigned x86_64_level);
