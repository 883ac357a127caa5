/* Opening the runtime, and what it says of the system, its agents and their instruction sets. */
#include <dirent.h>
#include <glob.h>
#include <hsa/hsa_ven_amd_loader.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>

#include "tests/runtime/agent_helpers.h"
#include "util/sysfs.h"

static void closed_runtime_refuses_calls(void **state)
{
	uint16_t version;
	hsa_signal_t signal;
	const char *text;
	assert_status(hsa_system_get_info(HSA_SYSTEM_INFO_VERSION_MAJOR, &version), HSA_STATUS_ERROR_NOT_INITIALIZED);
	assert_non_null(strstr(tandem_last_error(), "hsa_init"));
	assert_status(hsa_signal_create(0, 0, NULL, &signal), HSA_STATUS_ERROR_NOT_INITIALIZED);
	assert_status(hsa_shut_down(), HSA_STATUS_ERROR_NOT_INITIALIZED);
	assert_ok(hsa_status_string(HSA_STATUS_ERROR_NOT_INITIALIZED, &text));
	assert_non_null(strstr(text, "HSA_STATUS_ERROR_NOT_INITIALIZED"));

	fixture_open(state);
	assert_ok(hsa_init());
	assert_ok(hsa_shut_down());
	assert_ok(hsa_system_get_info(HSA_SYSTEM_INFO_VERSION_MAJOR, &version));
	fixture_close(state);
	assert_status(hsa_agent_get_info(fixture.agent, HSA_AGENT_INFO_VERSION_MAJOR, &version),
	              HSA_STATUS_ERROR_NOT_INITIALIZED);
}

static size_t count_entries(const char *path)
{
	DIR *folder = opendir(path);
	assert_non_null(folder);
	size_t count = 0;
	while (folder && readdir(folder))
		count++;
	if (folder)
		closedir(folder);
	return count;
}

static void loading_starts_no_thread_and_sets_no_handler(void **state)
{
	(void)state;
	glob_t threads; /* by name, since a sanitizer may have one */
	assert_int_equal(glob("/proc/self/task/*/comm", 0, NULL, &threads), 0);
	for (size_t i = 0; i < threads.gl_pathc; i++) {
		char name[SYSFS_FILE_BYTES];
		assert_int_equal(sysfs_read(threads.gl_pathv[i], name), 0);
		assert_null(strstr(name, "tandem-"));
	}
	globfree(&threads);

	struct sigaction on_trap; /* the one of our five that neither cmocka nor a sanitizer takes */
	assert_int_equal(sigaction(SIGTRAP, NULL, &on_trap), 0);
	assert_true(on_trap.sa_handler == SIG_DFL);
}

static bool never_called(hsa_signal_value_t value, void *argument)
{
	(void)value, (void)argument;
	abort();
}

static void leave_one_of_everything(void **state)
{
	static char host[64];
	struct test_queue queue;
	hsa_signal_group_t group;
	void *locked;
	fixture_open(state);
	hsa_signal_t never = fixture_signal(1);
	queue_open(&queue, fixture.agent);
	submit_barrier_on(&queue, never);
	assert_ok(hsa_amd_signal_async_handler(never, HSA_SIGNAL_CONDITION_EQ, 0, never_called, NULL));
	assert_ok(hsa_signal_group_create(1, &never, 1, &fixture.agent, &group));
	assert_ok(hsa_amd_memory_lock_to_pool(host, sizeof(host), NULL, 0, fixture.coarse, 0, &locked));
	assert_ok(hsa_amd_memory_async_copy(fixture_allocate(fixture.fine, sizeof(host)), fixture.agent, host,
	                                    fixture.cpu, sizeof(host), 1, &never, fixture_signal(1)));
	fixture_close(state);
}

/* The sanitizer builds see to the heap. */
static void reopening_leaks_no_thread_or_file(void **state)
{
	leave_one_of_everything(state);
	sleep_ns(10 * NS_PER_MS); /* a joined thread stays listed for a moment */
	size_t threads = count_entries("/proc/self/task");
	size_t files = count_entries("/proc/self/fd");
	for (int round = 0; round < 10; round++)
		leave_one_of_everything(state);
	assert_eventually(count_entries("/proc/self/task") <= threads);
	assert_int_equal(count_entries("/proc/self/fd"), files);
}

static hsa_status_t take_first_agent(hsa_agent_t agent, void *first)
{
	*(hsa_agent_t *)first = agent;
	return HSA_STATUS_INFO_BREAK;
}

static void first_agent_is_the_best(void **state)
{
	(void)state;
	hsa_agent_t first;
	const char *no_gpu_reason;
	assert_status(hsa_iterate_agents(take_first_agent, &first), HSA_STATUS_INFO_BREAK);
	assert_ok(hsa_system_get_info((hsa_system_info_t)TANDEM_SYSTEM_INFO_NO_GPU_REASON, &no_gpu_reason));
	assert_int_equal(first.handle == fixture.cpu.handle, no_gpu_reason != NULL);
	if (no_gpu_reason)
		assert_true(strlen(no_gpu_reason) > 0);
}

