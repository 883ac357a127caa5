/* The CPU agent: host threads that run the same AQL rings as a GPU.
 *
 * Each queue has a thread of its own, its processor, so the operating system sees to it that no queue starves another.
 * The processor runs a dispatch itself, and helpers join it only when the work is worth their coming (crew.h). */
#pragma once

#include "runtime/core/agent.h"

struct agent *cpu_agent_open(void);
void cpu_agent_close(void); /* once its queues are gone */
