/* hsa_amd_ipc_memory_* */
#include <fcntl.h>

#include "tests/runtime/peer.h"

#define LARGE_BYTES ((size_t)100 * 1024 + 4)
#define CELLS 64
#define SECRET 0x5e

struct offer {
	hsa_amd_ipc_memory_t handle;
	size_t bytes;
};

static hsa_status_t note_pool(hsa_amd_memory_pool_t pool, void *pools)
{
	uint32_t flags;
	assert_ok(hsa_amd_memory_pool_get_info(pool, HSA_AMD_MEMORY_POOL_INFO_GLOBAL_FLAGS, &flags));
	if (flags == HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_FINE_GRAINED ||
	    flags == HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_COARSE_GRAINED)
		((hsa_amd_memory_pool_t *)pools)[flags == HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_FINE_GRAINED] = pool;
	return HSA_STATUS_SUCCESS;
}

static hsa_amd_memory_pool_t agents_pool(bool fine)
{
	hsa_amd_memory_pool_t pools[2];
	assert_ok(hsa_amd_agent_iterate_memory_pools(fixture.agent, note_pool, pools));
	return pools[fine];
}

static struct offer export(void *memory, size_t bytes)
{
	struct offer offer = { .bytes = bytes };
	assert_ok(hsa_amd_ipc_memory_create(memory, bytes, &offer.handle));
	return offer;
}

static hsa_status_t attach(struct offer offer, void *memory)
{
	return hsa_amd_ipc_memory_attach(&offer.handle, offer.bytes, 0, NULL, memory);
}

/* Runs a kernel on each allocation that it is offered, and sees that the rest of its last page is empty. */
static void add_as_peer(void)
{
	for (struct offer offer; recv(STDIN_FILENO, &offer, sizeof(offer), MSG_WAITALL) == sizeof(offer);) {
		uint8_t *memory;
		assert_ok(attach(offer, &memory));
		assert_int_equal(pointer_info(memory).type, HSA_EXT_POINTER_TYPE_IPC);
		assert_int_equal(add_positions((uint32_t *)memory, CELLS), 0);
		for (size_t i = offer.bytes; i % PAGE_BYTES; i++)
			assert_int_equal(memory[i], 0);
		assert_status(hsa_amd_memory_pool_free(memory), HSA_STATUS_ERROR_INVALID_ALLOCATION);
		assert_ok(hsa_amd_ipc_memory_detach(memory));
		send_bytes(STDIN_FILENO, "", 1);
	}
}

static void *allocate_secret(hsa_amd_memory_pool_t pool, size_t bytes)
{
	return memset(fixture_allocate(pool, bytes), SECRET, bytes);
}

static void both_processes_work_on_it_and_nothing_else_shows(void **state)
{
	(void)state;
	const size_t small = fixture.is_gpu ? CELLS * sizeof(uint32_t) : LARGE_BYTES;
	const struct {
		hsa_amd_memory_pool_t pool;
		size_t bytes;
	} cases[] = { { agents_pool(false), small },
		      { agents_pool(true), small },
		      { agents_pool(false), 3 << 20 },
		      { fixture.coarse, LARGE_BYTES },
		      { fixture.fine, LARGE_BYTES } };
	struct peer peer = peer_start(add_as_peer);
	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		size_t bytes = cases[i].bytes;
		allocate_secret(cases[i].pool, bytes);
		assert_ok(hsa_amd_memory_pool_free(allocate_secret(cases[i].pool, align_up(bytes, PAGE_BYTES))));
		uint32_t *cells = fixture_allocate(cases[i].pool, bytes);
		allocate_secret(cases[i].pool, bytes);

		assert_int_equal(add_positions(cells, CELLS), 0);
		struct offer offer = export(cells, bytes);
		send_bytes(peer.socket, &offer, sizeof(offer));
		receive_bytes(peer.socket, &(char){ 0 }, 1);
		assert_int_equal(add_positions(cells, CELLS), 0);
		for (uint32_t cell = 0; cell < CELLS; cell++)
			assert_int_equal(cells[cell], 3 * (cell + 1));
		assert_ok(hsa_amd_memory_pool_free(cells));
	}
	peer_finish(peer, 0);
}

/* The kernel must lose none of its writes to the old pages, and go on with the new ones. */
static void a_kernel_may_be_using_it(void **state)
{
	(void)state;
	char target[64];
	assert_ok(hsa_agent_get_info(fixture.agent, (hsa_agent_info_t)TANDEM_AGENT_INFO_COMPILER_TARGET, target));
	if (!fixture.is_gpu || !strncmp(target, "gfx7", 4) || !strncmp(target, "gfx8", 4))
		skip();
	struct test_queue queue;
	_Atomic uint32_t *flags = new_flags();
	uint32_t *count = fixture_allocate(agents_pool(false), sizeof(*count)), *view;
	queue_open(&queue, fixture.agent);
	hsa_signal_t done =
	        queue_launch(&queue, (struct test_launch){ .kernel = "count_twice",
	                                                   .arguments = ARGUMENTS(ADDRESS(flags), ADDRESS(count)) });
	assert_eventually(flags[0] > 10);
	assert_ok(attach(export(count, sizeof(*count)), &view));
	uint32_t at_export = flags[0];
	assert_eventually(flags[0] > at_export + 10);
	flags[1] = 1;
	assert_int_equal(fixture_wait(done), 0);
	assert_int_equal(*view, flags[0]);
	assert_ok(hsa_queue_destroy(queue.handle));
}

