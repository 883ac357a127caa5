#include <fcntl.h>
#include <glob.h>
#include <limits.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include "tests/compiler/support.h"

#define ENTRIES "cache/tandem/kernels/?/*"
#define NAMED_BY_HEADER "#include \"name.h\"\nkernel void NAME(void) {}\n"
#define THREAD_COUNT 4
#define FOLDER_LIMIT_MB 16

/* Only a process that was started and reaped changes this. */
static long page_faults_of_children(void)
{
	struct rusage usage;
	getrusage(RUSAGE_CHILDREN, &usage);
	return usage.ru_minflt;
}

enum origin {
	COMPILED,
	CACHED
};

static void expect_from(enum origin origin, const char *source, const char *options, const char *kernel)
{
	struct compile_request request = source_request(COMPILE_OBJECT, source, options);
	long before = page_faults_of_children();
	struct compile_result result = expect_status(&request, COMPILE_OK);
	assert_int_equal(page_faults_of_children() == before ? CACHED : COMPILED, origin);
	assert_true(blob_has_text(result.output, kernel));
	compile_result_free(&result);
}

static void expect_plain_kernel(enum origin origin)
{
	expect_from(origin, "kernel void plain(void) {}", NULL, "plain");
}

static size_t count_files(const char *pattern, char first[PATH_MAX])
{
	glob_t found;
	size_t count = glob(pattern, 0, NULL, &found) ? 0 : found.gl_pathc;
	snprintf(first, PATH_MAX, "%s", count ? found.gl_pathv[0] : "");
	globfree(&found);
	return count;
}

static void keeps_the_output_and_the_log(void **state)
{
	(void)state;
	static const char source[] = "#warning remember me\nkernel void NAME(void) {}\n";
	expect_from(COMPILED, source, "-DNAME=first", "first");
	expect_from(COMPILED, source, "-DNAME=second", "second");
	expect_from(CACHED, source, "-DNAME=first", "first");
	struct compile_request request = source_request(COMPILE_OBJECT, source, "-DNAME=first");
	expect_refusal(&request, COMPILE_OK, "remember me");
}

static void tells_processors_apart(void **state)
{
	(void)state;
	struct compile_request request = source_request(COMPILE_OBJECT, EMPTY_KERNEL, NULL);
	static const char *const targets[] = { "x86-64", "x86-64-v2", "x86-64-v3", "x86-64-v4", "host" };
	for (size_t i = 0; i < ARRAY_SIZE(targets); i++) {
		request.target = targets[i];
		expect_clean(&request);
	}
	char entry[PATH_MAX];
	assert_int_equal(count_files(ENTRIES, entry), ARRAY_SIZE(targets) - 1); /* "host" is one of the others */
}

static void notices_a_changed_header(void **state)
{
	(void)state;
	write_text_file("name.h", "#include \"inner.h\"\n");
	write_text_file("inner.h", "#define NAME apple\n");
	expect_from(COMPILED, NAMED_BY_HEADER, NULL, "apple");
	expect_from(CACHED, NAMED_BY_HEADER, NULL, "apple");
	write_text_file("inner.h", "#define NAME lemon\n");
	expect_from(COMPILED, NAMED_BY_HEADER, NULL, "lemon");
}

static void notices_a_change_behind_a_system_header(void **state)
{
	(void)state;
	write_text_file("name.h", "#pragma GCC system_header\n#include \"inner.h\"\n");
	write_text_file("inner.h", "#define NAME apple\n");
	expect_from(COMPILED, NAMED_BY_HEADER, NULL, "apple");
	write_text_file("inner.h", "#define NAME lemon\n");
	expect_from(COMPILED, NAMED_BY_HEADER, NULL, "lemon");
}

static void notices_a_new_header_earlier_on_the_path(void **state)
{
	(void)state;
	assert_int_equal(mkdir("late", S_IRWXU), 0);
	write_text_file("late/name.h", "#define NAME apple\n");
	expect_from(COMPILED, NAMED_BY_HEADER, "-I early -I late/", "apple");
	assert_int_equal(mkdir("early", S_IRWXU), 0);
	write_text_file("early/name.h", "#define NAME lemon\n");
	expect_from(COMPILED, NAMED_BY_HEADER, "-I early -I late/", "lemon");
}

static void point_link(const char *link, const char *target)
{
	unlink(link);
	assert_int_equal(symlink(target, link), 0);
}

