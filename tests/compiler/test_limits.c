/* Builds that are large, endless or short of something. */
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tests/compiler/support.h"

#define WAITS_FOR_PIPE "#include \"pipe.h\"\n"
#define NO_LIMIT (-1)

/* The application: a process group that ends with status 0 if its build gives `status` and `part_of_log`. */
static pid_t application;

static void start_application(const struct compile_request *request, int resource, rlim_t limit,
                              enum compile_status status, const char *part_of_log)
{
	application = fork();
	assert_int_not_equal(application, -1);
	setpgid(application, 0);
	if (application)
		return;
	if (resource != NO_LIMIT && setrlimit(resource, &(struct rlimit){ limit, limit }))
		_exit(EXIT_FAILURE);
	struct compile_result result;
	bool as_expected = compile(request, &result) == status && strstr(result.log, part_of_log);
	if (!as_expected)
		fprintf(stderr, "the log says: %.500s\n", result.log);
	_exit(!as_expected);
}

static bool nothing_is_left(void)
{
	return waitpid(-1, NULL, WNOHANG) < 0 && errno == ECHILD;
}

static void finish_application(void)
{
	int wait_status;
	assert_eventually(waitpid(application, &wait_status, WNOHANG) == application);
	assert_int_equal(wait_status, 0);
	assert_true(nothing_is_left());
	application = 0;
}

static void expect_under(int resource, rlim_t limit, const struct compile_request *request, enum compile_status status,
                         const char *part_of_log)
{
	start_application(request, resource, limit, status, part_of_log);
	finish_application();
}

static int clean_up(void **state)
{
	if (application && !kill(-application, SIGKILL))
		while (wait(NULL) > 0)
			;
	application = 0;
	unsetenv("TANDEM_BUILD_SECONDS");
	unsetenv("TANDEM_BUILD_MEGABYTES");
	return leave_scratch_folder(state);
}

/* The caller frees it. */
static char *repeat(const char *start, const char *middle, int times, const char *end)
{
	char *text = malloc(strlen(start) + strlen(middle) * times + strlen(end) + 1), *at = stpcpy(text, start);
	for (int i = 0; i < times; i++)
		at = stpcpy(at, middle);
	memcpy(at, end, strlen(end) + 1);
	return text;
}

/* Returns once clang waits for the pipe. */
static int open_pipe(void)
{
	int end;
	assert_eventually((end = open("pipe.h", O_WRONLY | O_NONBLOCK | O_CLOEXEC)) >= 0);
	return end;
}

static void the_compiler_ends_with_its_application(void **state)
{
	(void)state;
	assert_int_equal(mkfifo("pipe.h", S_IRWXU), 0);
	struct compile_request request = source_request(COMPILE_OBJECT, WAITS_FOR_PIPE, NULL);
	start_application(&request, NO_LIMIT, 0, COMPILE_OK, "");
	int end = open_pipe();
	assert_int_equal(kill(application, SIGKILL), 0);
	assert_eventually(nothing_is_left());
	application = 0;
	close(end);
}

static void an_endless_build_meets_a_limit(void **state)
{
	(void)state;
	char source[2048], *at = stpcpy(source, "#define S0 ;\n");
	for (int i = 0; i < 40; i++)
		at += sprintf(at, "#define S%d S%d S%d\n", i + 1, i, i);
	stpcpy(at, "void f(void) { S40 }");
	struct compile_request request = source_request(COMPILE_BUILD, source, NULL);
	setenv("TANDEM_BUILD_MEGABYTES", "200", 1);
	expect_under(NO_LIMIT, 0, &request, COMPILE_FAILED, "memory limit of 200 MB");
	unsetenv("TANDEM_BUILD_MEGABYTES");
	setenv("TANDEM_BUILD_SECONDS", "1", 1);
	expect_under(NO_LIMIT, 0, &request, COMPILE_FAILED, "time limit of 1 s");

	assert_int_equal(mkfifo("pipe.h", S_IRWXU), 0);
	request.source = text_blob(WAITS_FOR_PIPE);
	expect_under(NO_LIMIT, 0, &request, COMPILE_FAILED, "time limit of 1 s");
	setenv("TANDEM_BUILD_SECONDS", "1m", 1);
	expect_under(NO_LIMIT, 0, &request, COMPILE_FAILED, "TANDEM_BUILD_SECONDS is '1m'");
}

