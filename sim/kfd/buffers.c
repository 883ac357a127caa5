#include "sim/kfd/buffers.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>

#include "sim/kfd/dmabuf.h"
#include "sim/kfd/svm.h"

#define OWN_PAGES_FLAGS (KFD_IOC_ALLOC_MEM_FLAGS_VRAM | KFD_IOC_ALLOC_MEM_FLAGS_GTT)
/* The kernel's header shifts a signed 1 into the sign bit, which is undefined. */
#define WRITABLE_FLAG (1u << 31)
/* An offset into the render node is a buffer's id above this many bits. */
#define RENDER_OFFSET_SHIFT 32
#define LEFTOVER_PATTERN UINT64_C(0x1ef70ae51ef70ae5)

static uint64_t handle_of(const struct buffer *buffer)
{
	return buffer_handle(buffer->gpu_id, buffer->id);
}

uint64_t buffer_render_offset(const struct buffer *buffer)
{
	return (uint64_t)buffer->id << RENDER_OFFSET_SHIFT;
}

struct buffer *buffers_find(struct process *process, uint64_t handle)
{
	struct table_link *link = table_find(&process->buffers, handle);
	return link ? container_of(link, struct buffer, link) : NULL;
}

/* A ring for gfx7 and gfx8 appears twice in a row. */
static unsigned copy_count(const struct buffer *buffer)
{
	return buffer->flags & KFD_IOC_ALLOC_MEM_FLAGS_AQL_QUEUE_MEM ? 2 : 1;
}

bool buffers_have_device_pages_at(const struct process *process, uint64_t address, uint64_t bytes)
{
	return next_overlap(&process->device_pages, address, bytes, NULL) != NULL;
}

/* 0 for a buffer that has no address yet. */
static uint64_t cpu_address_of(const struct buffer *buffer)
{
	return buffer_is_userptr(buffer) ? (uintptr_t)buffer->host : buffer->address;
}

static struct range_tree *cpu_ranges_of(struct process *process, const struct buffer *buffer)
{
	return buffer_is_userptr(buffer) ? &process->lent_pages : &process->device_pages;
}

static void enlist(struct process *process, struct buffer *buffer)
{
	uint64_t start = cpu_address_of(buffer);
	buffer->id = ++process->last_buffer_id;
	table_insert(&process->buffers, &buffer->link, handle_of(buffer));
	if (start)
		range_insert(cpu_ranges_of(process, buffer), &buffer->cpu_range, start, start + buffer->bytes - 1);
}

static int borrow_pages(struct process *process, struct buffer *buffer, uint64_t cpu_address)
{
	if (!cpu_address || cpu_address % PAGE_BYTES)
		return -EINVAL;
	if (svm_overlaps(process, cpu_address, buffer->bytes))
		return -EADDRINUSE;
	buffer->host = (uint8_t *)cpu_address;
	bool usable = host_range_exists(cpu_address, buffer->bytes) && host_page_allows(buffer->host, true) &&
	              !buffers_have_device_pages_at(process, cpu_address, buffer->bytes);
	return usable ? 0 : -EFAULT;
}

static int find_pages(struct process *process, struct buffer *buffer, uint64_t cpu_address)
{
	if (buffer->flags & OWN_PAGES_FLAGS) {
		buffer->flags &= ~KFD_IOC_ALLOC_MEM_FLAGS_USERPTR;
		buffer->host = backing_create(process->backing, buffer->bytes);
		/* The carve-out is not cleared. One page shows that, and leaves the rest without memory behind it. */
		if (buffer->host && (buffer->flags & KFD_IOC_ALLOC_MEM_FLAGS_VRAM) &&
		    settings_use_carve_out(&session.settings))
			host_fill(buffer->host, LEFTOVER_PATTERN, PAGE_BYTES);
		return buffer->host ? 0 : -ENOMEM;
	}
	if (buffer_is_userptr(buffer))
		return borrow_pages(process, buffer, cpu_address);
	if (buffer->flags & KFD_IOC_ALLOC_MEM_FLAGS_DOORBELL) {
		buffer->host = process->doorbells;
		return buffer->bytes == all_doorbells_bytes() ? 0 : -EINVAL;
	}
	if (!(buffer->flags & KFD_IOC_ALLOC_MEM_FLAGS_MMIO_REMAP) || buffer->bytes != PAGE_BYTES)
		return -EINVAL;
	buffer->host = process->mmio_page;
	return chip_generation(session.chip) >= 9 ? 0 : -ENOMEM;
}

