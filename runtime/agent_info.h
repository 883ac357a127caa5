#pragma once

#include "runtime/core/agent.h"

/* hsa_agent_get_info() for a handle that is known to be good, in a runtime that need not be open. */
hsa_status_t agent_get_info(hsa_agent_t handle, hsa_agent_info_t attribute, void *value);
