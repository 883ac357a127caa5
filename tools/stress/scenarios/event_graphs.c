/* Random graphs of commands over several queues. Each node that writes has a buffer of its own, and reads only those
 * of its ancestors, so that every value is known in advance. Sets of nodes are bit masks. */
#include "kernels/stress/scramble.h"
#include "tools/rig/rig_opencl.h"
#include "tools/stress/scenarios/list.h"

#define MAX_NODES 64
#define MAX_WAITS 3
#define QUEUES 3 /* the last is in order */
#define LONG_KERNEL_STEPS 20000
#define STALE 0xdeadu

enum kind {
	KIND_KERNEL,
	KIND_COPY,
	KIND_FILL,
	KIND_MARKER,
	KIND_BARRIER,
	KIND_USER_EVENT,
};

static const char *const kind_names[] = { "kernel", "copy", "fill", "marker", "barrier", "user event" };

struct node {
	enum kind kind;
	cl_event event;
	uint64_t ancestors;
	uint32_t value;
};

struct graph {
	struct rig *rig;
	cl_kernel kernel;
	cl_command_queue queues[QUEUES];
	cl_mem buffers[MAX_NODES], zero;
	atomic_uint callbacks;

	uint32_t count;
	struct node nodes[MAX_NODES];
	uint64_t writers, held;                   /* `held` are the user events that are not yet set */
	uint64_t members[QUEUES], fences[QUEUES]; /* all later commands of a queue come after its fences */
};

static uint64_t bit(uint32_t node)
{
	return UINT64_C(1) << node;
}

/* A member of a set that is not empty. */
static uint32_t pick_member(struct rig *rig, uint64_t set)
{
	for (uint32_t skip = rig_pick(rig, 0, __builtin_popcountll(set) - 1); skip; skip--)
		set &= set - 1;
	return __builtin_ctzll(set);
}

static uint64_t with_ancestors(const struct graph *graph, uint64_t set)
{
	uint64_t all = set;
	for (; set; set &= set - 1)
		all |= graph->nodes[__builtin_ctzll(set)].ancestors;
	return all;
}

static cl_mem pick_input(struct graph *graph, const struct node *node, uint32_t *value)
{
	uint64_t choices = node->ancestors & graph->writers;
	uint32_t input = choices ? pick_member(graph->rig, choices) : 0;
	*value = choices ? graph->nodes[input].value : 0;
	return choices ? graph->buffers[input] : graph->zero;
}

static void enqueue_kernel(struct graph *graph, struct node *node, struct launch launch)
{
	struct rig *rig = graph->rig;
	uint32_t left_value, right_value;
	cl_mem left = pick_input(graph, node, &left_value), right = pick_input(graph, node, &right_value);
	uint32_t salt = rig_pick(rig, 0, UINT32_MAX),
	         steps = rig_pick(rig, 0, 7) ? 1 : rig_pick(rig, 1, LONG_KERNEL_STEPS);
	node->value = scramble_often(left_value + 3 * right_value + salt, steps);
	const struct argument arguments[] = { BY_VALUE(graph->buffers[graph->count]), BY_VALUE(left), BY_VALUE(right),
		                              BY_VALUE(salt), BY_VALUE(steps) };
	memcpy(launch.arguments, arguments, sizeof(arguments));
	rig_launch(rig, graph->kernel, launch);
}

static void enqueue(struct graph *graph, struct node *node, cl_command_queue queue, cl_uint count,
                    const cl_event *waits)
{
	struct rig *rig = graph->rig;
	cl_mem out = graph->buffers[graph->count];
	size_t bytes = sizeof(node->value);
	if (node->kind == KIND_KERNEL) {
		enqueue_kernel(graph, node,
		               (struct launch){ queue, .after = waits, .after_count = count, .event = &node->event });
	} else if (node->kind == KIND_COPY) {
		cl_mem in = pick_input(graph, node, &node->value);
		CHECK(rig, clEnqueueCopyBuffer(queue, in, out, 0, 0, bytes, count, waits, &node->event));
	} else if (node->kind == KIND_FILL) {
		node->value = rig_pick(rig, 0, UINT32_MAX);
		CHECK(rig, clEnqueueFillBuffer(queue, out, &node->value, bytes, 0, bytes, count, waits, &node->event));
	} else if (node->kind == KIND_MARKER) {
		CHECK(rig, clEnqueueMarkerWithWaitList(queue, count, waits, &node->event));
	} else {
		CHECK(rig, clEnqueueBarrierWithWaitList(queue, count, waits, &node->event));
	}
	CHECK(rig, clFlush(queue));
}

static void add_command(struct graph *graph, struct node *node)
{
	struct rig *rig = graph->rig;
	uint32_t queue = rig_pick(rig, 0, QUEUES - 1), count = graph->count ? rig_pick(rig, 0, MAX_WAITS) : 0;
	uint64_t parents = graph->fences[queue];
	cl_event waits[MAX_WAITS];
	for (uint32_t i = 0; i < count; i++) {
		uint32_t parent = rig_pick(rig, 0, graph->count - 1);
		parents |= bit(parent);
		waits[i] = graph->nodes[parent].event;
	}
	if (!count && node->kind >= KIND_MARKER)
		parents |= graph->members[queue];
	node->ancestors = with_ancestors(graph, parents);
	enqueue(graph, node, graph->queues[queue], count, count ? waits : NULL);

	graph->members[queue] |= bit(graph->count);
	if (node->kind == KIND_BARRIER || queue == QUEUES - 1)
		graph->fences[queue] |= bit(graph->count);
	if (node->kind < KIND_MARKER)
		graph->writers |= bit(graph->count);
}

