/* An agent has one ISA, whose handle is the address of the agent's properties. */
#pragma once

#include "runtime/agents/agent.h"

static inline hsa_isa_t agent_isa(const struct agent *agent)
{
	return (hsa_isa_t){ (uintptr_t)&agent->properties };
}
