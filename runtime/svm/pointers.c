/* Questions about a pointer, and requests for access to it. Every agent has access from the start. */
#include <string.h>

#include "runtime/core/runtime.h"
#include "runtime/svm/address_map.h"

static hsa_status_t fail_unknown(const void *address)
{
	return fail(HSA_STATUS_ERROR_INVALID_ARGUMENT, "%p is neither allocated by the runtime nor locked", address);
}

static hsa_status_t list_agents(uint32_t count, void *(*allocate)(size_t), uint32_t *out_count, hsa_agent_t **agents)
{
	*out_count = count;
	*agents = count ? allocate(count * sizeof(**agents)) : NULL;
	if (count && !*agents)
		return fail_no_memory("the list of agents");
	for (uint32_t i = 0; i < count; i++)
		(*agents)[i] = agent_handle(runtime.agents[i]);
	return HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_amd_pointer_info(const void *address, hsa_amd_pointer_info_t *info, void *(*allocate)(size_t),
                                  uint32_t *agent_count, hsa_agent_t **agents)
{
	if (!runtime_is_open())
		return fail_closed();
	if (!address || !info)
		return fail_null(address ? "info" : "ptr");
	if (!info->size)
		return fail(HSA_STATUS_ERROR_INVALID_ARGUMENT, "the caller must set info->size");

	struct memory_range range = address_describe(address);
	const hsa_amd_pointer_info_t full = {
		.size = MIN(info->size, sizeof(full)),
		.type = range.type,
		.agentBaseAddress = range.device,
		.hostBaseAddress = range.host,
		.sizeInBytes = range.bytes,
		.userData = range.user_data,
		.agentOwner = agent_handle(range.pool ? range.pool->owner : NULL),
		.global_flags = range.pool ? pool_flags(range.pool) : 0,
	};
	memcpy(info, &full, full.size);
	if (allocate && agent_count && agents)
		return list_agents(range.pool ? runtime.agent_count : 0, allocate, agent_count, agents);
	return HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_amd_pointer_info_set_userdata(const void *address, void *user_data)
{
	if (!runtime_is_open())
		return fail_closed();
	return address_set_user_data(address, user_data) ? HSA_STATUS_SUCCESS : fail_unknown(address);
}

hsa_status_t hsa_amd_agents_allow_access(uint32_t count, const hsa_agent_t *agents, const uint32_t *flags,
                                         const void *address)
{
	if (!runtime_is_open())
		return fail_closed();
	if (!count || flags)
		return fail(HSA_STATUS_ERROR_INVALID_ARGUMENT, "access is for at least one agent, and takes no flags");
	hsa_status_t status = agents_check(agents, count);
	if (status)
		return status;
	return address_describe(address).type ? HSA_STATUS_SUCCESS : fail_unknown(address);
}

hsa_status_t hsa_memory_assign_agent(void *address, hsa_agent_t agent, hsa_access_permission_t access)
{
	if (!agent_from_handle(agent))
		return fail_agent(agent);
	if (access < HSA_ACCESS_PERMISSION_RO || access > HSA_ACCESS_PERMISSION_RW)
		return fail(HSA_STATUS_ERROR_INVALID_ARGUMENT, "%d is not a permission", access);
	return address ? HSA_STATUS_SUCCESS : fail_null("ptr");
}

/* HSA makes registering a hint of use to come. It gives no agent access that it lacks: locking does. */
hsa_status_t hsa_memory_register(void *address, size_t bytes)
{
	if (!runtime_is_open())
		return fail_closed();
	if (address && !bytes)
		return fail(HSA_STATUS_ERROR_INVALID_ARGUMENT, "a registered range cannot be empty");
	return HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_memory_deregister(void *address, size_t bytes)
{
	(void)address, (void)bytes;
	return runtime_is_open() ? HSA_STATUS_SUCCESS : fail_closed();
}
