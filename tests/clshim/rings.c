/* What commands cost a GPU: hardware queues, interrupts and fences, as the virtual APU counts them. */
#include "rings.cl.h"
#include "tests/clshim/commands.h"
#include "tests/support/sim.h"
#include "util/random.h"

#define CHAIN_LENGTH 1000
#define HARDWARE_QUEUES 8

static cl_kernel step, meet, add_up;

static int set_up(void **state)
{
	commands_setup(state);
	cl_program program = cl_test_program(rings_cl, "-cl-std=CL2.0");
	step = cl_test_kernel(program, "step_with");
	meet = cl_test_kernel(program, "meet");
	add_up = cl_test_kernel(program, "add_up");
	return 0;
}

static void launch(cl_command_queue queue, cl_kernel kernel, struct wait_list after, cl_event *event)
{
	assert_cl(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, (size_t[]){ 1 }, NULL, after.count,
	                                 after.count ? after.events : NULL, event));
}

static cl_mem new_state(void)
{
	cl_mem buffer = cl_test_buffer(CL_MEM_COPY_HOST_PTR, sizeof(cl_uint), &(cl_uint){ 0 });
	cl_test_set(step, 0, cl_mem, buffer);
	cl_test_set(add_up, 0, cl_mem, buffer);
	return buffer;
}

static void expect_state(cl_mem buffer, cl_uint expected)
{
	cl_uint value;
	cl_test_read(buffer, &value, sizeof(value));
	assert_int_equal(value, expected);
}

static void a_chain_interrupts_twice_and_seldom_fences(void **state)
{
	(void)state;
	cl_mem buffer = new_state();
	cl_uint expected = 0;
	struct counts before = sim_counts();
	for (cl_uint i = 0; i < CHAIN_LENGTH; i++) {
		cl_test_set(step, 1, cl_uint, i);
		launch(cl.queue, step, NOW, NULL);
		expected = expected_step(expected, i);
	}
	assert_cl(clFinish(cl.queue));
	struct counts after = sim_counts();
	assert_in_range(after.interrupts - before.interrupts, 0, 2);
	assert_in_range(after.system_releases - before.system_releases, 1, CHAIN_LENGTH / 50);
	assert_in_range(after.system_acquires - before.system_acquires, 1, CHAIN_LENGTH / 50);
	expect_state(buffer, expected);
}

static void a_chain_of_events_interrupts_twice(void **state)
{
	(void)state;
	cl_mem buffer = new_state();
	cl_command_queue queue = out_of_order_queue();
	static cl_event events[CHAIN_LENGTH];
	cl_uint expected = 0;
	struct counts before = sim_counts();
	for (cl_uint i = 0; i < CHAIN_LENGTH; i++) {
		cl_test_set(step, 1, cl_uint, i);
		launch(queue, step, i ? AFTER(events[i - 1]) : NOW, &events[i]);
		expected = expected_step(expected, i);
	}
	assert_cl(clFinish(queue));
	assert_in_range(sim_counts().interrupts - before.interrupts, 0, 2);
	expect_state(buffer, expected);
	release_all((struct wait_list){ CHAIN_LENGTH, events });
}

static void results_are_there_while_a_later_kernel_spins(void **state)
{
	(void)state;
	cl_mem buffer = new_state();
	cl_command_queue queue = cl_test_queue(0);
	struct gate *gates = cl_test_svm(2 * sizeof(*gates));
	cl_event first = launch_wait_at(queue, &gates[0], NOW), awaited;
	cl_test_set(step, 1, cl_uint, 7);
	launch(queue, step, NOW, NULL);
	launch(queue, step, NOW, &awaited);
	launch(queue, cl_test_kernel(cl_test_program("kernel void idle(void) {}", ""), "idle"), NOW, NULL);
	cl_event last = launch_wait_at(queue, &gates[1], NOW);
	gates[0].open = 1;
	assert_cl(clWaitForEvents(1, &awaited));
	expect_state(buffer, expected_step(7, 7));
	assert_eventually(cl_test_status(last) == CL_RUNNING);
	gates[1].open = 1;
	assert_cl(clFinish(queue));
	RELEASE(first, awaited, last);
}

static void a_chain_sees_what_another_queue_wrote(void **state)
{
	(void)state;
	cl_mem buffer = new_state(), bytes = cl_test_buffer(CL_MEM_COPY_HOST_PTR, 1, &(cl_uchar){ 1 });
	cl_command_queue queue = cl_test_queue(0);
	struct gate *gate = cl_test_svm(sizeof(*gate));
	cl_event read;
	cl_test_set(add_up, 1, cl_mem, bytes);
	cl_test_set(add_up, 2, cl_uint, 1);
	launch(queue, add_up, NOW, &read);
	cl_event holding = launch_wait_at(queue, gate, NOW);
	assert_cl(clEnqueueWriteBuffer(cl.queue, bytes, CL_TRUE, 0, 1, &(cl_uchar){ 2 }, 1, &read, NULL));
	launch(queue, add_up, NOW, NULL);
	gate->open = 1;
	assert_cl(clFinish(queue));
	expect_state(buffer, expected_step(1, 2));
	RELEASE(read, holding);
}