static void notices_a_link_that_leads_elsewhere(void **state)
{
	(void)state;
	/* At first clang skips the link, as a header that it has seen. */
	static const char source[] = "#include \"apple.h\"\n#include \"link #$1.h\"\nkernel void NAME(void) {}\n";
	write_text_file("apple.h", "#pragma once\n#define NAME apple\n");
	write_text_file("lemon.h", "#define NAME lemon\n");
	point_link("link #$1.h", "apple.h");
	expect_from(COMPILED, source, NULL, "apple");
	expect_from(CACHED, source, NULL, "apple");
	point_link("link #$1.h", "lemon.h");
	expect_from(COMPILED, source, NULL, "lemon");
}

static void notices_a_new_header_beside_its_includer(void **state)
{
	(void)state;
	assert_int_equal(mkdir("outer", S_IRWXU), 0);
	write_text_file("name.h", "#include \"outer//middle.h\"\n");
	write_text_file("outer/middle.h", "#include \"inner.h\"\n");
	write_text_file("inner.h", "#define NAME apple\n");
	expect_from(COMPILED, NAMED_BY_HEADER, NULL, "apple");
	expect_from(CACHED, NAMED_BY_HEADER, NULL, "apple");
	write_text_file("outer/inner.h", "#define NAME lemon\n");
	expect_from(COMPILED, NAMED_BY_HEADER, NULL, "lemon");
}

static void compiles_again_what_asks_for_a_file(void **state)
{
	(void)state;
	static const char *const questions[] = {
		"__has_include(\"x.h\")",
		"__has_embed(\"x.h\")",
		"__has_\\\ninclude(\"x.h\")",
		"JOIN(__has_, include)(<x.h>)",
		"OPTION",
	};
	for (size_t i = 0; i < ARRAY_SIZE(questions); i++) {
		char source[256];
		snprintf(source, sizeof(source),
		         "#define JOIN(a, b) a##b\n#if %s\nkernel void found(void) {}\n"
		         "#else\nkernel void absent(void) {}\n#endif\n",
		         questions[i]);
		const char *options = !strcmp(questions[i], "OPTION") ? "-DOPTION=__has_include(<x.h>)" : NULL;
		expect_from(COMPILED, source, options, "absent");
		write_text_file("x.h", "1");
		expect_from(COMPILED, source, options, "found");
		assert_int_equal(unlink("x.h"), 0);
	}
}

static void compiles_again_what_embeds_a_file_or_the_time(void **state)
{
	(void)state;
	static const char embedding[] = "enum { LETTER =\n# embed \"text\"\n};\nvoid apple(void), lemon(void);\n"
	                                "void f(void) { if (LETTER == 'a') apple(); else lemon(); }\n";
	write_text_file("text", "a");
	expect_from(COMPILED, embedding, "-w", "apple");
	assert_int_equal(mkdir("elsewhere", S_IRWXU) | chdir("elsewhere"), 0);
	write_text_file("text", "l");
	expect_from(COMPILED, embedding, "-w", "lemon");

	for (int i = 0; i < 2; i++)
		expect_from(COMPILED, "constant char built[] = __TI\\\nME__;\n", NULL, "built");
	/* Words alone do not count. */
	for (enum origin origin = COMPILED; origin <= CACHED; origin++)
		expect_from(origin, "kernel void embed(void) {} // __TIME__, #embed\n", NULL, "embed");
}

static void refuses_an_entry_under_another_key(void **state)
{
	(void)state;
	char plain[PATH_MAX], other[PATH_MAX];
	expect_from(COMPILED, "kernel void other(void) {}", NULL, "other");
	assert_int_equal(count_files(ENTRIES, other), 1);
	assert_int_equal(rename(other, "other"), 0);
	expect_plain_kernel(COMPILED);
	assert_int_equal(count_files(ENTRIES, plain), 1);
	assert_int_equal(rename("other", plain), 0);
	expect_plain_kernel(COMPILED);
}

static void trusts_only_what_is_this_users_alone(void **state)
{
	(void)state;
	char path[PATH_MAX];
	expect_plain_kernel(COMPILED);
	assert_int_equal(count_files(ENTRIES, path), 1);
	for (; strcmp(path, "cache") != 0; *strrchr(path, '/') = '\0') {
		assert_int_equal(chmod(path, S_IRWXU | S_IWGRP), 0);
		expect_plain_kernel(COMPILED);
		assert_int_equal(chmod(path, S_IRWXU | S_IWOTH), 0);
		expect_plain_kernel(COMPILED);
		assert_int_equal(chmod(path, S_IRWXU), 0);
		if (!chown(path, geteuid() + 1, -1)) { /* only root can */
			expect_plain_kernel(COMPILED);
			assert_int_equal(chown(path, geteuid(), -1), 0);
		}
		expect_plain_kernel(CACHED);
	}
}

