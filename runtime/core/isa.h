/* An agent has one ISA, whose handle is the address of the agent's properties. */
#pragma once

#include "runtime/core/agent.h"

static inline hsa_isa_t agent_isa(const struct agent *agent)
{
	return (hsa_isa_t){ (uintptr_t)&agent->properties };
}

#define ISA_MAX_FBARRIERS 32 /* the least that HSA allows */

bool agent_has_fast_f16(const struct agent *agent);
