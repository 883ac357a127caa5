/* Commands run in the order that queues and wait lists demand, and are held up by nothing else. */
#include "tests/clshim/commands.h"
#include "util/random.h"

#define MIXED_COMMANDS 40 /* more than one queue runs at once */
#define LONG_ROUNDS 100000
#define SHORT_ROUNDS 10

static cl_uint mixed_rounds(size_t i)
{
	return i % 8 ? SHORT_ROUNDS : LONG_ROUNDS;
}

static void check_all_done_after(void (*wait)(cl_command_queue queue))
{
	cl_command_queue queue = out_of_order_queue();
	cl_uint *results = cl_test_svm(MIXED_COMMANDS * sizeof(*results));
	cl_event events[MIXED_COMMANDS];
	cl_uint expected[MIXED_COMMANDS];
	for (size_t i = 0; i < MIXED_COMMANDS; i++)
		expected[i] = expected_churn(mixed_rounds(i));
	for (size_t i = 0; i < MIXED_COMMANDS; i++)
		events[i] = launch_churn(queue, &results[i], mixed_rounds(i), NOW);
	wait(queue);
	assert_memory_equal(results, expected, sizeof(expected));
	for (size_t i = 0; i < MIXED_COMMANDS; i++)
		assert_int_equal(cl_test_status(events[i]), CL_COMPLETE);
	release_all((struct wait_list){ MIXED_COMMANDS, events });
}

static void wait_by_finish(cl_command_queue queue)
{
	assert_cl(clFinish(queue));
}

static void wait_by_marker(cl_command_queue queue)
{
	cl_event event = marker(queue, NOW);
	assert_cl(clWaitForEvents(1, &event));
	RELEASE(event);
}

static void finish_waits_for_long_and_short_kernels(void **state)
{
	(void)state;
	check_all_done_after(wait_by_finish);
}

static void a_marker_waits_for_long_and_short_kernels(void **state)
{
	(void)state;
	check_all_done_after(wait_by_marker);
}

static void waiting_on_one_event_is_not_finishing(void **state)
{
	(void)state;
	enum {
		COMMANDS = 20,
		AWAITED = 9,
		GATED = 14
	};
	atomic_int *slots = cl_test_svm(COMMANDS * sizeof(*slots));
	struct gate *gate = cl_test_svm(sizeof(*gate));
	cl_event events[COMMANDS];
	for (size_t i = 0; i < COMMANDS; i++)
		events[i] = i == GATED ? launch_wait_at(cl.queue, gate, NOW) : launch_stamp(cl.queue, &slots[i], NOW);

	assert_cl(clWaitForEvents(1, &events[AWAITED]));
	assert_true(slots[AWAITED]);
	assert_eventually(gate->arrived); /* with no further call: the device has not paused */
	assert_int_equal(cl_test_status(events[GATED]), CL_RUNNING);
	assert_int_equal(cl_test_status(events[COMMANDS - 1]), CL_SUBMITTED);
	gate->open = 1;
	assert_eventually(slots[COMMANDS - 1]);
	assert_cl(clFinish(cl.queue));
	release_all((struct wait_list){ COMMANDS, events });
}

static void one_wait_spans_queues(void **state)
{
	(void)state;
	cl_uint *results = cl_test_svm(2 * sizeof(*results));
	cl_event events[] = { launch_churn(cl.queue, &results[0], LONG_ROUNDS, NOW),
		              launch_churn(cl_test_queue(0), &results[1], SHORT_ROUNDS, NOW) };
	assert_cl(clWaitForEvents(2, events));
	assert_int_equal(results[0], expected_churn(LONG_ROUNDS));
	assert_int_equal(results[1], expected_churn(SHORT_ROUNDS));
	RELEASE(events[0], events[1]);
}

static void a_user_event_holds_only_what_waits_for_it(void **state)
{
	(void)state;
	cl_command_queue queue = out_of_order_queue();
	atomic_int *slots = cl_test_svm(2 * sizeof(*slots));
	cl_event user = user_event();
	cl_event held = launch_stamp(queue, &slots[0], AFTER(user));
	cl_event independent = launch_stamp(queue, &slots[1], NOW);
	assert_cl(clWaitForEvents(1, &independent));
	assert_int_equal(slots[0], 0);
	assert_int_equal(cl_test_status(held), CL_QUEUED);
	assert_cl(clSetUserEventStatus(user, CL_COMPLETE));
	assert_eventually(slots[0] > slots[1]);
	assert_cl(clFinish(queue));
	RELEASE(user, held, independent);
}

