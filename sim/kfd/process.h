/* What the driver keeps for a process. As in the kernel, it lasts until the process ends, whatever it closes. */
#pragma once

#include <sys/types.h>

#include "sim/cp/doorbell.h"
#include "sim/kfd/backing.h"
#include "sim/preload/device.h"
#include "util/table.h"

/* The top of an offset into /dev/kfd says what is mapped. */
#define MMAP_TYPE_SHIFT 62
#define MMAP_GPU_ID_SHIFT 46

enum mmap_type {
	MMAP_MMIO,
	MMAP_RESERVED,
	MMAP_EVENTS,
	MMAP_DOORBELLS,
};

/* One open() of a device node. Descriptors are told by their inode, since they get duplicated. */
struct open_file {
	struct open_file *next;
	dev_t device;
	ino_t inode;
	enum device_node node;
	struct process *process;
};

struct process {
	struct gpu gpu; /* its lock guards all but the events and the atomics */
	struct events events;
	const struct open_file *vm_files[DEVICE_NODE_COUNT]; /* for each render node, the one that ACQUIRE_VM named */
	bool xnack;

	int backing;
	struct table buffers;                       /* by handle */
	struct range_tree device_pages, lent_pages; /* buffers by their place in the CPU's address space */
	struct table dmabufs;
	uint32_t last_buffer_id;
	uint64_t card_bytes;
	struct buffer *event_buffer;
	uint8_t *doorbells, *mmio_page;

	/* Before gfx9 the address decides what is coherent, whatever a buffer's flags say. */
	struct {
		uint64_t base, bytes;
		bool inside_is_coarse, outside_is_coarse;
	} cache_policy;

	struct range_tree svm_ranges;
	struct user_queue *queues[DOORBELLS_PER_PROCESS];

	atomic_uint_fast64_t ioctl_count;
};

static inline uint64_t kfd_mmap_offset(enum mmap_type type)
{
	return (uint64_t)type << MMAP_TYPE_SHIFT | (type == MMAP_EVENTS ? 0 : (uint64_t)GPU_ID << MMAP_GPU_ID_SHIFT);
}

/* Under an IOMMU, gfx7 and gfx8 see the CPU's address space, and their own page tables through a window far above it.
 */
static inline uint64_t kfd_gpuvm_window(void)
{
	return session.driver->shared_node && chip_generation(session.chip) < 9 ? UINT64_C(0x2001) << 48 : 0;
}

/* The card keeps its books and runs nothing. */
static inline bool kfd_has_gpu(uint32_t gpu_id)
{
	return gpu_id == GPU_ID || (gpu_id == CARD_GPU_ID && session.settings.with[EXTRA_DISCRETE_CARD]);
}

static inline enum device_node kfd_render_node(uint32_t gpu_id)
{
	return gpu_id == GPU_ID ? DEVICE_NODE_RENDER : DEVICE_NODE_CARD;
}

/* NULL if the descriptor is not one of the device nodes. */
const struct open_file *open_file_find(int fd);

int kfd_ioctl(struct process *process, unsigned long request, void *argument);
/* `caller` is not the file's process if it inherited the file. */
int drm_ioctl(struct process *caller, const struct open_file *file, unsigned long request, void *argument);
int gem_ioctl(struct process *process, unsigned long request, void *argument);