/* Linux would refuse mappings long before the memory is used up. */
static void very_many_small_allocations_share_pages_and_stay_private(void **state)
{
	(void)state;
	static void *allocations[40000];
	if (!getenv("MANY_ALLOCATIONS"))
		skip();
	hsa_amd_memory_pool_t pool = agents_pool(false);
	for (size_t i = 0; i < ARRAY_SIZE(allocations); i++)
		allocations[i] = fixture_allocate(pool, 1);
	export(allocations[8000], 1);
	assert_status(hsa_amd_ipc_memory_create(allocations[9000], 1, &(hsa_amd_ipc_memory_t){ 0 }),
	              HSA_STATUS_ERROR_INVALID_ARGUMENT);
	for (size_t i = 0; i < ARRAY_SIZE(allocations); i++)
		assert_ok(hsa_amd_memory_pool_free(allocations[i]));
	export(fixture_allocate(pool, 1), 1);
}

static void export_as_peer(void)
{
	uint32_t *cells = fixture_allocate(agents_pool(true), LARGE_BYTES);
	cells[2] = 77;
	struct offer offer = export(cells, LARGE_BYTES);
	send_bytes(STDIN_FILENO, &offer, sizeof(offer));
	pause();
}

static void it_outlives_its_exporter(void **state)
{
	(void)state;
	struct offer offer;
	_Atomic uint32_t *cells;
	struct peer peer = peer_start(export_as_peer);
	receive_bytes(peer.socket, &offer, sizeof(offer));
	assert_ok(attach(offer, &cells));
	kill(peer.process, SIGKILL);
	peer_finish(peer, SIGKILL);
	assert_flags_are_live(cells);
	assert_int_equal(cells[2], 77);
	assert_status(attach(offer, &cells), HSA_STATUS_ERROR_INVALID_ARGUMENT);
	assert_non_null(strstr(tandem_last_error(), "stale"));
}

static void wrong_handles_are_refused(void **state)
{
	(void)state;
	const hsa_status_t argument = HSA_STATUS_ERROR_INVALID_ARGUMENT;
	char *memory = fixture_allocate(fixture.coarse, LARGE_BYTES), *view;
	struct offer offer = export(memory, LARGE_BYTES);
	for (size_t word = 0; word < ARRAY_SIZE(offer.handle.handle); word++) {
		struct offer damaged = offer;
		damaged.handle.handle[word] ^= 1u << 30;
		assert_status(attach(damaged, &view), argument);
	}
	assert_status(attach((struct offer){ .bytes = LARGE_BYTES }, &view), argument);
	assert_status(attach((struct offer){ offer.handle, 2 * LARGE_BYTES }, &view), argument);
	assert_status(hsa_amd_ipc_signal_attach(&offer.handle, &(hsa_signal_t){ 0 }), argument);
	assert_status(hsa_amd_ipc_memory_detach(memory), argument);
	assert_status(hsa_amd_ipc_memory_create(memory + PAGE_BYTES, LARGE_BYTES, &offer.handle), argument);
	assert_status(hsa_amd_ipc_memory_create(memory, PAGE_BYTES, &offer.handle), argument);
	assert_status(hsa_amd_ipc_memory_create(fixture_allocate(fixture.coarse, 1), 1, &offer.handle), argument);

	assert_ok(hsa_amd_memory_pool_free(memory));
	export(fixture_allocate(fixture.coarse, LARGE_BYTES), LARGE_BYTES); /* takes the same descriptor */
	assert_status(attach(offer, &view), argument);
}

/* Only root can give a file away, and only root could open another user's. */
static void another_users_memory_is_refused(void **state)
{
	(void)state;
	if (geteuid() != 0)
		skip();
	void *view;
	struct offer offer = export(fixture_allocate(fixture.coarse, LARGE_BYTES), LARGE_BYTES);
	const int descriptor = (int)offer.handle.handle[3];
	if (fchown(descriptor, 1, 1))
		skip();
	assert_status(attach(offer, &view), HSA_STATUS_ERROR_INVALID_ARGUMENT);
	assert_non_null(strstr(tandem_last_error(), "another user"));
}

int main(int argument_count, char **arguments)
{
	(void)arguments;
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(both_processes_work_on_it_and_nothing_else_shows),
		cmocka_unit_test(a_kernel_may_be_using_it),
		cmocka_unit_test(very_many_small_allocations_share_pages_and_stay_private),
		cmocka_unit_test(it_outlives_its_exporter),
		cmocka_unit_test(wrong_handles_are_refused),
		cmocka_unit_test(another_users_memory_is_refused),
	};
	cmocka_set_test_filter(getenv("TEST_FILTER"));
	return argument_count > 1 ? peer_play() : cmocka_run_group_tests(tests, open_with_kernels, fixture_close);
}
