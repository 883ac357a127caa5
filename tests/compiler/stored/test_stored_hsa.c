/* The loader takes code objects of every version up to its own, and none that is newer or damaged. */
#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "compiler/client/compile.h"
#include "format1_gfx90c_code.bin.h"
#include "format1_host_code.bin.h"
#include "kernels/abi/host_kernel.h"
#include "tests/support/hsa.h"
#include "tests/support/process.h"

#define EMBEDDED(array) ((struct blob){ (void *)(array), sizeof(array) - 1 }) /* less the NUL */

static struct blob first_format(void)
{
	return fixture.is_gpu ? EMBEDDED(format1_gfx90c_code_bin) : EMBEDDED(format1_host_code_bin);
}

static struct blob compiled(enum compile_step step)
{
	static const char source[] = "kernel void k(global int *p) { *p = 1; }";
	struct compile_request request = { .step = step, .target = getenv("TEST_TARGET"), .source = EMBEDDED(source) };
	struct compile_result result;
	assert_int_equal(compile(&request, &result), COMPILE_OK);
	free(result.log);
	return result.output;
}

/* Into a new fixture.executable. */
static hsa_status_t load(struct blob file)
{
	hsa_code_object_reader_t reader;
	assert_ok(hsa_executable_create_alt(HSA_PROFILE_FULL, HSA_DEFAULT_FLOAT_ROUNDING_MODE_DEFAULT, NULL,
	                                    &fixture.executable));
	assert_ok(hsa_code_object_reader_create_from_memory(file.data, file.size, &reader));
	hsa_status_t status =
	        hsa_executable_load_agent_code_object(fixture.executable, fixture.agent, reader, NULL, NULL);
	assert_ok(hsa_code_object_reader_destroy(reader));
	return status;
}

static void the_first_format_runs(void **state)
{
	(void)state;
	assert_ok(load(first_format()));
	assert_ok(hsa_executable_freeze(fixture.executable, NULL));
	static struct test_queue queue;
	queue_open(&queue, fixture.agent);
	hsa_signal_t signal = fixture_signal(1);
	hsa_signal_t done = queue_launch(
	        &queue, (struct test_launch){ .kernel = "announce", .arguments = ARGUMENTS(signal.handle) });
	assert_int_equal(fixture_wait(signal), 0);
	assert_int_equal(fixture_wait(done), 0);
}

static void expect_refusal_of_version(uint32_t note_type, uint32_t version, const char *cause)
{
	struct blob file = first_format();
	file.data = memcpy(test_malloc(file.size), file.data, file.size);
	struct {
		uint32_t type;
		char owner[8];
	} note = { note_type, SEAL_NOTE_OWNER };
	char *found = memmem(file.data, file.size, &note, sizeof(note));
	assert_non_null(found);
	memcpy(found + sizeof(note), &version, sizeof(version));
	assert_status(load(file), HSA_STATUS_ERROR_INVALID_CODE_OBJECT);
	assert_contains(tandem_last_error(), cause);
	test_free(file.data);
}

static void a_newer_format_is_named(void **state)
{
	(void)state;
	expect_refusal_of_version(SEAL_NOTE_VERSION, BINARY_FORMAT_VERSION + 1, "newer format");
	if (!fixture.is_gpu)
		expect_refusal_of_version(HOST_NOTE_TARGET, HOST_CODE_OBJECT_VERSION + 1, "reads up to version");
}

static bool is_accepted(struct blob file)
{
	hsa_code_object_t object;
	if (hsa_code_object_deserialize(file.data, file.size, NULL, &object) != HSA_STATUS_SUCCESS)
		return !object_problem(file, getenv("TEST_TARGET"));
	assert_ok(hsa_code_object_destroy(object));
	return true;
}

static void every_changed_bit_and_every_cut_is_noticed(void **state)
{
	(void)state;
	static const enum compile_step steps[] = { COMPILE_BUILD, COMPILE_OBJECT };
	for (size_t i = 0; i < ARRAY_SIZE(steps); i++) {
		struct blob file = compiled(steps[i]);
		uint8_t *bytes = file.data;
		assert_true(is_accepted(file));
		for (size_t bit = 0; bit < file.size * CHAR_BIT; bit++) {
			bytes[bit / CHAR_BIT] ^= 1 << bit % CHAR_BIT;
			if (is_accepted(file))
				fail_msg("bit %zu of byte %zu is not covered", bit % CHAR_BIT, bit / CHAR_BIT);
			bytes[bit / CHAR_BIT] ^= 1 << bit % CHAR_BIT;
		}
		for (size_t size = 1; size < file.size; size++)
			assert_false(is_accepted((struct blob){ bytes, size }));
		free(file.data);
	}
}

static void padding_is_no_damage(void **state)
{
	(void)state;
	struct blob file = compiled(COMPILE_BUILD);
	struct blob padded = { memcpy(test_calloc(2, file.size), file.data, file.size), 2 * file.size };
	assert_ok(load(padded));
	((char *)padded.data)[file.size / 2] ^= 1;
	assert_status(load(padded), HSA_STATUS_ERROR_INVALID_CODE_OBJECT);
	assert_contains(tandem_last_error(), "checksum");
	test_free(padded.data);
	free(file.data);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(the_first_format_runs),
		cmocka_unit_test(a_newer_format_is_named),
		cmocka_unit_test(every_changed_bit_and_every_cut_is_noticed),
		cmocka_unit_test(padding_is_no_damage),
	};
	return cmocka_run_group_tests(tests, fixture_open, fixture_close);
}
