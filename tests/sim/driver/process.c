/* Clocks, fork and exec, and a driver that fails. */
#include <fcntl.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tests/sim/driver/scenario.h"

static struct kfd_ioctl_get_clock_counters_args read_clocks(void)
{
	struct kfd_ioctl_get_clock_counters_args clocks = { .gpu_id = client.gpu_id };
	assert_int_equal(kfd(AMDKFD_IOC_GET_CLOCK_COUNTERS, &clocks), 0);
	return clocks;
}

static void timestamps_are_in_the_gpus_own_ticks(void)
{
	struct queue queue = queue_prepare();
	queue.fields->queue_properties |= AMD_QUEUE_PROPERTIES_ENABLE_PROFILING;
	assert_int_equal(queue_create(&queue), 0);
	const amd_signal_t *done = create_signal(1);
	hsa_barrier_and_packet_t barrier = barrier_packet(done);
	uint64_t start_ns = clock_read_ns(CLOCK_MONOTONIC_RAW);
	struct kfd_ioctl_get_clock_counters_args before = read_clocks();
	queue_submit(&queue, &barrier);
	assert_eventually(signal_value(done) == 0);
	struct kfd_ioctl_get_clock_counters_args after = read_clocks();

	assert_in_range(done->start_ts, before.gpu_clock_counter, done->end_ts);
	assert_in_range(done->end_ts, done->start_ts, after.gpu_clock_counter);
	/* It ticks about every 10 ns, and did not start with the CPU's clock. */
	assert_true(after.gpu_clock_counter - before.gpu_clock_counter <= (after.cpu_clock_counter - start_ns) / 9);
	assert_true(before.gpu_clock_counter > before.cpu_clock_counter / 9);
}

void in_child(void (*run)(void))
{
	pid_t child = fork();
	if (child == 0) {
		/* Makes a failed assertion end the child. */
		setenv("CMOCKA_TEST_ABORT", "1", 1);
		run();
		_exit(EXIT_SUCCESS);
	}
	int status;
	assert_int_equal(waitpid(child, &status, 0), child);
	assert_int_equal(status, 0);
}

static void use_inherited_descriptor(void)
{
	assert_int_equal(kfd(AMDKFD_IOC_GET_VERSION, &(struct kfd_ioctl_get_version_args){ 0 }), EBADF);
}

static void child_cannot_use_its_parents_descriptor(void)
{
	in_child(use_inherited_descriptor);
}

static void run_a_kernel_afresh(void)
{
	client_open();
	struct queue queue = queue_open();
	uint32_t *version = allocate(PAGE, FINE);
	run_to_end(&queue, DISPATCH("store_version", 1, ADDRESS(version)));
	assert_int_equal(*version, 1);
}

static void exec_another_scenario(void)
{
	execl("/proc/self/exe", "scenario", "ring_wraps ", NULL);
	fail();
}

static void children_get_gpus_of_their_own(void)
{
	struct queue queue = queue_open();
	_Atomic uint32_t *word = allocate(PAGE, FINE);
	hsa_kernel_dispatch_packet_t packet = start_waiting(&queue, "wait_atomic", word);
#ifndef __SANITIZE_THREAD__ /* which allows no new thread after a fork from several */
	in_child(run_a_kernel_afresh);
#else
	(void)run_a_kernel_afresh;
#endif
	in_child(exec_another_scenario);
	*word = 1;
	assert_eventually(is_complete(&packet));
}

/* client_open() makes three. */
static void fifth_ioctl_fails(void)
{
	struct kfd_ioctl_get_version_args version;
	assert_int_equal(kfd(AMDKFD_IOC_GET_VERSION, &version), 0);
	assert_int_equal(kfd(AMDKFD_IOC_GET_VERSION, &version), ENOMEM);
	assert_int_equal(kfd(AMDKFD_IOC_GET_VERSION, &version), 0);
	assert_int_equal(version.minor_version, 17);
}

static void some_ioctls_are_interrupted(void)
{
	int interrupted = 0;
	for (int i = 0; i < 100; i++)
		interrupted += ioctl(client.kfd, AMDKFD_IOC_GET_VERSION, &(struct kfd_ioctl_get_version_args){ 0 }) &&
		               errno == EINTR;
	assert_in_range(interrupted, 5, 60);
}

static void assert_cannot_open(int error)
{
	assert_int_equal(open("/dev/kfd", O_RDWR), -1);
	assert_int_equal(errno, error);
	assert_int_equal(access("/dev/kfd", R_OK | W_OK), -1);
	assert_int_equal(errno, error);
}

static void node_is_missing(void)
{
	assert_cannot_open(ENOENT);
}

static void node_is_forbidden(void)
{
	assert_cannot_open(EACCES);
}

const struct scenario process_scenarios[] = {
	SCENARIO(timestamps_are_in_the_gpus_own_ticks, "--log ioctls,packets", "GET_CLOCK_COUNTERS (0x5) ok",
	         "queue 0, packet 0: complete"),
	SCENARIO(child_cannot_use_its_parents_descriptor, "", "error [fork]"),
	SCENARIO(children_get_gpus_of_their_own, "", NULL),
	SCENARIO(fifth_ioctl_fails, "--inject ioctl-failure=5", "injected [ioctl-failure]: ioctl 5, GET_VERSION"),
	SCENARIO(some_ioctls_are_interrupted, "--inject ioctl-interruption", NULL),
	SCENARIO(node_is_missing, "--inject kfd-missing", NULL),
	SCENARIO(node_is_missing, "--inject kfd-hidden", NULL),
	SCENARIO(node_is_forbidden, "--inject kfd-forbidden", NULL),
	{ 0 },
};
