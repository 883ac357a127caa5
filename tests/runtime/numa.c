/* Where memory and threads go on a machine with several NUMA nodes. This program stands in for libnuma's view of the
 * machine: each core is a node, but for the last test. */
#include <dirent.h>
#include <numa.h>
#include <sched.h>
#include <stdio.h>

#include "tests/runtime/kernel_fixture.h"
#include "util/sysfs.h"

#define LARGE_BYTES ((size_t)4 << 20)

static void *interleaved;
static size_t interleaved_bytes;
static bool has_one_node;

int numa_available(void)
{
	return 0;
}

int numa_max_node(void)
{
	return has_one_node ? 0 : CPU_SETSIZE - 1;
}

int numa_node_of_cpu(int cpu)
{
	return cpu;
}

void numa_interleave_memory(void *start, size_t bytes, struct bitmask *nodes)
{
	assert_ptr_equal(nodes, numa_all_nodes_ptr);
	interleaved = start;
	interleaved_bytes = bytes;
}

static void large_allocations_are_interleaved(void **state)
{
	(void)state;
	void *memory = fixture_allocate(fixture.coarse, LARGE_BYTES);
	assert_ptr_equal(interleaved, memory);
	assert_int_equal(interleaved_bytes, LARGE_BYTES);
}

/* How many helpers may run on these cores and no others. */
static uint32_t helpers_on(const cpu_set_t *wanted)
{
	uint32_t count = 0;
	DIR *threads = opendir("/proc/self/task");
	if (!threads)
		return 0;
	for (const struct dirent *entry; (entry = readdir(threads));) {
		pid_t thread = (pid_t)strtol(entry->d_name, NULL, 10);
		char path[64], name[SYSFS_FILE_BYTES];
		snprintf(path, sizeof(path), "/proc/self/task/%d/comm", thread);
		if (sysfs_read(path, name) || strcmp(name, "tandem-helper\n") != 0)
			continue;
		cpu_set_t cores;
		assert_int_equal(sched_getaffinity(thread, sizeof(cores), &cores), 0);
		count += CPU_EQUAL(&cores, wanted);
	}
	closedir(threads);
	return count;
}

static uint32_t helpers_bound_to(int core)
{
	cpu_set_t only;
	CPU_ZERO(&only);
	CPU_SET(core, &only);
	return helpers_on(&only);
}

/* It ends only when each of its groups has had a thread. */
static void run_on_every_helper(const struct test_queue *queue, uint32_t groups)
{
	struct test_launch launch = { .kernel = "meet",
		                      .arguments = ARGUMENTS(ADDRESS(new_flags()), groups),
		                      .grid = { groups } };
	assert_int_equal(fixture_wait(queue_launch(queue, launch)), 0);
}

static void helpers_keep_to_a_node_each_unless_a_mask_says_otherwise(void **state)
{
	(void)state;
	uint32_t groups;
	assert_ok(hsa_agent_get_info(fixture.agent, (hsa_agent_info_t)TANDEM_AGENT_INFO_CONCURRENT_GROUPS, &groups));
	cpu_set_t allowed;
	assert_int_equal(sched_getaffinity(0, sizeof(allowed), &allowed), 0);
	struct test_queue queue;
	queue_open(&queue, fixture.agent);

	run_on_every_helper(&queue, groups);
	int first_core = 0;
	while (!CPU_ISSET(first_core, &allowed))
		first_core++;
	for (int core = first_core + 1; core < CPU_SETSIZE; core++)
		if (CPU_ISSET(core, &allowed))
			assert_true(helpers_bound_to(core) >= groups / CPU_COUNT(&allowed));

	assert_ok(hsa_amd_queue_cu_set_mask(queue.handle, 32, &(uint32_t){ 1 }));
	run_on_every_helper(&queue, groups);
	assert_true(helpers_bound_to(first_core) >= groups - 1);
	assert_ok(hsa_queue_destroy(queue.handle));
}

static void a_helper_that_was_kept_off_a_core_gets_it_back(void **state)
{
	fixture_close(state);
	has_one_node = true;
	open_with_kernels(state);
	uint32_t groups;
	assert_ok(hsa_agent_get_info(fixture.agent, (hsa_agent_info_t)TANDEM_AGENT_INFO_CONCURRENT_GROUPS, &groups));
	cpu_set_t allowed;
	assert_int_equal(sched_getaffinity(0, sizeof(allowed), &allowed), 0);
	struct test_queue queue;
	queue_open(&queue, fixture.agent);
	run_on_every_helper(&queue, groups);
	assert_eventually(helpers_on(&allowed) >= groups - 1);
	assert_ok(hsa_queue_destroy(queue.handle));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(large_allocations_are_interleaved),
		cmocka_unit_test(helpers_keep_to_a_node_each_unless_a_mask_says_otherwise),
		cmocka_unit_test(a_helper_that_was_kept_off_a_core_gets_it_back),
	};
	return cmocka_run_group_tests(tests, open_with_kernels, fixture_close);
}
