/* Kernels produce work for kernels: the device searches a graph level by level, while the host waits for one launch.
 * The host then does the same search, and compares. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "samples/sample_opencl.h"
#include "util/random.h"

#include "search_graph.cl.h"

#define DEFAULT_NODES 100000
#define MAX_NODES 100000000
#define MAX_EDGES_PER_NODE 6
#define UNREACHED UINT32_MAX

static const char help[] =
        "[NODES [SEED]]\n\n"
        "Finds the distances from one node in a random graph of NODES (100000 unless given), on the\n"
        "device and in C, and fails unless they agree.";

struct graph {
	uint32_t node_count;
	uint32_t *first_edges, *targets;
};

static uint32_t *new_numbers(size_t count)
{
	return sample_resize(NULL, count * sizeof(uint32_t));
}

/* Each node has at least two edges. They lead only a short way ahead, so that the search has many levels. */
static struct graph make_graph(uint32_t node_count, struct random random)
{
	struct graph graph = { node_count, new_numbers(node_count + 1),
		               new_numbers((size_t)node_count * MAX_EDGES_PER_NODE) };
	uint32_t edge_count = 0, reach = node_count / 64 + 8;
	for (uint32_t node = 0; node < node_count; node++) {
		graph.first_edges[node] = edge_count;
		for (uint64_t left = 2 + random_below(&random, MAX_EDGES_PER_NODE - 1); left; left--)
			graph.targets[edge_count++] = (node + random_below(&random, reach)) % node_count;
	}
	graph.first_edges[node_count] = edge_count;
	return graph;
}

static void search_in_c(const struct graph *graph, uint32_t *distances)
{
	uint32_t *found = new_numbers(graph->node_count), found_count = 1;
	found[0] = distances[0] = 0;
	for (uint32_t i = 0; i < found_count; i++) {
		for (uint32_t edge = graph->first_edges[found[i]]; edge < graph->first_edges[found[i] + 1]; edge++) {
			uint32_t target = graph->targets[edge];
			if (distances[target] == UNREACHED) {
				distances[target] = distances[found[i]] + 1;
				found[found_count++] = target;
			}
		}
	}
	free(found);
}

/* `numbers` may be NULL. */
static cl_mem pass_numbers(const struct sample *sample, cl_uint argument, uint32_t *numbers, size_t count)
{
	cl_int error;
	cl_mem buffer = clCreateBuffer(sample->context, numbers ? CL_MEM_COPY_HOST_PTR : 0, count * sizeof(uint32_t),
	                               numbers, &error);
	sample_check(error, "clCreateBuffer");
	CHECK(clSetKernelArg(sample->kernel, argument, sizeof(cl_mem), (void *)&buffer));
	return buffer;
}

static void search_on_device(cl_device_id device, const struct graph *graph, uint32_t *distances)
{
	struct sample sample = sample_open(device, NULL, search_graph_cl, "search_graph");
	/* What get_default_queue() returns to the kernels. */
	const cl_queue_properties on_device[] = { CL_QUEUE_PROPERTIES,
		                                  CL_QUEUE_ON_DEVICE | CL_QUEUE_ON_DEVICE_DEFAULT |
		                                          CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE,
		                                  0 };
	cl_int error;
	cl_command_queue device_queue = clCreateCommandQueueWithProperties(sample.context, device, on_device, &error);
	sample_check(error, "clCreateCommandQueueWithProperties");

	uint32_t count = graph->node_count;
	cl_mem buffers[] = {
		pass_numbers(&sample, 0, graph->first_edges, count + 1),
		pass_numbers(&sample, 1, graph->targets, graph->first_edges[count]),
		pass_numbers(&sample, 2, distances, count),
		pass_numbers(&sample, 3, NULL, count),
		pass_numbers(&sample, 4, NULL, 1),
	};
	/* The launch is complete only when all its descendants are, so the read follows the last level. */
	CHECK(clEnqueueNDRangeKernel(sample.queue, sample.kernel, 1, NULL, &(size_t){ 1 }, NULL, 0, NULL, NULL));
	CHECK(clEnqueueReadBuffer(sample.queue, buffers[2], CL_TRUE, 0, count * sizeof(uint32_t), distances, 0, NULL,
	                          NULL));

	for (size_t i = 0; i < ARRAY_SIZE(buffers); i++)
		CHECK(clReleaseMemObject(buffers[i]));
	CHECK(clReleaseCommandQueue(device_queue));
	sample_close(&sample);
}

int main(int argc, char **argv)
{
	struct sample_arguments arguments = sample_parse(argc, argv, 0, 2, help);
	uint32_t count = arguments.operand_count ? sample_parse_count(arguments.operands[0], MAX_NODES) : DEFAULT_NODES;
	uint32_t seed = arguments.operand_count > 1 ? sample_parse_count(arguments.operands[1], UINT32_MAX) : 1;
	cl_device_id device = sample_find_device(arguments.device);
	struct graph graph = make_graph(count, (struct random){ seed });

	uint32_t *on_device = new_numbers(count), *in_c = new_numbers(count);
	for (uint32_t node = 0; node < count; node++)
		on_device[node] = in_c[node] = UNREACHED;
	search_on_device(device, &graph, on_device);
	search_in_c(&graph, in_c);

	uint32_t reached = 0, farthest = 0;
	for (uint32_t node = 0; node < count; node++) {
		if (on_device[node] != in_c[node])
			sample_fail("node %" PRIu32 " is at distance %" PRIu32 " on the device, and %" PRIu32 " in C",
			            node, on_device[node], in_c[node]);
		reached += on_device[node] != UNREACHED;
		farthest = on_device[node] != UNREACHED ? MAX(farthest, on_device[node]) : farthest;
	}
	printf("reached %" PRIu32 " of %" PRIu32 " nodes in %" PRIu32 " levels; the search in C agrees\n", reached,
	       count, farthest + 1);

	free(on_device);
	free(in_c);
	free(graph.first_edges);
	free(graph.targets);
	return EXIT_SUCCESS;
}
