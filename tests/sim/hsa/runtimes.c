/* One program that uses hsa.h alone and is linked against AMD's runtime. It must give the same results on that and on
 * Tandem. Usage: runtimes rocr|tandem [CODE_OBJECT OTHER_VERSION]; without code objects it runs no kernel. */
#include <dlfcn.h>
#include <hsa/hsa.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "tests/support/test.h"
#include "util/blob.h"

#define assert_hsa(call) assert_int_equal(call, HSA_STATUS_SUCCESS)
#define ADDRESS(pointer) ((uint64_t)(uintptr_t)(pointer))

#define GROUP_SIZE 64
#define QUEUE_PACKETS 64
#define KERNARG_BYTES 512
#define MAX_ALLOCATIONS 64
#define FENCES                                                                                                         \
	(HSA_FENCE_SCOPE_SYSTEM << HSA_PACKET_HEADER_SCACQUIRE_FENCE_SCOPE |                                           \
	 HSA_FENCE_SCOPE_SYSTEM << HSA_PACKET_HEADER_SCRELEASE_FENCE_SCOPE)

static const char *runtime_name, *code_paths[2];
static hsa_agent_t gpu;
static hsa_region_t kernarg_region, coarse_region;
static hsa_executable_t executable;
static hsa_queue_t *queue;
static hsa_signal_t done;
static _Atomic hsa_status_t queue_status;
static void *allocations[MAX_ALLOCATIONS];
static size_t allocation_count;

static hsa_status_t note_region(hsa_region_t region, void *unused)
{
	(void)unused;
	hsa_region_segment_t segment;
	uint32_t flags = 0;
	hsa_region_get_info(region, HSA_REGION_INFO_SEGMENT, &segment);
	if (segment == HSA_REGION_SEGMENT_GLOBAL)
		hsa_region_get_info(region, HSA_REGION_INFO_GLOBAL_FLAGS, &flags);
	if (flags & HSA_REGION_GLOBAL_FLAG_KERNARG)
		kernarg_region = region;
	if ((flags & HSA_REGION_GLOBAL_FLAG_COARSE_GRAINED) && !coarse_region.handle)
		coarse_region = region;
	return HSA_STATUS_SUCCESS;
}

static hsa_status_t note_agent(hsa_agent_t agent, void *unused)
{
	hsa_device_type_t type;
	hsa_agent_get_info(agent, HSA_AGENT_INFO_DEVICE, &type);
	if (type != HSA_DEVICE_TYPE_GPU)
		return HSA_STATUS_SUCCESS;
	gpu = agent;
	return hsa_agent_iterate_regions(agent, note_region, unused);
}

static hsa_executable_t load(const char *path)
{
	struct blob file;
	hsa_profile_t profile;
	hsa_code_object_reader_t reader;
	hsa_executable_t loaded;
	assert_int_equal(blob_read_file(path, &file), 0);
	assert_hsa(hsa_agent_get_info(gpu, HSA_AGENT_INFO_PROFILE, &profile));
	assert_hsa(hsa_code_object_reader_create_from_memory(file.data, file.size, &reader));
	assert_hsa(hsa_executable_create_alt(profile, HSA_DEFAULT_FLOAT_ROUNDING_MODE_DEFAULT, NULL, &loaded));
	assert_hsa(hsa_executable_load_agent_code_object(loaded, gpu, reader, NULL, NULL));
	assert_hsa(hsa_executable_freeze(loaded, NULL));
	assert_hsa(hsa_code_object_reader_destroy(reader));
	free(file.data);
	return loaded;
}

static void *allocate_in(hsa_region_t region, size_t bytes)
{
	assert_in_range(allocation_count, 0, MAX_ALLOCATIONS - 1);
	assert_hsa(hsa_memory_allocate(region, bytes, &allocations[allocation_count]));
	return allocations[allocation_count++];
}

/* Zeroed and fine-grained. */
static void *allocate(size_t bytes)
{
	return memset(allocate_in(kernarg_region, bytes), 0, bytes);
}

static void note_queue_error(hsa_status_t status, hsa_queue_t *source, void *unused)
{
	(void)source;
	(void)unused;
	queue_status = status;
}

static int start_runtime(void **state)
{
	(void)state;
	assert_hsa(hsa_init());
	assert_hsa(hsa_iterate_agents(note_agent, NULL));
	assert_true(gpu.handle && kernarg_region.handle);
	return 0;
}

