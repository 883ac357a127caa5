/* The parts of ROCr's interface that Tandem lacks. They exist so that a program that names one still loads, and each
 * returns an error. None looks at its arguments, so their declarations are not included. */
#include "runtime/core/status.h"

/* From hsa_ext_image.h. */
#define FORMAT_UNSUPPORTED 0x3000
#define SAMPLER_UNSUPPORTED 0x3003

#define ABSENT_WITH(status, name, what)                                                                                \
	hsa_status_t name(void)                                                                                        \
	{                                                                                                              \
		return fail((hsa_status_t)(status), "%s: Tandem has no %s", __func__, what);                           \
	}
#define ABSENT(name, what) ABSENT_WITH(HSA_STATUS_ERROR, name, what)

ABSENT(hsa_ext_program_add_module, "finalizer")
ABSENT(hsa_ext_program_create, "finalizer")
ABSENT(hsa_ext_program_destroy, "finalizer")
ABSENT(hsa_ext_program_finalize, "finalizer")
ABSENT(hsa_ext_program_get_info, "finalizer")
ABSENT(hsa_ext_program_iterate_modules, "finalizer")

/* See images.c. No image or sampler can be made, so none that is passed can be valid. */
#define NO_FORMAT(name) ABSENT_WITH(FORMAT_UNSUPPORTED, name, "image formats for HSA programs")
#define NO_SAMPLER(name) ABSENT_WITH(SAMPLER_UNSUPPORTED, name, "samplers for HSA programs")
#define NO_IMAGE(name) ABSENT_WITH(HSA_STATUS_ERROR_INVALID_ARGUMENT, name, "such image or sampler")
NO_FORMAT(hsa_amd_image_create)
NO_FORMAT(hsa_amd_image_create_v2)
NO_FORMAT(hsa_ext_image_create)
NO_FORMAT(hsa_ext_image_create_v2)
NO_FORMAT(hsa_ext_image_create_with_layout)
NO_FORMAT(hsa_ext_image_data_get_info)
NO_FORMAT(hsa_ext_image_data_get_info_v2)
NO_FORMAT(hsa_ext_image_data_get_info_with_layout)
NO_SAMPLER(hsa_ext_sampler_create)
NO_SAMPLER(hsa_ext_sampler_create_v2)
NO_IMAGE(hsa_ext_image_clear)
NO_IMAGE(hsa_ext_image_copy)
NO_IMAGE(hsa_ext_image_destroy)
NO_IMAGE(hsa_ext_image_destroy_v2)
NO_IMAGE(hsa_ext_image_export)
NO_IMAGE(hsa_ext_image_import)
NO_IMAGE(hsa_ext_image_mipmap_array_get_level)
NO_IMAGE(hsa_ext_sampler_destroy)

ABSENT(hsa_amd_interop_map_buffer, "sharing with graphics drivers")
ABSENT(hsa_amd_interop_map_buffer_with_size, "sharing with graphics drivers")
ABSENT(hsa_amd_interop_unmap_buffer, "sharing with graphics drivers")

ABSENT(hsa_amd_memory_migrate, "migration of memory")
ABSENT(hsa_amd_svm_discard_batch_async, "discarding of pages")

ABSENT(hsa_amd_deregister_deallocation_callback, "deallocation callbacks")
ABSENT(hsa_amd_register_deallocation_callback, "deallocation callbacks")

ABSENT(hsa_amd_portable_close_dmabuf, "export of dma-bufs")
ABSENT(hsa_amd_portable_export_dmabuf, "export of dma-bufs")
ABSENT(hsa_amd_portable_export_dmabuf_v2, "export of dma-bufs")
ABSENT(hsa_amd_vmem_export_fabric_handle, "sharing between machines")
ABSENT(hsa_amd_vmem_import_fabric_handle, "sharing between machines")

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

ABSENT(hsa_amd_ais_file_read, "direct access to storage")
ABSENT(hsa_amd_ais_file_write, "direct access to storage")
ABSENT(hsa_amd_enable_logging, "log of packets")
ABSENT(hsa_amd_memory_async_batch_copy, "batches of copies")
ABSENT_WITH(HSA_STATUS_ERROR_INVALID_ARGUMENT, hsa_amd_agent_set_async_scratch_limit, "asynchronous reclaim of scratch")
