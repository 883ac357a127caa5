/* What ROCm 6's clients ask beyond HSA. The attributes are numbers here, as they are in those programs. */
#include <dlfcn.h>
#include <hsa/hsa_ext_finalize.h>

#include "runtime/core/rocr.h"
#include "tests/runtime/agent_helpers.h"

#define MIB ((size_t)1 << 20)

/* Also checks that the answer has that many bytes. */
static uint64_t agent_number(uint32_t attribute, size_t bytes)
{
	uint8_t answer[2 * sizeof(uint64_t)];
	uint64_t number = 0;
	memset(answer, 0xa5, sizeof(answer));
	assert_ok(hsa_agent_get_info(fixture.agent, (hsa_agent_info_t)attribute, answer));
	assert_int_not_equal(answer[bytes - 1], 0xa5);
	assert_int_equal(answer[bytes], 0xa5);
	memcpy(&number, answer, bytes);
	return number;
}

static void agents_have_the_newer_attributes(void **state)
{
	(void)state;
	assert_int_equal(agent_number(0xa014, 4), agent_number(HSA_AMD_AGENT_INFO_COMPUTE_UNIT_COUNT, 4));
	assert_int_equal(agent_number(0xa107, 4) != 0, fixture.is_gpu);
	assert_int_equal(agent_number(0xa10a, 4), fixture.is_gpu);
	assert_int_equal(agent_number(0xa10b, 4), 0);
	assert_int_equal(agent_number(0xa111, 4), fixture.is_gpu);
	assert_int_equal(agent_number(0xa112, 4) != 0, fixture.is_gpu);
	assert_int_equal(agent_number(0xa113, 8), fixture.is_gpu ? fixture.cpu.handle : 0);
	assert_int_equal(agent_number(0xa114, 8), fixture.is_gpu ? 2 : 0);
	assert_int_equal(agent_number(0xa115, 8), 0);
}

static void available_memory_follows_allocations(void **state)
{
	(void)state;
	uint64_t before = agent_number(0xa015, 8);
	void *memory = fixture_allocate(fixture.coarse, 3 * MIB);
	assert_int_equal(agent_number(0xa015, 8), before - 3 * MIB);
	assert_ok(hsa_amd_memory_pool_free(memory));
	assert_int_equal(agent_number(0xa015, 8), before);
}

static hsa_status_t check_pool(hsa_amd_memory_pool_t pool, void *all_flags)
{
	uint32_t flags, location;
	size_t granule;
	void *memory;
	assert_ok(hsa_amd_memory_pool_get_info(pool, HSA_AMD_MEMORY_POOL_INFO_GLOBAL_FLAGS, &flags));
	if (!flags)
		return HSA_STATUS_SUCCESS;
	*(uint32_t *)all_flags |= flags;
	assert_ok(hsa_amd_memory_pool_get_info(pool, 17, &location));
	assert_int_equal(location, fixture.is_gpu);
	assert_ok(hsa_amd_memory_pool_get_info(pool, 18, &granule));
	assert_int_equal(granule, 4096);
	assert_ok(hsa_amd_memory_pool_allocate(pool, 1, 1 | 4, &memory));
	assert_status(hsa_amd_memory_pool_allocate(pool, 1, 2, &memory), HSA_STATUS_ERROR_INVALID_ARGUMENT);
	return HSA_STATUS_SUCCESS;
}

static void each_agent_has_pools_of_both_grains(void **state)
{
	(void)state;
	uint32_t flags = 0;
	assert_ok(hsa_amd_agent_iterate_memory_pools(fixture.agent, check_pool, &flags));
	assert_true(flags & HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_FINE_GRAINED);
	assert_true(flags & HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_COARSE_GRAINED);
}

static void the_offered_engine_copies(void **state)
{
	(void)state;
	uint32_t engines = 0, from = 42, *to = fixture_allocate(fixture.coarse, sizeof(*to));
	hsa_signal_t done = fixture_signal(1);
	assert_ok(hsa_amd_memory_copy_engine_status(fixture.agent, fixture.cpu, &engines));
	assert_int_equal(engines, 1);
	assert_status(hsa_amd_memory_async_copy_on_engine(to, fixture.agent, &from, fixture.cpu, sizeof(from), 0, NULL,
	                                                  done, 2, false),
	              HSA_STATUS_ERROR_INVALID_ARGUMENT);
	assert_ok(hsa_amd_memory_async_copy_on_engine(to, fixture.agent, &from, fixture.cpu, sizeof(from), 0, NULL,
	                                              done, engines, true));
	assert_int_equal(fixture_wait(done), 0);
	assert_int_equal(*to, 42);
}