static void time_spent_stopped_does_not_count(void **state)
{
	(void)state;
	assert_int_equal(mkfifo("pipe.h", S_IRWXU), 0);
	setenv("TANDEM_BUILD_SECONDS", "2", 1);
	struct compile_request request = source_request(COMPILE_OBJECT, WAITS_FOR_PIPE, NULL);
	start_application(&request, NO_LIMIT, 0, COMPILE_OK, "");
	int end = open_pipe();
	assert_int_equal(kill(-application, SIGSTOP), 0);
	sleep_ns(2200 * NS_PER_MS);
	assert_int_equal(kill(-application, SIGCONT), 0);
	close(end);
	finish_application();
}

static void deep_nesting_is_named(void **state)
{
	(void)state;
	char *source = repeat("int f(int x) { return ", "!", 200000, "x; }");
	struct compile_request request = source_request(COMPILE_BUILD, source, NULL);
	expect_under(RLIMIT_STACK, 8 << 20, &request, COMPILE_FAILED, "nested too deeply");
	free(source);
}

static void a_file_size_limit_fails_the_build_and_not_the_application(void **state)
{
	(void)state;
	struct compile_request request = source_request(COMPILE_BUILD, EMPTY_KERNEL, NULL);
	static const rlim_t too_small[] = { 0, 1024, 2048 };
	for (size_t i = 0; i < ARRAY_SIZE(too_small); i++)
		expect_under(RLIMIT_FSIZE, too_small[i], &request, COMPILE_FAILED, "ulimit -f");

	/* With only a soft limit the compiler has room, and it is the cache that has none. */
	struct rlimit before;
	assert_int_equal(getrlimit(RLIMIT_FSIZE, &before), 0);
	assert_int_equal(setrlimit(RLIMIT_FSIZE, &(struct rlimit){ 1024, before.rlim_max }), 0);
	start_application(&request, NO_LIMIT, 0, COMPILE_OK, "");
	assert_int_equal(setrlimit(RLIMIT_FSIZE, &before), 0);
	finish_application();
}

static void takes_more_headers_than_descriptors(void **state)
{
	(void)state;
	enum {
		COUNT = 2000
	};
	static struct compile_header headers[COUNT];
	static char names[COUNT][16], texts[COUNT][32], source[COUNT * 64];
	char *at = source;
	for (int i = 0; i < COUNT; i++) {
		sprintf(names[i], "%d.h", i);
		sprintf(texts[i], "enum { E%d = %d };", i, i);
		headers[i] = (struct compile_header){ names[i], text_blob(texts[i]) };
		at += sprintf(at, "#include <%d.h>\n_Static_assert(E%d == %d, \"\");\n", i, i, i);
	}
	struct compile_request request = source_request(COMPILE_OBJECT, source, NULL);
	request.headers = headers;
	request.header_count = COUNT;
	expect_under(RLIMIT_NOFILE, 256, &request, COMPILE_OK, "");
}

static void takes_options_longer_than_a_command_line(void **state)
{
	(void)state;
	char *one = repeat("-DTEXT=\\\"", "x", 200000, "\\\""), *many = repeat("", "-DA=1 -g -Wall ", 100000, "-DA=2");
	expect_compiles(REQUIRE(sizeof(TEXT) == 200001), one);
	expect_compiles(REQUIRE(A == 2), many);
	free(one);
	free(many);
}

#define limits_test(test) cmocka_unit_test_setup_teardown(test, enter_scratch_folder, clean_up)

int main(void)
{
	/* What an application leaves behind becomes our child. */
	prctl(PR_SET_CHILD_SUBREAPER, 1);
	const struct CMUnitTest tests[] = {
		limits_test(the_compiler_ends_with_its_application),
		limits_test(an_endless_build_meets_a_limit),
		limits_test(time_spent_stopped_does_not_count),
		limits_test(deep_nesting_is_named),
		limits_test(a_file_size_limit_fails_the_build_and_not_the_application),
		limits_test(takes_more_headers_than_descriptors),
		limits_test(takes_options_longer_than_a_command_line),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
