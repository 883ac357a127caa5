/* System attributes, and the extensions. */
#include <hsa/hsa_ext_finalize.h>
#include <hsa/hsa_ven_amd_loader.h>
#include <tandem/hsa_ext.h>

#include "runtime/core/query.h"
#include "runtime/core/runtime.h"
#include "runtime/images.h"
#include "runtime/loader/loader.h"
#include "runtime/system.h"
#include "util/config.h"

#define EXTENSION_MASK_BYTES 128
#define EXTENSION_MAJOR 1 /* of every extension that we have */

static const tandem_ext_1_pfn_t tandem_table = { tandem_last_error, tandem_queue_error, tandem_kernel_get_info,
	                                         tandem_memory_map_file };

static const size_t loader_table_bytes[] = {
	sizeof(hsa_ven_amd_loader_1_00_pfn_t),
	sizeof(hsa_ven_amd_loader_1_01_pfn_t),
	sizeof(hsa_ven_amd_loader_1_02_pfn_t),
	sizeof(hsa_ven_amd_loader_1_03_pfn_t),
};
static const size_t image_table_bytes[] = { sizeof(hsa_ext_images_1_00_pfn_t), sizeof(hsa_ext_images_1_pfn_t) };
static const size_t finalizer_table_bytes[] = { sizeof(hsa_ext_finalizer_1_00_pfn_t) };
static const size_t tandem_table_bytes[] = { sizeof(tandem_table) };

struct extension {
	uint16_t id;
	const char *name;
	const void *table;         /* NULL if the extension is absent */
	const size_t *table_bytes; /* for each minor version */
	uint16_t newest_minor;
};

static const struct extension extensions[] = {
	{ .id = HSA_EXTENSION_FINALIZER, .name = "HSA_EXTENSION_FINALIZER", .table_bytes = finalizer_table_bytes },
	{ HSA_EXTENSION_IMAGES, "HSA_EXTENSION_IMAGES", &images_table, image_table_bytes,
	  ARRAY_SIZE(image_table_bytes) - 1 },
	{ .id = HSA_EXTENSION_PERFORMANCE_COUNTERS, .name = "HSA_EXTENSION_PERFORMANCE_COUNTERS" },
	{ .id = HSA_EXTENSION_PROFILING_EVENTS, .name = "HSA_EXTENSION_PROFILING_EVENTS" },
	{ .id = HSA_EXTENSION_AMD_PROFILER, .name = "HSA_EXTENSION_AMD_PROFILER" },
	{ .id = HSA_EXTENSION_AMD_AQLPROFILE, .name = "HSA_EXTENSION_AMD_AQLPROFILE" },
	{ .id = EXTENSION_AMD_PC_SAMPLING, .name = "HSA_EXTENSION_AMD_PC_SAMPLING" },
	{ HSA_EXTENSION_AMD_LOADER, "HSA_EXTENSION_AMD_LOADER", &loader_extension_table, loader_table_bytes,
	  ARRAY_SIZE(loader_table_bytes) - 1 },
	{ HSA_EXTENSION_TANDEM, "HSA_EXTENSION_TANDEM", &tandem_table, tandem_table_bytes,
	  ARRAY_SIZE(tandem_table_bytes) - 1 },
};

hsa_status_t extensions_write_mask(void *mask)
{
	if (!mask)
		return fail_null("value");
	uint8_t *bytes = memset(mask, 0, EXTENSION_MASK_BYTES);
	for (size_t i = 0; i < ARRAY_SIZE(extensions); i++)
		if (extensions[i].table)
			setbit(bytes, extensions[i].id);
	return HSA_STATUS_SUCCESS;
}

static bool all_agents_share_the_system(void)
{
	for (uint32_t i = 0; i < runtime.agent_count; i++)
		if (!runtime.agents[i]->properties.system_sharing)
			return false;
	return true;
}

hsa_status_t hsa_system_get_info(hsa_system_info_t attribute, void *value)
{
	if (!runtime_is_open())
		return fail_closed();
	if (attribute == HSA_SYSTEM_INFO_EXTENSIONS)
		return extensions_write_mask(value);

	bool has_gpu = runtime.driver->gpu_count > 0;
	const struct answer answers[] = {
		ANSWER(HSA_SYSTEM_INFO_TIMESTAMP, uint64_t, system_time_ns()),
		ANSWER(HSA_SYSTEM_INFO_TIMESTAMP_FREQUENCY, uint64_t, NS_PER_S),
		ANSWER(HSA_SYSTEM_INFO_VERSION_MAJOR, uint16_t, HSA_VERSION_MAJOR),
		ANSWER(HSA_SYSTEM_INFO_VERSION_MINOR, uint16_t, HSA_VERSION_MINOR),
		ANSWER(HSA_SYSTEM_INFO_SIGNAL_MAX_WAIT, uint64_t, UINT64_MAX),
		ANSWER(HSA_SYSTEM_INFO_ENDIANNESS, hsa_endianness_t, HSA_ENDIANNESS_LITTLE),
		ANSWER(HSA_SYSTEM_INFO_MACHINE_MODEL, hsa_machine_model_t, HSA_MACHINE_MODEL_LARGE),
		ANSWER(HSA_AMD_SYSTEM_INFO_BUILD_VERSION, const char *, "Tandem " TANDEM_VERSION),
		ANSWER(HSA_AMD_SYSTEM_INFO_SVM_SUPPORTED, bool, runtime.driver->has_managed_memory),
		ANSWER(HSA_AMD_SYSTEM_INFO_SVM_ACCESSIBLE_BY_DEFAULT, bool, all_agents_share_the_system()),
		ANSWER(AMD_SYSTEM_INFO_MWAITX_ENABLED, bool, false),
		ANSWER(AMD_SYSTEM_INFO_DMABUF_SUPPORTED, bool, false),
		ANSWER(AMD_SYSTEM_INFO_VIRTUAL_MEM_API_SUPPORTED, bool, true),
		ANSWER(AMD_SYSTEM_INFO_XNACK_ENABLED, bool, (has_gpu && all_agents_share_the_system())),
		ANSWER(AMD_SYSTEM_INFO_EXT_VERSION_MAJOR, uint16_t, ROCR_INTERFACE_MAJOR),
		ANSWER(AMD_SYSTEM_INFO_EXT_VERSION_MINOR, uint16_t, ROCR_INTERFACE_MINOR),
		ANSWER(TANDEM_SYSTEM_INFO_NO_GPU_REASON, const char *, has_gpu ? NULL : runtime.no_gpu_reason),
		ANSWER(TANDEM_SYSTEM_INFO_DRIVER_VERSION, const char *, has_gpu ? runtime.driver->version : NULL),
		ANSWER(TANDEM_SYSTEM_INFO_THUNK_VERSION, const char *, kfd_thunk_version()),
	};
	return answer_query(answers, ARRAY_SIZE(answers), attribute, value);
}