/* ROCr's destruction of a queue races with its own handler thread, and on a busy machine now and then hangs or aborts.
 * So there the queues, its own too, last until the process ends. */
static bool can_destroy_queues(void)
{
	return strcmp(runtime_name, "rocr") != 0;
}

static int stop_runtime(void **state)
{
	(void)state;
	return can_destroy_queues() ? hsa_shut_down() : HSA_STATUS_SUCCESS;
}

static int open_queue(void **state)
{
	(void)state;
	assert_hsa(hsa_queue_create(gpu, QUEUE_PACKETS, HSA_QUEUE_TYPE_MULTI, note_queue_error, NULL, UINT32_MAX,
	                            UINT32_MAX, &queue));
	return hsa_signal_create(1, 0, NULL, &done);
}

static int open_queue_and_load(void **state)
{
	executable = load(code_paths[0]);
	return open_queue(state);
}

static int clean_up(void **state)
{
	(void)state;
	if (can_destroy_queues())
		assert_hsa(hsa_queue_destroy(queue));
	if (executable.handle)
		assert_hsa(hsa_executable_destroy(executable));
	executable.handle = 0;
	while (allocation_count)
		assert_hsa(hsa_memory_free(allocations[--allocation_count]));
	return hsa_signal_destroy(done);
}

/* False if the ring stays full. It asserts nothing, since other threads call it too. */
static bool try_to_submit(const void *packet)
{
	uint64_t index = hsa_queue_add_write_index_relaxed(queue, 1);
	uint64_t deadline = deadline_after_ns(TEST_TIMEOUT_NS);
	while (index - hsa_queue_load_read_index_scacquire(queue) >= queue->size) {
		if (clock_now_ns() > deadline)
			return false;
		sleep_ns(50 * NS_PER_US);
	}
	uint32_t words[sizeof(hsa_kernel_dispatch_packet_t) / sizeof(uint32_t)];
	memcpy(words, packet, sizeof(words));
	uint32_t *slot = (uint32_t *)queue->base_address + index % queue->size * ARRAY_SIZE(words);
	memcpy(slot + 1, words + 1, sizeof(words) - sizeof(*words));
	/* Release, paired with the packet processor's load of the header. */
	atomic_store_explicit((_Atomic uint32_t *)slot, words[0], memory_order_release);
	hsa_signal_store_screlease(queue->doorbell_signal, (hsa_signal_value_t)index);
	return true;
}

static void submit(const void *packet)
{
	assert_true(try_to_submit(packet));
}

static hsa_kernel_dispatch_packet_t dispatch(const char *kernel, uint32_t items, const uint64_t arguments[3])
{
	char name[64];
	hsa_executable_symbol_t symbol;
	snprintf(name, sizeof(name), "%s.kd", kernel);
	assert_hsa(hsa_executable_get_symbol_by_name(executable, name, &gpu, &symbol));
	hsa_kernel_dispatch_packet_t packet = {
		.header = HSA_PACKET_TYPE_KERNEL_DISPATCH | FENCES,
		.setup = 1,
		.workgroup_size_x = MIN(items, GROUP_SIZE),
		.workgroup_size_y = 1,
		.workgroup_size_z = 1,
		.grid_size_x = items,
		.grid_size_y = 1,
		.grid_size_z = 1,
		.kernarg_address = memcpy(allocate(KERNARG_BYTES), arguments, 3 * sizeof(*arguments)),
		.completion_signal = done,
	};
	assert_hsa(hsa_executable_symbol_get_info(symbol, HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_OBJECT,
	                                          &packet.kernel_object));
	assert_hsa(hsa_executable_symbol_get_info(symbol, HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_GROUP_SEGMENT_SIZE,
	                                          &packet.group_segment_size));
	assert_hsa(hsa_executable_symbol_get_info(symbol, HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_PRIVATE_SEGMENT_SIZE,
	                                          &packet.private_segment_size));
	return packet;
}

#define DISPATCH(kernel, items, ...) dispatch(kernel, items, (const uint64_t[3]){ __VA_ARGS__ })

static hsa_signal_value_t wait_ns(uint64_t timeout_ns)
{
	uint64_t frequency;
	assert_hsa(hsa_system_get_info(HSA_SYSTEM_INFO_TIMESTAMP_FREQUENCY, &frequency));
	uint64_t ticks = timeout_ns / NS_PER_MS * (frequency / 1000);
	return hsa_signal_wait_scacquire(done, HSA_SIGNAL_CONDITION_LT, 1, ticks, HSA_WAIT_STATE_BLOCKED);
}

