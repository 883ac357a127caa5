/* What a device tells the application about itself. */
#include "clshim/api/info.h"
#include "clshim/api/limits.h"
#include "clshim/platform/device.h"
#include "clshim/platform/shared_memory.h"
#include "compiler/client/compile.h"
#include "compiler/shared/host_targets.h"
#include "util/config.h"
#include "util/x86_64_level.h"

#define PCI_VENDOR_AMD 0x1002
#define PCI_VENDOR_AMD_CPU 0x1022
#define PCI_VENDOR_INTEL 0x8086
#define MAX_PARAMETER_BYTES 4096
#define MAX_CONSTANT_ARGUMENTS 64
#define MAX_CONSTANT_BUFFER_BYTES (64u << 20)
#define MAX_GLOBAL_VARIABLE_BYTES (64u << 20)
#define WIDEST_VECTOR_TYPE 16

#define FEATURE_WITH_VERSION(name) { OPENCL_VERSION, #name },

#define IEEE_ARITHMETIC                                                                                                \
	(CL_FP_DENORM | CL_FP_INF_NAN | CL_FP_ROUND_TO_NEAREST | CL_FP_ROUND_TO_ZERO | CL_FP_ROUND_TO_INF | CL_FP_FMA)
#define EVERY_ORDER_AND_SCOPE                                                                                          \
	(CL_DEVICE_ATOMIC_ORDER_RELAXED | CL_DEVICE_ATOMIC_ORDER_ACQ_REL | CL_DEVICE_ATOMIC_ORDER_SEQ_CST |            \
	 CL_DEVICE_ATOMIC_SCOPE_WORK_GROUP | CL_DEVICE_ATOMIC_SCOPE_DEVICE | CL_DEVICE_ATOMIC_SCOPE_ALL_DEVICES)

/* From cl_ext_float_atomics, which Debian 12's headers lack. */
#define DEVICE_SINGLE_FP_ATOMIC_CAPABILITIES 0x4231
#define DEVICE_DOUBLE_FP_ATOMIC_CAPABILITIES 0x4232
#define DEVICE_HALF_FP_ATOMIC_CAPABILITIES 0x4233
#define EVERY_FP_ATOMIC 0x70007 /* load and store, add, min and max, in global and in local memory */

static const cl_name_version extensions[] = { EXTENSIONS(EXTENSION_WITH_VERSION) };
static const cl_name_version features[] = { LANGUAGE_FEATURES(FEATURE_WITH_VERSION) };

static const cl_name_version language_versions[] = {
	{ CL_MAKE_VERSION(1, 0, 0), "OpenCL C" }, { CL_MAKE_VERSION(1, 1, 0), "OpenCL C" },
	{ CL_MAKE_VERSION(1, 2, 0), "OpenCL C" }, { CL_MAKE_VERSION(2, 0, 0), "OpenCL C" },
	{ CL_MAKE_VERSION(3, 0, 0), "OpenCL C" },
};

static const cl_name_version spirv_versions[] = {
	{ CL_MAKE_VERSION(1, 0, 0), "SPIR-V" }, { CL_MAKE_VERSION(1, 1, 0), "SPIR-V" },
	{ CL_MAKE_VERSION(1, 2, 0), "SPIR-V" }, { CL_MAKE_VERSION(1, 3, 0), "SPIR-V" },
	{ CL_MAKE_VERSION(1, 4, 0), "SPIR-V" },
};

#define VALUE(param, type, value) { param, &(const type){ value }, sizeof(type) }
#define ARRAY(param, array) { param, array, sizeof(array) }
#define NONE(param) { param, NULL, 0 }