/* `output` is where the call will put its result. NULL on failure, with the cause in *status. */
static const struct extension *find_extension(uint16_t id, const void *output, hsa_status_t *status)
{
	if (!runtime_is_open()) {
		*status = fail_closed();
		return NULL;
	}
	for (size_t i = 0; output && i < ARRAY_SIZE(extensions); i++)
		if (extensions[i].id == id)
			return &extensions[i];
	*status = output ? fail(HSA_STATUS_ERROR_INVALID_ARGUMENT, "%#x is not an extension", id) : fail_null("result");
	return NULL;
}

static bool has_version(const struct extension *extension, uint16_t major, uint16_t minor)
{
	return extension->table && major == EXTENSION_MAJOR && minor <= extension->newest_minor;
}

hsa_status_t hsa_extension_get_name(uint16_t id, const char **name)
{
	hsa_status_t status = HSA_STATUS_SUCCESS;
	const struct extension *extension = find_extension(id, name, &status);
	if (extension)
		*name = extension->name;
	return status;
}

hsa_status_t hsa_system_extension_supported(uint16_t id, uint16_t major, uint16_t minor, bool *result)
{
	hsa_status_t status = HSA_STATUS_SUCCESS;
	const struct extension *extension = find_extension(id, result, &status);
	if (extension)
		*result = has_version(extension, major, minor);
	return status;
}

hsa_status_t hsa_system_major_extension_supported(uint16_t id, uint16_t major, uint16_t *minor, bool *result)
{
	hsa_status_t status = HSA_STATUS_SUCCESS;
	const struct extension *extension = find_extension(id, result, &status);
	if (!extension)
		return status;
	if (!minor)
		return fail_null("version_minor");
	*result = has_version(extension, major, 0);
	if (*result)
		*minor = extension->newest_minor;
	return HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_agent_extension_supported(uint16_t id, hsa_agent_t agent, uint16_t major, uint16_t minor, bool *result)
{
	if (!agent_from_handle(agent))
		return fail_agent(agent);
	return hsa_system_extension_supported(id, major, minor, result);
}

hsa_status_t hsa_agent_major_extension_supported(uint16_t id, hsa_agent_t agent, uint16_t major, uint16_t *minor,
                                                 bool *result)
{
	if (!agent_from_handle(agent))
		return fail_agent(agent);
	return hsa_system_major_extension_supported(id, major, minor, result);
}

static hsa_status_t refuse(void)
{
	return fail(HSA_STATUS_ERROR, "this function is of an extension that Tandem reports as absent");
}

/* Programs take the standard extensions' tables without asking for support, since ROCr always has them. So the
 * finalizer has a table too, of functions that fail. */
static hsa_status_t copy_table(const struct extension *extension, uint16_t major, uint16_t minor, size_t capacity,
                               void *table)
{
	if (!extension->table_bytes || major != EXTENSION_MAJOR || minor > extension->newest_minor)
		return fail(HSA_STATUS_ERROR_INVALID_ARGUMENT, "Tandem has no version %u.%u of %s", major, minor,
		            extension->name);
	size_t bytes = MIN(capacity, extension->table_bytes[minor]);
	hsa_status_t (**functions)(void) = table;
	if (extension->table)
		memcpy(table, extension->table, bytes);
	else
		for (size_t i = 0; i < bytes / sizeof(*functions); i++)
			functions[i] = refuse;
	return HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_system_get_extension_table(uint16_t id, uint16_t major, uint16_t minor, void *table)
{
	hsa_status_t status = HSA_STATUS_SUCCESS;
	const struct extension *extension = find_extension(id, table, &status);
	return extension ? copy_table(extension, major, minor, SIZE_MAX, table) : status;
}

hsa_status_t hsa_system_get_major_extension_table(uint16_t id, uint16_t major, size_t table_length, void *table)
{
	hsa_status_t status = HSA_STATUS_SUCCESS;
	const struct extension *extension = find_extension(id, table, &status);
	return extension ? copy_table(extension, major, extension->newest_minor, table_length, table) : status;
}
