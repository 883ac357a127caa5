/* What OpenCL costs in a steady stream of launches, and when idle. */
#include <stdlib.h>
#include <unistd.h>

#include "tests/clshim/commands.h"
#include "util/blob.h"

#define BATCH 100

/* This program's own malloc() and calloc() count each thread's calls, and pass them on to glibc's. */
extern void *__libc_malloc(size_t size);
extern void *__libc_calloc(size_t count, size_t size);
static _Thread_local volatile unsigned allocation_count;

void *malloc(size_t size)
{
	allocation_count++;
	return __libc_malloc(size);
}

void *calloc(size_t count, size_t size)
{
	allocation_count++;
	return __libc_calloc(count, size);
}

/* The gate makes every batch equally deep. */
static void run_batch(struct gate *gate, cl_uint *value)
{
	gate->open = 0;
	cl_event first = launch_wait_at(cl.queue, gate, NOW);
	for (cl_uint i = 0; i < BATCH; i++) {
		cl_event step = launch_step(cl.queue, value, i, AFTER(first));
		RELEASE(step);
	}
	gate->open = 1;
	assert_cl(clFinish(cl.queue));
	RELEASE(first);
}

static void launches_in_a_steady_state_allocate_nothing(void **state)
{
	(void)state;
	struct gate *gate = cl_test_svm(sizeof(*gate));
	cl_uint *value = cl_test_svm(sizeof(*value));
	unsigned at_start = allocation_count;
	run_batch(gate, value);
	unsigned when_warm = allocation_count;
	assert_true(when_warm > at_start);
	for (int i = 0; i < 20; i++)
		run_batch(gate, value);
	assert_int_equal(allocation_count, when_warm);
}

static void an_idle_context_sleeps(void **state)
{
	(void)state;
	const uint64_t settling_ns = 100 * NS_PER_MS, watching_ns = 300 * NS_PER_MS;
	sleep_ns(settling_ns);
	uint64_t before_ns = clock_read_ns(CLOCK_PROCESS_CPUTIME_ID);
	sleep_ns(watching_ns);
	assert_in_range(clock_read_ns(CLOCK_PROCESS_CPUTIME_ID) - before_ns, 0, watching_ns / 100);
}

static void an_idle_context_is_small(void **state)
{
	(void)state;
	struct blob sizes; /* in pages: the whole, then what is resident */
	assert_int_equal(blob_read_file("/proc/self/statm", &sizes), 0);
	char *resident;
	strtoul(sizes.data, &resident, 10);
	assert_in_range(strtoul(resident, NULL, 10) * getpagesize(), 1, 20 << 20);
	free(sizes.data);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(launches_in_a_steady_state_allocate_nothing),
		cmocka_unit_test(an_idle_context_sleeps),
		cmocka_unit_test(an_idle_context_is_small),
	};
	return cmocka_run_group_tests(tests, commands_setup, cl_test_teardown);
}