/* The answers that are the same for every device. */
static const struct {
	cl_device_info param;
	const void *data;
	size_t size;
} common_answers[] = {
	ARRAY(CL_DEVICE_PROFILE, PLATFORM_PROFILE),
	ARRAY(CL_DEVICE_VERSION, OPENCL_VERSION_TEXT),
	ARRAY(CL_DRIVER_VERSION, TANDEM_VERSION),
	ARRAY(CL_DEVICE_OPENCL_C_VERSION, "OpenCL C 2.0 Tandem"),
	ARRAY(CL_DEVICE_OPENCL_C_ALL_VERSIONS, language_versions),
	ARRAY(CL_DEVICE_OPENCL_C_FEATURES, features),
	ARRAY(CL_DEVICE_IL_VERSION, "SPIR-V_1.0 SPIR-V_1.1 SPIR-V_1.2 SPIR-V_1.3 SPIR-V_1.4"),
	ARRAY(CL_DEVICE_ILS_WITH_VERSION, spirv_versions),
	ARRAY(CL_DEVICE_EXTENSIONS_WITH_VERSION, extensions),
	ARRAY(CL_DEVICE_LATEST_CONFORMANCE_VERSION_PASSED, "v0000-01-01-00"), /* none was submitted to Khronos */
	VALUE(CL_DEVICE_NUMERIC_VERSION, cl_version, OPENCL_VERSION),
	VALUE(CL_DEVICE_PLATFORM, cl_platform_id, &the_platform),
	VALUE(CL_DEVICE_REFERENCE_COUNT, cl_uint, 1),

	VALUE(CL_DEVICE_MAX_WORK_ITEM_DIMENSIONS, cl_uint, DIMENSIONS),
	VALUE(CL_DEVICE_MAX_PARAMETER_SIZE, size_t, MAX_PARAMETER_BYTES),
	VALUE(CL_DEVICE_EXECUTION_CAPABILITIES, cl_device_exec_capabilities, CL_EXEC_KERNEL | CL_EXEC_NATIVE_KERNEL),
	VALUE(CL_DEVICE_QUEUE_ON_HOST_PROPERTIES, cl_command_queue_properties, HOST_QUEUE_PROPERTIES),
	VALUE(CL_DEVICE_PRINTF_BUFFER_SIZE, size_t, PRINTF_BUFFER_BYTES),
	VALUE(CL_DEVICE_NON_UNIFORM_WORK_GROUP_SUPPORT, cl_bool, CL_TRUE),
	VALUE(CL_DEVICE_WORK_GROUP_COLLECTIVE_FUNCTIONS_SUPPORT, cl_bool, CL_TRUE),
	VALUE(CL_DEVICE_GENERIC_ADDRESS_SPACE_SUPPORT, cl_bool, CL_TRUE),
	VALUE(CL_DEVICE_PREFERRED_INTEROP_USER_SYNC, cl_bool, CL_FALSE),

	/* Both devices vectorise across work-items, so vector types gain nothing. */
	VALUE(CL_DEVICE_PREFERRED_VECTOR_WIDTH_CHAR, cl_uint, 1),
	VALUE(CL_DEVICE_PREFERRED_VECTOR_WIDTH_SHORT, cl_uint, 1),
	VALUE(CL_DEVICE_PREFERRED_VECTOR_WIDTH_INT, cl_uint, 1),
	VALUE(CL_DEVICE_PREFERRED_VECTOR_WIDTH_LONG, cl_uint, 1),
	VALUE(CL_DEVICE_PREFERRED_VECTOR_WIDTH_FLOAT, cl_uint, 1),
	VALUE(CL_DEVICE_PREFERRED_VECTOR_WIDTH_DOUBLE, cl_uint, 1),
	VALUE(CL_DEVICE_PREFERRED_VECTOR_WIDTH_HALF, cl_uint, 1),
	VALUE(CL_DEVICE_HALF_FP_CONFIG, cl_device_fp_config, IEEE_ARITHMETIC),
	VALUE(CL_DEVICE_DOUBLE_FP_CONFIG, cl_device_fp_config, IEEE_ARITHMETIC),

	VALUE(CL_DEVICE_ADDRESS_BITS, cl_uint, 64),
	VALUE(CL_DEVICE_ENDIAN_LITTLE, cl_bool, CL_TRUE),
	VALUE(CL_DEVICE_ERROR_CORRECTION_SUPPORT, cl_bool, CL_FALSE),
	VALUE(CL_DEVICE_HOST_UNIFIED_MEMORY, cl_bool, CL_TRUE),
	VALUE(CL_DEVICE_MEM_BASE_ADDR_ALIGN, cl_uint, MEMORY_ALIGNMENT *CHAR_BIT),
	VALUE(CL_DEVICE_MIN_DATA_TYPE_ALIGN_SIZE, cl_uint, MEMORY_ALIGNMENT),
	VALUE(CL_DEVICE_GLOBAL_MEM_CACHE_TYPE, cl_device_mem_cache_type, CL_READ_WRITE_CACHE),
	VALUE(CL_DEVICE_MAX_CONSTANT_ARGS, cl_uint, MAX_CONSTANT_ARGUMENTS),
	VALUE(CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE, cl_ulong, MAX_CONSTANT_BUFFER_BYTES),
	VALUE(CL_DEVICE_MAX_GLOBAL_VARIABLE_SIZE, size_t, MAX_GLOBAL_VARIABLE_BYTES),
	VALUE(CL_DEVICE_GLOBAL_VARIABLE_PREFERRED_TOTAL_SIZE, size_t, MAX_GLOBAL_VARIABLE_BYTES),

	VALUE(CL_DEVICE_ATOMIC_MEMORY_CAPABILITIES, cl_device_atomic_capabilities, EVERY_ORDER_AND_SCOPE),
	VALUE(CL_DEVICE_ATOMIC_FENCE_CAPABILITIES, cl_device_atomic_capabilities,
	      EVERY_ORDER_AND_SCOPE | CL_DEVICE_ATOMIC_SCOPE_WORK_ITEM),
	VALUE(DEVICE_HALF_FP_ATOMIC_CAPABILITIES, cl_bitfield, EVERY_FP_ATOMIC),
	VALUE(DEVICE_SINGLE_FP_ATOMIC_CAPABILITIES, cl_bitfield, EVERY_FP_ATOMIC),
	VALUE(DEVICE_DOUBLE_FP_ATOMIC_CAPABILITIES, cl_bitfield, EVERY_FP_ATOMIC),
	VALUE(CL_DEVICE_PREFERRED_PLATFORM_ATOMIC_ALIGNMENT, cl_uint, CACHE_LINE_BYTES),
	VALUE(CL_DEVICE_PREFERRED_GLOBAL_ATOMIC_ALIGNMENT, cl_uint, CACHE_LINE_BYTES),
	VALUE(CL_DEVICE_PREFERRED_LOCAL_ATOMIC_ALIGNMENT, cl_uint, 0),

	VALUE(CL_DEVICE_PIPE_SUPPORT, cl_bool, CL_TRUE),
	VALUE(CL_DEVICE_MAX_PIPE_ARGS, cl_uint, PIPE_MAX_ARGUMENTS),
	VALUE(CL_DEVICE_PIPE_MAX_ACTIVE_RESERVATIONS, cl_uint, 1),
	VALUE(CL_DEVICE_PIPE_MAX_PACKET_SIZE, cl_uint, PIPE_MAX_PACKET_BYTES),

	VALUE(CL_DEVICE_DEVICE_ENQUEUE_CAPABILITIES, cl_device_device_enqueue_capabilities,
	      CL_DEVICE_QUEUE_SUPPORTED | CL_DEVICE_QUEUE_REPLACEABLE_DEFAULT),
	VALUE(CL_DEVICE_QUEUE_ON_DEVICE_PROPERTIES, cl_command_queue_properties, HOST_QUEUE_PROPERTIES),
	VALUE(CL_DEVICE_QUEUE_ON_DEVICE_PREFERRED_SIZE, cl_uint, DEVICE_QUEUE_PREFERRED_BYTES),
	VALUE(CL_DEVICE_QUEUE_ON_DEVICE_MAX_SIZE, cl_uint, DEVICE_QUEUE_MAX_BYTES),
	VALUE(CL_DEVICE_MAX_ON_DEVICE_QUEUES, cl_uint, DEVICE_QUEUES_PER_CONTEXT),
	VALUE(CL_DEVICE_MAX_ON_DEVICE_EVENTS, cl_uint, DEVICE_EVENTS),

	VALUE(CL_DEVICE_IMAGE_SUPPORT, cl_bool, CL_TRUE),
	VALUE(CL_DEVICE_MAX_READ_IMAGE_ARGS, cl_uint, IMAGE_MAX_ARGUMENTS),
	VALUE(CL_DEVICE_MAX_WRITE_IMAGE_ARGS, cl_uint, IMAGE_MAX_ARGUMENTS),
	VALUE(CL_DEVICE_MAX_READ_WRITE_IMAGE_ARGS, cl_uint, IMAGE_MAX_ARGUMENTS),
	VALUE(CL_DEVICE_MAX_SAMPLERS, cl_uint, SAMPLER_MAX_ARGUMENTS),
	VALUE(CL_DEVICE_IMAGE2D_MAX_WIDTH, size_t, IMAGE_MAX_SIDE),
	VALUE(CL_DEVICE_IMAGE2D_MAX_HEIGHT, size_t, IMAGE_MAX_SIDE),
	VALUE(CL_DEVICE_IMAGE3D_MAX_WIDTH, size_t, IMAGE_MAX_SIDE_3D),
	VALUE(CL_DEVICE_IMAGE3D_MAX_HEIGHT, size_t, IMAGE_MAX_SIDE_3D),
	VALUE(CL_DEVICE_IMAGE3D_MAX_DEPTH, size_t, IMAGE_MAX_SIDE_3D),
	VALUE(CL_DEVICE_IMAGE_MAX_BUFFER_SIZE, size_t, IMAGE_MAX_BUFFER_PIXELS),
	VALUE(CL_DEVICE_IMAGE_MAX_ARRAY_SIZE, size_t, IMAGE_MAX_LAYERS),
	VALUE(CL_DEVICE_IMAGE_PITCH_ALIGNMENT, cl_uint, 1),
	VALUE(CL_DEVICE_IMAGE_BASE_ADDRESS_ALIGNMENT, cl_uint, 1),
	VALUE(CL_DEVICE_SUB_GROUP_INDEPENDENT_FORWARD_PROGRESS, cl_bool, CL_TRUE),

	/* Absent: partitions and built-in kernels. */
	VALUE(CL_DEVICE_PARENT_DEVICE, cl_device_id, NULL),
	VALUE(CL_DEVICE_PARTITION_MAX_SUB_DEVICES, cl_uint, 0),
	VALUE(CL_DEVICE_PARTITION_PROPERTIES, cl_device_partition_property, 0),
	VALUE(CL_DEVICE_PARTITION_AFFINITY_DOMAIN, cl_device_affinity_domain, 0),
	NONE(CL_DEVICE_PARTITION_TYPE),
	ARRAY(CL_DEVICE_BUILT_IN_KERNELS, ""),
	NONE(CL_DEVICE_BUILT_IN_KERNELS_WITH_VERSION),
};

