/* The attributes of agents and of their caches. */
#include "runtime/agent_info.h"

#include <inttypes.h>
#include <stdio.h>
#include <tandem/hsa_ext.h>

#include "runtime/core/isa.h"
#include "runtime/core/query.h"
#include "runtime/core/runtime.h"
#include "runtime/images.h"
#include "runtime/svm/svm.h"
#include "runtime/system.h"

#define AGENT_NAME_BYTES 64
#define UUID_BYTES 21

static hsa_status_t get_standard_info(const struct agent *agent, uint32_t attribute, void *value)
{
	static const char vendors[2][AGENT_NAME_BYTES] = { [HSA_DEVICE_TYPE_CPU] = "CPU",
		                                           [HSA_DEVICE_TYPE_GPU] = "AMD" };
	const struct agent_properties *is = &agent->properties;
	const uint16_t max_group_sides[] = { is->max_group_size, is->max_group_size, is->max_group_size };
	const struct answer answers[] = {
		ANSWER_ARRAY(HSA_AGENT_INFO_NAME, is->name),
		ANSWER_ARRAY(HSA_AGENT_INFO_VENDOR_NAME, vendors[is->type]),
		ANSWER(HSA_AGENT_INFO_FEATURE, hsa_agent_feature_t, HSA_AGENT_FEATURE_KERNEL_DISPATCH),
		ANSWER(HSA_AGENT_INFO_MACHINE_MODEL, hsa_machine_model_t, HSA_MACHINE_MODEL_LARGE),
		ANSWER(HSA_AGENT_INFO_PROFILE, hsa_profile_t, is->profile),
		ANSWER(HSA_AGENT_INFO_DEFAULT_FLOAT_ROUNDING_MODE, uint32_t, HSA_DEFAULT_FLOAT_ROUNDING_MODE_NEAR),
		ANSWER(HSA_AGENT_INFO_BASE_PROFILE_DEFAULT_FLOAT_ROUNDING_MODES, uint32_t,
		       HSA_DEFAULT_FLOAT_ROUNDING_MODE_NEAR),
		ANSWER(HSA_AGENT_INFO_FAST_F16_OPERATION, bool, agent_has_fast_f16(agent)),
		ANSWER(HSA_AGENT_INFO_WAVEFRONT_SIZE, uint32_t, is->wavefront_size),
		ANSWER_ARRAY(HSA_AGENT_INFO_WORKGROUP_MAX_DIM, max_group_sides),
		ANSWER(HSA_AGENT_INFO_WORKGROUP_MAX_SIZE, uint32_t, is->max_group_size),
		ANSWER(HSA_AGENT_INFO_GRID_MAX_DIM, hsa_dim3_t, UINT32_MAX, UINT32_MAX, UINT32_MAX),
		ANSWER(HSA_AGENT_INFO_GRID_MAX_SIZE, uint32_t, UINT32_MAX),
		ANSWER(HSA_AGENT_INFO_FBARRIER_MAX_SIZE, uint32_t, ISA_MAX_FBARRIERS),
		ANSWER(HSA_AGENT_INFO_QUEUES_MAX, uint32_t, is->max_queues),
		ANSWER(HSA_AGENT_INFO_QUEUE_MIN_SIZE, uint32_t, is->min_queue_packets),
		ANSWER(HSA_AGENT_INFO_QUEUE_MAX_SIZE, uint32_t, is->max_queue_packets),
		ANSWER(HSA_AGENT_INFO_QUEUE_TYPE, hsa_queue_type32_t, HSA_QUEUE_TYPE_MULTI),
		ANSWER(HSA_AGENT_INFO_NODE, uint32_t, is->node),
		ANSWER(HSA_AGENT_INFO_DEVICE, hsa_device_type_t, is->type),
		ANSWER_ARRAY(HSA_AGENT_INFO_CACHE_SIZE, is->cache_bytes),
		ANSWER(HSA_AGENT_INFO_ISA, hsa_isa_t, agent_isa(agent).handle),
		ANSWER(HSA_AGENT_INFO_VERSION_MAJOR, uint16_t, HSA_VERSION_MAJOR),
		ANSWER(HSA_AGENT_INFO_VERSION_MINOR, uint16_t, HSA_VERSION_MINOR),
	};
	return answer_query(answers, ARRAY_SIZE(answers), attribute, value);
}

