/* The render node's handles for dma-bufs. ROCr builds its virtual memory on them: it allocates through KFD, and maps
 * the pages from here. */
#include <errno.h>
#include <libdrm/amdgpu_drm.h>
#include <stdlib.h>

#include "sim/kfd/buffers.h"
#include "sim/kfd/dmabuf.h"

/* Its handle is the id of its buffer, which has no address of its own. */
struct gem_object {
	struct buffer *buffer;
	struct list mappings;
};

struct gem_mapping {
	struct list link;
	uint64_t address;
};

static struct gem_object *find_object(struct process *process, uint32_t handle)
{
	const struct buffer *buffer = buffers_find(process, buffer_handle(GPU_ID, handle));
	struct gem_object *object = buffer && buffer->dmabuf ? buffer->dmabuf->gem_object : NULL;
	return object && object->buffer == buffer ? object : NULL;
}

static int create_object(struct process *process, struct dmabuf *dmabuf)
{
	struct gem_object *object = malloc(sizeof(*object));
	struct buffer *buffer = object ? buffers_share(process, dmabuf, GPU_ID, 0) : NULL;
	if (!buffer) {
		free(object);
		return -ENOMEM;
	}
	object->buffer = buffer;
	list_init(&object->mappings);
	dmabuf->gem_object = object;
	return 0;
}

/* The same pages always get the same handle, and one close ends it. */
static int import(struct process *process, struct drm_prime_handle *args)
{
	struct dmabuf *dmabuf = dmabuf_get(process, args->fd);
	if (!dmabuf)
		return -errno;
	int error = dmabuf->gem_object ? 0 : create_object(process, dmabuf);
	if (!error)
		args->handle = dmabuf->gem_object->buffer->id;
	dmabuf_put(process, dmabuf);
	return error;
}

static void remove_mapping(struct process *process, struct gem_mapping *record)
{
	struct memory *memory = &process->gpu.memory;
	const struct mapping *mapping = page_table_find(&memory->table, record->address, 1);
	l2_evict(&memory->l2, mapping->host, mapping->end - mapping->start);
	page_table_remove(&memory->table, record->address);
	list_remove(&record->link);
	free(record);
}

static int close_object(struct process *process, const struct drm_gem_close *args)
{
	struct gem_object *object = find_object(process, args->handle);
	if (!object)
		return -EINVAL;
	list_for_each_safe (record, &object->mappings, struct gem_mapping, link)
		remove_mapping(process, record);
	object->buffer->dmabuf->gem_object = NULL;
	free(object);
	return buffers_free(process, buffer_handle(GPU_ID, args->handle));
}

static int tell_cpu_offset(struct process *process, union drm_amdgpu_gem_mmap *args)
{
	const struct gem_object *object = find_object(process, args->in.handle);
	if (!object)
		return -ENOENT;
	args->out.addr_ptr = buffer_render_offset(object->buffer);
	return 0;
}

static int map(struct process *process, struct gem_object *object, const struct drm_amdgpu_gem_va *args)
{
	const struct buffer *buffer = object->buffer;
	uint64_t limit = chip_address_limit(session.chip), bytes = args->map_size;
	if ((args->va_address | args->offset_in_bo | bytes) % PAGE_BYTES || !args->va_address || !bytes ||
	    bytes > buffer->bytes || args->offset_in_bo > buffer->bytes - bytes || args->va_address > limit - bytes)
		return -EINVAL;
	struct gem_mapping *record = malloc(sizeof(*record));
	if (!record)
		return -ENOMEM;
	struct mapping mapping = {
		.start = args->va_address,
		.end = args->va_address + bytes,
		.host = buffer->host + args->offset_in_bo,
		.flags = (args->flags & AMDGPU_VM_PAGE_READABLE ? PAGE_READABLE : 0) |
		         (args->flags & AMDGPU_VM_PAGE_WRITEABLE ? PAGE_WRITABLE : 0) |
		         (args->flags & AMDGPU_VM_PAGE_EXECUTABLE ? PAGE_EXECUTABLE : 0) |
		         (buffer_is_coarse(process, buffer) ? PAGE_COARSE : 0),
	};
	int error = page_table_insert(&process->gpu.memory.table, &mapping);
	if (error) {
		free(record);
		return error;
	}
	record->address = mapping.start;
	list_append(&object->mappings, &record->link);
	return 0;
}

static int unmap(struct process *process, const struct gem_object *object, uint64_t address)
{
	list_for_each (record, &object->mappings, struct gem_mapping, link) {
		if (record->address == address) {
			remove_mapping(process, record);
			return 0;
		}
	}
	return -ENOENT;
}

static int change_mapping(struct process *process, const struct drm_amdgpu_gem_va *args)
{
	struct gem_object *object = find_object(process, args->handle);
	if (!object)
		return -ENOENT;
	if (args->operation == AMDGPU_VA_OP_MAP)
		return map(process, object, args);
	return args->operation == AMDGPU_VA_OP_UNMAP ? unmap(process, object, args->va_address) : -EINVAL;
}

int gem_ioctl(struct process *process, unsigned long request, void *argument)
{
	/* By number, since the arguments have grown over time. */
	switch (_IOC_NR(request)) {
	case _IOC_NR(DRM_IOCTL_PRIME_FD_TO_HANDLE):
		return import(process, argument);
	case _IOC_NR(DRM_IOCTL_GEM_CLOSE):
		return close_object(process, argument);
	case _IOC_NR(DRM_IOCTL_AMDGPU_GEM_MMAP):
		return tell_cpu_offset(process, argument);
	case _IOC_NR(DRM_IOCTL_AMDGPU_GEM_VA):
		return change_mapping(process, argument);
	default:
		return -EINVAL;
	}
}