static bool is_intel(cl_device_id device)
{
	return device->type == CL_DEVICE_TYPE_CPU && __builtin_cpu_is("intel");
}

static cl_uint vendor_id(cl_device_id device)
{
	if (device->type == CL_DEVICE_TYPE_GPU)
		return PCI_VENDOR_AMD;
	return is_intel(device) ? PCI_VENDOR_INTEL : PCI_VENDOR_AMD_CPU;
}

static cl_device_svm_capabilities svm_capabilities(cl_device_id device)
{
	cl_device_svm_capabilities buffers =
	        CL_DEVICE_SVM_COARSE_GRAIN_BUFFER | CL_DEVICE_SVM_FINE_GRAIN_BUFFER | CL_DEVICE_SVM_ATOMICS;
	return device->system_sharing ? buffers | CL_DEVICE_SVM_FINE_GRAIN_SYSTEM : buffers;
}

/* Before gfx9, single-precision denormals are flushed. */
static cl_device_fp_config single_precision(cl_device_id device)
{
	cl_device_fp_config config = IEEE_ARITHMETIC | CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT;
	bool flushes =
	        !strncmp(device->target, "gfx7", strlen("gfx7")) || !strncmp(device->target, "gfx8", strlen("gfx8"));
	return flushes ? config & ~CL_FP_DENORM : config;
}

