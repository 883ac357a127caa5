/* Loading AMDGPU code objects, and what executables and their symbols tell. */
#include <stdio.h>
#include <stdlib.h>

#include "runtime/loader/loader.h"
#include "tests/runtime/loader/helpers.h"

#define NO_AGENT ((hsa_agent_t){ 0 })
#define INFO(symbol, attribute) symbol_number(symbol, HSA_EXECUTABLE_SYMBOL_INFO_##attribute)

static hsa_agent_t gpu;

static int set_up(void **state)
{
	(void)state;
	gpu = stand_in_gpu("gfx90c", ":xnack-");
	stand_in.invalidations = 0;
	return 0;
}

/* Shutting down must take away whatever a test leaves. */
static int tear_down(void **state)
{
	(void)state;
	loader_shut_down();
	return stand_in.allocations != 0;
}

static void check_arguments(const tandem_kernel_info_t *info)
{
	static const struct {
		tandem_arg_kind_t kind;
		uint32_t offset, size;
		const char *name, *type_name;
	} expected[] = {
		{ TANDEM_ARG_GLOBAL_BUFFER, 0, 8, "in", "int*" },
		{ TANDEM_ARG_DYNAMIC_SHARED_POINTER, 8, 4, "tile", "float4*" },
		{ TANDEM_ARG_BY_VALUE, 12, 1, "small", "char" },
		{ TANDEM_ARG_GLOBAL_BUFFER, 16, 8, "table", "long*" },
	};
	assert_true(info->arg_count > ARRAY_SIZE(expected));
	for (size_t i = 0; i < ARRAY_SIZE(expected); i++) {
		assert_int_equal(info->args[i].kind, expected[i].kind);
		assert_int_equal(info->args[i].offset, expected[i].offset);
		assert_int_equal(info->args[i].size, expected[i].size);
		assert_string_equal(info->args[i].name, expected[i].name);
		assert_string_equal(info->args[i].type_name, expected[i].type_name);
	}
	assert_true(info->args[0].is_const && info->args[0].is_volatile && info->args[0].is_restrict);
	assert_int_equal(info->args[1].pointee_align, 16);
	assert_null(info->args[2].address_space);
	assert_string_equal(info->args[3].address_space, "constant");
	assert_int_equal(info->args[4].kind, TANDEM_ARG_HIDDEN);
	assert_int_equal(info->args[4].offset, 24);
}

static void kernels_are_described_in_every_version(void **state)
{
	(void)state;
	static const struct {
		const char *object, *first_hidden;
		uint32_t kernarg_bytes;
	} versions[] = {
		{ "gfx90c-v4", "hidden_global_offset_x", 24 + 56 },
		{ "gfx90c", "hidden_block_count_x", 24 + 256 },
		{ "gfx90c-v6", "hidden_block_count_x", 24 + 256 },
	};
	for (size_t i = 0; i < ARRAY_SIZE(versions); i++) {
		hsa_executable_symbol_t kernel = find_symbol(load_frozen(gpu, versions[i].object), gpu, "described.kd");
		assert_int_equal(INFO(kernel, TYPE), HSA_SYMBOL_KIND_KERNEL);
		assert_int_equal(INFO(kernel, KERNEL_KERNARG_SEGMENT_SIZE), versions[i].kernarg_bytes);
		assert_int_equal(INFO(kernel, KERNEL_KERNARG_SEGMENT_ALIGNMENT), 16);
		assert_int_equal(INFO(kernel, KERNEL_GROUP_SEGMENT_SIZE), 32 * sizeof(int));
		assert_int_equal(INFO(kernel, KERNEL_OBJECT) % 64, 0);
		assert_int_equal(INFO(kernel, AGENT), gpu.handle);

		const tandem_kernel_info_t *info;
		assert_ok(tandem_kernel_get_info(kernel, &info));
		assert_string_equal(info->name, "described");
		assert_memory_equal(info->required_group_size, ((uint32_t[]){ 8, 4, 2 }), 3 * sizeof(uint32_t));
		assert_memory_equal(info->group_size_hint, ((uint32_t[]){ 2, 2, 1 }), 3 * sizeof(uint32_t));
		assert_string_equal(info->vec_type_hint, "float4");
		assert_int_equal(info->max_group_size, 64);
		assert_int_equal(info->wavefront_size, 64);
		check_arguments(info);
		assert_string_equal(info->args[4].value_kind, versions[i].first_hidden);
	}
}

