/* hsa_amd_vmem_* */
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include "runtime/core/rocr.h"
#include "tests/runtime/kernel_fixture.h"

#define PAGE_CELLS (PAGE_BYTES / sizeof(uint32_t))

static char *reserve(size_t bytes)
{
	void *start = NULL;
	assert_ok(hsa_amd_vmem_address_reserve(&start, bytes, 0, 0));
	return start;
}

static hsa_amd_vmem_alloc_handle_t create(hsa_amd_memory_pool_t pool, size_t bytes)
{
	hsa_amd_vmem_alloc_handle_t handle;
	assert_ok(hsa_amd_vmem_handle_create(pool, bytes, MEMORY_TYPE_PINNED, 0, &handle));
	return handle;
}

static hsa_status_t grant(void *start, size_t bytes, uint32_t permission)
{
	return hsa_amd_vmem_set_access(start, bytes, &(hsa_amd_memory_access_desc_t){ permission, fixture.agent }, 1);
}

static uint32_t permission_at(void *address)
{
	hsa_access_permission_t permission;
	assert_ok(hsa_amd_vmem_get_access(address, &permission, fixture.agent));
	return permission;
}

static void an_array_grows_in_place(void **state)
{
	(void)state;
	char *start = reserve(64 * PAGE_BYTES);
	uint32_t *cells = (uint32_t *)start;
	for (size_t pages = 1; pages <= 3; pages++) {
		hsa_amd_vmem_alloc_handle_t handle = create(fixture.coarse, PAGE_BYTES);
		assert_ok(hsa_amd_vmem_map(start + (pages - 1) * PAGE_BYTES, PAGE_BYTES, 0, handle, 0));
		assert_ok(hsa_amd_vmem_handle_release(handle));
		assert_ok(grant(start, pages * PAGE_BYTES, HSA_ACCESS_PERMISSION_RW));
		assert_int_equal(add_positions(cells, pages * PAGE_CELLS), 0);
	}
	for (size_t i = 0; i < 3 * PAGE_CELLS; i++)
		assert_int_equal(cells[i], (i + 1) * (3 - i / PAGE_CELLS));
	assert_ok(hsa_amd_memory_fill(cells, 9, 3 * PAGE_CELLS));
	assert_int_equal(cells[3 * PAGE_CELLS - 1], 9);
	assert_ptr_equal(pointer_info(start + PAGE_BYTES + 1).agentBaseAddress, start + PAGE_BYTES);

	assert_status(hsa_amd_vmem_address_free(start, 64 * PAGE_BYTES), HSA_STATUS_ERROR_RESOURCE_FREE);
	assert_ok(hsa_amd_vmem_unmap(start, 3 * PAGE_BYTES));
	assert_int_equal(pointer_info(start).type, HSA_EXT_POINTER_TYPE_UNKNOWN);
	assert_ok(hsa_amd_vmem_address_free(start, 64 * PAGE_BYTES));
}

static void memory_keeps_its_contents_at_other_addresses(void **state)
{
	(void)state;
	char *start = reserve(4 * PAGE_BYTES);
	hsa_amd_vmem_alloc_handle_t handle = create(fixture.coarse, 2 * PAGE_BYTES), retained;
	assert_ok(hsa_amd_vmem_map(start, 2 * PAGE_BYTES, 0, handle, 0));
	assert_int_equal(permission_at(start + 1), ACCESS_PERMISSION_NONE);
	assert_ok(grant(start, 2 * PAGE_BYTES, HSA_ACCESS_PERMISSION_RO));
	assert_int_equal(permission_at(start), HSA_ACCESS_PERMISSION_RO);
	assert_ok(grant(start, 2 * PAGE_BYTES, HSA_ACCESS_PERMISSION_RW));
	assert_int_equal(add_positions((uint32_t *)start, 2 * PAGE_CELLS), 0);

	assert_ok(hsa_amd_vmem_handle_release(handle));
	assert_status(hsa_amd_vmem_handle_release(handle), HSA_STATUS_ERROR_INVALID_ALLOCATION);
	assert_ok(hsa_amd_vmem_retain_alloc_handle(&retained, start + PAGE_BYTES));
	assert_int_equal(retained.handle, handle.handle);
	assert_ok(hsa_amd_vmem_unmap(start, 2 * PAGE_BYTES));
	assert_ok(hsa_amd_vmem_map(start, PAGE_BYTES, PAGE_BYTES, retained, 0));
	assert_ok(grant(start, PAGE_BYTES, HSA_ACCESS_PERMISSION_RW));
	assert_int_equal(add_positions((uint32_t *)start, 1), 0);
	assert_int_equal(*(uint32_t *)start, PAGE_CELLS + 2);
}

