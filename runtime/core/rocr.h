/* What ROCr's interface has gained between 5.2 and 6.3, so that Tandem offers the same whichever headers it is built
 * with. A number has ROCr's name without "HSA_", and is held against the system's where that has it. */
#pragma once

#include <hsa/hsa_ext_amd.h>

#define ROCR_INTERFACE_MAJOR 1
#define ROCR_INTERFACE_MINOR 6

// clang-format off
#define ROCR_NUMBERS(X) \
	X(ACCESS_PERMISSION_NONE, 0) \
	X(STATUS_ERROR_OUT_OF_REGISTERS, 45) \
	X(AMD_SYSTEM_INFO_MWAITX_ENABLED, 0x203) \
	X(AMD_SYSTEM_INFO_DMABUF_SUPPORTED, 0x204) \
	X(AMD_SYSTEM_INFO_VIRTUAL_MEM_API_SUPPORTED, 0x205) \
	X(AMD_SYSTEM_INFO_XNACK_ENABLED, 0x206) \
	X(AMD_SYSTEM_INFO_EXT_VERSION_MAJOR, 0x207) \
	X(AMD_SYSTEM_INFO_EXT_VERSION_MINOR, 0x208) \
	X(EXTENSION_AMD_PC_SAMPLING, 0x203) \
	X(AMD_AGENT_INFO_MEMORY_AVAIL, 0xa015) \
	X(AMD_AGENT_INFO_TIMESTAMP_FREQUENCY, 0xa016) \
	X(AMD_AGENT_INFO_ASIC_FAMILY_ID, 0xa107) \
	X(AMD_AGENT_INFO_UCODE_VERSION, 0xa108) \
	X(AMD_AGENT_INFO_SDMA_UCODE_VERSION, 0xa109) \
	X(AMD_AGENT_INFO_NUM_SDMA_ENG, 0xa10a) \
	X(AMD_AGENT_INFO_NUM_SDMA_XGMI_ENG, 0xa10b) \
	X(AMD_AGENT_INFO_IOMMU_SUPPORT, 0xa110) \
	X(AMD_AGENT_INFO_NUM_XCC, 0xa111) \
	X(AMD_AGENT_INFO_DRIVER_UID, 0xa112) \
	X(AMD_AGENT_INFO_NEAREST_CPU, 0xa113) \
	X(AMD_AGENT_INFO_MEMORY_PROPERTIES, 0xa114) \
	X(AMD_AGENT_INFO_AQL_EXTENSIONS, 0xa115) \
	X(AMD_MEMORY_PROPERTY_AGENT_IS_APU, 1) /* the number of a bit */ \
	X(AMD_SDMA_ENGINE_0, 1) \
	X(AMD_MEMORY_POOL_INFO_LOCATION, 17) \
	X(AMD_MEMORY_POOL_INFO_RUNTIME_ALLOC_REC_GRANULE, 18) \
	X(AMD_MEMORY_POOL_LOCATION_CPU, 0) \
	X(AMD_MEMORY_POOL_LOCATION_GPU, 1) \
	X(AMD_MEMORY_POOL_PCIE_FLAG, 1) \
	X(AMD_SVM_ATTRIB_GPU_EXEC, 7) \
	X(AMD_QUEUE_INFO_AGENT, 0) \
	X(AMD_QUEUE_INFO_DOORBELL_ID, 1)
// clang-format on

#define ROCR_DEFINE(name, value) name = (value),
enum {
	ROCR_NUMBERS(ROCR_DEFINE)
};

#if HSA_AMD_INTERFACE_VERSION_MINOR >= ROCR_INTERFACE_MINOR
#define ROCR_CHECK(name, value) _Static_assert(HSA_##name == (value), #name);
ROCR_NUMBERS(ROCR_CHECK)
#endif

/* These came with 6.3, whose headers have the same version as those of 6.2. */
enum {
	STATUS_ERROR_RESOURCE_BUSY = 46,
	AMD_MEMORY_POOL_EXECUTABLE_FLAG = 4
};

/* Later versions of amd_queue_t go on for this much. */
#define AMD_QUEUE_LATER_BYTES 2048

#if HSA_AMD_INTERFACE_VERSION_MINOR < 4
typedef struct {
	uint64_t handle;
} hsa_amd_vmem_alloc_handle_t;

typedef enum {
	MEMORY_TYPE_NONE,
	MEMORY_TYPE_PINNED
} hsa_amd_memory_type_t;

typedef struct {
	hsa_access_permission_t permissions;
	hsa_agent_t agent_handle;
} hsa_amd_memory_access_desc_t;
#endif

/* Where the system declares one too, the compiler holds the two against each other. Its enumerations are uint32_t. */
// NOLINTBEGIN(readability-redundant-declaration)
hsa_status_t hsa_amd_memory_async_copy_on_engine(void *to, hsa_agent_t to_agent, const void *from,
                                                 hsa_agent_t from_agent, size_t bytes, uint32_t dependency_count,
                                                 const hsa_signal_t *dependencies, hsa_signal_t completion,
                                                 uint32_t engine, bool force_engine);
hsa_status_t hsa_amd_memory_copy_engine_status(hsa_agent_t to_agent, hsa_agent_t from_agent, uint32_t *engines);
hsa_status_t hsa_amd_memory_get_preferred_copy_engine(hsa_agent_t to_agent, hsa_agent_t from_agent, uint32_t *engines);
hsa_status_t hsa_amd_queue_get_info(hsa_queue_t *handle, uint32_t attribute, void *value);
hsa_status_t hsa_amd_vmem_address_reserve(void **address, size_t bytes, uint64_t wish, uint64_t flags);
hsa_status_t hsa_amd_vmem_address_reserve_align(void **address, size_t bytes, uint64_t wish, uint64_t alignment,
                                                uint64_t flags);
hsa_status_t hsa_amd_vmem_address_free(void *address, size_t bytes);
hsa_status_t hsa_amd_vmem_handle_create(hsa_amd_memory_pool_t pool_handle, size_t bytes, hsa_amd_memory_type_t type,
                                        uint64_t flags, hsa_amd_vmem_alloc_handle_t *handle);
hsa_status_t hsa_amd_vmem_handle_release(hsa_amd_vmem_alloc_handle_t number);
hsa_status_t hsa_amd_vmem_map(void *start, size_t bytes, size_t offset, hsa_amd_vmem_alloc_handle_t number,
                              uint64_t flags);
hsa_status_t hsa_amd_vmem_unmap(void *start, size_t bytes);
hsa_status_t hsa_amd_vmem_set_access(void *start, size_t bytes, const hsa_amd_memory_access_desc_t *grants,
                                     size_t count);
hsa_status_t hsa_amd_vmem_get_access(void *address, hsa_access_permission_t *permission, hsa_agent_t agent);
hsa_status_t hsa_amd_vmem_export_shareable_handle(int *fd, hsa_amd_vmem_alloc_handle_t number, uint64_t flags);
hsa_status_t hsa_amd_vmem_import_shareable_handle(int fd, hsa_amd_vmem_alloc_handle_t *handle);
hsa_status_t hsa_amd_vmem_retain_alloc_handle(hsa_amd_vmem_alloc_handle_t *handle, void *address);
hsa_status_t hsa_amd_vmem_get_alloc_properties_from_handle(hsa_amd_vmem_alloc_handle_t number,
                                                           hsa_amd_memory_pool_t *pool, hsa_amd_memory_type_t *type);
// NOLINTEND(readability-redundant-declaration)