static void a_running_kernel_holds_only_what_waits_for_it(void **state)
{
	(void)state;
	enum {
		FOLLOWERS = 100
	}; /* more than the device has rings */
	cl_command_queue queue = out_of_order_queue();
	atomic_int *slots = cl_test_svm((FOLLOWERS + 1) * sizeof(*slots));
	struct gate *gate = cl_test_svm(sizeof(*gate));
	cl_event running = launch_wait_at(queue, gate, NOW);
	for (size_t i = 0; i < FOLLOWERS; i++) {
		cl_event follower = launch_stamp(queue, &slots[i], AFTER(running));
		RELEASE(follower);
	}
	cl_event independent = launch_stamp(queue, &slots[FOLLOWERS], NOW);
	assert_cl(clWaitForEvents(1, &independent));
	for (size_t i = 0; i < FOLLOWERS; i++)
		assert_int_equal(slots[i], 0);
	gate->open = 1;
	for (size_t i = 0; i < FOLLOWERS; i++)
		assert_eventually(slots[i]);
	assert_cl(clFinish(queue));
	RELEASE(running, independent);
}

static void a_barrier_orders_an_out_of_order_queue(void **state)
{
	(void)state;
	cl_command_queue queue = out_of_order_queue();
	atomic_int *slots = cl_test_svm(3 * sizeof(*slots));
	cl_event user = user_event();
	cl_event first = launch_stamp(queue, &slots[0], AFTER(user));
	cl_event passing = marker(queue, NOW);
	cl_event second = launch_stamp(queue, &slots[1], NOW);
	assert_cl(clEnqueueBarrierWithWaitList(queue, 0, NULL, NULL));
	cl_event third = launch_stamp(queue, &slots[2], NOW);
	assert_cl(clWaitForEvents(1, &second));
	assert_cl(clSetUserEventStatus(user, CL_COMPLETE));
	assert_cl(clWaitForEvents(1, &third));
	assert_true(slots[1] < slots[0] && slots[0] < slots[2]);
	RELEASE(user, first, passing, second, third);
}

static void enqueueing_never_waits_for_the_device(void **state)
{
	(void)state;
	enum {
		STEPS = 2500
	}; /* more than two rings hold */
	struct gate *gate = cl_test_svm(sizeof(*gate));
	cl_uint *value = cl_test_svm(sizeof(*value));
	atomic_int *end = cl_test_svm(sizeof(*end));
	cl_event running = launch_wait_at(cl.queue, gate, NOW);
	cl_uint expected = 0;
	for (cl_uint i = 0; i < STEPS; i++) {
		cl_event step = launch_step(cl.queue, value, i, NOW);
		RELEASE(step);
		expected = expected_step(expected, i);
	}
	cl_event last = launch_stamp(cl.queue, end, NOW);
	gate->open = 1;
	assert_eventually(*end); /* the backlog moves with no call */
	assert_cl(clFinish(cl.queue));
	assert_int_equal(*value, expected);
	RELEASE(running, last);
}

static void more_queues_than_rings_all_run(void **state)
{
	(void)state;
	enum {
		QUEUES = 80
	};
	atomic_int *slots = cl_test_svm(QUEUES * sizeof(*slots));
	cl_event user = user_event();
	cl_event events[QUEUES];
	for (size_t i = 0; i < QUEUES; i++)
		events[i] = launch_stamp(cl_test_queue(0), &slots[i], AFTER(user));
	assert_cl(clSetUserEventStatus(user, CL_COMPLETE));
	for (size_t i = 0; i < QUEUES; i++)
		assert_eventually(slots[i]);
	assert_cl(clWaitForEvents(QUEUES, events));
	release_all((struct wait_list){ QUEUES, events });
	RELEASE(user);
}

#define RUNNING_PER_QUEUE 16

/* The stamp finds its queue's share of the device taken. */
static void stamp_beyond_the_share(cl_command_queue queue, struct gate *gate, atomic_int *slot)
{
	for (size_t i = 0; i < RUNNING_PER_QUEUE; i++) {
		cl_event running = launch_wait_at(queue, gate, NOW);
		RELEASE(running);
	}
	cl_event stamp = launch_stamp(queue, slot, NOW);
	RELEASE(stamp);
}

static void a_full_queue_does_not_hold_up_another_full_one(void **state)
{
	(void)state;
	cl_command_queue stuck = out_of_order_queue(), moving = out_of_order_queue();
	struct gate *gates = cl_test_svm(2 * sizeof(*gates));
	atomic_int *slots = cl_test_svm(2 * sizeof(*slots));
	stamp_beyond_the_share(stuck, &gates[0], &slots[0]);
	sleep_ns(20 * NS_PER_MS); /* the watcher goes to sleep on the first queue's kernels */
	stamp_beyond_the_share(moving, &gates[1], &slots[1]);
	gates[1].open = 1;
	assert_eventually(slots[1]);
	assert_int_equal(slots[0], 0);
	gates[0].open = 1;
	assert_cl(clFinish(stuck));
	assert_cl(clFinish(moving));
	assert_true(slots[0] > slots[1]);
}

