/* Channels and flags between the host and kernels, on whichever OpenCL driver the environment selects. */
#include <pthread.h>
#include <tandem/channel.h>
#include <unistd.h>

#include "tests/support/opencl.h"
#include "util/prefix.h"

#include "device.cl.h"

#define WAVE 64
#define KINDS_OF_WAIT 4
#define MESSAGES 2048
#define SHARED_BYTES (MESSAGES * sizeof(uint32_t))

static cl_command_queue queues[2];
static cl_program program;
static uint32_t *shared;
static bool is_tandem;

static int set_up(void **state)
{
	is_tandem = opencl_find_platform("Tandem");
	if (is_tandem) {
		assert_int_equal(cl_test_setup(state), 0);
	} else {
		cl.device = opencl_find_device(NULL, CL_DEVICE_TYPE_CPU);
		cl.context = clCreateContext(NULL, 1, &cl.device, NULL, NULL, NULL);
		assert_non_null(cl.context);
	}
	for (size_t i = 0; i < ARRAY_SIZE(queues); i++)
		queues[i] = cl_test_queue(0);
	/* Tandem's compiler finds the header by itself. */
	char prefix[PATH_MAX];
	assert_true(prefix_path(".", prefix) && !chdir(prefix));
	program = cl_test_program(device_cl, is_tandem ? "-cl-std=CL2.0 -Werror" : "-cl-std=CL3.0 -I include");
	shared = cl_test_svm(SHARED_BYTES);
	return 0;
}

static tandem_channel *make(uint32_t capacity, uint32_t senders, uint32_t receivers)
{
	tandem_channel_config config = { sizeof(uint32_t), capacity, senders, receivers };
	tandem_channel *channel = tandem_channel_create(cl.context, &config);
	assert_non_null(channel);
	return channel;
}

/* The kernel's arguments are the pointers up to a NULL, and then the scalar if it has a size. */
struct launch {
	const char *name;
	size_t groups, group_size;
	void *pointers[5];
	uint64_t scalar;
	size_t scalar_size;
	int queue;
};

static void start(struct launch launch)
{
	cl_kernel kernel = cl_test_kernel(program, launch.name);
	cl_uint index = 0;
	for (; launch.pointers[index]; index++)
		assert_cl(clSetKernelArgSVMPointer(kernel, index, launch.pointers[index]));
	if (launch.scalar_size)
		assert_cl(clSetKernelArg(kernel, index, launch.scalar_size, &launch.scalar));
	size_t items = launch.groups * launch.group_size;
	cl_command_queue queue = queues[launch.queue];
	assert_cl(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &items, &launch.group_size, 0, NULL, NULL));
	clFlush(queue);
}

static void finish(void)
{
	for (size_t i = 0; i < ARRAY_SIZE(queues); i++)
		assert_cl(clFinish(queues[i]));
}

static int clear_shared(void **state)
{
	(void)state;
	memset(shared, 0, SHARED_BYTES);
	return 0;
}

static void check_each_delivered_once(void)
{
	for (size_t i = 0; i < MESSAGES; i++)
		assert_int_equal(shared[i], 1);
	clear_shared(NULL);
}

static void both_languages_agree_on_the_layout(void **state)
{
	(void)state;
	start((struct launch){ "measure_layout", 1, 1, .pointers = { shared } });
	finish();
	assert_int_equal(shared[0], sizeof(tandem_channel));
	assert_int_equal(shared[1], offsetof(tandem_channel, own_body.sides));
	assert_int_equal(shared[2], sizeof(tandem_flag));
}

static void check_kernel_to_host(size_t groups, size_t group_size)
{
	uint32_t senders = groups * group_size, each = MESSAGES / senders, number;
	tandem_channel *channel = make(WAVE / 4, senders, 1);
	start((struct launch){ "produce", groups, group_size, { channel }, each, sizeof(cl_uint), 0 });
	tandem_port in = tandem_receiver(channel);
	while (tandem_receive(&in, &number, sizeof(number), 1, TEST_TIMEOUT_NS)) {
		assert_in_range(number, 0, MESSAGES - 1);
		assert_true(number % each == 0 || shared[number - 1]);
		shared[number]++;
	}
	assert_int_equal(in.status, TANDEM_CLOSED);
	finish();
	check_each_delivered_once();
	tandem_channel_destroy(channel);
}

static void one_work_item_sends_in_order(void **state)
{
	(void)state;
	check_kernel_to_host(1, 1);
}

/* This is the case that hangs if a lane keeps its slot while the others of its wave wait for room. */
static void more_lanes_than_slots_send_at_once(void **state)
{
	(void)state;
	check_kernel_to_host(2, WAVE);
}