static void CL_CALLBACK count_callback(cl_event event, cl_int status, void *counter)
{
	(void)event, (void)status;
	atomic_fetch_add((atomic_uint *)counter, 1);
}

static void add_node(struct graph *graph)
{
	static const enum kind kinds[] = { KIND_KERNEL, KIND_KERNEL, KIND_KERNEL,  KIND_KERNEL,
		                           KIND_KERNEL, KIND_KERNEL, KIND_COPY,    KIND_COPY,
		                           KIND_FILL,   KIND_MARKER, KIND_BARRIER, KIND_USER_EVENT };
	struct rig *rig = graph->rig;
	struct node *node = &graph->nodes[graph->count];
	*node = (struct node){ .kind = PICK_FROM(rig, kinds) };
	if (node->kind == KIND_USER_EVENT) {
		node->event = rig_new_user_event(rig);
		graph->held |= bit(graph->count);
	} else {
		add_command(graph, node);
	}
	graph->count++;
}

static void expect_complete(struct graph *graph, uint64_t set, const char *after)
{
	for (set = with_ancestors(graph, set); set; set &= set - 1) {
		uint32_t index = __builtin_ctzll(set);
		const struct node *node = &graph->nodes[index];
		rig_expect(graph->rig, rig_event_status(graph->rig, node->event), CL_COMPLETE,
		           "after %s, the status of %s %u", after, kind_names[node->kind], index);
	}
}

static void release_one_user_event(struct graph *graph)
{
	struct rig *rig = graph->rig;
	dawdle(&rig->random, NS_PER_MS);
	for (uint32_t i = 0; i < graph->count; i++) {
		const struct node *node = &graph->nodes[i];
		if (node->ancestors & graph->held && rig_event_status(rig, node->event) <= CL_COMPLETE)
			rig_fail(rig, "a command waits for the user events before it", "%s %u has ended",
			         kind_names[node->kind], i);
	}
	uint32_t index = pick_member(rig, graph->held);
	graph->held &= ~bit(index);
	CHECK(rig, clSetUserEventStatus(graph->nodes[index].event, CL_COMPLETE));
}

/* OpenCL lets a driver run an out-of-order queue in order. Tandem promises not to hold up what is independent. */
static void wait_for_one_node(struct graph *graph)
{
	uint32_t index = rig_pick(graph->rig, 0, graph->count - 1);
	uint64_t in_the_way =
	        graph->rig->subject->met_needs & NEED_TANDEM ? with_ancestors(graph, bit(index)) : UINT64_MAX;
	if (in_the_way & graph->held)
		return;
	CHECK(graph->rig, clWaitForEvents(1, &graph->nodes[index].event));
	expect_complete(graph, bit(index), "a wait for it or a descendant");
}

static void reset(struct graph *graph)
{
	struct rig *rig = graph->rig;
	const uint32_t stale = STALE;
	for (uint32_t i = 0; i < graph->count; i++) {
		CHECK(rig, clReleaseEvent(graph->nodes[i].event));
		CHECK(rig, clEnqueueFillBuffer(rig->queue, graph->buffers[i], &stale, sizeof(stale), 0, sizeof(stale),
		                               0, NULL, NULL));
	}
	CHECK(rig, clFinish(rig->queue));
	graph->count = graph->callbacks = graph->writers = 0;
	memset(graph->members, 0, sizeof(graph->members));
	memset(graph->fences, 0, sizeof(graph->fences));
}

static void run_round(struct rig *rig, struct graph *graph)
{
	uint32_t size = rig_pick(rig, 2, MAX_NODES), callbacks = 0;
	rig_describe(rig, "a graph of %u nodes", size);
	while (graph->count < size) {
		add_node(graph);
		if (rig_pick(rig, 0, 7) == 0) {
			cl_event event = graph->nodes[rig_pick(rig, 0, graph->count - 1)].event;
			CHECK(rig, clSetEventCallback(event, CL_COMPLETE, count_callback, &graph->callbacks));
			callbacks++;
		}
	}
	wait_for_one_node(graph);
	while (graph->held)
		release_one_user_event(graph);
	wait_for_one_node(graph);
	for (uint32_t queue = 0; queue < QUEUES; queue++) {
		CHECK(rig, clFinish(graph->queues[queue]));
		expect_complete(graph, graph->members[queue], "clFinish");
	}

	for (uint32_t i = 0; i < size; i++) {
		if (graph->writers & bit(i))
			rig_expect(rig, rig_read_word(rig, rig->queue, graph->buffers[i]), graph->nodes[i].value,
			           "the result of %s %u", kind_names[graph->nodes[i].kind], i);
	}
	rig_await(rig, &graph->callbacks, callbacks, "the number of callbacks");
	rig_expect(rig, graph->callbacks, callbacks, "the number of callbacks");
	reset(graph);
}

void stress_event_graphs(struct rig *rig)
{
	rig_open(rig, "stress/commands.cl");
	struct graph graph = { .rig = rig, .kernel = rig_new_kernel(rig, rig->program, "combine") };
	uint32_t zero = 0;
	graph.zero = rig_new_buffer(rig, CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR, sizeof(zero), &zero);
	for (uint32_t i = 0; i < MAX_NODES; i++)
		graph.buffers[i] = rig_new_buffer(rig, CL_MEM_COPY_HOST_PTR, sizeof(zero), &zero);
	for (uint32_t i = 0; i < QUEUES; i++)
		graph.queues[i] = rig_new_queue(rig, i < QUEUES - 1 ? CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE : 0);
	while (rig_next_round(rig))
		run_round(rig, &graph);
}
