/* Messages per second through a one-to-one channel, between the host and a kernel on the CPU device, beside
 * Concurrency Kit's ck_ring between two threads. The contenders take turns, and each round gives a ratio. */
#include <ck_ring.h>
#include <dirent.h>
#include <pthread.h>
#include <sched.h>
#include <stdio.h>
#include <unistd.h>

#include "samples/sample_channel.h"
#include "util/clock.h"
#include "util/percentile.h"
#include "util/thread.h"

#include "benchmark.cl.h"

#define CAPACITY 1024
#define MESSAGES_PER_CLOCK_READ 4096
#define TURN_NS (50 * NS_PER_MS)
#define ROUNDS 15

/* The messages are 0, 1, 2 and so on. */
struct tally {
	uint64_t count, sum;
};

struct ck_channel {
	ck_ring_t ring;
	ck_ring_buffer_t slots[CAPACITY];
	atomic_bool stop;
};

static cpu_set_t own_core, other_cores;

static void divide_cores(void)
{
	sched_getaffinity(0, sizeof(other_cores), &other_cores);
	if (CPU_COUNT(&other_cores) < 2)
		sample_fail("this needs two cores");
	int core = sched_getcpu();
	CPU_SET(core, &own_core);
	CPU_CLR(core, &other_cores);
}

/* If both ends came to share a core, we would measure the scheduler. */
static void keep_other_threads_away(void)
{
	DIR *threads = opendir("/proc/self/task");
	if (!threads)
		sample_fail("cannot list the threads");
	for (const struct dirent *entry; (entry = readdir(threads));) {
		pid_t thread = (pid_t)strtol(entry->d_name, NULL, 10);
		if (thread)
			sched_setaffinity(thread, sizeof(cpu_set_t), thread == gettid() ? &own_core : &other_cores);
	}
	closedir(threads);
}

static bool in_time(uint64_t count, uint64_t deadline_ns)
{
	return count % MESSAGES_PER_CLOCK_READ || clock_now_ns() < deadline_ns;
}

static void *ck_produce(void *argument)
{
	struct ck_channel *channel = argument;
	for (uintptr_t message = 0;; message++) {
		while (!ck_ring_enqueue_spsc(&channel->ring, channel->slots, (void *)message)) {
			if (atomic_load_explicit(&channel->stop, memory_order_relaxed))
				return NULL;
			cpu_relax();
		}
	}
}

static struct tally through_ck_ring(struct sample *sample)
{
	(void)sample;
	static _Alignas(TANDEM_CHANNEL_ALIGNMENT) struct ck_channel channel;
	ck_ring_init(&channel.ring, CAPACITY);
	channel.stop = false;
	pthread_t producer;
	if (pthread_create(&producer, NULL, ck_produce, &channel))
		sample_fail("cannot start a thread");
	keep_other_threads_away();

	struct tally tally = { 0 };
	for (uint64_t deadline_ns = deadline_after_ns(TURN_NS); in_time(tally.count, deadline_ns); tally.count++) {
		void *message;
		while (!ck_ring_dequeue_spsc(&channel.ring, channel.slots, &message))
			cpu_relax();
		tally.sum += (uintptr_t)message;
	}
	channel.stop = true;
	pthread_join(producer, NULL);
	return tally;
}

static tandem_channel *start_kernel(struct sample *sample, const char *name, uint64_t *sum)
{
	tandem_channel *channel = sample_channel(sample, &(tandem_channel_config){ sizeof(uint64_t), CAPACITY, 1, 1 });
	clReleaseKernel(sample->kernel);
	sample->kernel = clCreateKernel(sample->program, name, NULL);
	CHECK(clSetKernelArgSVMPointer(sample->kernel, 0, channel));
	if (sum)
		CHECK(clSetKernelArgSVMPointer(sample->kernel, 1, sum));
	clReleaseEvent(sample_launch(sample, 1, 1));
	keep_other_threads_away();
	return channel;
}

static void stop_kernel(struct sample *sample, tandem_channel *channel)
{
	tandem_channel_close(channel);
	CHECK(clFinish(sample->queue));
	tandem_channel_destroy(channel);
}

static struct tally host_to_kernel(struct sample *sample)
{
	uint64_t *sum = sample_shared_memory(sample, sizeof(*sum));
	tandem_channel *channel = start_kernel(sample, "consume", sum);
	tandem_port out = tandem_sender(channel);
	uint64_t message = 0;
	for (uint64_t deadline_ns = deadline_after_ns(TURN_NS); in_time(message, deadline_ns); message++)
		tandem_send(&out, &message, sizeof(message), 1, TANDEM_FOREVER);
	stop_kernel(sample, channel);
	struct tally tally = { message, *sum };
	clSVMFree(sample->context, sum);
	return tally;
}

static struct tally kernel_to_host(struct sample *sample)
{
	tandem_channel *channel = start_kernel(sample, "produce", NULL);
	tandem_port in = tandem_receiver(channel);
	struct tally tally = { 0 };
	for (uint64_t deadline_ns = deadline_after_ns(TURN_NS); in_time(tally.count, deadline_ns); tally.count++) {
		uint64_t message = 0;
		tandem_receive(&in, &message, sizeof(message), 1, TANDEM_FOREVER);
		tally.sum += message;
	}
	stop_kernel(sample, channel);
	return tally;
}

static struct contender {
	const char *name;
	struct tally (*run)(struct sample *sample);
	double rates[ROUNDS], ratios[ROUNDS];
} contenders[] = {
	{ .name = "ck_ring, thread to thread", .run = through_ck_ring },
	{ .name = "channel, host to kernel", .run = host_to_kernel },
	{ .name = "channel, kernel to host", .run = kernel_to_host },
};

static void measure(struct contender *contender, struct sample *sample, int round)
{
	uint64_t start_ns = clock_now_ns();
	struct tally tally = contender->run(sample);
	if (tally.sum != tally.count * (tally.count - 1) / 2)
		sample_fail("%s: the wrong messages arrived", contender->name);
	contender->rates[round] = (double)(tally.count * NS_PER_S) / (double)(clock_now_ns() - start_ns);
	contender->ratios[round] = contender->rates[round] / contenders[0].rates[round];
}

int main(void)
{
	struct sample sample = sample_open(sample_find_device(SAMPLE_DEVICE_CPU), NULL, benchmark_cl, "produce");
	divide_cores();
	for (int round = 0; round < ROUNDS; round++) {
		for (size_t i = 0; i < ARRAY_SIZE(contenders); i++)
			measure(&contenders[i], &sample, round);
	}
	printf("%-26s %14s  %s\n", "", "M messages/s", "over ck_ring: median (lowest to highest)");
	for (struct contender *each = contenders; each < contenders + ARRAY_SIZE(contenders); each++) {
		sort_doubles(each->rates, ROUNDS);
		sort_doubles(each->ratios, ROUNDS);
		printf("%-26s %14.1f  %.2f (%.2f to %.2f)\n", each->name, percentile(each->rates, ROUNDS, 50) / 1e6,
		       percentile(each->ratios, ROUNDS, 50), each->ratios[0], each->ratios[ROUNDS - 1]);
	}
	sample_close(&sample);
	return EXIT_SUCCESS;
}
