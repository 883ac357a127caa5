#include "tests/runtime/loader/helpers.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

struct blob read_object(const char *name)
{
	char path[PATH_MAX];
	snprintf(path, sizeof(path), OBJECT_FOLDER "/%s.co", name);
	struct blob bytes;
	assert_int_equal(blob_read_file(path, &bytes), 0);
	return bytes;
}

hsa_executable_t new_executable(void)
{
	hsa_executable_t executable;
	assert_ok(hsa_executable_create_alt(HSA_PROFILE_FULL, HSA_DEFAULT_FLOAT_ROUNDING_MODE_NEAR, NULL, &executable));
	return executable;
}

hsa_status_t load_bytes(hsa_executable_t executable, hsa_agent_t agent, struct blob bytes)
{
	hsa_code_object_reader_t reader;
	assert_ok(hsa_code_object_reader_create_from_memory(bytes.data, bytes.size, &reader));
	hsa_status_t status = agent.handle
	                              ? hsa_executable_load_agent_code_object(executable, agent, reader, NULL, NULL)
	                              : hsa_executable_load_program_code_object(executable, reader, NULL, NULL);
	assert_ok(hsa_code_object_reader_destroy(reader));
	return status;
}

/* The bytes go at once, as they do in most of ROCr's clients. */
hsa_status_t load_object(hsa_executable_t executable, hsa_agent_t agent, const char *name)
{
	struct blob bytes = read_object(name);
	hsa_status_t status = load_bytes(executable, agent, bytes);
	free(bytes.data);
	return status;
}

hsa_executable_t load_frozen(hsa_agent_t agent, const char *name)
{
	hsa_executable_t executable = new_executable();
	assert_ok(load_object(executable, agent, name));
	assert_ok(hsa_executable_freeze(executable, NULL));
	return executable;
}

hsa_executable_symbol_t find_symbol(hsa_executable_t executable, hsa_agent_t agent, const char *name)
{
	hsa_executable_symbol_t symbol;
	assert_ok(hsa_executable_get_symbol_by_name(executable, name, agent.handle ? &agent : NULL, &symbol));
	return symbol;
}

uint64_t symbol_number(hsa_executable_symbol_t symbol, hsa_executable_symbol_info_t attribute)
{
	uint64_t number = 0;
	assert_ok(hsa_executable_symbol_get_info(symbol, attribute, &number));
	return number;
}

void *symbol_address(hsa_executable_t executable, hsa_agent_t agent, const char *name)
{
	hsa_executable_symbol_t symbol = find_symbol(executable, agent, name);
	return (void *)(uintptr_t)symbol_number(symbol, HSA_EXECUTABLE_SYMBOL_INFO_VARIABLE_ADDRESS);
}
