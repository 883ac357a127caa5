#include "tools/cli/facts.h"

#include <hsa/hsa_ext_amd.h>
#include <sys/utsname.h>
#include <tandem/hsa_ext.h>

#include "compiler/client/compile.h"
#include "tools/cli/cli.h"
#include "util/config.h"

#define FACTS_FORMAT_VERSION 1
#define NAME_BYTES 256

static json_t *agent_text(hsa_agent_t agent, int attribute)
{
	char text[NAME_BYTES] = "";
	hsa_agent_get_info(agent, (hsa_agent_info_t)attribute, text);
	return cli_json_text(text);
}

static json_t *agent_number(hsa_agent_t agent, int attribute)
{
	uint32_t number = 0;
	hsa_agent_get_info(agent, (hsa_agent_info_t)attribute, &number);
	return json_integer(number);
}

static json_t *agent_flag(hsa_agent_t agent, int attribute)
{
	bool flag = false;
	hsa_agent_get_info(agent, (hsa_agent_info_t)attribute, &flag);
	return json_boolean(flag);
}

static json_t *save_area_is_too_small(hsa_agent_t agent, int attribute)
{
	tandem_save_area_t area = TANDEM_SAVE_AREA_ENOUGH;
	bool saves_waves = false;
	hsa_queue_t *trial;
	hsa_agent_get_info(agent, (hsa_agent_info_t)attribute, &area);
	/* Without wave saving the area is not used, and a new queue could reset the GPU under another program. */
	hsa_agent_get_info(agent, (hsa_agent_info_t)TANDEM_AGENT_INFO_CAN_STOP_KERNELS, &saves_waves);
	if (area == TANDEM_SAVE_AREA_UNTRIED && saves_waves &&
	    hsa_queue_create(agent, 1, HSA_QUEUE_TYPE_SINGLE, NULL, NULL, 0, 0, &trial) == HSA_STATUS_SUCCESS)
		hsa_queue_destroy(trial);
	hsa_agent_get_info(agent, (hsa_agent_info_t)attribute, &area);
	return json_boolean(area == TANDEM_SAVE_AREA_TOO_SMALL);
}

static hsa_status_t add_isa(hsa_isa_t isa, void *facts)
{
	char name[NAME_BYTES] = "";
	hsa_isa_get_info_alt(isa, HSA_ISA_INFO_NAME, name);
	json_object_set_new(facts, "isa", json_string(name));
	return HSA_STATUS_INFO_BREAK;
}

static hsa_status_t add_region(hsa_region_t region, void *facts)
{
	hsa_region_segment_t segment;
	size_t bytes;
	if (hsa_region_get_info(region, HSA_REGION_INFO_SEGMENT, &segment) ||
	    hsa_region_get_info(region, HSA_REGION_INFO_SIZE, &bytes) ||
	    (segment != HSA_REGION_SEGMENT_GLOBAL && segment != HSA_REGION_SEGMENT_GROUP))
		return HSA_STATUS_SUCCESS;
	/* The regions of a segment are views of the same memory. */
	const char *key = segment == HSA_REGION_SEGMENT_GLOBAL ? "memory_bytes" : "local_memory_bytes";
	if ((json_int_t)bytes > json_integer_value(json_object_get(facts, key)))
		json_object_set_new(facts, key, json_integer((json_int_t)bytes));
	return HSA_STATUS_SUCCESS;
}

static hsa_status_t add_agent(hsa_agent_t agent, void *agents)
{
	static const struct {
		const char *key;
		json_t *(*query)(hsa_agent_t agent, int attribute);
		int attribute;
	} fields[] = {
		{ "name", agent_text, HSA_AGENT_INFO_NAME },
		{ "product", agent_text, HSA_AMD_AGENT_INFO_PRODUCT_NAME },
		{ "compiler_target", agent_text, TANDEM_AGENT_INFO_COMPILER_TARGET },
		{ "firmware_version", agent_number, TANDEM_AGENT_INFO_FIRMWARE_VERSION },
		{ "compute_units", agent_number, HSA_AMD_AGENT_INFO_COMPUTE_UNIT_COUNT },
		{ "max_group_size", agent_number, HSA_AGENT_INFO_WORKGROUP_MAX_SIZE },
		{ "concurrent_groups", agent_number, TANDEM_AGENT_INFO_CONCURRENT_GROUPS },
		{ "system_sharing", agent_flag, TANDEM_AGENT_INFO_SYSTEM_SHARING },
		{ "sharing_on_request", agent_flag, TANDEM_AGENT_INFO_SHARING_ON_REQUEST },
		{ "hardware_queues", agent_number, TANDEM_AGENT_INFO_HARDWARE_QUEUES },
		{ "save_area_too_small", save_area_is_too_small, TANDEM_AGENT_INFO_SAVE_AREA },
		{ "can_stop_kernels", agent_flag, TANDEM_AGENT_INFO_CAN_STOP_KERNELS },
	};
	hsa_device_type_t type = HSA_DEVICE_TYPE_CPU;
	hsa_agent_get_info(agent, HSA_AGENT_INFO_DEVICE, &type);
	json_t *facts = json_pack("{ss}", "type", type == HSA_DEVICE_TYPE_GPU ? "gpu" : "cpu");
	for (size_t i = 0; i < ARRAY_SIZE(fields); i++)
		json_object_set_new(facts, fields[i].key, fields[i].query(agent, fields[i].attribute));
	hsa_agent_iterate_isas(agent, add_isa, facts);
	hsa_agent_iterate_regions(agent, add_region, facts);
	json_array_append_new(agents, facts);
	return HSA_STATUS_SUCCESS;
}

static const char *system_text(tandem_system_info_t attribute)
{
	const char *text = NULL;
	hsa_system_get_info((hsa_system_info_t)attribute, (void *)&text);
	return text;
}

static json_t *compiler_facts(void)
{
	char cache[PATH_MAX], clang[PATH_MAX];
	return json_pack("{sb so si so?}", "available", compiler_available(), "clang",
	                 cli_json_text(prefix_path_or(PREFIX_CLANG, TANDEM_CLANG, clang)), "llvm_version",
	                 TANDEM_LLVM_VERSION, "cache", cli_json_text(compiler_cache_folder(cache) ? cache : NULL));
}

json_t *gather_facts(void)
{
	if (hsa_init() != HSA_STATUS_SUCCESS) {
		cli_error("the runtime does not start: %s", tandem_last_error());
		return NULL;
	}
	struct utsname system = { 0 };
	uname(&system);
	json_t *agents = json_array();
	hsa_iterate_agents(add_agent, agents);

	json_t *facts = json_pack("{si ss ss}", "format_version", FACTS_FORMAT_VERSION, "version", TANDEM_VERSION,
	                          "linux_version", system.release);
	static const struct {
		const char *key;
		tandem_system_info_t attribute;
	} texts[] = {
		{ "kfd_version", TANDEM_SYSTEM_INFO_DRIVER_VERSION },
		{ "thunk_version", TANDEM_SYSTEM_INFO_THUNK_VERSION },
		{ "no_gpu_reason", TANDEM_SYSTEM_INFO_NO_GPU_REASON },
	};
	for (size_t i = 0; i < ARRAY_SIZE(texts); i++)
		json_object_set_new(facts, texts[i].key,
		                    json_pack("o?", cli_json_text(system_text(texts[i].attribute))));
	json_object_set_new(facts, "compiler", compiler_facts());
	json_object_set_new(facts, "agents", agents);
	hsa_shut_down();
	return facts;
}