static hsa_status_t get_vendor_info(const struct agent *agent, uint32_t attribute, void *value)
{
	/* An APU has no unique id, which is how ROCr spells it. */
	static const char uuids[2][UUID_BYTES] = { [HSA_DEVICE_TYPE_CPU] = "CPU-XX", [HSA_DEVICE_TYPE_GPU] = "GPU-XX" };
	const struct agent_properties *is = &agent->properties;
	bool is_gpu = is->type == HSA_DEVICE_TYPE_GPU;
	const struct answer answers[] = {
		ANSWER(HSA_AMD_AGENT_INFO_CHIP_ID, uint32_t, is->chip_id),
		ANSWER(HSA_AMD_AGENT_INFO_CACHELINE_SIZE, uint32_t, is->cache_line_bytes),
		ANSWER(HSA_AMD_AGENT_INFO_COMPUTE_UNIT_COUNT, uint32_t, is->compute_units),
		ANSWER(HSA_AMD_AGENT_INFO_MAX_CLOCK_FREQUENCY, uint32_t, is->max_clock_mhz),
		ANSWER(HSA_AMD_AGENT_INFO_DRIVER_NODE_ID, uint32_t, is->node),
		ANSWER(HSA_AMD_AGENT_INFO_MAX_ADDRESS_WATCH_POINTS, uint32_t, 0),
		ANSWER(HSA_AMD_AGENT_INFO_BDFID, uint32_t, is->pci_location),
		ANSWER(HSA_AMD_AGENT_INFO_MEMORY_WIDTH, uint32_t, is->memory_width_bits),
		ANSWER(HSA_AMD_AGENT_INFO_MEMORY_MAX_FREQUENCY, uint32_t, is->memory_clock_mhz),
		ANSWER_ARRAY(HSA_AMD_AGENT_INFO_PRODUCT_NAME, is->product_name),
		ANSWER(HSA_AMD_AGENT_INFO_MAX_WAVES_PER_CU, uint32_t, is->waves_per_cu),
		ANSWER(HSA_AMD_AGENT_INFO_NUM_SIMDS_PER_CU, uint32_t, is->simds_per_cu),
		ANSWER(HSA_AMD_AGENT_INFO_NUM_SHADER_ENGINES, uint32_t, is->shader_engines),
		ANSWER(HSA_AMD_AGENT_INFO_NUM_SHADER_ARRAYS_PER_SE, uint32_t, is->arrays_per_engine),
		ANSWER(HSA_AMD_AGENT_INFO_HDP_FLUSH, hsa_amd_hdp_flush_t, NULL, NULL),
		ANSWER(HSA_AMD_AGENT_INFO_DOMAIN, uint32_t, is->pci_domain),
		ANSWER(HSA_AMD_AGENT_INFO_COOPERATIVE_QUEUES, bool, is->cooperative_queues),
		ANSWER_ARRAY(HSA_AMD_AGENT_INFO_UUID, uuids[is->type]),
		ANSWER(HSA_AMD_AGENT_INFO_ASIC_REVISION, uint32_t, is->asic_revision),
		ANSWER(HSA_AMD_AGENT_INFO_SVM_DIRECT_HOST_ACCESS, bool, true),
		ANSWER(HSA_AMD_AGENT_INFO_COOPERATIVE_COMPUTE_UNIT_COUNT, uint32_t, is->compute_units),
		ANSWER(AMD_AGENT_INFO_MEMORY_AVAIL, uint64_t, pools_available_bytes()),
		ANSWER(AMD_AGENT_INFO_TIMESTAMP_FREQUENCY, uint64_t, is->ticks_per_second),
		ANSWER(AMD_AGENT_INFO_ASIC_FAMILY_ID, uint32_t, is->driver_family),
		ANSWER(AMD_AGENT_INFO_UCODE_VERSION, uint32_t, is->firmware_version),
		ANSWER(AMD_AGENT_INFO_SDMA_UCODE_VERSION, uint32_t, 0), /* the one copy engine is the host */
		ANSWER(AMD_AGENT_INFO_NUM_SDMA_ENG, uint32_t, is_gpu),
		ANSWER(AMD_AGENT_INFO_NUM_SDMA_XGMI_ENG, uint32_t, 0),
		ANSWER(AMD_AGENT_INFO_IOMMU_SUPPORT, uint32_t, is_gpu ? is->profile == HSA_PROFILE_FULL : 0),
		ANSWER(AMD_AGENT_INFO_NUM_XCC, uint32_t, is_gpu),
		ANSWER(AMD_AGENT_INFO_DRIVER_UID, uint32_t, is->driver_id),
		ANSWER(AMD_AGENT_INFO_NEAREST_CPU, uint64_t, agent_handle(is_gpu ? runtime.cpu : NULL).handle),
		ANSWER(AMD_AGENT_INFO_MEMORY_PROPERTIES, uint64_t, is_gpu << AMD_MEMORY_PROPERTY_AGENT_IS_APU),
		ANSWER(AMD_AGENT_INFO_AQL_EXTENSIONS, uint64_t, 0),
		ANSWER_ARRAY(TANDEM_AGENT_INFO_COMPILER_TARGET, is->target),
		ANSWER(TANDEM_AGENT_INFO_SYSTEM_SHARING, bool, is->system_sharing),
		ANSWER(TANDEM_AGENT_INFO_CONCURRENT_GROUPS, uint32_t, is->concurrent_groups),
		ANSWER(TANDEM_AGENT_INFO_CAN_STOP_KERNELS, bool, is->can_stop_kernels),
		ANSWER(TANDEM_AGENT_INFO_FIRMWARE_VERSION, uint32_t, is->firmware_version),
		ANSWER(TANDEM_AGENT_INFO_HARDWARE_QUEUES, uint32_t, is->hardware_queues),
		ANSWER(TANDEM_AGENT_INFO_SHARING_ON_REQUEST, bool, is->sharing_on_request),
		ANSWER(TANDEM_AGENT_INFO_SAVE_AREA, tandem_save_area_t, agent->save_area),
		ANSWER(TANDEM_AGENT_INFO_GROUP_SEGMENT_BYTES, uint32_t, is->group_segment_bytes),
		ANSWER(TANDEM_AGENT_INFO_MEMORY_BYTES, uint64_t, is->memory_bytes),
	};
	return answer_query(answers, ARRAY_SIZE(answers), attribute, value);
}

