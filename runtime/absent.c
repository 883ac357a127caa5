/* The parts of ROCr's interface that Tandem lacks. They exist so that a program that names one still loads, and each
 * returns an error. None looks at its arguments, so their declarations are not included. */
#include "runtime/core/status.h"

#define ABSENT_WITH(status, name, what)                                                                                \
	hsa_status_t name(void)                                                                                        \
	{                                                                                                              \
		return fail(status, "%s: Tandem has no %s", __func__, what);                                           \
	}
#define ABSENT(name, what) ABSENT_WITH(HSA_STATUS_ERROR, name, what)

ABSENT(hsa_ext_program_add_module, "finalizer")
ABSENT(hsa_ext_program_create, "finalizer")
ABSENT(hsa_ext_program_destroy, "finalizer")
ABSENT(hsa_ext_program_finalize, "finalizer")
ABSENT(hsa_ext_program_get_info, "finalizer")
ABSENT(hsa_ext_program_iterate_modules, "finalizer")

ABSENT(hsa_amd_image_create, "image extension")
ABSENT(hsa_amd_image_get_info_max_dim, "image extension")
ABSENT(hsa_ext_image_clear, "image extension")
ABSENT(hsa_ext_image_copy, "image extension")
ABSENT(hsa_ext_image_create, "image extension")
ABSENT(hsa_ext_image_create_with_layout, "image extension")
ABSENT(hsa_ext_image_data_get_info, "image extension")
ABSENT(hsa_ext_image_data_get_info_with_layout, "image extension")
ABSENT(hsa_ext_image_destroy, "image extension")
ABSENT(hsa_ext_image_export, "image extension")
ABSENT(hsa_ext_image_get_capability, "image extension")
ABSENT(hsa_ext_image_get_capability_with_layout, "image extension")
ABSENT(hsa_ext_image_import, "image extension")
ABSENT(hsa_ext_sampler_create, "image extension")
ABSENT(hsa_ext_sampler_destroy, "image extension")

ABSENT(hsa_amd_interop_map_buffer, "sharing with graphics drivers")
ABSENT(hsa_amd_interop_unmap_buffer, "sharing with graphics drivers")

ABSENT(hsa_amd_ipc_memory_attach, "sharing between processes")
ABSENT(hsa_amd_ipc_memory_create, "sharing between processes")
ABSENT(hsa_amd_ipc_memory_detach, "sharing between processes")
ABSENT(hsa_amd_ipc_signal_attach, "sharing between processes")
ABSENT(hsa_amd_ipc_signal_create, "sharing between processes")

ABSENT(hsa_amd_memory_migrate, "migration of memory")
ABSENT(hsa_amd_svm_attributes_get, "migration of memory")
ABSENT(hsa_amd_svm_attributes_set, "migration of memory")
ABSENT(hsa_amd_svm_prefetch_async, "migration of memory")

ABSENT(hsa_amd_deregister_deallocation_callback, "deallocation callbacks")
ABSENT(hsa_amd_register_deallocation_callback, "deallocation callbacks")

ABSENT(hsa_amd_portable_close_dmabuf, "export of dma-bufs")
ABSENT(hsa_amd_portable_export_dmabuf, "export of dma-bufs")

ABSENT(hsa_amd_vmem_address_free, "virtual memory interface")
ABSENT(hsa_amd_vmem_address_reserve, "virtual memory interface")
ABSENT(hsa_amd_vmem_address_reserve_align, "virtual memory interface")
ABSENT(hsa_amd_vmem_export_shareable_handle, "virtual memory interface")
ABSENT(hsa_amd_vmem_get_access, "virtual memory interface")
ABSENT(hsa_amd_vmem_get_alloc_properties_from_handle, "virtual memory interface")
ABSENT(hsa_amd_vmem_handle_create, "virtual memory interface")
ABSENT(hsa_amd_vmem_handle_release, "virtual memory interface")
ABSENT(hsa_amd_vmem_import_shareable_handle, "virtual memory interface")
ABSENT(hsa_amd_vmem_map, "virtual memory interface")
ABSENT(hsa_amd_vmem_retain_alloc_handle, "virtual memory interface")
ABSENT(hsa_amd_vmem_set_access, "virtual memory interface")
ABSENT(hsa_amd_vmem_unmap, "virtual memory interface")

ABSENT(hsa_amd_spm_acquire, "profilers")
ABSENT(hsa_amd_spm_release, "profilers")
ABSENT(hsa_amd_spm_set_dest_buffer, "profilers")
ABSENT(hsa_ven_amd_pcs_create, "profilers")
ABSENT(hsa_ven_amd_pcs_create_from_id, "profilers")
ABSENT(hsa_ven_amd_pcs_destroy, "profilers")
ABSENT(hsa_ven_amd_pcs_flush, "profilers")
ABSENT(hsa_ven_amd_pcs_iterate_configuration, "profilers")
ABSENT(hsa_ven_amd_pcs_start, "profilers")
ABSENT(hsa_ven_amd_pcs_stop, "profilers")

ABSENT(hsa_amd_agent_set_async_scratch_limit, "asynchronous reclaim of scratch")
ABSENT(hsa_amd_enable_logging, "log of packets")
ABSENT(hsa_amd_queue_get_info, "queue attributes")

/* ROCr's header names these errors for an agent with no engine free, and for an engine that does not exist. */
ABSENT_WITH(HSA_STATUS_ERROR_OUT_OF_RESOURCES, hsa_amd_memory_copy_engine_status, "copy engines")
ABSENT_WITH(HSA_STATUS_ERROR_INVALID_ARGUMENT, hsa_amd_memory_async_copy_on_engine, "copy engines")
