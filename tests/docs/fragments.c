/* The manual's fragments of C and OpenCL C, each with as much around it as it needs to run. */
#include <stdatomic.h>
#include <tandem/channel.h>

#include "tests/docs/fragments.h"

#include "fragments.cl.h"

#define JOBS 1000
#define GROUP_SIZE 16

static void work_groups_take_jobs_from_a_channel(void **state)
{
	(void)state;
	struct job {
		uint32_t index, value;
	};
	cl_context context = cl.context;
	cl_kernel kernel = fragment_kernel(fragments_cl, "take_jobs");
#include "channels.1.c" // NOLINT(bugprone-suspicious-include)
	uint32_t *results = cl_test_svm(JOBS * sizeof(*results));
	cl_test_set_svm(kernel, 1, results);
	cl_event event = start(kernel, config.receivers, GROUP_SIZE);

	tandem_port out = tandem_sender(channel);
	for (uint32_t i = 0; i < JOBS; i++)
		assert_int_equal(tandem_send(&out, &(struct job){ i, 3 * i }, sizeof(struct job), 1, TEST_TIMEOUT_NS),
		                 1);
	tandem_channel_close(channel);
	finish(event);
	for (uint32_t i = 0; i < JOBS; i++)
		assert_int_equal(results[i], 3 * i + 1);
	tandem_channel_destroy(channel);
}

static void a_flag_passes_a_message_and_its_wait_has_a_bound(void **state)
{
	(void)state;
	struct message {
		atomic_int flag;
		int data;
	} *shared = cl_test_svm(sizeof(*shared));
	int *seen = cl_test_svm(sizeof(*seen));
	*seen = -1;
	cl_kernel kernel = fragment_kernel(fragments_cl, "await_message");
	cl_test_set_svm(kernel, 0, shared);
	cl_test_set_svm(kernel, 1, seen);
	cl_test_set(kernel, 2, cl_ulong, 100);
	finish(start(kernel, 1, 1));
	assert_int_equal(*seen, -1);

	cl_test_set(kernel, 2, cl_ulong, UINT64_MAX);
	cl_event event = start(kernel, 1, 1);
#include "synchronisation.1.c" // NOLINT(bugprone-suspicious-include)
	finish(event);
	assert_int_equal(*seen, 42);
}

static void amd_atomics_wait_for_the_host(void **state)
{
	(void)state;
	cl_program program = cl_test_program("#include \"compiler.1.opencl\"", INCLUDE_BLOCKS);
	cl_kernel kernel = cl_test_kernel(program, "wait_for_host");
	atomic_int *words = cl_test_svm(2 * sizeof(*words));
	cl_test_set_svm(kernel, 0, words);
	cl_event event = start(kernel, 1, 1);
	words[0] = 1;
	finish(event);
	assert_int_equal(words[1], 1);
}

static void a_kernel_enqueues_a_block(void **state)
{
	(void)state;
	cl_context context = cl.context;
	cl_device_id device = cl.device;
	cl_int error;
#include "device-enqueue.1.c" // NOLINT(bugprone-suspicious-include)
	assert_cl(error);
	cl_kernel kernel = fragment_kernel("#include \"device-enqueue.1.opencl\"", "double_all");
	int *numbers = memcpy(cl_test_svm(sizeof(int[4])), (int[]){ 5, 6, 7, 2 }, sizeof(int[4]));
	cl_test_set_svm(kernel, 0, numbers);
	cl_test_set_svm(kernel, 1, &numbers[3]);
	finish(start(kernel, 1, 1));
	assert_memory_equal(numbers, ((int[]){ 10, 12, 7, 2 }), sizeof(int[4]));
	assert_cl(clReleaseCommandQueue(device_queue));
}

static void sub_groups_keep_the_odd_numbers(void **state)
{
	(void)state;
	enum {
		ITEMS = 100
	};
	cl_kernel kernel = fragment_kernel("#include \"sub-groups.1.opencl\"", "keep_odd");
	uint32_t *numbers = cl_test_svm(sizeof(uint32_t[ITEMS])), *kept = cl_test_svm(sizeof(uint32_t[ITEMS]));
	uint32_t *count = cl_test_svm(sizeof(*count)), sum = 0;
	for (uint32_t i = 0; i < ITEMS; i++)
		numbers[i] = i;
	cl_test_set_svm(kernel, 0, numbers);
	cl_test_set_svm(kernel, 1, kept);
	cl_test_set_svm(kernel, 2, count);
	finish(start(kernel, 1, ITEMS));
	assert_int_equal(*count, ITEMS / 2);
	for (uint32_t i = 0; i < *count; i++)
		sum += kept[i];
	assert_int_equal(sum, ITEMS * ITEMS / 4);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(work_groups_take_jobs_from_a_channel),
		cmocka_unit_test(a_flag_passes_a_message_and_its_wait_has_a_bound),
		cmocka_unit_test(amd_atomics_wait_for_the_host),
		cmocka_unit_test(a_kernel_enqueues_a_block),
		cmocka_unit_test(sub_groups_keep_the_odd_numbers),
	};
	return cmocka_run_group_tests(tests, cl_test_setup, cl_test_teardown);
}