/* What a buffer counts against. */
struct account {
	uint64_t *used, limit;
};

static struct account account_for(struct process *process, uint32_t gpu_id, uint32_t flags)
{
	struct counts *counts = &process->gpu.counts;
	bool is_vram = flags & KFD_IOC_ALLOC_MEM_FLAGS_VRAM;
	if (is_vram && gpu_id == CARD_GPU_ID)
		return (struct account){ &process->card_bytes, CARD_MEMORY_BYTES };
	if (is_vram && settings_use_carve_out(&session.settings))
		return (struct account){ &counts->carve_out_bytes, settings_carve_out_bytes(&session.settings) };
	if (!(flags & OWN_PAGES_FLAGS) && (flags & KFD_IOC_ALLOC_MEM_FLAGS_USERPTR))
		return (struct account){ &counts->pageable_bytes, system_memory_bytes() - counts->driver_bytes };
	return (struct account){ &counts->driver_bytes,
		                 MIN(driver_memory_bytes(), system_memory_bytes() - counts->pageable_bytes) };
}

int buffers_tell_available(struct process *process, struct kfd_ioctl_get_available_memory_args *args)
{
	struct account account = account_for(process, args->gpu_id, KFD_IOC_ALLOC_MEM_FLAGS_VRAM);
	args->available = account.limit - *account.used;
	return kfd_has_gpu(args->gpu_id) ? 0 : -EINVAL;
}

int buffers_allocate(struct process *process, struct kfd_ioctl_alloc_memory_of_gpu_args *args)
{
	if (!args->size || !kfd_has_gpu(args->gpu_id))
		return -EINVAL;
	if (!process->vm_files[kfd_render_node(args->gpu_id)])
		return -ESRCH;
	if (svm_overlaps(process, args->va_addr, args->size))
		return -EADDRINUSE;
	struct account account = account_for(process, args->gpu_id, args->flags);
	if (args->size > account.limit - *account.used)
		return -ENOMEM;
	struct buffer *buffer = calloc(1, sizeof(*buffer));
	if (!buffer)
		return -ENOMEM;
	buffer->flags = args->flags;
	buffer->gpu_id = args->gpu_id;
	buffer->address = args->va_addr;
	buffer->bytes = align_up(divide_up(args->size, copy_count(buffer)), PAGE_BYTES);
	int error = find_pages(process, buffer, args->mmap_offset);
	if (error) {
		free(buffer);
		return error;
	}

	enlist(process, buffer);
	*account.used += buffer->bytes;
	args->handle = handle_of(buffer);
	args->mmap_offset = buffer->flags & KFD_IOC_ALLOC_MEM_FLAGS_MMIO_REMAP ? kfd_mmap_offset(MMAP_MMIO)
	                                                                       : buffer_render_offset(buffer);
	return 0;
}

static int refuse_as_busy(const struct buffer *buffer, const char *problem)
{
	report_error(RULE_MEMORY_LIFETIME, &(struct site){ .address = buffer->address }, "%s (EBUSY)", problem);
	return -EBUSY;
}

int buffers_free(struct process *process, uint64_t handle)
{
	struct buffer *buffer = buffers_find(process, handle);
	if (!buffer)
		return -EINVAL;
	if (buffer == process->event_buffer)
		return -EPERM;
	if (buffer->is_mapped || buffer->is_mapped_to_card)
		return refuse_as_busy(buffer, "a buffer was freed while it is mapped to the GPU");
	if (buffer->dmabuf)
		dmabuf_put(process, buffer->dmabuf);
	else if (buffer->flags & OWN_PAGES_FLAGS)
		backing_release(buffer->host, buffer->bytes);
	if (!buffer->is_imported)
		*account_for(process, buffer->gpu_id, buffer->flags).used -= buffer->bytes;
	table_remove(&process->buffers, &buffer->link);
	if (cpu_address_of(buffer))
		range_remove(cpu_ranges_of(process, buffer), &buffer->cpu_range);
	free(buffer);
	return 0;
}

bool buffer_is_coarse(const struct process *process, const struct buffer *buffer)
{
	if (chip_generation(session.chip) >= 9)
		return !(buffer->flags & (KFD_IOC_ALLOC_MEM_FLAGS_COHERENT | KFD_IOC_ALLOC_MEM_FLAGS_UNCACHED));
	bool inside = buffer->address - process->cache_policy.base < process->cache_policy.bytes;
	return inside ? process->cache_policy.inside_is_coarse : process->cache_policy.outside_is_coarse;
}