static void *send_numbers(void *channel)
{
	uint32_t numbers[MESSAGES];
	for (uint32_t i = 0; i < MESSAGES; i++)
		numbers[i] = i;
	tandem_port out = tandem_sender(channel);
	tandem_send(&out, numbers, sizeof(*numbers), MESSAGES, TEST_TIMEOUT_NS);
	tandem_channel_close(channel);
	return NULL;
}

static void more_lanes_than_slots_receive_at_once(void **state)
{
	(void)state;
	tandem_channel *channel = make(WAVE / 4, 1, TANDEM_MANY);
	start((struct launch){ "consume", 2, WAVE, .pointers = { channel, shared } });
	send_numbers(channel);
	finish();
	check_each_delivered_once();
	tandem_channel_destroy(channel);
}

static void lanes_of_one_wave_may_use_different_channels(void **state)
{
	(void)state;
	tandem_channel *channels[] = { make(WAVE, TANDEM_MANY, TANDEM_MANY), make(WAVE, TANDEM_MANY, TANDEM_MANY) };
	for (uint32_t number = 0; number < WAVE; number++) {
		tandem_port out = tandem_sender(channels[number % 2]);
		assert_int_equal(tandem_send(&out, &number, sizeof(number), 1, 0), 1);
	}
	start((struct launch){ "cycle", 1, WAVE, .pointers = { channels[0], channels[1], shared } });
	finish();
	uint64_t taken = 0, put_back = 0;
	for (uint32_t item = 0, number = 0; item < WAVE; item++) {
		tandem_port in = tandem_receiver(channels[item % 2]);
		assert_int_equal(tandem_receive(&in, &number, sizeof(number), 1, 0), 1);
		assert_int_equal(number % 2, item % 2);
		assert_int_equal(shared[item] % 2, item % 2);
		taken |= UINT64_C(1) << shared[item] % WAVE;
		put_back |= UINT64_C(1) << number % WAVE;
	}
	assert_int_equal(taken, UINT64_MAX);
	assert_int_equal(put_back, UINT64_MAX);
	clear_shared(NULL);
	for (size_t i = 0; i < ARRAY_SIZE(channels); i++)
		tandem_channel_destroy(channels[i]);
}

static void check_relay(uint32_t groups)
{
	tandem_channel *there = make(4 * WAVE, 1, groups), *back = make(WAVE, groups, 1);
	start((struct launch){ "relay", groups, 2 * WAVE, .pointers = { there, back } });
	pthread_t sender;
	assert_int_equal(pthread_create(&sender, NULL, send_numbers, there), 0);
	tandem_port in = tandem_receiver(back);
	for (uint32_t number, count = 0; tandem_receive(&in, &number, sizeof(number), 1, TEST_TIMEOUT_NS); count++) {
		assert_in_range(number, groups == 1 ? count : 0, groups == 1 ? count : MESSAGES - 1);
		shared[number]++;
	}
	pthread_join(sender, NULL);
	finish();
	check_each_delivered_once();
	tandem_channel_destroy(there);
	tandem_channel_destroy(back);
}

static void whole_groups_take_batches(void **state)
{
	(void)state;
	check_relay(1);
	check_relay(3);
}

/* OpenCL does not promise to run two kernels at once. Tandem does; elsewhere the channel holds all that is sent. */
static void one_kernel_sends_to_another(void **state)
{
	(void)state;
	tandem_channel *channel = make(is_tandem ? 4 * WAVE : MESSAGES, WAVE, WAVE);
	start((struct launch){ "produce", 1, WAVE, { channel }, MESSAGES / WAVE, sizeof(cl_uint), 0 });
	start((struct launch){ "consume", 1, WAVE, .pointers = { channel, shared }, .queue = is_tandem });
	finish();
	check_each_delivered_once();
	tandem_channel_destroy(channel);
}

static void check_vain_waits(uint64_t polls, void (*end)(tandem_channel *), tandem_status expected)
{
	tandem_channel *empty = make(1, 1, 1), *full = make(1, 1, 1);
	tandem_flag *flag = tandem_flag_create(cl.context);
	tandem_port out = tandem_sender(full);
	tandem_commit(&out, tandem_reserve(&out, 1, 0));
	start((struct launch){ "wait_in_vain", 1, 1, { empty, full, flag, shared }, polls, sizeof(cl_ulong), 0 });
	if (end) {
		sleep_ns(10 * NS_PER_MS);
		end(empty);
		end(full);
		tandem_flag_cancel(flag);
	}
	finish();
	for (int i = 0; i < KINDS_OF_WAIT - 1; i++)
		assert_int_equal(shared[i], expected);
	assert_int_equal(shared[KINDS_OF_WAIT - 1], end ? TANDEM_CANCELLED : TANDEM_TIMED_OUT);
	tandem_flag_destroy(flag);
	tandem_channel_destroy(empty);
	tandem_channel_destroy(full);
}

