/* TANDEM_TRACE. The program runs itself with an argument to be the traced application. */
#include <jansson.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "tests/runtime/kernel_fixture.h"
#include "tests/support/process.h"

/* A kernel that runs for a while, and a barrier on another queue that waits for it. It exits with all still open. */
static void be_the_application(void)
{
	struct test_queue first, second;
	open_with_kernels(NULL);
	queue_open(&first, fixture.agent);
	queue_open(&second, fixture.agent);
	_Atomic uint32_t *flags = new_flags();
	hsa_barrier_and_packet_t barrier = packet_barrier(HSA_PACKET_TYPE_BARRIER_AND, fixture_signal(1));
	barrier.dep_signal[0] = start_spinning(&first, flags);
	queue_submit(second.handle, &barrier);
	sleep_ns(SETTLE_NS);
	flags[1] = 1;
	assert_int_equal(fixture_wait(barrier.completion_signal), 0);
	assert_ok(hsa_signal_destroy(barrier.dep_signal[0]));
}

static void run_kernel(const char *name)
{
	static struct test_queue queue;
	if (!queue.handle)
		queue_open(&queue, fixture.agent);
	fixture_wait(queue_launch(
	        &queue, (struct test_launch){ .kernel = name, .arguments = ARGUMENTS(ADDRESS(new_flags())) }));
}

/* `how` is the number of a signal, or 0 for _exit(). */
static void hang_and_end(int how)
{
	struct test_queue queue;
	open_with_kernels(NULL);
	run_kernel("count");
	queue_open(&queue, fixture.agent);
	start_spinning(&queue, new_flags());
	raise(how);
	_exit(EXIT_SUCCESS);
}

static void pass_many_barriers(void)
{
	struct test_queue queue;
	open_with_kernels(NULL);
	queue_open(&queue, fixture.agent);
	hsa_barrier_and_packet_t barrier = packet_barrier(HSA_PACKET_TYPE_BARRIER_AND, fixture_signal(1));
	for (int i = 0; i < 2000; i++) {
		hsa_signal_store_relaxed(barrier.completion_signal, 1);
		queue_submit(queue.handle, &barrier);
		fixture_wait(barrier.completion_signal);
	}
}

static void run_with_children(void)
{
	static struct process children[2];
	open_with_kernels(NULL);
	run_kernel("count");
	process_start(&children[0], COMMAND("/proc/self/exe", "kernel", "divide"), PROCESS_NO_TERMINAL);
	process_start(&children[1], COMMAND("/proc/self/exe", "busy"), PROCESS_NO_TERMINAL);
	process_finish(&children[0]);
	process_finish(&children[1]);
	run_kernel("add_position");
}

static void run_named_kernel(const char *name)
{
	char *source;
	assert_true(asprintf(&source, "kernel void %s(global int *cell) { *cell = 1; }", name) > 0);
	fixture_open(NULL);
	fixture_load(fixture.agent, source);
	free(source);
	run_kernel(name);
}

static void play(const char *role, const char *argument)
{
	if (!strcmp(role, "hang")) {
		hang_and_end((int)strtol(argument, NULL, 10));
	} else if (!strcmp(role, "busy")) {
		pass_many_barriers();
	} else if (!strcmp(role, "parent")) {
		run_with_children();
	} else if (!strcmp(role, "named")) {
		run_named_kernel(argument);
	} else if (!strcmp(role, "kernel")) {
		open_with_kernels(NULL);
		run_kernel("count");
		run_kernel(argument);
	} else {
		be_the_application();
	}
}

static bool has_text(const json_t *event, const char *key, const char *text)
{
	const char *value = json_string_value(json_object_get(event, key));
	return value && !strcmp(value, text);
}

static double number(const json_t *event, const char *key)
{
	return json_number_value(json_object_get(event, key));
}

static const json_t *find_span(const json_t *events, const char *name)
{
	for (size_t i = 0; i < json_array_size(events); i++)
		if (has_text(json_array_get(events, i), "name", name))
			return json_array_get(events, i);
	fail_msg("the timeline has no '%s'", name);
	return NULL;
}