static unsigned page_flags_of(const struct process *process, const struct buffer *buffer)
{
	unsigned flags = PAGE_READABLE;
	if (buffer->flags & WRITABLE_FLAG)
		flags |= PAGE_WRITABLE;
	if (buffer->flags & KFD_IOC_ALLOC_MEM_FLAGS_EXECUTABLE)
		flags |= PAGE_EXECUTABLE;
	if (buffer_is_coarse(process, buffer))
		flags |= PAGE_COARSE;
	/* The thunk's own allocations have the same address on both sides, and go only through munmap(). */
	if (buffer_is_userptr(buffer) && (uintptr_t)buffer->host != buffer->address)
		flags |= PAGE_BORROWED;
	return flags;
}

static uint64_t copy_address(const struct buffer *buffer, unsigned copy)
{
	return kfd_gpuvm_window() + buffer->address + copy * buffer->bytes;
}

static void remove_copies(struct process *process, const struct buffer *buffer, unsigned count)
{
	struct memory *memory = &process->gpu.memory;
	l2_evict(&memory->l2, buffer->host, buffer->bytes);
	for (unsigned copy = 0; copy < count; copy++)
		page_table_remove(&memory->table, copy_address(buffer, copy));
}

static int insert_copies(struct process *process, struct buffer *buffer)
{
	uint64_t limit = chip_address_limit(session.chip);
	if (buffer->address % PAGE_BYTES || !buffer->address || buffer->address > limit ||
	    copy_count(buffer) * buffer->bytes > limit - buffer->address)
		return -EINVAL;
	for (unsigned copy = 0; copy < copy_count(buffer); copy++) {
		struct mapping mapping = {
			.start = copy_address(buffer, copy),
			.end = copy_address(buffer, copy + 1),
			.host = buffer->host,
			.flags = page_flags_of(process, buffer),
			.owner = buffer,
		};
		int error = page_table_insert(&process->gpu.memory.table, &mapping);
		if (error) {
			remove_copies(process, buffer, copy);
			return error;
		}
	}
	return 0;
}

static int map_to_gpu(struct process *process, struct buffer *buffer)
{
	return buffer->is_mapped ? 0 : insert_copies(process, buffer);
}

static int unmap_from_gpu(struct process *process, const struct buffer *buffer)
{
	if (!buffer->is_mapped)
		return -EINVAL;
	if (buffer->queue_users)
		return refuse_as_busy(buffer, "a buffer was unmapped while a queue uses it");
	remove_copies(process, buffer, copy_count(buffer));
	return 0;
}

static int check_devices(const struct kfd_ioctl_map_memory_to_gpu_args *args)
{
	const uint32_t *ids = (const uint32_t *)args->device_ids_array_ptr;
	if (!args->n_devices || args->n_success > args->n_devices)
		return -EINVAL;
	if (!ids)
		return -EFAULT;
	for (uint32_t i = args->n_success; i < args->n_devices; i++)
		if (!kfd_has_gpu(ids[i]))
			return -EINVAL;
	return 0;
}

int buffers_set_mapped(struct process *process, struct kfd_ioctl_map_memory_to_gpu_args *args, bool mapped)
{
	int error = check_devices(args);
	if (error)
		return error;
	struct buffer *buffer = buffers_find(process, args->handle);
	if (!buffer)
		return -ENOMEM;
	for (; args->n_success < args->n_devices; args->n_success++) {
		if (((const uint32_t *)args->device_ids_array_ptr)[args->n_success] == CARD_GPU_ID) {
			buffer->is_mapped_to_card = mapped;
			continue;
		}
		error = mapped ? map_to_gpu(process, buffer) : unmap_from_gpu(process, buffer);
		if (error)
			return error;
		buffer->is_mapped = mapped;
	}
	return 0;
}

static int map_pages(const struct process *process, const struct buffer *buffer, void *address, size_t bytes,
                     int protection)
{
	return buffer->dmabuf ? backing_map(buffer->dmabuf->file, NULL, address, bytes, protection)
	                      : backing_map(process->backing, buffer->host, address, bytes, protection);
}