static void replaces_a_damaged_entry(void **state)
{
	(void)state;
	expect_plain_kernel(COMPILED);
	char entry[PATH_MAX];
	assert_int_equal(count_files(ENTRIES, entry), 1);
	struct blob contents;
	assert_int_equal(blob_read_file(entry, &contents), 0);
	((char *)contents.data)[contents.size / 2] ^= 1;

	const size_t sizes[] = { contents.size, contents.size / 2, 0 };
	for (size_t i = 0; i < ARRAY_SIZE(sizes); i++) {
		assert_int_equal(blob_write_file(entry, (struct blob){ contents.data, sizes[i] }), 0);
		expect_plain_kernel(COMPILED);
		expect_plain_kernel(CACHED);
	}
	free(contents.data);
}

static void works_where_it_cannot_write(void **state)
{
	(void)state;
	write_text_file("cache", "a file in the folder's place");
	expect_plain_kernel(COMPILED);
	unsetenv("XDG_CACHE_HOME");
	unsetenv("HOME");
	expect_plain_kernel(COMPILED);
}

static void removes_the_oldest_entries(void **state)
{
	(void)state;
	expect_plain_kernel(COMPILED);
	char entry[PATH_MAX], other[2 * PATH_MAX];
	assert_int_equal(count_files(ENTRIES, entry), 1);
	assert_int_equal(unlink(entry), 0);
	for (int age = 0; age < 2 * FOLDER_LIMIT_MB; age++) {
		snprintf(other, sizeof(other), "%s-%02d", entry, age);
		write_text_file(other, "");
		assert_int_equal(truncate(other, 1 << 20), 0);
		struct timespec used = { .tv_sec = 1000 - age };
		assert_int_equal(utimensat(AT_FDCWD, other, (struct timespec[]){ used, used }, 0), 0);
	}

	expect_plain_kernel(COMPILED);
	expect_plain_kernel(CACHED);
	assert_int_equal(count_files(ENTRIES "-??", other), FOLDER_LIMIT_MB - 1);
	assert_contains(other, "-00");
}

static void *compile_in_thread(void *succeeded)
{
	struct compile_request request = source_request(COMPILE_OBJECT, "kernel void plain(void) {}", NULL);
	struct compile_result result;
	*(bool *)succeeded = compile(&request, &result) == COMPILE_OK && blob_has_text(result.output, "plain");
	compile_result_free(&result);
	return NULL;
}

static void serves_threads_of_a_program_that_ignores_its_children(void **state)
{
	(void)state;
	signal(SIGCHLD, SIG_IGN);
	pthread_t threads[THREAD_COUNT];
	bool succeeded[THREAD_COUNT];
	for (int i = 0; i < THREAD_COUNT; i++)
		assert_int_equal(pthread_create(&threads[i], NULL, compile_in_thread, &succeeded[i]), 0);
	for (int i = 0; i < THREAD_COUNT; i++) {
		pthread_join(threads[i], NULL);
		assert_true(succeeded[i]);
	}
	signal(SIGCHLD, SIG_DFL);

	char entry[PATH_MAX];
	assert_int_equal(count_files(ENTRIES, entry), 1);
	expect_plain_kernel(CACHED);
}

static void serves_a_program_without_standard_streams(void **state)
{
	(void)state;
	int saved[STDERR_FILENO + 1];
	for (int i = 0; i <= STDERR_FILENO; i++)
		saved[i] = fcntl(i, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
	close_range(STDIN_FILENO, STDERR_FILENO, 0);
	bool succeeded;
	compile_in_thread(&succeeded);
	for (int i = 0; i <= STDERR_FILENO; i++) {
		dup2(saved[i], i);
		close(saved[i]);
	}
	assert_true(succeeded);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		scratch_test(keeps_the_output_and_the_log),
		scratch_test(tells_processors_apart),
		scratch_test(notices_a_changed_header),
		scratch_test(notices_a_change_behind_a_system_header),
		scratch_test(notices_a_new_header_earlier_on_the_path),
		scratch_test(notices_a_link_that_leads_elsewhere),
		scratch_test(notices_a_new_header_beside_its_includer),
		scratch_test(compiles_again_what_asks_for_a_file),
		scratch_test(compiles_again_what_embeds_a_file_or_the_time),
		scratch_test(refuses_an_entry_under_another_key),
		scratch_test(trusts_only_what_is_this_users_alone),
		scratch_test(replaces_a_damaged_entry),
		scratch_test(works_where_it_cannot_write),
		scratch_test(removes_the_oldest_entries),
		scratch_test(serves_threads_of_a_program_that_ignores_its_children),
		scratch_test(serves_a_program_without_standard_streams),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