static void a_queue_has_room_for_later_fields(void **state)
{
	(void)state;
	struct test_queue queue;
	hsa_agent_t agent;
	queue_open(&queue, fixture.agent);
	assert_ok(hsa_amd_queue_get_info(queue.handle, 0, &agent));
	assert_int_equal(agent.handle, fixture.agent.handle);
	memset((char *)queue.handle + 256, 0xff, 2048);
	assert_int_equal(fixture_wait(submit_barrier(&queue)), 0);
}

static void the_cooperative_queue_is_shared(void **state)
{
	(void)state;
	struct test_queue first, second;
	hsa_status_t status =
	        hsa_queue_create(fixture.agent, 64, HSA_QUEUE_TYPE_COOPERATIVE, NULL, NULL, 0, 0, &first.handle);
	if (!agent_number(HSA_AMD_AGENT_INFO_COOPERATIVE_QUEUES, 1)) {
		assert_status(status, HSA_STATUS_ERROR_INVALID_QUEUE_CREATION);
		return;
	}
	assert_ok(status);
	assert_ok(hsa_queue_create(fixture.agent, 64, HSA_QUEUE_TYPE_COOPERATIVE, NULL, NULL, 0, 0, &second.handle));
	assert_ptr_equal(first.handle, second.handle);
	assert_ok(hsa_queue_destroy(first.handle));
	assert_int_equal(fixture_wait(submit_barrier(&second)), 0);
	assert_ok(hsa_queue_destroy(second.handle));
	assert_status(hsa_queue_destroy(second.handle), HSA_STATUS_ERROR_INVALID_QUEUE);
	assert_ok(hsa_queue_create(fixture.agent, 64, HSA_QUEUE_TYPE_COOPERATIVE, NULL, NULL, 0, 0, &first.handle));
}

static void images_have_a_pitch_and_no_format(void **state)
{
	(void)state;
	hsa_ext_images_1_pfn_t images;
	const hsa_ext_image_descriptor_t descriptor = { .geometry = HSA_EXT_IMAGE_GEOMETRY_1D, .width = 1 };
	hsa_ext_image_data_info_t info;
	hsa_ext_sampler_t sampler;
	uint32_t capabilities = 1;
	assert_int_equal(agent_number(HSA_EXT_AGENT_INFO_IMAGE_LINEAR_ROW_PITCH_ALIGNMENT, 4), 256);
	assert_int_equal(agent_number(HSA_EXT_AGENT_INFO_IMAGE_1D_MAX_ELEMENTS, 4), 0);
	assert_ok(hsa_system_get_major_extension_table(HSA_EXTENSION_IMAGES, 1, sizeof(images), &images));
	assert_ok(images.hsa_ext_image_get_capability(fixture.agent, descriptor.geometry, &descriptor.format,
	                                              &capabilities));
	assert_int_equal(capabilities, HSA_EXT_IMAGE_CAPABILITY_NOT_SUPPORTED);
	assert_status(images.hsa_ext_image_data_get_info(fixture.agent, &descriptor, HSA_ACCESS_PERMISSION_RW, &info),
	              HSA_EXT_STATUS_ERROR_IMAGE_FORMAT_UNSUPPORTED);
	assert_status(images.hsa_ext_sampler_create(fixture.agent, &(hsa_ext_sampler_descriptor_t){ 0 }, &sampler),
	              HSA_EXT_STATUS_ERROR_SAMPLER_DESCRIPTOR_UNSUPPORTED);
}

static void what_is_absent_refuses(void **state)
{
	(void)state;
	hsa_ext_finalizer_1_00_pfn_t finalizer;
	assert_ok(hsa_system_get_extension_table(HSA_EXTENSION_FINALIZER, 1, 0, &finalizer));
	assert_status(finalizer.hsa_ext_program_destroy((hsa_ext_program_t){ 0 }), HSA_STATUS_ERROR);
	hsa_status_t (*read_file)(void) = dlsym(RTLD_DEFAULT, "hsa_amd_ais_file_read");
	assert_status(read_file(), HSA_STATUS_ERROR);
	assert_non_null(strstr(tandem_last_error(), "hsa_amd_ais_file_read"));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(agents_have_the_newer_attributes),
		cmocka_unit_test(available_memory_follows_allocations),
		cmocka_unit_test(each_agent_has_pools_of_both_grains),
		cmocka_unit_test(the_offered_engine_copies),
		cmocka_unit_test(a_queue_has_room_for_later_fields),
		cmocka_unit_test(the_cooperative_queue_is_shared),
		cmocka_unit_test(images_have_a_pitch_and_no_format),
		cmocka_unit_test(what_is_absent_refuses),
	};
	return cmocka_run_group_tests(tests, fixture_open, fixture_close);
}