static bool lies_in(const json_t *point, const json_t *span)
{
	double offset = number(point, "ts") - number(span, "ts");
	return number(point, "tid") == number(span, "tid") && offset >= 0 && offset <= number(span, "dur");
}

static bool has_arrow(const json_t *events, const json_t *from, const json_t *to)
{
	for (size_t i = 1; i < json_array_size(events); i++) {
		const json_t *start = json_array_get(events, i - 1), *finish = json_array_get(events, i);
		if (has_text(start, "ph", "s") && number(start, "id") == number(finish, "id") && lies_in(start, from) &&
		    lies_in(finish, to))
			return true;
	}
	return false;
}

static struct process application;
static char path[] = "/tmp/tandem-trace-XXXXXX";
static const char *self;

static int name_file(void **state)
{
	(void)state;
	return close(mkstemp(path)) || setenv("TANDEM_TRACE", path, true);
}

static int remove_file(void **state)
{
	(void)state;
	return unlink(path);
}

/* It lasts until the next call. */
static const json_t *load_timeline(void)
{
	static json_t *timeline;
	json_decref(timeline);
	json_error_t error;
	timeline = json_load_file(path, 0, &error);
	if (!timeline)
		fail_msg("line %d: %s", error.line, error.text);
	return timeline;
}

static const json_t *events_of(const char *const *command, int status)
{
	process_run(&application, command);
	assert_exit_status(&application, status);
	return json_object_get(load_timeline(), "traceEvents");
}

static size_t count_spans(const json_t *events, const char *name)
{
	size_t count = 0;
	for (size_t i = 0; i < json_array_size(events); i++)
		count += has_text(json_array_get(events, i), "name", name);
	return count;
}

static void timeline_has_packets_waits_and_arrows(void **state)
{
	(void)state;
	const json_t *events = events_of(COMMAND(self, "application"), 0);
	const json_t *kernel = find_span(events, "spin"), *barrier = find_span(events, "barrier-AND");
	const json_t *wait = find_span(events, "wait");
	assert_true(number(kernel, "dur") * NS_PER_US >= 0.9 * SETTLE_NS);
	assert_true(number(kernel, "tid") != number(barrier, "tid"));
	assert_true(number(find_span(events, "doorbell"), "tid") == number(wait, "tid"));
	assert_true(has_arrow(events, kernel, barrier));
	assert_true(has_arrow(events, barrier, wait));
	assert_int_equal(number(json_object_get(load_timeline(), "otherData"), "format_version"), 1);
}

static void hang_is_there_however_it_is_ended(void **state)
{
	(void)state;
	static const int ways[] = { SIGTERM, SIGKILL, 0 };
	for (size_t i = 0; i < ARRAY_SIZE(ways); i++) {
		char how[8];
		snprintf(how, sizeof(how), "%d", ways[i]);
		const json_t *events = events_of(COMMAND(self, "hang", how), ways[i] ? 128 + ways[i] : 0);
		assert_true(number(find_span(events, "count"), "dur") > 0);
		assert_true(number(find_span(events, "spin"), "dur") == 0);
		assert_int_equal(count_spans(events, "spin"), 1);
	}
}

static off_t file_bytes(void)
{
	struct stat status;
	return stat(path, &status) ? 0 : status.st_size;
}

static void kill_in_the_midst_of_writing_leaves_it_whole(void **state)
{
	(void)state;
	for (off_t bytes = 10000; bytes < 200000; bytes += 20000) {
		assert_int_equal(truncate(path, 0), 0);
		process_start(&application, COMMAND(self, "busy"), PROCESS_NO_TERMINAL);
		assert_eventually(file_bytes() > bytes);
		kill(application.pid, SIGKILL);
		process_finish(&application);
		assert_true(count_spans(json_object_get(load_timeline(), "traceEvents"), "barrier-AND") > 0);
	}
}

