#include "runtime/core/runtime.h"

#include <inttypes.h>

struct runtime runtime;

struct driver *runtime_driver(void)
{
	return runtime_is_open() ? runtime.driver : NULL;
}

hsa_status_t fail_closed(void)
{
	if (runtime_is_forked())
		return fail(HSA_STATUS_ERROR_NOT_INITIALIZED,
		            "this process was forked after hsa_init(), and cannot use HSA: fork first, or exec");
	return fail(HSA_STATUS_ERROR_NOT_INITIALIZED, "hsa_init() has not been called");
}

struct agent *agent_from_handle(hsa_agent_t handle)
{
	if (!runtime_is_open())
		return NULL;
	for (uint32_t i = 0; i < runtime.agent_count; i++)
		if (agent_handle(runtime.agents[i]).handle == handle.handle)
			return runtime.agents[i];
	return NULL;
}

hsa_status_t fail_agent(hsa_agent_t handle)
{
	if (!runtime_is_open())
		return fail_closed();
	return fail(HSA_STATUS_ERROR_INVALID_AGENT, "%#" PRIx64 " is not an agent", handle.handle);
}

hsa_status_t agents_check(const hsa_agent_t *agents, uint32_t count)
{
	if (count && !agents)
		return fail_null("agents");
	for (uint32_t i = 0; i < count; i++)
		if (!agent_from_handle(agents[i]))
			return fail_agent(agents[i]);
	return HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_iterate_agents(hsa_status_t (*callback)(hsa_agent_t agent, void *data), void *data)
{
	if (!runtime_is_open())
		return fail_closed();
	if (!callback)
		return fail_null("callback");
	hsa_status_t status = HSA_STATUS_SUCCESS;
	for (uint32_t i = 0; !status && i < runtime.agent_count; i++)
		status = callback(agent_handle(runtime.agents[i]), data);
	return status;
}