static void version_4_has_uniform_groups_by_its_language(void **state)
{
	(void)state;
	const tandem_kernel_info_t *info;
	assert_ok(tandem_kernel_get_info(find_symbol(load_frozen(gpu, "gfx90c-v4-cl12"), gpu, "empty.kd"), &info));
	assert_true(info->needs_uniform_groups);
	assert_ok(tandem_kernel_get_info(find_symbol(load_frozen(gpu, "gfx90c-v4"), gpu, "empty.kd"), &info));
	assert_false(info->needs_uniform_groups);
}

static void variables_are_filled_aligned_and_relocated(void **state)
{
	(void)state;
	static const char no_bytes[10000];
	hsa_executable_t executable = load_frozen(gpu, "gfx90c");
	int *counter = symbol_address(executable, gpu, "counter");
	assert_int_equal(*counter, 7);
	assert_ptr_equal(*(int **)symbol_address(executable, gpu, "counter_address"), counter);
	assert_memory_equal(symbol_address(executable, gpu, "zeros"), no_bytes, sizeof(no_bytes));
	assert_int_equal((uintptr_t)symbol_address(executable, gpu, "wide") % 16384, 0);

	hsa_executable_symbol_t primes = find_symbol(executable, gpu, "primes");
	assert_int_equal(INFO(primes, TYPE), HSA_SYMBOL_KIND_VARIABLE);
	assert_int_equal(INFO(primes, VARIABLE_SIZE), 16);
	assert_int_equal(INFO(primes, VARIABLE_SEGMENT), HSA_VARIABLE_SEGMENT_READONLY);
	assert_int_equal(INFO(primes, NAME_LENGTH), 6);
	assert_int_equal(INFO(primes, NAME) >> 48, 0); /* no NUL is counted, and nothing more is written */
	assert_false(INFO(find_symbol(executable, gpu, "counter"), VARIABLE_IS_CONST));
	const tandem_kernel_info_t *info;
	assert_refused(tandem_kernel_get_info(primes, &info), HSA_STATUS_ERROR_INVALID_EXECUTABLE_SYMBOL,
	               "not a kernel");
}

static void each_apu_takes_its_own_code_and_no_other(void **state)
{
	(void)state;
	static const char *const chips[] = { APU_NAMES };
	for (size_t chip = 0; chip < ARRAY_SIZE(chips); chip++) {
		for (size_t code = 0; code < ARRAY_SIZE(chips); code++) {
			hsa_status_t status = load_object(new_executable(), stand_in_gpu(chips[chip], ""), chips[code]);
			if (chip == code)
				assert_ok(status);
			else
				assert_refused(status, HSA_STATUS_ERROR_INCOMPATIBLE_ARGUMENTS, chips[code]);
		}
	}
}

static void families_and_xnack_modes_must_fit(void **state)
{
	(void)state;
	static const struct {
		const char *chip, *features, *object;
		bool fits;
	} cases[] = {
		{ "gfx90c", ":xnack+", "gfx90c", true },
		{ "gfx90c", ":xnack+", "gfx90c-xnack-on", true },
		{ "gfx90c", ":xnack+", "gfx90c-xnack-off", false },
		{ "gfx90c", ":xnack-", "gfx90c-xnack-on", false },
		{ "gfx90c", ":xnack-", "gfx90c-xnack-off", true },
		{ "gfx902", ":xnack-", "gfx9-generic", true },
		{ "gfx801", ":xnack-", "gfx9-generic", false },
		{ "gfx1151", "", "gfx11-generic", true },
		{ "gfx1035", "", "gfx11-generic", false },
		{ "gfx90c", ":xnack-", "host", false },
	};
	for (size_t i = 0; i < ARRAY_SIZE(cases); i++)
		assert_int_equal(
		        load_object(new_executable(), stand_in_gpu(cases[i].chip, cases[i].features), cases[i].object),
		        cases[i].fits ? HSA_STATUS_SUCCESS : HSA_STATUS_ERROR_INCOMPATIBLE_ARGUMENTS);
	assert_refused(load_object(new_executable(), stand_in_cpu(), "gfx90c"), HSA_STATUS_ERROR_INCOMPATIBLE_ARGUMENTS,
	               "it is for a GPU");
}

