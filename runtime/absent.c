/* The parts of ROCr's interface that Tandem lacks. They exist so that a program that names one still loads, and each
 * returns an error. None looks at its arguments, so their declarations are not included. */
#include "runtime/core/status.h"

#define ABSENT(name, what)                                                                                             \
	hsa_status_t name(void)                                                                                        \
	{                                                                                                              \
		return fail(HSA_STATUS_ERROR, "%s: Tandem has no %s", __func__, what);                                 \
	}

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
