/* tandem_memory_map_file() */
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tests/runtime/kernel_fixture.h"

#define FILE_BYTES (3 * PAGE_BYTES)
#define ROUNDS 20
#define PEER_SECONDS 60

static int new_file(void)
{
	int fd = memfd_create("test", MFD_CLOEXEC);
	assert_int_equal(ftruncate(fd, FILE_BYTES), 0);
	return fd;
}

static int play_as_peer(int fd)
{
	alarm(PEER_SECONDS);
	_Atomic uint32_t *flags = mmap(NULL, PAGE_BYTES, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 2 * PAGE_BYTES);
	for (uint32_t round = 0; round < ROUNDS; round++) {
		flags[1] = round + 100;
		flags[0]++;
		while (flags[0] != 2 * round + 2)
			usleep(100);
		if (flags[1] != 2 * (round + 100))
			return 1;
	}
	return 0;
}

static void a_kernel_talks_to_a_process_without_a_runtime(void **state)
{
	int fd = new_file(), status;
	pid_t peer = fork();
	if (peer == 0)
		_exit(play_as_peer(fd));

	open_with_kernels(state);
	char *memory;
	struct test_queue queue;
	assert_ok(tandem_memory_map_file(fd, FILE_BYTES, (void **)&memory));
	close(fd);
	queue_open(&queue, fixture.agent);
	struct test_launch launch = { .kernel = "rally",
		                      .arguments = ARGUMENTS(ADDRESS(memory + 2 * PAGE_BYTES), ROUNDS) };
	assert_int_equal(fixture_wait(queue_launch(&queue, launch)), 0);
	assert_int_equal(waitpid(peer, &status, 0), peer);
	assert_int_equal(status, 0);
	assert_int_equal(*(uint32_t *)(memory + 2 * PAGE_BYTES), 2 * ROUNDS);
}

static void it_is_an_allocation_like_any_other(void **state)
{
	(void)state;
	int fd = new_file();
	char *first, *second, *locked;
	tandem_ext_1_pfn_t table;
	assert_ok(hsa_system_get_major_extension_table(HSA_EXTENSION_TANDEM, 1, sizeof(table), &table));
	assert_ok(table.tandem_memory_map_file(fd, 2 * PAGE_BYTES, (void **)&first));
	assert_ok(tandem_memory_map_file(fd, FILE_BYTES, (void **)&second));
	first[PAGE_BYTES] = 7;
	assert_int_equal(second[PAGE_BYTES], 7);

	hsa_amd_pointer_info_t info = pointer_info(first + PAGE_BYTES);
	assert_int_equal(info.type, HSA_EXT_POINTER_TYPE_HSA);
	assert_ptr_equal(info.agentBaseAddress, first);
	assert_int_equal(info.sizeInBytes, 2 * PAGE_BYTES);
	assert_int_equal(info.global_flags, HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_FINE_GRAINED);
	assert_ok(hsa_amd_memory_lock(first, PAGE_BYTES, NULL, 0, (void **)&locked));
	assert_ptr_equal(locked, first);
	assert_ok(hsa_amd_memory_unlock(first));

	assert_ok(hsa_amd_memory_pool_free(first));
	assert_int_equal(pointer_info(first).type, HSA_EXT_POINTER_TYPE_UNKNOWN);
	assert_status(hsa_amd_memory_pool_free(first), HSA_STATUS_ERROR_INVALID_ALLOCATION);
	assert_int_equal(second[PAGE_BYTES], 7);
	assert_int_equal(close(fd), 0);
}

static void what_cannot_be_mapped_is_refused(void **state)
{
	(void)state;
	void *memory;
	int fd = new_file(), device = open("/dev/zero", O_RDWR | O_CLOEXEC);
	int sealed = memfd_create("test", MFD_CLOEXEC | MFD_ALLOW_SEALING);
	assert_int_equal(ftruncate(sealed, PAGE_BYTES), 0);
	assert_int_equal(fcntl(sealed, F_ADD_SEALS, F_SEAL_WRITE), 0);
	const struct {
		int fd;
		size_t bytes;
	} cases[] = { { -1, PAGE_BYTES }, { device, PAGE_BYTES },         { sealed, PAGE_BYTES }, { fd, 0 },
		      { fd, 100 },        { fd, FILE_BYTES + PAGE_BYTES } };
	for (size_t i = 0; i < ARRAY_SIZE(cases); i++)
		assert_status(tandem_memory_map_file(cases[i].fd, cases[i].bytes, &memory),
		              HSA_STATUS_ERROR_INVALID_ARGUMENT);
	assert_status(tandem_memory_map_file(fd, PAGE_BYTES, NULL), HSA_STATUS_ERROR_INVALID_ARGUMENT);
	close(fd);
	close(device);
	close(sealed);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test_teardown(a_kernel_talks_to_a_process_without_a_runtime, fixture_close),
		cmocka_unit_test_setup_teardown(it_is_an_allocation_like_any_other, fixture_open, fixture_close),
		cmocka_unit_test_setup_teardown(what_cannot_be_mapped_is_refused, fixture_open, fixture_close),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