static void freezing_invalidates_and_ends_changes(void **state)
{
	(void)state;
	hsa_executable_t executable = new_executable();
	assert_ok(load_object(executable, gpu, "gfx90c"));
	hsa_executable_symbol_t kernel = find_symbol(executable, gpu, "empty.kd");
	assert_int_equal(INFO(kernel, KERNEL_OBJECT), 0);
	assert_ok(hsa_executable_freeze(executable, NULL));
	assert_int_equal(stand_in.invalidations, 1);

	char name[16];
	hsa_agent_t agent;
	uint64_t kernel_object = INFO(kernel, KERNEL_OBJECT);
	assert_true(loader_describe_kernel(kernel_object, name, sizeof(name), &agent));
	assert_string_equal(name, "empty");
	assert_int_equal(agent.handle, gpu.handle);

	hsa_executable_state_t frozen;
	assert_ok(hsa_executable_get_info(executable, HSA_EXECUTABLE_INFO_STATE, &frozen));
	assert_int_equal(frozen, HSA_EXECUTABLE_STATE_FROZEN);
	assert_int_equal(hsa_executable_freeze(executable, NULL), HSA_STATUS_ERROR_FROZEN_EXECUTABLE);
	assert_int_equal(load_object(executable, gpu, "imports"), HSA_STATUS_ERROR_FROZEN_EXECUTABLE);
	assert_int_equal(hsa_executable_global_variable_define(executable, "late", name),
	                 HSA_STATUS_ERROR_FROZEN_EXECUTABLE);

	assert_ok(hsa_executable_destroy(executable));
	assert_false(loader_describe_kernel(kernel_object, name, sizeof(name), &agent));
	assert_int_equal(hsa_executable_symbol_get_info(kernel, HSA_EXECUTABLE_SYMBOL_INFO_TYPE, name),
	                 HSA_STATUS_ERROR_INVALID_EXECUTABLE_SYMBOL);
	assert_int_equal(hsa_executable_destroy(executable), HSA_STATUS_ERROR_INVALID_EXECUTABLE);
}

static void imports_find_what_the_application_defines(void **state)
{
	(void)state;
	int outside, elsewhere;
	hsa_executable_t executable = new_executable();
	assert_ok(hsa_executable_agent_global_variable_define(executable, stand_in_cpu(), "outside", &elsewhere));
	assert_refused(load_object(executable, gpu, "imports"), HSA_STATUS_ERROR_VARIABLE_UNDEFINED, "outside");
	assert_ok(hsa_executable_readonly_variable_define(executable, gpu, "outside", &outside));
	assert_int_equal(hsa_executable_agent_global_variable_define(executable, gpu, "outside", &outside),
	                 HSA_STATUS_ERROR_VARIABLE_ALREADY_DEFINED);
	assert_ok(load_object(executable, gpu, "imports"));
	assert_ok(hsa_executable_freeze(executable, NULL));
	assert_ptr_equal(*(int **)symbol_address(executable, gpu, "outside_address"), &outside);
}

static hsa_status_t count_symbol(hsa_executable_t executable, hsa_executable_symbol_t symbol, void *count)
{
	(void)executable, (void)symbol;
	++*(int *)count;
	return HSA_STATUS_SUCCESS;
}

static hsa_status_t stop_at_kernel(hsa_executable_t executable, hsa_agent_t agent, hsa_executable_symbol_t symbol,
                                   void *data)
{
	(void)data;
	find_symbol(executable, agent, "counter"); /* a callback may use the executable */
	return INFO(symbol, TYPE) == HSA_SYMBOL_KIND_KERNEL ? HSA_STATUS_INFO_BREAK : HSA_STATUS_SUCCESS;
}

