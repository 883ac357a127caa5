/* The code objects of the CPU agent: what the compiler writes and the agent calls.
 *
 * A host code object is an x86-64 ELF shared object that mirrors an AMDGPU one, so that one loader and one launcher
 * serve both. It has the same "AMDGPU" metadata note (code object v5, hidden arguments included), and each kernel has
 * a symbol `<name>.kd`. It may import functions of libc, libm, libmvec and libgcc_s.
 *
 * A kernel's metadata may also have ".tandem_stack_size": the bytes of one work-item's variables on the stack. And it
 * may have ".tandem_tall_groups": 1 if its vector code runs along the second dimension, and it cannot tell the size of
 * its group.
 *
 * A note of owner HOST_NOTE_OWNER and type HOST_NOTE_TARGET holds a struct host_target_note. */
#pragma once

#include <stdint.h>

#define HOST_NOTE_OWNER "Tandem"
#define HOST_NOTE_TARGET 1
#define HOST_CODE_OBJECT_VERSION 1

/* A variable's symbol may be its name and this, so that it cannot be taken for an import, such as memcpy. */
#define HOST_VARIABLE_SUFFIX ".var"

#define HOST_MAX_GROUP_SIZE 1024
#define HOST_SUB_GROUP_SIZE 16
#define HOST_GROUP_SEGMENT_BYTES 65536
#define HOST_SEGMENT_ALIGNMENT 128
/* The private segment is laid out for this many work-items, whatever the size of the group, so that its offsets are
 * constants. The padding keeps its arrays out of each other's cache sets. */
#define HOST_PRIVATE_SEGMENT_ITEMS (HOST_MAX_GROUP_SIZE + 16)

struct host_target_note {
	uint32_t version;
	uint32_t x86_64_level; /* 1 to 4: the code needs x86-64-v<level> */
};

/* The fields lie where an AMDGPU kernel descriptor has them. */
struct host_kernel_descriptor {
	uint32_t group_segment_bytes;
	uint32_t private_segment_bytes; /* per work-item: what lives across barriers. The rest is on the stack. */
	uint32_t kernarg_bytes;
	uint32_t reserved0;
	int64_t entry_offset; /* from this descriptor to a host_kernel_entry */
	uint8_t reserved1[40];
};

#ifndef __OPENCL_C_VERSION__
/* Read-only for the kernel. */
struct host_launch {
	const void *kernarg;
	void *group_segment;   /* HOST_GROUP_SEGMENT_BYTES */
	void *private_segment; /* the packet's private_segment_size times HOST_PRIVATE_SEGMENT_ITEMS */
	/* To be called after changing the value of a signal, to wake its sleepers. */
	void (*signal_changed)(uint64_t signal);
	uint32_t dimensions;
	uint32_t grid_size[3];  /* in work-items; 1 in unused dimensions */
	uint32_t group_size[3]; /* the last group of a dimension is smaller if this does not divide the grid */
	uint32_t group_count[3];
	void *queue; /* the amd_queue_t */
};

/* Runs the work-groups (x, y, z) to (x + count - 1, y, z), one after the other. Long runs are faster: a kernel that
 * cannot tell its groups apart runs them as one. */
typedef void host_kernel_entry(const struct host_launch *launch, uint32_t x, uint32_t y, uint32_t z, uint32_t count);
#endif
