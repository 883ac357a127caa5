/* A launch's failure reaches those who wait on its channels. With TANDEM_WATCHDOG_MS it tests the watchdog instead. */
#include <stdio.h>

#include "tests/channel/service.h"
#include "tests/support/process.h"

static void expect_failure(struct service *service, const char *cause)
{
	assert_int_equal(receive_int(&service->in, TEST_TIMEOUT_NS), -TANDEM_FAILED);
	assert_contains(cl_test_failure_text(), cause);
	assert_eventually(cl_test_status(service->event) < 0);
	assert_int_equal(send_int(&service->out, 1, TEST_TIMEOUT_NS), TANDEM_FAILED);
	service_end(service, false);
}

static void a_fault_ends_the_waits_after_what_was_sent(void **state)
{
	(void)state;
	struct service service = service_start();
	int descriptor = tandem_channel_descriptor(service.replies, TANDEM_RECEIVERS);
	send_int(&service.out, 1, 0);
	send_int(&service.out, TRAP, 0);
	assert_eventually(tandem_channel_read_statistics(service.replies).status == TANDEM_FAILED);
	assert_int_equal(receive_int(&service.in, 0), 2);
	assert_true(is_readable(descriptor, TEST_TIMEOUT_NS));
	expect_failure(&service, "trap");
}

static void an_assertion_names_its_line(void **state)
{
	(void)state;
	unsigned line = 1;
	for (const char *c = service_cl; c < strstr(service_cl, "tandem_assert"); c++)
		line += *c == '\n';
	char message[100];
	snprintf(message, sizeof(message), ":%u: assertion failed: number != -2", line);
	struct service service = service_start();
	service_expect_reply(&service, 1);
	send_int(&service.out, BREAK_ASSERTION, 0);
	expect_failure(&service, message);
}

static void a_channel_of_another_version_fails_the_kernel_with_a_message(void **state)
{
	(void)state;
	tandem_channel *channel = create(sizeof(int), 4, 1, 1);
	channel->control.version--;
	expect_end(launch("increment", 1, 1, channel, channel), false);
	assert_contains(cl_test_failure_text(), "another version of tandem/channel.h");
	channel->control.version++;
	assert_int_equal(tandem_channel_read_statistics(channel).status, TANDEM_WRONG_VERSION);
	tandem_channel_destroy(channel);
}

static void a_launch_holds_whatever_it_was_told_of(void **state)
{
	(void)state;
	tandem_channel *by_value = create(1, 1, 1, 1), *indirect = create(1, 1, 1, 1), *unrelated = create(1, 1, 1, 1);
	tandem_flag *flag = tandem_flag_create(cl.context);
	cl_kernel kernel = service_kernel("trap_with");
	assert_cl(clSetKernelArg(kernel, 0, 2 * sizeof(uint64_t), (uint64_t[]){ 0, (uintptr_t)by_value }));
	cl_test_set_svm(kernel, 1, flag);
	assert_cl(clSetKernelExecInfo(kernel, CL_KERNEL_EXEC_INFO_SVM_PTRS, sizeof(void *), (void *)&indirect));
	cl_event event = launch_kernel(kernel, 1, 1, NULL);
	assert_int_equal(tandem_flag_wait(flag, 1, TEST_TIMEOUT_NS), TANDEM_FAILED);
	expect_end(event, false);
	assert_int_equal(tandem_channel_read_statistics(by_value).status, TANDEM_FAILED);
	assert_int_equal(tandem_channel_read_statistics(indirect).status, TANDEM_FAILED);
	assert_int_equal(tandem_channel_read_statistics(unrelated).status, TANDEM_OK);
	tandem_flag_destroy(flag);
	tandem_channel_destroy(by_value);
	tandem_channel_destroy(indirect);
	tandem_channel_destroy(unrelated);
}

static void a_launch_that_never_runs_fails_its_channels(void **state)
{
	(void)state;
	for (int is_stopped = 0; is_stopped < 2; is_stopped++) {
		tandem_channel *channel = create(sizeof(int), 4, 1, 1);
		cl_event gate = clCreateUserEvent(cl.context, NULL);
		cl_kernel kernel = service_kernel("increment");
		cl_test_set_svm(kernel, 0, channel);
		cl_test_set_svm(kernel, 1, channel);
		cl_event event = launch_kernel(kernel, 1, 1, gate);
		assert_cl_error(tandem_stop_kernel(gate), CL_INVALID_EVENT);
		assert_cl(is_stopped ? tandem_stop_kernel(event) : clSetUserEventStatus(gate, -1));
		tandem_port in = tandem_receiver(channel);
		assert_int_equal(receive_int(&in, TEST_TIMEOUT_NS), -TANDEM_FAILED);
		expect_end(event, false);
		assert_cl(clReleaseEvent(gate));
		tandem_channel_destroy(channel);
	}
}

static void one_kernel_is_stopped_and_another_goes_on(void **state)
{
	(void)state;
	struct service spared = service_start();
	cl_command_queue queue = cl.queue;
	cl.queue = cl_test_queue(0);
	struct service stopped = service_start();
	service_expect_reply(&stopped, 1);
	assert_cl(tandem_stop_kernel(stopped.event));
	expect_failure(&stopped, "the application stopped it");
	service_expect_reply(&spared, 1);

	/* Its queue can be used again, and stopping a launch that has ended does nothing. */
	struct service next = service_start();
	tandem_channel_close(next.requests);
	assert_eventually(cl_test_status(next.event) == CL_COMPLETE);
	assert_cl(tandem_stop_kernel(next.event));
	service_end(&next, true);
	service_end(&spared, true);
	cl.queue = queue;
}

static void stopping_a_later_launch_spares_the_one_before(void **state)
{
	(void)state;
	struct service first = service_start(), second = service_start();
	assert_cl(tandem_stop_kernel(second.event));
	service_expect_reply(&first, 1);
	service_end(&first, true);
	expect_failure(&second, "the application stopped it");
}

static void the_watchdog_spares_a_kernel_only_while_it_uses_its_channel(void **state)
{
	(void)state;
	const char *limit = getenv("TANDEM_WATCHDOG_MS");
	uint64_t limit_ms = limit ? strtoul(limit, NULL, 10) : 0;
	assert_int_not_equal(limit_ms, 0);
	struct service service = service_start();
	service_expect_reply(&service, 1);
	sleep_ns(2 * limit_ms * NS_PER_MS);
	service_expect_reply(&service, 2);
	send_int(&service.out, SPIN, 0);
	expect_failure(&service, "watchdog");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_fault_ends_the_waits_after_what_was_sent),
		cmocka_unit_test(an_assertion_names_its_line),
		cmocka_unit_test(a_channel_of_another_version_fails_the_kernel_with_a_message),
		cmocka_unit_test(a_launch_holds_whatever_it_was_told_of),
		cmocka_unit_test(a_launch_that_never_runs_fails_its_channels),
		cmocka_unit_test(one_kernel_is_stopped_and_another_goes_on),
		cmocka_unit_test(stopping_a_later_launch_spares_the_one_before),
	};
	const struct CMUnitTest watched[] = {
		cmocka_unit_test(the_watchdog_spares_a_kernel_only_while_it_uses_its_channel),
	};
	if (getenv("TANDEM_WATCHDOG_MS"))
		return cmocka_run_group_tests(watched, cl_test_setup, cl_test_teardown);
	return cmocka_run_group_tests(tests, cl_test_setup, cl_test_teardown);
}