static uint32_t flags_of(hsa_amd_vmem_alloc_handle_t handle)
{
	hsa_amd_memory_pool_t pool;
	hsa_amd_memory_type_t type;
	uint32_t flags;
	assert_ok(hsa_amd_vmem_get_alloc_properties_from_handle(handle, &pool, &type));
	assert_int_equal(type, MEMORY_TYPE_PINNED);
	assert_ok(hsa_amd_memory_pool_get_info(pool, HSA_AMD_MEMORY_POOL_INFO_GLOBAL_FLAGS, &flags));
	return flags;
}

static void a_descriptor_carries_the_memory_and_its_grain(void **state)
{
	(void)state;
	const hsa_amd_memory_pool_t pools[] = { fixture.coarse, fixture.fine };
	char *start = NULL;
	for (size_t i = 0; i < ARRAY_SIZE(pools); i++) {
		int fd;
		hsa_amd_vmem_alloc_handle_t handle = create(pools[i], PAGE_BYTES), imported;
		assert_ok(hsa_amd_vmem_export_shareable_handle(&fd, handle, 0));
		assert_int_not_equal(ftruncate(fd, 0), 0);
		assert_ok(hsa_amd_vmem_import_shareable_handle(fd, &imported));
		assert_int_equal(close(fd), 0);
		assert_int_equal(flags_of(imported), flags_of(handle));
		start = reserve(2 * PAGE_BYTES);
		assert_ok(hsa_amd_vmem_map(start, PAGE_BYTES, 0, imported, 0));
		assert_ok(hsa_amd_vmem_map(start + PAGE_BYTES, PAGE_BYTES, 0, handle, 0));
		assert_ok(grant(start, PAGE_BYTES, HSA_ACCESS_PERMISSION_RW));
		assert_int_equal(add_positions((uint32_t *)start, 2), 0);
		assert_int_equal(((uint32_t *)start)[PAGE_CELLS + 1], 2);
	}
	assert_flags_are_live((_Atomic uint32_t *)start);
}

static void reservations_are_aligned(void **state)
{
	(void)state;
	const size_t alignment = (size_t)2 << 20;
	void *start;
	assert_ok(hsa_amd_vmem_address_reserve_align(&start, PAGE_BYTES, 0, alignment, 0));
	assert_int_equal((uintptr_t)start % alignment, 0);
	assert_ok(hsa_amd_vmem_address_free(start, PAGE_BYTES));
}

static void a_free_address_is_granted(void **state)
{
	(void)state;
	const size_t bytes = 4 * PAGE_BYTES;
	char *room = reserve(4 * bytes), *wish = (char *)align_up((uintptr_t)room, bytes);
	if ((uintptr_t)room >> 40 == 0) /* the addresses of gfx7 and gfx8 are the thunk's to give */
		skip();
	assert_ok(hsa_amd_vmem_address_free(room, 4 * bytes));
	for (char *next = wish; next < wish + 2 * bytes; next += bytes) {
		void *start;
		assert_ok(hsa_amd_vmem_address_reserve_align(&start, bytes, (uintptr_t)next, bytes, 0));
		assert_ptr_equal(start, next);
	}
}