/* A program that runs groups of one work-item on a CPU, as hashcat does, sizes its own vectors by this. */
static cl_uint native_width(cl_device_id device, size_t element_bytes)
{
	if (device->type == CL_DEVICE_TYPE_GPU)
		return 1;
	return MIN(vector_bytes_of_level(x86_64_level()) / element_bytes, WIDEST_VECTOR_TYPE);
}

static cl_int own_answer(cl_device_id device, cl_device_info param_name, struct info_out out)
{
	bool gpu = device->type == CL_DEVICE_TYPE_GPU;
	size_t item_sizes[DIMENSIONS] = { device->max_group_size, device->max_group_size, device->max_group_size };
	switch (param_name) {
	case CL_DEVICE_TYPE:
		return info_value(out, cl_device_type, device->type);
	case CL_DEVICE_NAME:
		return info_text(out, device->name);
	case CL_DEVICE_VENDOR:
		return info_text(out, is_intel(device) ? "Intel Corporation" : "Advanced Micro Devices, Inc.");
	case CL_DEVICE_VENDOR_ID:
		return info_value(out, cl_uint, vendor_id(device));
	case CL_DEVICE_EXTENSIONS:
		return info_text(out, WITHOUT_LEADING_SPACE(EXTENSIONS(NAME_IN_TEXT)));
	case CL_DEVICE_AVAILABLE:
		return info_value(out, cl_bool, !device->is_unavailable);
	case CL_DEVICE_COMPILER_AVAILABLE:
	case CL_DEVICE_LINKER_AVAILABLE:
		return info_value(out, cl_bool, compiler_available());
	case CL_DEVICE_MAX_COMPUTE_UNITS:
		return info_value(out, cl_uint, device->compute_units);
	case CL_DEVICE_MAX_CLOCK_FREQUENCY:
		return info_value(out, cl_uint, device->clock_mhz);
	case CL_DEVICE_MAX_WORK_GROUP_SIZE:
		return info_value(out, size_t, device->max_group_size);
	case CL_DEVICE_MAX_WORK_ITEM_SIZES:
		return info_bytes(out, item_sizes, sizeof(item_sizes));
	case CL_DEVICE_PREFERRED_WORK_GROUP_SIZE_MULTIPLE:
		return info_value(out, size_t, device->group_size_multiple);
	case CL_DEVICE_MAX_NUM_SUB_GROUPS:
		return info_value(out, cl_uint, device->max_group_size / device->sub_group_size);
	case CL_DEVICE_NATIVE_VECTOR_WIDTH_CHAR:
		return info_value(out, cl_uint, native_width(device, sizeof(cl_char)));
	case CL_DEVICE_NATIVE_VECTOR_WIDTH_SHORT:
		return info_value(out, cl_uint, native_width(device, sizeof(cl_short)));
	case CL_DEVICE_NATIVE_VECTOR_WIDTH_HALF: /* the CPU computes halves as floats */
	case CL_DEVICE_NATIVE_VECTOR_WIDTH_INT:
	case CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT:
		return info_value(out, cl_uint, native_width(device, sizeof(cl_int)));
	case CL_DEVICE_NATIVE_VECTOR_WIDTH_LONG:
	case CL_DEVICE_NATIVE_VECTOR_WIDTH_DOUBLE:
		return info_value(out, cl_uint, native_width(device, sizeof(cl_long)));
	case CL_DEVICE_SINGLE_FP_CONFIG:
		return info_value(out, cl_device_fp_config, single_precision(device));
	case CL_DEVICE_GLOBAL_MEM_SIZE:
		return info_value(out, cl_ulong, shared_memory_total_bytes());
	case CL_DEVICE_MAX_MEM_ALLOC_SIZE:
		return info_value(out, cl_ulong, shared_memory_max_allocation_bytes());
	case CL_DEVICE_GLOBAL_MEM_CACHE_SIZE:
		return info_value(out, cl_ulong, device->cache_bytes);
	case CL_DEVICE_GLOBAL_MEM_CACHELINE_SIZE:
		return info_value(out, cl_uint, device->cache_line_bytes);
	case CL_DEVICE_LOCAL_MEM_TYPE:
		return info_value(out, cl_device_local_mem_type, gpu ? CL_LOCAL : CL_GLOBAL);
	case CL_DEVICE_LOCAL_MEM_SIZE:
		return info_value(out, cl_ulong, device->local_memory_bytes);
	case CL_DEVICE_SVM_CAPABILITIES:
		return info_value(out, cl_device_svm_capabilities, svm_capabilities(device));
	case CL_DEVICE_PROFILING_TIMER_RESOLUTION:
		return info_value(out, size_t, profiling_resolution_ns());
	default:
		return info_unknown(param_name);
	}
}

cl_int clGetDeviceInfo(cl_device_id device, cl_device_info param_name, size_t param_value_size, void *param_value,
                       size_t *param_value_size_ret)
{
	ENTER();
	TRY(check_device(device));
	struct info_out out = { param_value_size, param_value, param_value_size_ret };
	for (size_t i = 0; i < ARRAY_SIZE(common_answers); i++)
		if (common_answers[i].param == param_name)
			return info_bytes(out, common_answers[i].data, common_answers[i].size);
	return own_answer(device, param_name, out);
}
