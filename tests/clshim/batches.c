/* Brief kernels of an out-of-order queue share a ring. That must not show, even where one turns out not to be brief. */
#include <limits.h>

#include "tests/clshim/commands.h"
#include "util/random.h"

#define MANY 30000
#define SPINNERS 15
#define NODES 600

static cl_command_queue queue;

/* Afterwards the driver takes the kernels for brief. The first runs are not, for their page faults. */
static int run_each_kernel_briefly(void **state)
{
	(void)state;
	queue = out_of_order_queue();
	struct gate *open = cl_test_svm(sizeof(*open));
	open->open = 1;
	for (int i = 0; i < 10; i++) {
		RELEASE(launch_wait_at(queue, open, NOW));
		assert_cl(clFinish(queue));
		RELEASE(launch_stamp(queue, &open->arrived, NOW));
		assert_cl(clFinish(queue));
	}
	return 0;
}

static void each_kernel_runs_once(void **state)
{
	(void)state;
	atomic_int *stamps = cl_test_svm(MANY * sizeof(*stamps));
	for (int i = 0; i < MANY; i++)
		RELEASE(launch_stamp(queue, &stamps[i], NOW));
	assert_cl(clFinish(queue));
	int least = INT_MAX, most = 0;
	for (int i = 0; i < MANY; i++) {
		least = MIN(least, stamps[i]);
		most = MAX(most, stamps[i]);
	}
	assert_true(least > 0);
	assert_int_equal(most - least + 1, MANY);
}

static void spinning_kernels_hold_up_no_other(void **state)
{
	(void)state;
	struct gate *gates = cl_test_svm(SPINNERS * sizeof(*gates));
	atomic_int *stamps = cl_test_svm((SPINNERS + 1) * sizeof(*stamps));
	cl_event last = NULL;
	for (int i = 0; i < SPINNERS; i++) {
		RELEASE(launch_wait_at(queue, &gates[i], NOW));
		if (last)
			RELEASE(last);
		last = launch_stamp(queue, &stamps[i], NOW);
	}
	cl_event follower = launch_stamp(queue, &stamps[SPINNERS], AFTER(last));
	for (int i = 0; i < SPINNERS; i++)
		assert_eventually(gates[i].arrived && stamps[i]);
	assert_eventually(stamps[SPINNERS] > stamps[SPINNERS - 1]);
	for (int i = 0; i < SPINNERS; i++)
		gates[i].open = 1;
	assert_cl(clFinish(queue));
	RELEASE(last, follower);
}

static void wait_for_a_kernel_behind_a_spinning_one_ends(void **state)
{
	(void)state;
	struct gate *gate = cl_test_svm(sizeof(*gate));
	atomic_int *stamp = cl_test_svm(sizeof(*stamp));
	cl_event spinner = launch_wait_at(queue, gate, NOW), other = launch_stamp(queue, stamp, NOW);
	cl_event elsewhere = marker(cl.queue, AFTER(other));
	assert_cl(clWaitForEvents(1, &other));
	assert_true(*stamp > 0);
	assert_cl(clWaitForEvents(1, &elsewhere));
	assert_true(cl_test_status(spinner) > CL_COMPLETE);
	gate->open = 1;
	assert_cl(clFinish(queue));
	RELEASE(spinner, other, elsewhere);
}

static void fault_takes_only_its_dependents_along(void **state)
{
	(void)state;
	atomic_int *stamps = cl_test_svm(4 * sizeof(*stamps));
	cl_event before = launch_stamp(queue, &stamps[0], NOW), culprit = launch_stamp(queue, NULL, NOW);
	cl_event after = launch_stamp(queue, &stamps[1], NOW), victim = launch_stamp(queue, &stamps[2], AFTER(culprit));
	cl_event follower = launch_stamp(queue, &stamps[3], AFTER(after, before));
	assert_cl_error(clFinish(queue), CL_OUT_OF_RESOURCES);
	assert_true(cl_test_status(culprit) < 0 && cl_test_status(victim) < 0 && !stamps[2]);
	assert_cl(clWaitForEvents(3, (cl_event[]){ before, after, follower }));
	assert_true(stamps[0] && stamps[1] && stamps[3] > MAX(stamps[0], stamps[1]));
	RELEASE(before, culprit, after, victim, follower);
}

/* Now and then a spinning kernel makes the driver take a part of the graph back. */
static void check_random_graph(uint64_t seed)
{
	static cl_event events[NODES];
	static int awaited[NODES], last_before_barrier[NODES];
	atomic_int *stamps = cl_test_svm(NODES * sizeof(*stamps));
	struct gate *gate = cl_test_svm(sizeof(*gate));
	struct random random = { seed };
	bool has_barriers = seed % 2;
	for (int i = 0, fenced = -1; i < NODES; i++) {
		if (i && random_below(&random, 50) == 0 && has_barriers) {
			assert_cl(clEnqueueBarrierWithWaitList(queue, 0, NULL, NULL));
			fenced = i - 1;
		} else if (i % 200 == 100 && !has_barriers) {
			RELEASE(launch_wait_at(queue, gate, NOW));
		}
		last_before_barrier[i] = fenced;
		awaited[i] = i && random_below(&random, 2) ? i - 1 - (int)random_below(&random, MIN(i, 5)) : -1;
		cl_command_queue chosen =
		        awaited[i] >= 0 && !has_barriers && random_below(&random, 20) == 0 ? cl.queue : queue;
		events[i] = launch_stamp(chosen, &stamps[i], awaited[i] < 0 ? NOW : AFTER(events[awaited[i]]));
	}
	for (int i = 0; i < NODES; i++) {
		assert_eventually(stamps[i]);
		assert_true(awaited[i] < 0 || stamps[i] > stamps[awaited[i]]);
		for (int earlier = 0; earlier <= last_before_barrier[i]; earlier++)
			assert_true(stamps[i] > stamps[earlier]);
	}
	gate->open = 1;
	assert_cl(clFinish(queue));
	release_all((struct wait_list){ NODES, events });
}

static void graphs_keep_their_order(void **state)
{
	for (uint64_t seed = 1; seed <= 6; seed++) {
		run_each_kernel_briefly(state);
		check_random_graph(seed);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test_setup(each_kernel_runs_once, run_each_kernel_briefly),
		cmocka_unit_test_setup(spinning_kernels_hold_up_no_other, run_each_kernel_briefly),
		cmocka_unit_test_setup(wait_for_a_kernel_behind_a_spinning_one_ends, run_each_kernel_briefly),
		cmocka_unit_test_setup(fault_takes_only_its_dependents_along, run_each_kernel_briefly),
		cmocka_unit_test(graphs_keep_their_order),
	};
	return cmocka_run_group_tests(tests, commands_setup, cl_test_teardown);
}
