/* AMD's loader extension. */
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "runtime/loader/loader.h"
#include "tests/runtime/loader/helpers.h"

#define CALL(function) loader_extension_table.hsa_ven_amd_loader_##function
#define LOADED_INFO(loaded, attribute, value)                                                                          \
	assert_ok(CALL(loaded_code_object_get_info)(loaded, HSA_VEN_AMD_LOADER_LOADED_CODE_OBJECT_INFO_##attribute,    \
	                                            value))

static hsa_status_t take_loaded(hsa_executable_t executable, hsa_loaded_code_object_t loaded, void *out)
{
	(void)executable;
	*(hsa_loaded_code_object_t *)out = loaded;
	return HSA_STATUS_SUCCESS;
}

static hsa_status_t destroy_executable(hsa_executable_t executable, void *count)
{
	++*(int *)count;
	return hsa_executable_destroy(executable);
}

static void addresses_lead_to_their_executables(void **state)
{
	(void)state;
	hsa_agent_t gpu = stand_in_gpu("gfx90c", "");
	hsa_executable_t executables[20], found;
	for (size_t i = 0; i < ARRAY_SIZE(executables); i++)
		executables[i] = i % 2 ? load_frozen(gpu, "gfx90c") : load_frozen(stand_in_cpu(), "host");
	for (size_t i = 0; i < ARRAY_SIZE(executables); i++) {
		const void *counter = symbol_address(executables[i], i % 2 ? gpu : stand_in_cpu(), "counter"), *host;
		assert_ok(CALL(query_executable)(counter, &found));
		assert_int_equal(found.handle, executables[i].handle);
		assert_ok(CALL(query_host_address)(counter, &host));
		assert_ptr_equal(host, counter);
	}
	assert_int_equal(CALL(query_executable)(&found, &found), HSA_STATUS_ERROR_INVALID_ARGUMENT);

	hsa_ven_amd_loader_segment_descriptor_t segments[ARRAY_SIZE(executables)];
	size_t count = 0;
	assert_ok(CALL(query_segment_descriptors)(NULL, &count));
	assert_int_equal(count, ARRAY_SIZE(executables));
	assert_ok(CALL(query_segment_descriptors)(segments, &count));
	for (size_t i = 0; i < count; i++) {
		const char *last = (const char *)segments[i].segment_base + segments[i].segment_size - 1;
		assert_ok(CALL(query_executable)(last, &found));
		assert_int_equal(found.handle, segments[i].executable.handle);
	}
	count--;
	assert_int_equal(CALL(query_segment_descriptors)(segments, &count), HSA_STATUS_ERROR_INCOMPATIBLE_ARGUMENTS);

	int destroyed = 0;
	assert_ok(CALL(iterate_executables)(destroy_executable, &destroyed));
	assert_int_equal(destroyed, ARRAY_SIZE(executables));
}

static void a_part_of_a_file_loads_and_has_a_uri(void **state)
{
	(void)state;
	enum {
		OFFSET = 13
	};
	char path[] = "/tmp/tandem object XXXXXX", expected[128], uri[128] = "";
	int file = mkstemp(path);
	struct blob bytes = read_object("gfx90c");
	assert_int_equal(pwrite(file, bytes.data, bytes.size, OFFSET), bytes.size);
	free(bytes.data);

	hsa_agent_t gpu = stand_in_gpu("gfx90c", "");
	hsa_executable_t executable = new_executable();
	hsa_code_object_reader_t reader;
	hsa_loaded_code_object_t loaded, visited;
	assert_int_equal(
	        CALL(code_object_reader_create_from_file_with_offset_size)(file, OFFSET + 1, bytes.size, &reader),
	        HSA_STATUS_ERROR_INVALID_CODE_OBJECT);
	assert_ok(CALL(code_object_reader_create_from_file_with_offset_size)(file, OFFSET, bytes.size, &reader));
	assert_ok(hsa_executable_load_agent_code_object(executable, gpu, reader, NULL, &loaded));
	unlink(path);
	assert_ok(hsa_executable_freeze(executable, NULL));
	assert_ok(CALL(executable_iterate_loaded_code_objects)(executable, take_loaded, &visited));
	assert_int_equal(visited.handle, loaded.handle);

	uint32_t length, storage;
	uint64_t base, size;
	snprintf(expected, sizeof(expected), "file:///tmp/tandem%%20object%%20%s#offset=%d&size=%zu",
	         strrchr(path, ' ') + 1, OFFSET, bytes.size);
	LOADED_INFO(loaded, URI, uri);
	LOADED_INFO(loaded, URI_LENGTH, &length);
	LOADED_INFO(loaded, CODE_OBJECT_STORAGE_TYPE, &storage);
	LOADED_INFO(loaded, LOAD_BASE, &base);
	LOADED_INFO(loaded, LOAD_SIZE, &size);
	assert_string_equal(uri, expected);
	assert_int_equal(length, strlen(expected));
	assert_int_equal(storage, HSA_VEN_AMD_LOADER_CODE_OBJECT_STORAGE_TYPE_FILE);
	assert_in_range((uintptr_t)symbol_address(executable, gpu, "zeros"), base, base + size - 10000);
	close(file);
	loader_shut_down();
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(addresses_lead_to_their_executables),
		cmocka_unit_test(a_part_of_a_file_loads_and_has_a_uri),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
