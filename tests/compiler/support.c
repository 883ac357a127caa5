#include "tests/compiler/support.h"

#include <ftw.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define OPEN_FOLDERS_AT_MOST 8

int enter_scratch_folder(void **state)
{
	char *folder = strdup(P_tmpdir "/tandem-test-XXXXXX");
	*state = folder;
	if (!folder || !mkdtemp(folder) || chdir(folder))
		return -1;
	char cache[PATH_MAX];
	snprintf(cache, sizeof(cache), "%s/cache", folder);
	return setenv("XDG_CACHE_HOME", cache, 1);
}

static int remove_one(const char *path, const struct stat *status, int type, struct FTW *place)
{
	(void)status, (void)type, (void)place;
	return remove(path);
}

int leave_scratch_folder(void **state)
{
	int failed = chdir("/") || nftw(*state, remove_one, OPEN_FOLDERS_AT_MOST, FTW_DEPTH | FTW_PHYS);
	free(*state);
	return failed;
}

struct blob text_blob(const char *text)
{
	return (struct blob){ (void *)text, strlen(text) };
}

void write_text_file(const char *path, const char *text)
{
	assert_int_equal(blob_write_file(path, text_blob(text)), 0);
}

struct compile_request source_request(enum compile_step step, const char *source, const char *options)
{
	return (struct compile_request){
		.step = step, .target = GPU_TARGET, .options = options, .source = text_blob(source)
	};
}

struct compile_result expect_status(const struct compile_request *request, enum compile_status expected)
{
	struct compile_result result;
	enum compile_status status = compile(request, &result);
	if (status != expected)
		fail_msg("status %d instead of %d for %s with options '%s':\n%s", status, expected, request->target,
		         request->options ? request->options : "", result.log);
	assert_int_equal(result.output.size > 0, status == COMPILE_OK);
	return result;
}

void expect_clean(const struct compile_request *request)
{
	struct compile_result result = expect_status(request, COMPILE_OK);
	assert_string_equal(result.log, "");
	compile_result_free(&result);
}

void expect_compiles(const char *source, const char *options)
{
	struct compile_request request = source_request(COMPILE_OBJECT, source, options);
	expect_clean(&request);
}

void expect_refusal(const struct compile_request *request, enum compile_status status, const char *part_of_log)
{
	struct compile_result result = expect_status(request, status);
	assert_contains(result.log, part_of_log);
	compile_result_free(&result);
}

bool blob_has_text(struct blob blob, const char *text)
{
	return memmem(blob.data, blob.size, text, strlen(text)) != NULL;
}
