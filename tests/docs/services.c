/* The code of docs/services.md, put together as a service. */
#include <poll.h>
#include <sys/wait.h>
#include <tandem/channel.h>
#include <tandem/client.h>

#include "tests/docs/fragments.h"

#define GROUPS 3
#define CALLERS 40

static char delivered[64];

static void deliver(const char *reply, size_t size)
{
	strncat(delivered, reply, size);
}

static void be_client(int ticket)
{
#include "services.5.c" // NOLINT(bugprone-suspicious-include)
	_exit(out.status);
}

static void a_client_is_answered_in_order(void **state)
{
	(void)state;
	cl_context context = cl.context;
#include "services.1.c" // NOLINT(bugprone-suspicious-include)
	cl_kernel kernel = fragment_kernel("#include \"services.1.opencl\"", "reverse");
	cl_test_set_svm(kernel, 0, requests);
	cl_test_set_svm(kernel, 1, replies);
	cl_event event = start(kernel, GROUPS, 4);
#include "services.4.c" // NOLINT(bugprone-suspicious-include)
	pid_t client = fork();
	if (!client)
		be_client(ticket);
	close(ticket);

	alarm(TEST_TIMEOUT_NS / TANDEM_NS_PER_S_);
#include "services.2.c" // NOLINT(bugprone-suspicious-include)
	int status;
	assert_int_equal(waitpid(client, &status, 0), client);
	alarm(0);
	assert_int_equal(status, 0);
	assert_int_equal(in.status, TANDEM_CLOSED);
	assert_string_equal(delivered, "dessertsreward");
	finish(event);
	tandem_channel_destroy(requests);
	tandem_channel_destroy(replies);
}

#pragma GCC diagnostic ignored "-Wunused-parameter"
#include "services.3.c" // NOLINT(bugprone-suspicious-include)

static void a_handler_answers_each_work_item(void **state)
{
	(void)state;
	tandem_channel_config config = { .element_size = TANDEM_CALLS(sizeof(uint32_t)), .capacity = 8 };
	tandem_channel *calls = tandem_channel_create(cl.context, &config);
	uint32_t *values = cl_test_svm(CALLERS * sizeof(*values));
	cl_kernel kernel = fragment_kernel("#include <tandem/channel.h>\n"
	                                   "kernel void ask(global tandem_channel *calls, global uint *values) {\n"
	                                   "#include \"services.2.opencl\"\n"
	                                   "}",
	                                   "ask");
	cl_test_set_svm(kernel, 0, calls);
	cl_test_set_svm(kernel, 1, values);
	tandem_server *server = tandem_server_start(calls, square, NULL);
	finish(start(kernel, 1, CALLERS));
	assert_int_equal(tandem_server_stop(server), TANDEM_CLOSED);
	for (uint32_t key = 0; key < CALLERS; key++)
		assert_int_equal(values[key], key * key);
	tandem_channel_destroy(calls);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_client_is_answered_in_order),
		cmocka_unit_test(a_handler_answers_each_work_item),
	};
	return cmocka_run_group_tests(tests, cl_test_setup, cl_test_teardown);
}