static void processes_of_a_run_share_it(void **state)
{
	(void)state;
	const json_t *events = events_of(COMMAND(self, "parent"), 0);
	assert_int_equal(count_spans(events, "count"), 2);
	assert_int_equal(count_spans(events, "barrier-AND"), 2000);
	assert_true(number(find_span(events, "divide"), "pid") != number(find_span(events, "add_position"), "pid"));

	events = events_of(COMMAND("sh", "-c", "\"$0\" kernel divide; \"$0\" kernel add_position; true", self), 0);
	assert_int_equal(count_spans(events, "divide"), 1);
	assert_int_equal(count_spans(events, "add_position"), 1);
	assert_int_equal(count_spans(events, "barrier-AND"), 0);
}

static void failed_kernel_is_marked(void **state)
{
	(void)state;
	const json_t *events = events_of(COMMAND(self, "kernel", "trap"), 0);
	const json_t *kernel = find_span(events, "trap"), *failure = find_span(events, "queue failed");
	assert_null(json_object_get(json_object_get(find_span(events, "count"), "args"), "failed"));
	assert_true(json_is_true(json_object_get(json_object_get(kernel, "args"), "failed")));
	assert_true(number(failure, "tid") == number(kernel, "tid"));
	assert_contains(json_string_value(json_object_get(json_object_get(failure, "args"), "error")), "trap");
}

static void kernel_keeps_its_name(void **state)
{
	(void)state;
	static char long_name[5000];
	memset(long_name, 'k', sizeof(long_name) - 1);
	const char *const names[] = { "größe_行列", long_name + sizeof(long_name) - 200, long_name };
	for (size_t i = 0; i < ARRAY_SIZE(names); i++)
		assert_int_equal(count_spans(events_of(COMMAND(self, "named", names[i]), 0), names[i]), 1);
}

static void limit_on_its_size_ends_only_the_timeline(void **state)
{
	(void)state;
	if (test_on_gpu())
		skip(); /* the virtual APU needs an unlimited size */
	const json_t *events = events_of(COMMAND("sh", "-c", "ulimit -f 1000; exec \"$0\" busy", self), 0);
	assert_contains(application.errors, "ends here: File too large");
	assert_true(count_spans(events, "barrier-AND") > 0);
	assert_true(number(json_object_get(load_timeline(), "otherData"), "dropped_events") > 0);
}

static void stream_is_added_to(void **state)
{
	(void)state;
	static const char script[] = "echo earlier >\"$1\"; TANDEM_TRACE=/dev/fd/1 \"$0\" application >>\"$1\"; "
	                             "head -n 1 \"$1\"; sed -i 1d \"$1\"";
	assert_int_equal(count_spans(events_of(COMMAND("sh", "-c", script, self, path), 0), "spin"), 1);
	assert_string_equal(application.output, "earlier\n");
}

static void unwritable_file_is_reported(void **state)
{
	(void)state;
	process_run(&application, COMMAND("env", "TANDEM_TRACE=/no/such/folder/trace.json", self, "application"));
	assert_exit_status(&application, 0);
	assert_contains(application.errors, "cannot write the timeline to '/no/such/folder/trace.json'");
}

int main(int argc, char **argv)
{
	self = argv[0];
	if (argc > 1) {
		play(argv[1], argv[2]);
		return 0;
	}
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(timeline_has_packets_waits_and_arrows),
		cmocka_unit_test(hang_is_there_however_it_is_ended),
		cmocka_unit_test(kill_in_the_midst_of_writing_leaves_it_whole),
		cmocka_unit_test(processes_of_a_run_share_it),
		cmocka_unit_test(failed_kernel_is_marked),
		cmocka_unit_test(kernel_keeps_its_name),
		cmocka_unit_test(limit_on_its_size_ends_only_the_timeline),
		cmocka_unit_test(stream_is_added_to),
		cmocka_unit_test(unwritable_file_is_reported),
	};
	return cmocka_run_group_tests(tests, name_file, remove_file);
}
