/* Random graphs of commands with traps among them, against a model: a command runs exactly if nothing that it waits for
 * has failed, and each queue that lost a command says so once. */
#include <signal.h>

#include "tests/clshim/commands.h"
#include "util/random.h"

#define ROUNDS 120
#define QUEUES 4 /* the odd ones are out of order */
#define MAX_NODES 24
#define MAX_WAITS 3

enum kind {
	KERNEL,
	TRANSFER,
	MARKER,
	BARRIER,
	TRAP,
};

struct node {
	enum kind kind;
	unsigned queue;
	cl_event event;
	bool fails;
};

struct graph {
	struct random random;
	struct node nodes[MAX_NODES];
	unsigned count;
	bool has_failure[QUEUES], is_barred[QUEUES];
};

static cl_command_queue queues[QUEUES];
static atomic_int *slots;
static struct gate *open_gate;

static cl_event enqueue(const struct node *node, atomic_int *slot, struct wait_list after)
{
	cl_command_queue queue = queues[node->queue];
	const cl_event *events = after.count ? after.events : NULL;
	cl_event event = NULL;
	if (node->kind == KERNEL)
		return launch_stamp(queue, slot, after);
	if (node->kind == TRAP)
		return launch_trap_after(queue, open_gate, after);
	if (node->kind == TRANSFER)
		assert_cl(clEnqueueSVMMemFill(queue, slot, &(int){ 1 }, sizeof(int), sizeof(int), after.count, events,
		                              &event));
	else if (node->kind == MARKER)
		assert_cl(clEnqueueMarkerWithWaitList(queue, after.count, events, &event));
	else
		assert_cl(clEnqueueBarrierWithWaitList(queue, after.count, events, &event));
	return event;
}

static void add_node(struct graph *graph, cl_event gate)
{
	static const enum kind kinds[] = { KERNEL,   KERNEL,   KERNEL, KERNEL,  KERNEL, TRANSFER,
		                           TRANSFER, TRANSFER, MARKER, BARRIER, TRAP };
	struct random *random = &graph->random;
	struct node *node = &graph->nodes[graph->count];
	*node = (struct node){ .kind = kinds[random_below(random, ARRAY_SIZE(kinds))],
		               .queue = random_below(random, QUEUES) };
	cl_event waits[MAX_WAITS];
	cl_uint wait_count = graph->count ? random_below(random, MAX_WAITS) : 0;
	for (cl_uint i = 0; i < wait_count; i++) {
		const struct node *earlier = &graph->nodes[random_below(random, graph->count)];
		waits[i] = earlier->event;
		node->fails |= earlier->fails;
	}
	if (!random_below(random, 8))
		waits[wait_count++] = gate;

	bool follows_all = node->queue % 2 == 0 || (!wait_count && (node->kind == MARKER || node->kind == BARRIER));
	node->fails |=
	        node->kind == TRAP || graph->is_barred[node->queue] || (follows_all && graph->has_failure[node->queue]);
	graph->has_failure[node->queue] |= node->fails;
	graph->is_barred[node->queue] |= node->fails && node->kind == BARRIER;
	node->event = enqueue(node, &slots[graph->count++], (struct wait_list){ wait_count, waits });
	if (!random_below(random, 6))
		sleep_ns(random_below(random, NS_PER_MS));
}

/* By one of the calls that wait for the whole queue. */
static bool reports_failure(struct random *random, unsigned index)
{
	cl_command_queue queue = queues[index];
	int from = 1, to;
	switch (random_below(random, index % 2 ? 2 : 3)) {
	case 0:
		return clFinish(queue) != CL_SUCCESS;
	case 1: {
		cl_event all = marker(queue, NOW);
		cl_int error = clWaitForEvents(1, &all);
		RELEASE(all);
		return error != CL_SUCCESS;
	}
	default:
		return clEnqueueSVMMemcpy(queue, CL_TRUE, &to, &from, sizeof(to), 0, NULL, NULL) != CL_SUCCESS;
	}
}

static void run_graph(uint64_t seed)
{
	struct graph graph = { .random = { seed } };
	cl_event gate = user_event();
	memset(slots, 0, MAX_NODES * sizeof(*slots));
	for (uint64_t count = 1 + random_below(&graph.random, MAX_NODES); graph.count < count;)
		add_node(&graph, gate);
	assert_cl(clSetUserEventStatus(gate, CL_COMPLETE));

	for (unsigned i = 0, first = random_below(&graph.random, QUEUES); i < QUEUES; i++) {
		unsigned queue = (first + i) % QUEUES;
		if (reports_failure(&graph.random, queue) != graph.has_failure[queue] ||
		    reports_failure(&graph.random, queue))
			fail_msg("seed %lu: queue %u did not report %d failures", seed, queue,
			         graph.has_failure[queue]);
	}
	for (unsigned i = 0; i < graph.count; i++) {
		const struct node *node = &graph.nodes[i];
		cl_int status = cl_test_status(node->event);
		bool writes = node->kind <= TRANSFER && !node->fails;
		if (status > 0 || (status < 0) != node->fails || (slots[i] != 0) != writes)
			fail_msg("seed %lu: command %u has the status %d and wrote %d, where fails is %d", seed, i,
			         status, slots[i], node->fails);
		RELEASE(node->event);
	}
	RELEASE(gate);
}

static const int fault_signals[] = { SIGSEGV, SIGILL };
static struct sigaction runtime_handlers[ARRAY_SIZE(fault_signals)];

static void graphs_agree_with_the_model(void **state)
{
	(void)state;
	for (size_t i = 0; i < ARRAY_SIZE(fault_signals); i++) /* in place of cmocka's */
		sigaction(fault_signals[i], &runtime_handlers[i], NULL);
	slots = cl_test_svm(MAX_NODES * sizeof(*slots));
	open_gate = cl_test_svm(sizeof(*open_gate));
	open_gate->open = 1;
	for (unsigned i = 0; i < QUEUES; i++)
		queues[i] = i % 2 ? out_of_order_queue() : cl_test_queue(i ? CL_QUEUE_PROFILING_ENABLE : 0);
	for (uint64_t seed = 1; seed <= ROUNDS; seed++)
		run_graph(seed);
}

int main(void)
{
	const struct CMUnitTest tests[] = { cmocka_unit_test(graphs_agree_with_the_model) };
	commands_setup(NULL);
	for (size_t i = 0; i < ARRAY_SIZE(fault_signals); i++)
		sigaction(fault_signals[i], NULL, &runtime_handlers[i]);
	return cmocka_run_group_tests(tests, NULL, cl_test_teardown);
}
