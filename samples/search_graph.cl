/* A breadth-first search in which the host launches one kernel, and the device finds out how much work each level is.
 * plan_level() enqueues visit(), with a work-item for each node of the level, and then itself to follow that. */

#define UNREACHED UINT_MAX

struct search {
	global const uint *first_edges, *targets; /* the edges of node n are first_edges[n] up to first_edges[n + 1] */
	global atomic_uint *distances;
	global uint *found; /* the nodes, in the order in which they were reached */
	global atomic_uint *found_count;
};

static void visit(struct search search, uint node, uint distance)
{
	for (uint edge = search.first_edges[node]; edge < search.first_edges[node + 1]; edge++) {
		uint target = search.targets[edge], unreached = UNREACHED;
		if (atomic_compare_exchange_strong(&search.distances[target], &unreached, distance + 1))
			search.found[atomic_fetch_add(search.found_count, 1)] = target;
	}
}

/* The nodes at `distance` are those from found[begin] on. */
static void plan_level(struct search search, uint begin, uint distance)
{
	uint end = atomic_load(search.found_count);
	if (begin == end)
		return;
	queue_t queue = get_default_queue();
	clk_event_t visited;
	int visiting =
	        enqueue_kernel(queue, CLK_ENQUEUE_FLAGS_WAIT_KERNEL, ndrange_1D(end - begin), 0, NULL, &visited, ^{
		  visit(search, search.found[begin + get_global_id(0)], distance);
	        });
	tandem_assert(visiting == CLK_SUCCESS);
	int planning = enqueue_kernel(queue, CLK_ENQUEUE_FLAGS_WAIT_KERNEL, ndrange_1D(1), 1, &visited, NULL, ^{
	  plan_level(search, end, distance + 1);
	});
	tandem_assert(planning == CLK_SUCCESS);
	release_event(visited);
}

/* Searches from node 0. Every distance is UNREACHED at first. */
kernel void search_graph(global const uint *first_edges, global const uint *targets, global atomic_uint *distances,
                         global uint *found, global atomic_uint *found_count)
{
	atomic_store(&distances[0], 0);
	found[0] = 0;
	atomic_store(found_count, 1);
	plan_level((struct search){ first_edges, targets, distances, found, found_count }, 0, 0);
}