static void finish(void)
{
	assert_int_equal(wait_ns(TEST_TIMEOUT_NS), 0);
	hsa_signal_store_relaxed(done, 1);
}

static void run(hsa_kernel_dispatch_packet_t packet)
{
	submit(&packet);
	finish();
}

static void is_the_intended_runtime(void **state)
{
	(void)state;
	Dl_info library;
	assert_true(dladdr(dlsym(RTLD_DEFAULT, "hsa_init"), &library));
	bool is_tandem = strstr(library.dli_fname, "/lib/tandem/") || strstr(library.dli_fname, "/libtandem");
	assert_string_equal(is_tandem ? "tandem" : "rocr", runtime_name);
}

static void barriers_wait_for_their_signals(void **state)
{
	(void)state;
	hsa_signal_t first, second;
	assert_hsa(hsa_signal_create(1, 0, NULL, &first));
	assert_hsa(hsa_signal_create(1, 0, NULL, &second));
	hsa_barrier_and_packet_t barrier = { .dep_signal = { first, { 0 }, second }, .completion_signal = done };

	barrier.header = HSA_PACKET_TYPE_BARRIER_OR | FENCES;
	submit(&barrier);
	assert_int_equal(wait_ns(5 * NS_PER_MS), 1);
	hsa_signal_subtract_screlease(second, 1);
	finish();

	barrier.header = HSA_PACKET_TYPE_BARRIER_AND | FENCES;
	submit(&barrier);
	assert_int_equal(wait_ns(5 * NS_PER_MS), 1);
	hsa_signal_store_screlease(first, 0);
	finish();
	assert_hsa(hsa_signal_destroy(first));
	assert_hsa(hsa_signal_destroy(second));
}

enum {
	PRODUCERS = 3,
	PACKETS_EACH = 100,
};

static void *produce(void *packet)
{
	for (int i = 0; i < PACKETS_EACH; i++)
		if (!try_to_submit(packet))
			break;
	return NULL;
}

static void run_producers(void *packets)
{
	pthread_t threads[PRODUCERS];
	hsa_signal_store_relaxed(done, PRODUCERS * PACKETS_EACH);
	for (int i = 0; i < PRODUCERS; i++)
		assert_int_equal(
		        pthread_create(&threads[i], NULL, produce, (hsa_kernel_dispatch_packet_t *)packets + i), 0);
	for (int i = 0; i < PRODUCERS; i++)
		pthread_join(threads[i], NULL);
	finish();
}

static void producers_share_a_ring_of_barriers(void **state)
{
	(void)state;
	hsa_barrier_and_packet_t barriers[PRODUCERS];
	for (int i = 0; i < PRODUCERS; i++)
		barriers[i] =
		        (hsa_barrier_and_packet_t){ .header = HSA_PACKET_TYPE_BARRIER_AND, .completion_signal = done };
	run_producers(barriers);
	assert_eventually(hsa_queue_load_read_index_scacquire(queue) == PRODUCERS * PACKETS_EACH);
}

static void producers_share_a_ring_of_kernels(void **state)
{
	(void)state;
	_Atomic uint32_t *total = allocate(sizeof(*total));
	hsa_kernel_dispatch_packet_t packets[PRODUCERS];
	for (int i = 0; i < PRODUCERS; i++)
		packets[i] = DISPATCH("accumulate", 2, ADDRESS(total), 1u << (8 * i));
	run_producers(packets);
	assert_int_equal(*total, 2 * PACKETS_EACH * 0x010101);
}

static void host_and_kernel_take_turns(void **state)
{
	(void)state;
	const uint32_t rounds = 20;
	_Atomic uint32_t *flag = allocate(sizeof(*flag));
	uint32_t *payload = allocate(sizeof(*payload));
	hsa_kernel_dispatch_packet_t packet = DISPATCH("ping_pong", 1, ADDRESS(flag), ADDRESS(payload), rounds);
	submit(&packet);
	for (uint32_t round = 0; round < rounds; round++) {
		*payload = 1000 + round;
		*flag = 2 * round + 1;
		assert_eventually(*flag == 2 * round + 2);
		assert_int_equal(*payload, 2 * (1000 + round));
	}
	finish();
}