static void program_code_objects_hold_variables_for_all(void **state)
{
	(void)state;
	int outside, count = 0;
	hsa_executable_t executable = new_executable();
	assert_refused(load_object(executable, NO_AGENT, "gfx90c"), HSA_STATUS_ERROR_INCOMPATIBLE_ARGUMENTS, "kernels");
	assert_ok(hsa_executable_global_variable_define(executable, "outside", &outside));
	assert_ok(load_object(executable, NO_AGENT, "imports"));
	assert_ok(load_object(executable, gpu, "gfx90c"));
	assert_int_equal(INFO(find_symbol(executable, NO_AGENT, "outside_address"), VARIABLE_ALLOCATION),
	                 HSA_VARIABLE_ALLOCATION_PROGRAM);
	assert_ok(hsa_executable_iterate_program_symbols(executable, count_symbol, &count));
	assert_int_equal(count, 2);
	assert_int_equal(hsa_executable_iterate_agent_symbols(executable, gpu, stop_at_kernel, NULL),
	                 HSA_STATUS_INFO_BREAK);
	assert_ok(hsa_executable_iterate_agent_symbols(executable, stand_in_cpu(), stop_at_kernel, NULL));
}

static void a_failed_load_changes_nothing(void **state)
{
	(void)state;
	int taken, count = 0;
	hsa_executable_t executable = new_executable();
	stand_in.refuses_memory = true;
	assert_int_equal(load_object(executable, gpu, "gfx90c"), HSA_STATUS_ERROR_OUT_OF_RESOURCES);
	stand_in.refuses_memory = false;
	assert_ok(hsa_executable_global_variable_define(executable, "zeros", &taken));
	assert_refused(load_object(executable, gpu, "gfx90c"), HSA_STATUS_ERROR_VARIABLE_ALREADY_DEFINED, "zeros");
	assert_ok(hsa_executable_iterate_symbols(executable, count_symbol, &count));
	assert_int_equal(count, 1);
	assert_int_equal(stand_in.allocations, 0);
}

static void wrong_arguments_get_their_statuses(void **state)
{
	(void)state;
	hsa_executable_t executable = load_frozen(gpu, "gfx90c"), other;
	hsa_executable_symbol_t symbol = find_symbol(executable, gpu, "counter");
	hsa_code_object_reader_t reader = { executable.handle };
	uint32_t value;
	assert_int_equal(hsa_executable_create(2, HSA_EXECUTABLE_STATE_FROZEN, NULL, &other),
	                 HSA_STATUS_ERROR_INVALID_ARGUMENT);
	assert_int_equal(hsa_executable_get_info(executable, 0, &value), HSA_STATUS_ERROR_INVALID_ARGUMENT);
	assert_int_equal(hsa_executable_symbol_get_info(symbol, 99, &value), HSA_STATUS_ERROR_INVALID_ARGUMENT);
	assert_int_equal(hsa_executable_validate(executable, NULL), HSA_STATUS_ERROR_INVALID_ARGUMENT);
	assert_int_equal(hsa_executable_iterate_symbols(executable, NULL, NULL), HSA_STATUS_ERROR_INVALID_ARGUMENT);
	assert_int_equal(hsa_executable_freeze((hsa_executable_t){ symbol.handle }, NULL),
	                 HSA_STATUS_ERROR_INVALID_EXECUTABLE);
	assert_int_equal(hsa_executable_load_agent_code_object(executable, gpu, reader, NULL, NULL),
	                 HSA_STATUS_ERROR_INVALID_CODE_OBJECT_READER);
	assert_int_equal(load_object(new_executable(), (hsa_agent_t){ 8 }, "gfx90c"), HSA_STATUS_ERROR_INVALID_AGENT);
	assert_int_equal(hsa_code_object_reader_create_from_file(-1, &reader), HSA_STATUS_ERROR_INVALID_FILE);
	assert_int_equal(hsa_code_object_reader_create_from_memory(&value, 0, &reader),
	                 HSA_STATUS_ERROR_INVALID_ARGUMENT);
	assert_refused(hsa_executable_get_symbol_by_name(executable, "empty", &gpu, &symbol),
	               HSA_STATUS_ERROR_INVALID_SYMBOL_NAME, ".kd");
	assert_int_equal(hsa_executable_get_symbol_by_name(executable, "counter", NULL, &symbol),
	                 HSA_STATUS_ERROR_INVALID_SYMBOL_NAME);
	assert_int_equal(hsa_executable_get_symbol(executable, "module", "counter", gpu, 0, &symbol),
	                 HSA_STATUS_ERROR_INVALID_SYMBOL_NAME);
	stand_in.closed = true;
	assert_int_equal(hsa_executable_destroy(executable), HSA_STATUS_ERROR_NOT_INITIALIZED);
	stand_in.closed = false;
}