enum {
	GRAPH_NODES = 150,
	GRAPH_MAX_EDGES = 7,
	GRAPH_REACH = 12,
	GRAPH_QUEUES = 4,
	GRAPH_IN_ORDER_QUEUES = 2
};

struct node {
	size_t earlier[GRAPH_MAX_EDGES + 1], earlier_count;
	bool stamps;
};

struct graph {
	struct random random;
	cl_command_queue queues[GRAPH_QUEUES];
	size_t last_in_queue[GRAPH_QUEUES];
	struct node nodes[GRAPH_NODES];
	cl_event events[GRAPH_NODES];
	atomic_int *slots;
};

/* Node 0 is a user event. The others are kernels, markers and host commands. */
static void add_node(struct graph *graph, size_t index)
{
	struct node *node = &graph->nodes[index];
	cl_event awaited[GRAPH_MAX_EDGES];
	struct wait_list after = { random_below(&graph->random, 3) ? 1
		                                                   : random_below(&graph->random, GRAPH_MAX_EDGES + 1),
		                   awaited };
	for (size_t i = 0; i < after.count; i++) {
		node->earlier[node->earlier_count++] =
		        index - 1 - random_below(&graph->random, MIN(index, GRAPH_REACH));
		awaited[i] = graph->events[node->earlier[i]];
	}
	size_t which = random_below(&graph->random, GRAPH_QUEUES);
	if (which < GRAPH_IN_ORDER_QUEUES && graph->last_in_queue[which])
		node->earlier[node->earlier_count++] = graph->last_in_queue[which];
	graph->last_in_queue[which] = index;

	cl_command_queue queue = graph->queues[which];
	cl_event *event = &graph->events[index];
	switch (random_below(&graph->random, 8)) {
	case 0:
		*event = marker(queue, after);
		break;
	case 1:
		assert_cl(clEnqueueSVMMemFill(queue, &graph->slots[index], &(int){ 0 }, sizeof(int), sizeof(int),
		                              after.count, after.count ? awaited : NULL, event));
		break;
	default:
		*event = launch_stamp(queue, &graph->slots[index], after);
		node->stamps = true;
	}
}

static void check_graph(const struct graph *graph)
{
	int latest[GRAPH_NODES] = { 0 }; /* the largest stamp at or before each node */
	for (size_t i = 1; i < GRAPH_NODES; i++) {
		const struct node *node = &graph->nodes[i];
		for (size_t edge = 0; edge < node->earlier_count; edge++)
			latest[i] = MAX(latest[i], latest[node->earlier[edge]]);
		if (node->stamps) {
			assert_true(graph->slots[i] > latest[i]);
			latest[i] = graph->slots[i];
		}
	}
}

static void random_graphs_keep_their_order(void **state)
{
	(void)state;
	for (uint64_t seed = 0; seed < 6; seed++) {
		struct graph graph = { .random = { seed }, .slots = cl_test_svm(GRAPH_NODES * sizeof(atomic_int)) };
		for (size_t i = 0; i < GRAPH_QUEUES; i++)
			graph.queues[i] = i < GRAPH_IN_ORDER_QUEUES ? cl_test_queue(i ? CL_QUEUE_PROFILING_ENABLE : 0)
			                                            : out_of_order_queue();
		graph.events[0] = user_event();
		size_t opening = 1 + random_below(&graph.random, GRAPH_NODES - 1);
		for (size_t i = 1; i < GRAPH_NODES; i++) {
			add_node(&graph, i);
			if (i == opening)
				assert_cl(clSetUserEventStatus(graph.events[0], CL_COMPLETE));
		}
		for (size_t i = 0; i < GRAPH_QUEUES; i++)
			assert_cl(clFinish(graph.queues[i]));
		check_graph(&graph);
		release_all((struct wait_list){ GRAPH_NODES, graph.events });
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(finish_waits_for_long_and_short_kernels),
		cmocka_unit_test(a_marker_waits_for_long_and_short_kernels),
		cmocka_unit_test(waiting_on_one_event_is_not_finishing),
		cmocka_unit_test(one_wait_spans_queues),
		cmocka_unit_test(a_user_event_holds_only_what_waits_for_it),
		cmocka_unit_test(a_running_kernel_holds_only_what_waits_for_it),
		cmocka_unit_test(a_barrier_orders_an_out_of_order_queue),
		cmocka_unit_test(enqueueing_never_waits_for_the_device),
		cmocka_unit_test(a_full_queue_does_not_hold_up_another_full_one),
		cmocka_unit_test(random_graphs_keep_their_order),
		cmocka_unit_test(more_queues_than_rings_all_run),
	};
	return cmocka_run_group_tests(tests, commands_setup, cl_test_teardown);
}
