/* What the tests of the compiler's client share. */
#pragma once

#include <string.h>

#include "compiler/client/compile.h"
#include "tests/support/process.h"
#include "tests/support/test.h"

#define GPU_TARGET "gfx90c"
#define EMPTY_KERNEL "kernel void k(void) {}\n"
/* A line of source that compiles only if `condition` holds. */
#define REQUIRE(condition) "_Static_assert(" #condition ", \"\");\n"

/* Set-up and tear-down: the test works in an empty folder, with the cache in its subfolder "cache". */
int enter_scratch_folder(void **state);
int leave_scratch_folder(void **state);

#define scratch_test(test) cmocka_unit_test_setup_teardown(test, enter_scratch_folder, leave_scratch_folder)

struct blob text_blob(const char *text);
void write_text_file(const char *path, const char *text);

struct compile_request source_request(enum compile_step step, const char *source, const char *options);

/* Fails the test, showing the log, unless the status is `expected`. The caller frees the result. */
struct compile_result expect_status(const struct compile_request *request, enum compile_status expected);

/* It must succeed with an empty log. */
void expect_clean(const struct compile_request *request);
void expect_compiles(const char *source, const char *options);

void expect_refusal(const struct compile_request *request, enum compile_status status, const char *part_of_log);

bool blob_has_text(struct blob blob, const char *text);
