/* A code object, loaded for one device. Launches hold it, so it outlasts its program and a rebuild. */
#pragma once

#include <tandem/hsa_ext.h>

#include "clshim/platform/device.h"
#include "util/blob.h"

enum hidden_kind {
	HIDDEN_ZERO,
	HIDDEN_BLOCK_COUNT,
	HIDDEN_GROUP_SIZE,
	HIDDEN_REMAINDER,
	HIDDEN_GLOBAL_OFFSET,
	HIDDEN_GRID_DIMENSIONS,
	HIDDEN_PRINTF_BUFFER,
	HIDDEN_OUTBOX,
	HIDDEN_DYNAMIC_GROUP_BYTES,
	HIDDEN_PRIVATE_BASE,
	HIDDEN_SHARED_BASE,
	HIDDEN_QUEUE,
};

struct hidden_argument {
	enum hidden_kind kind;
	uint32_t dimension;
	uint32_t offset, size;
};

/* All that a launch needs to know of a kernel, worked out once. */
struct kernel_code {
	struct module *module;
	const tandem_kernel_info_t *info;
	uint64_t object;
	uint32_t kernarg_bytes, group_segment_bytes, private_segment_bytes;
	uint32_t explicit_count, explicit_bytes;
	struct hidden_argument *hidden;
	uint32_t hidden_count;
	bool prints, enqueues;
};

struct module {
	struct object object;
	hsa_executable_t executable;
	struct kernel_code *kernels;
	const struct kernel_code **by_name;
	size_t kernel_count;
	struct kernel_code *blocks; /* by their numbers. They follow the kernels, and the application never sees them */
	size_t block_count;
	size_t variable_bytes; /* of the program-scope variables */
};

/* On failure `why` is a sentence, which lasts until this thread's next call to the runtime. */
struct module *module_load(cl_device_id device, struct blob code_object, const char **why);

const struct kernel_code *module_find_kernel(const struct module *module, const char *name);
