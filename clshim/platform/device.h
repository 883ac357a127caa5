/* The platform, and its devices: one for each HSA agent. They last as long as the process. */
#pragma once

#include "clshim/api/object.h"
#include "compiler/shared/language.h"

#define MAX_DEVICES 9 /* the CPU, and as many GPUs as the runtime takes */
#define AGENT_NAME_BYTES 64
#define MEMORY_ALIGNMENT 128 /* that of the largest type, long16 */
#define DIMENSIONS 3

#define PLATFORM_NAME "Tandem"
#define PLATFORM_PROFILE "FULL_PROFILE"
#define OPENCL_VERSION_TEXT "OpenCL 3.0 Tandem " TANDEM_VERSION
#define OPENCL_VERSION CL_MAKE_VERSION(3, 0, 0)

#define HOST_QUEUE_PROPERTIES (CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE | CL_QUEUE_PROFILING_ENABLE)

/* An X-macro. Every device has every extension, so they are the platform's too. */
#define EXTENSIONS(X)                                                                                                  \
	X(cl_khr_icd)                                                                                                  \
	X(cl_khr_il_program)                                                                                           \
	X(cl_khr_spirv_linkonce_odr)                                                                                   \
	X(cl_khr_spirv_no_integer_wrap_decoration)                                                                     \
	X(cl_khr_gl_sharing) X(cl_khr_suggested_local_work_size) LANGUAGE_EXTENSIONS(X)

/* For the X-macros: a list as text, and as cl_name_version initializers. */
#define NAME_IN_TEXT(name) " " #name
#define EXTENSION_WITH_VERSION(name) { CL_MAKE_VERSION(1, 0, 0), #name },
#define WITHOUT_LEADING_SPACE(text) (&(text)[1])

struct _cl_platform_id {
	const cl_icd_dispatch *dispatch;
};

struct _cl_device_id {
	const cl_icd_dispatch *dispatch;
	uint32_t index;             /* below MAX_DEVICES */
	hsa_agent_t agent;          /* from the first context on */
	atomic_bool is_unavailable; /* the runtime has started without it */
	uint32_t pci_domain, pci_location;
	hsa_profile_t profile;
	cl_device_type type;
	char name[AGENT_NAME_BYTES];
	char target[AGENT_NAME_BYTES]; /* for the compiler */
	uint32_t compute_units, clock_mhz, cache_line_bytes, cache_bytes, max_queues, hardware_queues;
	uint32_t sub_group_size;
	size_t max_group_size, group_size_multiple, local_memory_bytes;
	bool system_sharing, can_stop_kernels;
};

extern struct _cl_platform_id the_platform;

/* NULL stands for our platform too. */
cl_int check_platform(cl_platform_id platform);
cl_int check_device(cl_device_id device);

/* GPUs come first. Finding none is an error. This leaves the GPUs free for another runtime. */
cl_int devices_find(cl_device_type type, cl_device_id found[MAX_DEVICES], cl_uint *count);

/* For a new context. The first call starts the runtime, which takes the GPUs unless another runtime has them by now.
 * Returns NULL, or why the device cannot be had. */
const char *device_take(cl_device_id device);

/* The same as devices_find(), but without those that cannot be had, unless that leaves none. */
cl_int devices_take(cl_device_type type, cl_device_id found[MAX_DEVICES], cl_uint *count);

/* The clock of profiling: the runtime's system time, in nanoseconds. */
uint64_t profiling_now_ns(void);
size_t profiling_resolution_ns(void);