static void waves_meet_in_lds(void **state)
{
	(void)state;
	const uint32_t tile = 256, items = 5 * tile;
	uint32_t *data = allocate(items * sizeof(*data));
	for (uint32_t i = 0; i < items; i++)
		data[i] = i;
	hsa_kernel_dispatch_packet_t packet = DISPATCH("reverse_in_lds", items, ADDRESS(data));
	packet.workgroup_size_x = tile;
	run(packet);
	for (uint32_t i = 0; i < items; i++)
		assert_int_equal(data[i], i ^ (tile - 1));
}

static void check_scratch(const char *kernel, uint32_t words, uint32_t step)
{
	const uint32_t items = 3 * GROUP_SIZE;
	uint32_t *sums = allocate(items * sizeof(*sums));
	run(DISPATCH(kernel, items, ADDRESS(sums), step));
	for (uint32_t item = 0; item < items; item++) {
		uint32_t expected = 0;
		for (uint32_t i = 0; i < words; i += step)
			expected += i ^ item;
		assert_int_equal(sums[item], expected);
	}
}

static void scratch_grows(void **state)
{
	(void)state;
	for (int repeat = 0; repeat < 2; repeat++) {
		check_scratch("small_scratch", 64, 1);
		check_scratch("large_scratch", 16384, 1021);
	}
}

static void coarse_memory_is_copied_and_used(void **state)
{
	(void)state;
	if (!coarse_region.handle)
		skip();
	const uint32_t items = 33 * GROUP_SIZE, bytes = items * sizeof(uint32_t);
	uint32_t *host = allocate(bytes), *device = allocate_in(coarse_region, bytes);
	for (uint32_t pass = 1; pass <= 2; pass++) {
		for (uint32_t i = 0; i < items; i++)
			host[i] = i * pass;
		assert_hsa(hsa_memory_copy(device, host, bytes));
		run(DISPATCH("copy_plus_one", items, ADDRESS(device), ADDRESS(device)));
		assert_hsa(hsa_memory_copy(host, device, bytes));
		for (uint32_t i = 0; i < items; i++)
			assert_int_equal(host[i], i * pass + 1);
	}
}

static void skip_if_asked(const char *topic)
{
	const char *topics = getenv("TEST_SKIP");
	if (topics && strstr(topics, topic))
		skip();
}

static void new_code_replaces_old(void **state)
{
	(void)state;
	skip_if_asked("reload");
	uint32_t *version = allocate(sizeof(*version));
	for (uint32_t i = 0; i < 4; i++) {
		assert_hsa(hsa_executable_destroy(executable));
		executable = load(code_paths[i % 2]);
		run(DISPATCH("store_version", 1, ADDRESS(version)));
		assert_int_equal(*version, i % 2 + 1);
	}
}

static void a_trap_reaches_the_callback(void **state)
{
	(void)state;
	skip_if_asked("trap");
	hsa_kernel_dispatch_packet_t packet = DISPATCH("abort_wave", 1, 0);
	submit(&packet);
	assert_eventually(queue_status != HSA_STATUS_SUCCESS);
	assert_int_equal(queue_status, HSA_STATUS_ERROR_EXCEPTION);
}

#define WITH_QUEUE(test) cmocka_unit_test_setup_teardown(test, open_queue, clean_up)
#define WITH_KERNELS(test) cmocka_unit_test_setup_teardown(test, open_queue_and_load, clean_up)

int main(int argc, char **argv)
{
	const struct CMUnitTest barrier_tests[] = {
		cmocka_unit_test(is_the_intended_runtime),
		WITH_QUEUE(barriers_wait_for_their_signals),
		WITH_QUEUE(producers_share_a_ring_of_barriers),
	};
	const struct CMUnitTest all_tests[] = {
		barrier_tests[0],
		barrier_tests[1],
		barrier_tests[2],
		WITH_KERNELS(producers_share_a_ring_of_kernels),
		WITH_KERNELS(host_and_kernel_take_turns),
		WITH_KERNELS(waves_meet_in_lds),
		WITH_KERNELS(scratch_grows),
		WITH_KERNELS(coarse_memory_is_copied_and_used),
		WITH_KERNELS(new_code_replaces_old),
		WITH_KERNELS(a_trap_reaches_the_callback),
	};
	runtime_name = argc > 1 ? argv[1] : "";

	if (argc < 4)
		return cmocka_run_group_tests(barrier_tests, start_runtime, stop_runtime);
	code_paths[0] = argv[2];
	code_paths[1] = argv[3];
	return cmocka_run_group_tests(all_tests, start_runtime, stop_runtime);
}
