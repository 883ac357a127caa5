/* Memory that has more than one name: dma-bufs, and the render node's mappings of them. */
#include <fcntl.h>
#include <libdrm/amdgpu_drm.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "tests/sim/driver/scenario.h"

#define WORDS_PER_PAGE (PAGE / sizeof(uint32_t))

/* Newer than the kernel headers that this is built with. */
struct export_args {
	uint64_t handle;
	uint32_t flags, fd;
};

#define EXPORT_DMABUF AMDKFD_IOWR(0x24, struct export_args)

static int export(uint64_t handle)
{
	struct export_args args = { handle, O_CLOEXEC, 0 };
	assert_int_equal(kfd(EXPORT_DMABUF, &args), 0);
	return (int)args.fd;
}

static int shared_fd;

static void import_and_add_one(void)
{
	client_open();
	struct kfd_ioctl_get_dmabuf_info_args info = { .dmabuf_fd = shared_fd };
	assert_int_equal(kfd(AMDKFD_IOC_GET_DMABUF_INFO, &info), 0);
	assert_int_equal(info.size, 3 * PAGE);
	assert_int_equal(info.gpu_id, client.gpu_id);
	uint32_t *words = cpu_pages(info.size);
	struct kfd_ioctl_import_dmabuf_args args = { ADDRESS(words), .gpu_id = client.gpu_id, .dmabuf_fd = shared_fd };
	assert_int_equal(kfd(AMDKFD_IOC_IMPORT_DMABUF, &args), 0);
	assert_int_equal(map_to_gpu(args.handle), 0);
	struct queue queue = queue_open();
	run_to_end(&queue, DISPATCH("copy_plus_one", 2, ADDRESS(words), ADDRESS(words + 2 * WORDS_PER_PAGE)));
}

static void another_process_imports_a_buffer(void)
{
	struct allocation buffer = allocate_mapped(3 * PAGE, COARSE);
	uint32_t *words = buffer.pointer, *in = words + 2 * WORDS_PER_PAGE;
	in[0] = 10;
	shared_fd = export(buffer.handle);
	in[1] = 20;
	in_child(import_and_add_one);
	assert_memory_equal(words, ((uint32_t[]){ 11, 21, 0 }), 3 * sizeof(*words));
}

static void only_the_drivers_pages_are_shared(void)
{
	struct export_args lent = { .handle = allocate_mapped(PAGE, FINE_USERPTR).handle };
	assert_int_equal(kfd(EXPORT_DMABUF, &lent), EPERM);
	struct kfd_ioctl_get_dmabuf_info_args other = { .dmabuf_fd = memfd_create("other", 0) };
	assert_int_equal(kfd(AMDKFD_IOC_GET_DMABUF_INFO, &other), EINVAL);
}

static void export_is_absent(void)
{
	assert_int_equal(kfd(EXPORT_DMABUF, &(struct export_args){ .handle = allocate_mapped(PAGE, FINE).handle }),
	                 ENOTTY);
}

static int change_mapping(uint32_t handle, uint32_t operation, const void *address)
{
	struct drm_amdgpu_gem_va args = { .handle = handle,
		                          .operation = operation,
		                          .flags = AMDGPU_VM_PAGE_READABLE | AMDGPU_VM_PAGE_WRITEABLE,
		                          .va_address = ADDRESS(address),
		                          .map_size = PAGE };
	return ioctl(client.render, DRM_IOCTL_AMDGPU_GEM_VA, &args) ? errno : 0;
}

/* The pages outlive the buffer, and the L2 has one copy of them, with no fence between the two addresses. */
static void render_node_maps_pages_twice(void)
{
	uint64_t buffer = allocate_unmapped(PAGE, COARSE).handle;
	struct drm_prime_handle gem = { .fd = export(buffer) };
	assert_int_equal(ioctl(client.render, DRM_IOCTL_PRIME_FD_TO_HANDLE, &gem), 0);
	close(gem.fd);
	assert_int_equal(kfd(AMDKFD_IOC_FREE_MEMORY_OF_GPU, &(struct kfd_ioctl_free_memory_of_gpu_args){ buffer }), 0);
	uint32_t *first = cpu_pages(PAGE), *second = cpu_pages(PAGE);
	assert_int_equal(change_mapping(gem.handle, AMDGPU_VA_OP_MAP, first), 0);
	assert_int_equal(change_mapping(gem.handle, AMDGPU_VA_OP_MAP, second), 0);
	assert_int_equal(change_mapping(gem.handle, AMDGPU_VA_OP_MAP, second), EINVAL);

	struct queue queue = queue_open();
	hsa_kernel_dispatch_packet_t packet = DISPATCH("store_version", 1, ADDRESS(first));
	packet.header = HSA_PACKET_TYPE_KERNEL_DISPATCH | ACQUIRE(AGENT) | RELEASE(AGENT);
	run_to_end(&queue, packet);
	run_to_end(&queue, DISPATCH("copy_plus_one", 1, ADDRESS(second + 1), ADDRESS(second)));
	union drm_amdgpu_gem_mmap place = { .in.handle = gem.handle };
	assert_int_equal(ioctl(client.render, DRM_IOCTL_AMDGPU_GEM_MMAP, &place), 0);
	const uint32_t *words = mmap(NULL, PAGE, PROT_READ, MAP_SHARED, client.render, (off_t)place.out.addr_ptr);
	assert_memory_equal(words, ((uint32_t[]){ 1, 2 }), 2 * sizeof(*words));

	assert_int_equal(change_mapping(gem.handle, AMDGPU_VA_OP_UNMAP, first), 0);
	assert_int_equal(change_mapping(gem.handle, AMDGPU_VA_OP_UNMAP, first), ENOENT);
	assert_int_equal(ioctl(client.render, DRM_IOCTL_GEM_CLOSE, &(struct drm_gem_close){ gem.handle, 0 }), 0);
	packet = DISPATCH("store_version", 1, ADDRESS(second));
	expect_report();
	queue_submit(&queue, &packet);
	await_report();
}

const struct scenario sharing_scenarios[] = {
	SCENARIO(another_process_imports_a_buffer, "", NULL),
	SCENARIO(only_the_drivers_pages_are_shared, "", NULL),
	SCENARIO(export_is_absent, "--driver linux-6.1", NULL),
	SCENARIO(render_node_maps_pages_twice, "--xnack off", "error [page-fault]", "packet 2"),
	{ 0 },
};