static void mistakes_are_refused(void **state)
{
	(void)state;
	const hsa_status_t argument = HSA_STATUS_ERROR_INVALID_ARGUMENT,
	                   allocation = HSA_STATUS_ERROR_INVALID_ALLOCATION;
	void *nothing;
	char *start = reserve(4 * PAGE_BYTES);
	hsa_amd_vmem_alloc_handle_t handle = create(fixture.coarse, 2 * PAGE_BYTES), none = { 12345 };
	assert_status(hsa_amd_vmem_address_reserve(&nothing, 100, 0, 0), argument);
	assert_status(hsa_amd_vmem_address_reserve(&nothing, -PAGE_BYTES, 0, 0), HSA_STATUS_ERROR_OUT_OF_RESOURCES);
	assert_status(hsa_amd_vmem_handle_create(fixture.coarse, 100, MEMORY_TYPE_NONE, 0, &none), argument);
	assert_status(hsa_amd_vmem_handle_create(fixture.coarse, PAGE_BYTES << 36, MEMORY_TYPE_NONE, 0, &none),
	              HSA_STATUS_ERROR_OUT_OF_RESOURCES);
	assert_status(hsa_amd_vmem_map(start, PAGE_BYTES, 0, none, 0), argument);
	assert_status(hsa_amd_vmem_map(start, 3 * PAGE_BYTES, 0, handle, 0), argument);
	assert_status(hsa_amd_vmem_map(start + 3 * PAGE_BYTES, 2 * PAGE_BYTES, 0, handle, 0), argument);
	assert_status(hsa_amd_vmem_unmap(start, PAGE_BYTES), allocation);

	assert_ok(hsa_amd_vmem_map(start, 2 * PAGE_BYTES, 0, handle, 0));
	assert_status(hsa_amd_vmem_map(start + PAGE_BYTES, PAGE_BYTES, 0, handle, 0), argument);
	assert_status(hsa_amd_vmem_unmap(start, 0), argument);
	assert_status(hsa_amd_vmem_unmap(start, PAGE_BYTES), argument);
	assert_status(hsa_amd_vmem_unmap(start + PAGE_BYTES, PAGE_BYTES), argument);
	assert_status(grant(start, 3 * PAGE_BYTES, HSA_ACCESS_PERMISSION_RW), argument);
	assert_status(grant(start, 2 * PAGE_BYTES, 7), argument);
	assert_status(hsa_amd_memory_pool_free(start), allocation);
	assert_status(hsa_amd_vmem_address_free(start, PAGE_BYTES), argument);
	assert_status(hsa_amd_vmem_address_free(start + PAGE_BYTES, 3 * PAGE_BYTES), allocation);
	assert_status(hsa_amd_vmem_retain_alloc_handle(&none, start + 2 * PAGE_BYTES), allocation);

	int unsealed = memfd_create("test", MFD_CLOEXEC);
	assert_int_equal(ftruncate(unsealed, PAGE_BYTES), 0);
	assert_status(hsa_amd_vmem_import_shareable_handle(unsealed, &none), allocation);
	close(unsealed);
	assert_status(hsa_amd_vmem_import_shareable_handle(-1, &none), allocation);
}

static void a_limit_on_file_size_ends_no_process(void **state)
{
	(void)state;
	struct rlimit before;
	hsa_amd_vmem_alloc_handle_t handle;
	assert_int_equal(getrlimit(RLIMIT_FSIZE, &before), 0);
	assert_int_equal(setrlimit(RLIMIT_FSIZE, &(struct rlimit){ PAGE_BYTES, before.rlim_max }), 0);
	hsa_status_t status =
	        hsa_amd_vmem_handle_create(fixture.coarse, 2 * PAGE_BYTES, MEMORY_TYPE_PINNED, 0, &handle);
	assert_int_equal(setrlimit(RLIMIT_FSIZE, &before), 0);
	assert_status(status, HSA_STATUS_ERROR_OUT_OF_RESOURCES);
}

/* What the application goes on to print would land in the memory. */
static void a_handle_takes_no_standard_descriptor(void **state)
{
	(void)state;
	int output = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
	hsa_amd_vmem_alloc_handle_t handle;
	close(STDOUT_FILENO);
	hsa_status_t status = hsa_amd_vmem_handle_create(fixture.coarse, PAGE_BYTES, MEMORY_TYPE_PINNED, 0, &handle);
	int flags = fcntl(STDOUT_FILENO, F_GETFD);
	dup2(output, STDOUT_FILENO);
	close(output);
	assert_ok(status);
	assert_int_equal(flags, -1);
	assert_ok(hsa_amd_vmem_handle_release(handle));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(an_array_grows_in_place),
		cmocka_unit_test(memory_keeps_its_contents_at_other_addresses),
		cmocka_unit_test(a_descriptor_carries_the_memory_and_its_grain),
		cmocka_unit_test(reservations_are_aligned),
		cmocka_unit_test(a_free_address_is_granted),
		cmocka_unit_test(mistakes_are_refused),
		cmocka_unit_test(a_limit_on_file_size_ends_no_process),
		cmocka_unit_test(a_handle_takes_no_standard_descriptor),
	};
	return cmocka_run_group_tests(tests, open_with_kernels, fixture_close);
}