static void agent_describes_itself(void **state)
{
	(void)state;
	char target[64];
	uint32_t features, units;
	assert_ok(hsa_agent_get_info(fixture.agent, (hsa_agent_info_t)TANDEM_AGENT_INFO_COMPILER_TARGET, target));
	assert_string_equal(target, getenv("TEST_TARGET"));
	assert_ok(hsa_agent_get_info(fixture.agent, HSA_AGENT_INFO_FEATURE, &features));
	assert_int_equal(features, HSA_AGENT_FEATURE_KERNEL_DISPATCH);
	assert_ok(hsa_agent_get_info(fixture.agent, (hsa_agent_info_t)HSA_AMD_AGENT_INFO_COMPUTE_UNIT_COUNT, &units));
	assert_true(units > 0);

	assert_status(hsa_agent_get_info(fixture.agent, (hsa_agent_info_t)999, &units),
	              HSA_STATUS_ERROR_INVALID_ARGUMENT);
	assert_status(hsa_agent_get_info(fixture.agent, HSA_AGENT_INFO_NODE, NULL), HSA_STATUS_ERROR_INVALID_ARGUMENT);
	assert_status(hsa_agent_get_info((hsa_agent_t){ 8 }, HSA_AGENT_INFO_NODE, &units),
	              HSA_STATUS_ERROR_INVALID_AGENT);
}

static hsa_status_t check_wavefront(hsa_wavefront_t wavefront, void *size)
{
	return hsa_wavefront_get_info(wavefront, HSA_WAVEFRONT_INFO_SIZE, size);
}

static void isa_is_found_by_its_name(void **state)
{
	(void)state;
	hsa_isa_t isa, named, host;
	char name[128];
	uint32_t length, wavefront_size = 0, agents_size;
	bool compatible;
	assert_ok(hsa_agent_get_info(fixture.agent, HSA_AGENT_INFO_ISA, &isa));
	assert_ok(hsa_isa_get_info_alt(isa, HSA_ISA_INFO_NAME_LENGTH, &length));
	assert_ok(hsa_isa_get_info_alt(isa, HSA_ISA_INFO_NAME, name));
	assert_int_equal(length, strlen(name) + 1);
	assert_ok(hsa_isa_from_name(name, &named));
	assert_int_equal(named.handle, isa.handle);
	assert_status(hsa_isa_from_name("amdgcn", &named), HSA_STATUS_ERROR_INVALID_ISA_NAME);

	assert_ok(hsa_agent_get_info(fixture.cpu, HSA_AGENT_INFO_ISA, &host));
	assert_ok(hsa_isa_compatible(host, isa, &compatible));
	assert_int_equal(compatible, !fixture.is_gpu);
	assert_ok(hsa_isa_iterate_wavefronts(isa, check_wavefront, &wavefront_size));
	assert_ok(hsa_agent_get_info(fixture.agent, HSA_AGENT_INFO_WAVEFRONT_SIZE, &agents_size));
	assert_int_equal(wavefront_size, agents_size);
}

static hsa_status_t note_cache(hsa_cache_t cache, void *sizes)
{
	uint8_t level;
	assert_ok(hsa_cache_get_info(cache, HSA_CACHE_INFO_LEVEL, &level));
	return hsa_cache_get_info(cache, HSA_CACHE_INFO_SIZE, (uint32_t *)sizes + level - 1);
}

static void caches_agree_with_the_agent(void **state)
{
	(void)state;
	uint32_t listed[4] = { 0 }, reported[4];
	assert_ok(hsa_agent_iterate_caches(fixture.agent, note_cache, listed));
	assert_ok(hsa_agent_get_info(fixture.agent, HSA_AGENT_INFO_CACHE_SIZE, reported));
	assert_memory_equal(listed, reported, sizeof(listed));
}

static void extensions_are_reported_truthfully(void **state)
{
	(void)state;
	uint8_t mask[128];
	assert_ok(hsa_system_get_info(HSA_SYSTEM_INFO_EXTENSIONS, mask));
	const uint16_t extensions[] = { HSA_EXTENSION_FINALIZER, HSA_EXTENSION_IMAGES, HSA_EXTENSION_AMD_LOADER,
		                        HSA_EXTENSION_TANDEM };
	for (size_t i = 0; i < ARRAY_SIZE(extensions); i++) {
		bool supported;
		assert_ok(hsa_agent_extension_supported(extensions[i], fixture.agent, 1, 0, &supported));
		assert_int_equal(supported, extensions[i] != HSA_EXTENSION_FINALIZER);
		assert_int_equal(supported, isset(mask, extensions[i]) != 0);
	}

	tandem_ext_1_pfn_t table = { 0 };
	assert_ok(
	        hsa_system_get_major_extension_table(HSA_EXTENSION_TANDEM, 1, sizeof(table.tandem_last_error), &table));
	assert_null(table.tandem_queue_error);
	assert_status(hsa_system_get_major_extension_table(HSA_EXTENSION_TANDEM, 2, sizeof(table), &table),
	              HSA_STATUS_ERROR_INVALID_ARGUMENT);
	assert_non_null(strstr(table.tandem_last_error(), "no version 2"));
}

int main(void)
{
	const struct CMUnitTest opening[] = {
		cmocka_unit_test(loading_starts_no_thread_and_sets_no_handler),
		cmocka_unit_test(closed_runtime_refuses_calls),
		cmocka_unit_test(reopening_leaks_no_thread_or_file),
	};
	const struct CMUnitTest queries[] = {
		cmocka_unit_test(first_agent_is_the_best),
		cmocka_unit_test(agent_describes_itself),
		cmocka_unit_test(isa_is_found_by_its_name),
		cmocka_unit_test(caches_agree_with_the_agent),
		cmocka_unit_test(extensions_are_reported_truthfully),
	};
	return cmocka_run_group_tests(opening, NULL, NULL) +
	       cmocka_run_group_tests(queries, fixture_open, fixture_close);
}
