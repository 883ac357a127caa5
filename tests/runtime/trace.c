/* TANDEM_TRACE. The program runs itself with an argument to be the traced application. */
#include <jansson.h>
#include <stdlib.h>
#include <string.h>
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

static void run_application(struct process *application, const char *trace_path)
{
	setenv("TANDEM_TRACE", trace_path, true);
	process_run(application, COMMAND("/proc/self/exe", "application"));
	assert_exit_status(application, 0);
}

static void timeline_has_packets_waits_and_arrows(void **state)
{
	(void)state;
	static struct process application;
	char path[] = "/tmp/tandem-trace-XXXXXX";
	close(mkstemp(path));
	run_application(&application, path);
	json_error_t error;
	json_t *timeline = json_load_file(path, 0, &error);
	unlink(path);
	if (!timeline)
		fail_msg("line %d: %s", error.line, error.text);

	assert_int_equal(number(json_object_get(timeline, "otherData"), "format_version"), 1);
	const json_t *events = json_object_get(timeline, "traceEvents");
	const json_t *kernel = find_span(events, "spin"), *barrier = find_span(events, "barrier-AND");
	const json_t *wait = find_span(events, "wait");
	assert_true(number(kernel, "dur") * NS_PER_US >= 0.9 * SETTLE_NS);
	assert_true(number(kernel, "tid") != number(barrier, "tid"));
	assert_true(number(find_span(events, "doorbell"), "tid") == number(wait, "tid"));
	assert_true(has_arrow(events, kernel, barrier));
	assert_true(has_arrow(events, barrier, wait));
	json_decref(timeline);
}

static void unwritable_file_is_reported(void **state)
{
	(void)state;
	static struct process application;
	run_application(&application, "/no/such/folder/trace.json");
	assert_contains(application.errors, "cannot write the timeline to '/no/such/folder/trace.json'");
}

int main(int argc, char **argv)
{
	(void)argv;
	if (argc > 1) {
		be_the_application();
		return 0;
	}
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(timeline_has_packets_waits_and_arrows),
		cmocka_unit_test(unwritable_file_is_reported),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