static void every_wait_in_a_kernel_can_end(void **state)
{
	(void)state;
	check_vain_waits(0, NULL, TANDEM_TIMED_OUT);
	check_vain_waits(10000, NULL, TANDEM_TIMED_OUT);
	check_vain_waits(TANDEM_FOREVER, tandem_channel_close, TANDEM_CLOSED);
	check_vain_waits(TANDEM_FOREVER, tandem_channel_cancel, TANDEM_CANCELLED);
}

static void a_flag_carries_what_was_written_before_it(void **state)
{
	(void)state;
	tandem_flag *turn = tandem_flag_create(cl.context);
	start((struct launch){ "take_turns", 1, 1, .pointers = { turn, shared } });
	for (uint32_t odd = 1; odd < 100; odd += 2) {
		*shared = odd;
		tandem_flag_set(turn, odd);
		assert_int_equal(tandem_flag_wait(turn, odd + 1, TEST_TIMEOUT_NS), TANDEM_OK);
		assert_int_equal(*shared, 2 * odd);
	}
	tandem_flag_cancel(turn);
	finish();
	tandem_flag_destroy(turn);
}

static void *await_flag(void *flag)
{
	return (void *)(uintptr_t)tandem_flag_wait(flag, 2, TEST_TIMEOUT_NS);
}

static void check_wake(bool by_kernel)
{
	tandem_flag *flag = tandem_flag_create(cl.context);
	tandem_atomic_ *sleep = &tandem_bed_of_(tandem_flag_gate_(flag))->sleep;
	tandem_flag_set(flag, 1);
	pthread_t sleeper;
	assert_int_equal(pthread_create(&sleeper, NULL, await_flag, flag), 0);
	assert_eventually(tandem_load_(sleep, TANDEM_RELAXED_) & TANDEM_ASLEEP_);
	if (by_kernel)
		start((struct launch){ "take_turns", 1, 1, .pointers = { flag, shared } });
	else
		tandem_flag_cancel(flag);

	/* The sleeper would also wake by itself in time, so look at the count of wake-ups. */
	assert_eventually(tandem_load_(sleep, TANDEM_RELAXED_) >= TANDEM_ONE_WAKE_);
	void *status;
	pthread_join(sleeper, &status);
	assert_int_equal((uintptr_t)status, by_kernel ? TANDEM_OK : TANDEM_CANCELLED);
	tandem_flag_cancel(flag);
	finish();
	tandem_flag_destroy(flag);
}

static void a_sleeping_host_is_woken(void **state)
{
	(void)state;
	if (!is_tandem)
		skip();
	check_wake(true);
	check_wake(false);
}

static void a_waiting_host_leaves_its_core_to_others(void **state)
{
	(void)state;
	const uint64_t wait_ns = 200 * NS_PER_MS;
	tandem_channel *channel = make(1, 1, 1);
	tandem_port in = tandem_receiver(channel);
	uint64_t before_ns = clock_read_ns(CLOCK_THREAD_CPUTIME_ID);
	assert_int_equal(tandem_reserve(&in, 1, wait_ns).count, 0);
	assert_in_range(clock_read_ns(CLOCK_THREAD_CPUTIME_ID) - before_ns, 0, wait_ns / 10);
	tandem_channel_destroy(channel);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(both_languages_agree_on_the_layout),
		cmocka_unit_test_setup(one_work_item_sends_in_order, clear_shared),
		cmocka_unit_test_setup(more_lanes_than_slots_send_at_once, clear_shared),
		cmocka_unit_test_setup(more_lanes_than_slots_receive_at_once, clear_shared),
		cmocka_unit_test_setup(lanes_of_one_wave_may_use_different_channels, clear_shared),
		cmocka_unit_test_setup(whole_groups_take_batches, clear_shared),
		cmocka_unit_test_setup(one_kernel_sends_to_another, clear_shared),
		cmocka_unit_test(every_wait_in_a_kernel_can_end),
		cmocka_unit_test(a_flag_carries_what_was_written_before_it),
		cmocka_unit_test(a_sleeping_host_is_woken),
		cmocka_unit_test(a_waiting_host_leaves_its_core_to_others),
	};
	return cmocka_run_group_tests(tests, set_up, cl_test_teardown);
}