int buffers_map_to_cpu(struct process *process, const struct open_file *file, void *address, size_t bytes,
                       int protection, uint64_t offset)
{
	uint32_t gpu_id = file->node == DEVICE_NODE_CARD ? CARD_GPU_ID : GPU_ID;
	struct buffer *buffer = buffers_find(process, buffer_handle(gpu_id, offset >> RENDER_OFFSET_SHIFT));
	if (!buffer || (uint32_t)offset || bytes > buffer->bytes)
		return -EINVAL;
	if (file != process->vm_files[file->node])
		return -EACCES;
	if (buffer_is_userptr(buffer))
		return -EPERM;
	if ((uintptr_t)address == buffer->address) {
		buffer->is_mapped_to_cpu = true;
		buffer->cpu_protection = protection;
	}
	return map_pages(process, buffer, address, bytes, protection);
}

int buffers_export(struct process *process, uint64_t handle, uint32_t flags)
{
	struct buffer *buffer = buffers_find(process, handle);
	if (!buffer)
		return -EINVAL;
	if (!(buffer->flags & OWN_PAGES_FLAGS) || copy_count(buffer) > 1)
		return -EPERM;
	if (buffer->dmabuf)
		return dmabuf_open(buffer->dmabuf, flags);
	buffer->dmabuf = dmabuf_create(process, buffer->host, buffer->bytes, buffer->flags, buffer->gpu_id);
	int error = buffer->dmabuf ? 0 : -errno;
	if (!error && buffer->is_mapped_to_cpu)
		error = map_pages(process, buffer, (void *)buffer->address, buffer->bytes, buffer->cpu_protection);
	return error ? error : dmabuf_open(buffer->dmabuf, flags);
}

struct buffer *buffers_share(struct process *process, struct dmabuf *dmabuf, uint32_t gpu_id, uint64_t address)
{
	struct buffer *buffer = malloc(sizeof(*buffer));
	if (!buffer)
		return NULL;
	*buffer = (struct buffer){
		.flags = dmabuf->flags | WRITABLE_FLAG | KFD_IOC_ALLOC_MEM_FLAGS_EXECUTABLE,
		.gpu_id = gpu_id,
		.address = address,
		.bytes = dmabuf->bytes,
		.host = dmabuf->host,
		.dmabuf = dmabuf,
		.is_imported = true,
	};
	dmabuf->users++;
	enlist(process, buffer);
	return buffer;
}

int buffers_import(struct process *process, struct kfd_ioctl_import_dmabuf_args *args)
{
	if (!kfd_has_gpu(args->gpu_id))
		return -EINVAL;
	struct dmabuf *dmabuf = dmabuf_get(process, (int)args->dmabuf_fd);
	if (!dmabuf)
		return -errno;
	const struct buffer *buffer = buffers_share(process, dmabuf, args->gpu_id, args->va_addr);
	dmabuf_put(process, dmabuf);
	if (!buffer)
		return -ENOMEM;
	args->handle = handle_of(buffer);
	return 0;
}

/* From now on each of the GPU's accesses must find out whether the user's page is still there. */
static void distrust_pages(struct process *process, const struct buffer *buffer)
{
	struct memory *memory = &process->gpu.memory;
	l2_evict(&memory->l2, buffer->host, buffer->bytes);
	for (unsigned copy = 0; copy < copy_count(buffer); copy++)
		page_table_find(&memory->table, copy_address(buffer, copy), 1)->flags |= PAGE_BORROWED;
	page_table_flush(&memory->table);
}

static void note_unmapping(struct process *process, struct buffer *buffer)
{
	buffer->is_mapped_to_cpu = false;
	if (!buffer->is_mapped || !(buffer_is_userptr(buffer) || (buffer->flags & OWN_PAGES_FLAGS)))
		return;
	report_error(RULE_MEMORY_LIFETIME, &(struct site){ .address = cpu_address_of(buffer) },
	             "%" PRIu64 " bytes were unmapped from the CPU while they are mapped to the GPU", buffer->bytes);
	if (buffer_is_userptr(buffer))
		distrust_pages(process, buffer);
}

void buffers_note_unmapping(struct process *process, uint64_t address, uint64_t bytes)
{
	const struct range_tree *trees[] = { &process->lent_pages, &process->device_pages };
	for (size_t i = 0; i < ARRAY_SIZE(trees); i++)
		for (struct range_node *node = NULL; (node = next_overlap(trees[i], address, bytes, node));)
			note_unmapping(process, container_of(node, struct buffer, cpu_range));
}
