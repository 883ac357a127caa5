#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include "tests/support/test.h"
#include "util/blob.h"

static int replace(const char *path, const char *text)
{
	return blob_replace_file(path, (struct blob){ (void *)text, strlen(text) });
}

static void assert_holds(const char *path, const char *text)
{
	struct blob contents;
	assert_int_equal(blob_read_file(path, &contents), 0);
	assert_string_equal(contents.data, text);
	free(contents.data);
}

static void keeps_mode_and_links(void **state)
{
	(void)state;
	assert_int_equal(symlink("file", "link"), 0);
	assert_int_equal(symlink("./link", "outer"), 0);
	assert_int_equal(replace("outer", "the first"), 0);
	assert_int_equal(chmod("file", 0640), 0);
	assert_int_equal(replace("outer", "second"), 0);
	assert_holds("file", "second");
	assert_false(path_is_stream("outer"));
	struct stat status;
	assert_int_equal(stat("file", &status), 0);
	assert_int_equal(status.st_mode & ALLPERMS, 0640);
	assert_int_equal(unlink("file") | unlink("link") | unlink("outer"), 0);

	assert_int_equal(symlink("loop", "loop"), 0);
	assert_int_equal(replace("loop", "text"), -ELOOP);
	assert_int_equal(unlink("loop"), 0);
}

static void failure_leaves_the_old_file(void **state)
{
	(void)state;
	assert_int_equal(replace("file", "good"), 0);
	struct rlimit before;
	assert_int_equal(getrlimit(RLIMIT_FSIZE, &before), 0);
	assert_int_equal(setrlimit(RLIMIT_FSIZE, &(struct rlimit){ 6, before.rlim_max }), 0);
	int error = replace("file", "longer than the limit");
	assert_int_equal(setrlimit(RLIMIT_FSIZE, &before), 0);
	assert_int_equal(error, -EFBIG);
	assert_holds("file", "good");
	assert_int_equal(unlink("file"), 0);
}

static void streams_are_written_in_place(void **state)
{
	(void)state;
	int log = open("log", O_WRONLY | O_CREAT, 0600);
	char path[32];
	snprintf(path, sizeof(path), "/dev/fd/%d", log);
	assert_true(path_is_stream(path));
	assert_int_equal(write(log, "a", 1), 1);
	assert_int_equal(replace(path, "b"), 0);
	assert_int_equal(write(log, "c", 1), 1);
	assert_holds("log", "abc");
	assert_int_equal(close(log) | unlink("log"), 0);

	assert_int_equal(replace("/dev/full", "text"), -ENOSPC);
}

int main(void)
{
	char folder[] = "replace-XXXXXX";
	if (!mkdtemp(folder) || chdir(folder))
		return EXIT_FAILURE;
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(keeps_mode_and_links),
		cmocka_unit_test(failure_leaves_the_old_file),
		cmocka_unit_test(streams_are_written_in_place),
	};
	int failures = cmocka_run_group_tests(tests, NULL, NULL);
	/* This fails if a draft was left behind. */
	return failures || chdir("..") || rmdir(folder);
}
