#include <stdio.h>

#include "chips/apu.h"
#include "every_feature.cl.h"
#include "tests/compiler/support.h"

static void expect_code_object_for(const char *chip, const char *options)
{
	struct compile_request request = source_request(COMPILE_BUILD, every_feature_cl, options);
	request.target = chip;
	struct compile_result result = expect_status(&request, COMPILE_OK);
	assert_string_equal(result.log, "");

	/* XNACK "any" adds no suffix. In MessagePack, the next key starts with a byte that is not text. */
	char target[64];
	snprintf(target, sizeof(target),
	         "amdgcn-amd-amdhsa--%s\xae"
	         "amdhsa.version\x92\x01\x02",
	         chip);
	assert_true(blob_has_text(result.output, target));
	assert_true(blob_has_text(result.output, "hidden_printf_buffer"));
	compile_result_free(&result);
}

static void builds_for_every_chip(void **state)
{
	(void)state;
	for (const struct apu *chip = apus; chip->name; chip++)
		if (apu_is_target(chip))
			expect_code_object_for(chip->name, "-cl-std=CL2.0");
}

static void builds_in_every_mode(void **state)
{
	(void)state;
	expect_code_object_for("gfx700", "-cl-std=CL3.0 -cl-opt-disable -g");
	expect_code_object_for("gfx1103", "-cl-std=CL3.0 -cl-fast-relaxed-math -cl-denorms-are-zero");
	expect_code_object_for("gfx90c", "-cl-std=CL3.0 -cl-fp32-correctly-rounded-divide-sqrt");
}

static void refuses_what_no_chip_could_run(void **state)
{
	(void)state;
	struct compile_request request = source_request(
	        COMPILE_BUILD, "kernel void k(global int *p) { local int big[20000]; big[*p] = 1; *p = big[p[1]]; }",
	        NULL);
	expect_refusal(&request, COMPILE_FAILED, "local memory (80000) exceeds limit");
	request.target = "gfx9000";
	expect_refusal(&request, COMPILE_BAD_OPTIONS, "unknown target 'gfx9000'");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		scratch_test(builds_for_every_chip),
		scratch_test(builds_in_every_mode),
		scratch_test(refuses_what_no_chip_could_run),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
