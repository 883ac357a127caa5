#pragma once

#include "clshim/program/program.h"

/* What the application last set. A launch takes the local size, one of the objects, or the value. */
struct argument {
	bool is_set;
	size_t local_bytes;
	/* Without a reference, as the specification wants it. */
	cl_mem mem;
	cl_command_queue queue;
	struct lease *lease; /* if the value is the address of a flag or channel */
	uint32_t generation; /* of any of the three */
	size_t value_offset; /* in kernel->values */
};

struct _cl_kernel {
	struct object object;
	cl_program program;
	/* By the device's index, and NULL where it is not built. The program cannot be rebuilt while we exist. */
	const struct kernel_code *code[MAX_DEVICES];
	const tandem_kernel_info_t *info; /* of any device: the explicit arguments are the same for all */

	cl_uint argument_count;
	struct argument *arguments;
	char *values;
	size_t values_bytes;
	bool needs_system_sharing;
	void *indirect_pointers; /* from CL_KERNEL_EXEC_INFO_SVM_PTRS */
	size_t indirect_bytes;
};

cl_int check_kernel(cl_kernel kernel);
cl_int check_argument_index(cl_kernel kernel, cl_uint index);
/* For a query, whose `device` may be NULL if the kernel has only one. */
cl_int kernel_code_to_ask(cl_kernel kernel, cl_device_id *device, const struct kernel_code **code);
cl_int kernel_set_indirect_pointers(cl_kernel kernel, const void *pointers, size_t bytes);

cl_kernel_arg_access_qualifier access_qualifier(const tandem_kernel_arg_t *argument);

static inline const char *kernel_name(cl_kernel kernel)
{
	return kernel->info->name;
}

/* Makes room for a local argument at the end of the group segment, and returns its offset. */
static inline uint64_t group_segment_append(uint64_t *segment_bytes, const tandem_kernel_arg_t *layout, size_t bytes)
{
	/* Kernels often cast a local pointer to a vector of four words. */
	const uint32_t min_alignment = 16;
	uint64_t offset = align_up(*segment_bytes, MAX(layout->pointee_align, min_alignment));
	*segment_bytes = offset + MIN(bytes, UINT32_MAX);
	return offset;
}