static void small_transfers_stay_on_the_ring(void **state)
{
	(void)state;
	enum {
		BYTES = 512,
		ROUNDS = 30,
		PITCH = 32
	};
	struct random random = { 1 };
	cl_uchar model[2][BYTES], pattern[128];
	for (size_t i = 0; i < sizeof(model); i++)
		model[i / BYTES][i % BYTES] = random_next(&random);
	cl_mem from = cl_test_buffer(CL_MEM_COPY_HOST_PTR, BYTES, model[0]);
	cl_mem to = cl_test_buffer(CL_MEM_COPY_HOST_PTR, BYTES, model[1]), buffer = new_state();
	cl_test_set(add_up, 1, cl_mem, to);
	cl_test_set(add_up, 2, cl_uint, BYTES);
	struct gate *gate = cl_test_svm(sizeof(*gate));
	cl_event holding = launch_wait_at(cl.queue, gate, NOW);
	cl_uint expected = 0;
	for (int round = 0; round < ROUNDS; round++) {
		size_t pattern_bytes = (size_t)1 << round % 8, start = pattern_bytes * random_below(&random, 2);
		size_t size = pattern_bytes * (1 + random_below(&random, BYTES / pattern_bytes - 1));
		for (size_t i = 0; i < pattern_bytes; i++)
			pattern[i] = random_next(&random);
		assert_cl(clEnqueueFillBuffer(cl.queue, round % 2 ? from : to, pattern, pattern_bytes, start, size, 0,
		                              NULL, NULL));
		for (size_t i = 0; i < size; i++)
			model[!(round % 2)][start + i] = pattern[i % pattern_bytes];

		size_t region[] = { 1 + random_below(&random, PITCH - 3), 3, 2 }, origin[] = { 3, 1, 1 };
		assert_cl(clEnqueueCopyBufferRect(cl.queue, from, to, origin, (size_t[]){ 1, 0, 0 }, region, PITCH,
		                                  4 * PITCH, 2 * PITCH, 8 * PITCH, 0, NULL, NULL));
		for (size_t row = 0; row < 6; row++)
			memcpy(&model[1][1 + row % 3 * 2 * PITCH + row / 3 * 8 * PITCH],
			       &model[0][3 + (1 + row % 3) * PITCH + (1 + row / 3) * 4 * PITCH], region[0]);
		launch(cl.queue, add_up, NOW, NULL);
		for (size_t i = 0; i < BYTES; i++)
			expected = expected_step(expected, model[1][i]);
	}
	struct counts before = sim_counts();
	gate->open = 1;
	assert_cl(clFinish(cl.queue));
	assert_in_range(sim_counts().interrupts - before.interrupts, 0, 2);
	expect_state(buffer, expected);
	RELEASE(holding);
}

/* One after the other, so that each finds those before it spinning. */
static void let_kernels_meet(const cl_command_queue *queues, int queue_count, int count)
{
	atomic_int *arrived = cl_test_svm(sizeof(*arrived));
	cl_test_set_svm(meet, 0, arrived);
	cl_test_set(meet, 1, int, count);
	for (int i = 0; i < count; i++) {
		launch(queues[i % queue_count], meet, NOW, NULL);
		assert_eventually(*arrived == i + 1);
	}
	for (int i = 0; i < queue_count; i++)
		assert_cl(clFinish(queues[i]));
}

static void one_queue_keeps_within_the_hardware_queues(void **state)
{
	(void)state;
	cl_command_queue queue = out_of_order_queue();
	cl_uint *results = cl_test_svm(100 * sizeof(*results));
	for (int i = 0; i < 100; i++)
		RELEASE(launch_churn(queue, &results[i], 1000, NOW));
	assert_cl(clFinish(queue));
	for (int i = 0; i < 100; i++)
		assert_int_equal(results[i], expected_churn(1000));
	let_kernels_meet(&queue, 1, 16);
	assert_in_range(sim_counts().most_queues, 1, HARDWARE_QUEUES);
}

static void kernels_of_many_queues_run_at_once(void **state)
{
	(void)state;
	cl_command_queue queues[12];
	for (size_t i = 0; i < ARRAY_SIZE(queues); i++)
		queues[i] = cl_test_queue(0);
	let_kernels_meet(queues, ARRAY_SIZE(queues), ARRAY_SIZE(queues));
}

static void idle_hardware_queues_are_given_back(void **state)
{
	(void)state;
	assert_eventually(sim_counts().queues <= 3);
	cl_command_queue queue = out_of_order_queue();
	struct gate *gates = cl_test_svm(5 * sizeof(*gates));
	for (int i = 0; i < 5; i++) {
		RELEASE(launch_wait_at(queue, &gates[i], NOW));
		assert_eventually(gates[i].arrived);
	}
	for (int i = 0; i < 5; i++)
		gates[i].open = 1;
	assert_eventually(sim_counts().queues <= 3); /* although nobody waits for them */
	assert_cl(clFinish(queue));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_chain_interrupts_twice_and_seldom_fences),
		cmocka_unit_test(a_chain_of_events_interrupts_twice),
		cmocka_unit_test(results_are_there_while_a_later_kernel_spins),
		cmocka_unit_test(a_chain_sees_what_another_queue_wrote),
		cmocka_unit_test(small_transfers_stay_on_the_ring),
		cmocka_unit_test(one_queue_keeps_within_the_hardware_queues),
		cmocka_unit_test(kernels_of_many_queues_run_at_once),
		cmocka_unit_test(idle_hardware_queues_are_given_back),
	};
	if (getenv("TEST_SKIP"))
		cmocka_set_skip_filter(getenv("TEST_SKIP"));
	return cmocka_run_group_tests(tests, set_up, cl_test_teardown);
}