static hsa_status_t allocate_copy(size_t size, hsa_callback_data_t data, void **address)
{
	(void)data;
	*address = malloc(size);
	return HSA_STATUS_SUCCESS;
}

static void the_code_objects_of_hsa_1_0_work(void **state)
{
	(void)state;
	struct blob bytes = read_object("gfx90c-v4"), copy;
	hsa_code_object_t object;
	assert_ok(hsa_code_object_deserialize(bytes.data, bytes.size, NULL, &object));
	assert_ok(hsa_code_object_serialize(object, allocate_copy, (hsa_callback_data_t){ 0 }, NULL, &copy.data,
	                                    &copy.size));
	assert_int_equal(copy.size, bytes.size);
	assert_memory_equal(copy.data, bytes.data, bytes.size);
	free(copy.data);
	free(bytes.data);

	char version[64];
	hsa_isa_t isa;
	assert_ok(hsa_code_object_get_info(object, HSA_CODE_OBJECT_INFO_VERSION, version));
	assert_string_equal(version, "4.0");
	assert_ok(hsa_code_object_get_info(object, HSA_CODE_OBJECT_INFO_ISA, &isa));
	assert_int_equal(isa.handle, (uintptr_t)&stand_in.gpu.properties);

	hsa_code_symbol_t symbol;
	uint32_t size;
	assert_ok(hsa_code_object_get_symbol(object, "zeros", &symbol));
	assert_ok(hsa_code_symbol_get_info(symbol, HSA_CODE_SYMBOL_INFO_VARIABLE_SIZE, &size));
	assert_int_equal(size, 10000);

	hsa_executable_t executable = new_executable();
	assert_ok(hsa_executable_load_code_object(executable, gpu, object, NULL));
	assert_ok(hsa_executable_freeze(executable, NULL));
	assert_ok(hsa_code_object_destroy(object));
	assert_int_equal(*(int *)symbol_address(executable, gpu, "counter"), 7);
	assert_int_equal(hsa_code_symbol_get_info(symbol, HSA_CODE_SYMBOL_INFO_TYPE, &size),
	                 HSA_STATUS_ERROR_INVALID_CODE_SYMBOL);
}

static void an_empty_variable_needs_no_segment(void **state)
{
	(void)state;
	hsa_executable_symbol_t table = find_symbol(load_frozen(gpu, "empty_table"), gpu, "table");
	assert_int_equal(INFO(table, VARIABLE_SIZE), 0);
	assert_int_not_equal(INFO(table, VARIABLE_ADDRESS), 0);
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void)
{
	const struct CMUnitTest tests[] = {
		TEST(kernels_are_described_in_every_version),      TEST(version_4_has_uniform_groups_by_its_language),
		TEST(kernels_are_described_in_every_version),      TEST(variables_are_filled_aligned_and_relocated),
		TEST(each_apu_takes_its_own_code_and_no_other),    TEST(families_and_xnack_modes_must_fit),
		TEST(freezing_invalidates_and_ends_changes),       TEST(imports_find_what_the_application_defines),
		TEST(program_code_objects_hold_variables_for_all), TEST(a_failed_load_changes_nothing),
		TEST(wrong_arguments_get_their_statuses),          TEST(the_code_objects_of_hsa_1_0_work),
		TEST(an_empty_variable_needs_no_segment),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