hsa_status_t agent_get_info(hsa_agent_t handle, hsa_agent_info_t standard_attribute, void *value)
{
	uint32_t attribute = standard_attribute;
	const struct agent *agent = (const struct agent *)handle.handle;
	if (attribute == HSA_AGENT_INFO_EXTENSIONS)
		return extensions_write_mask(value);
	if (is_image_attribute(attribute))
		return images_get_info(attribute, value);
	if (attribute < TANDEM_AGENT_INFO_COMPILER_TARGET)
		return get_standard_info(agent, attribute, value);
	return get_vendor_info(agent, attribute, value);
}

hsa_status_t hsa_agent_get_info(hsa_agent_t handle, hsa_agent_info_t attribute, void *value)
{
	return agent_from_handle(handle) ? agent_get_info(handle, attribute, value) : fail_agent(handle);
}

hsa_status_t hsa_agent_get_exception_policies(hsa_agent_t handle, hsa_profile_t profile, uint16_t *mask)
{
	const struct agent *agent = agent_from_handle(handle);
	return agent ? hsa_isa_get_exception_policies(agent_isa(agent), profile, mask) : fail_agent(handle);
}

hsa_status_t hsa_amd_coherency_get_type(hsa_agent_t handle, hsa_amd_coherency_type_t *type)
{
	if (!agent_from_handle(handle))
		return fail_agent(handle);
	if (!type)
		return fail_null("type");
	*type = HSA_AMD_COHERENCY_TYPE_COHERENT;
	return HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_amd_coherency_set_type(hsa_agent_t handle, hsa_amd_coherency_type_t type)
{
	if (!agent_from_handle(handle))
		return fail_agent(handle);
	if (type != HSA_AMD_COHERENCY_TYPE_COHERENT)
		return fail(HSA_STATUS_ERROR_INVALID_ARGUMENT, "fine-grained memory is always coherent");
	return HSA_STATUS_SUCCESS;
}

/* A cache's handle is the address of its size among the agent's properties. */
hsa_status_t hsa_agent_iterate_caches(hsa_agent_t handle, hsa_status_t (*callback)(hsa_cache_t cache, void *data),
                                      void *data)
{
	hsa_status_t status;
	const struct agent *agent = agent_to_iterate(handle, callback, &status);
	if (!agent)
		return status;
	const uint32_t *sizes = agent->properties.cache_bytes;
	for (size_t i = 0; !status && i < ARRAY_SIZE(agent->properties.cache_bytes); i++)
		if (sizes[i])
			status = callback((hsa_cache_t){ (uintptr_t)&sizes[i] }, data);
	return status;
}

static hsa_status_t get_cache_info(const struct agent_properties *agent, uint8_t level, uint32_t attribute, void *value)
{
	char name[AGENT_NAME_BYTES + sizeof(" L255")];
	uint32_t length = snprintf(name, sizeof(name), "%s L%u", agent->name, level);
	const struct answer answers[] = {
		ANSWER(HSA_CACHE_INFO_NAME_LENGTH, uint32_t, length),
		{ HSA_CACHE_INFO_NAME, name, length + 1 },
		ANSWER(HSA_CACHE_INFO_LEVEL, uint8_t, level),
		ANSWER(HSA_CACHE_INFO_SIZE, uint32_t, agent->cache_bytes[level - 1]),
	};
	return answer_query(answers, ARRAY_SIZE(answers), attribute, value);
}

hsa_status_t hsa_cache_get_info(hsa_cache_t cache, hsa_cache_info_t attribute, void *value)
{
	if (!runtime_is_open())
		return fail_closed();
	for (uint32_t i = 0; i < runtime.agent_count; i++) {
		const struct agent_properties *agent = &runtime.agents[i]->properties;
		for (size_t level = 1; level <= ARRAY_SIZE(agent->cache_bytes); level++)
			if (cache.handle == (uintptr_t)&agent->cache_bytes[level - 1])
				return get_cache_info(agent, level, attribute, value);
	}
	return fail(HSA_STATUS_ERROR_INVALID_CACHE, "%#" PRIx64 " is not a cache", cache.handle);
}
