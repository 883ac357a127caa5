/* Messages per second through a one-to-one channel, between the host and a kernel on the CPU device, beside
 * Concurrency Kit's ck_ring between two threads. The contenders take turns. Rates are those of short stretches, so
 * that the median holds on a busy machine, where the ends often wait for a core. */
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
#define STRETCH_MESSAGES (8 * CAPACITY)
#define MAX_STRETCHES (1 << 18)
#define TURN_NS (50 * NS_PER_MS)
#define ROUNDS 30

/* The messages are 0, 1, 2 and so on. */
struct tally {
	uint64_t count, sum;
};

struct stopwatch {
	uint64_t deadline_ns, last_ns;
	size_t count;
	double rates[MAX_STRETCHES]; /* in millions of messages per second */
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

static bool in_time(struct stopwatch *watch, uint64_t messages)
{
	if (messages % STRETCH_MESSAGES)
		return true;
	uint64_t now_ns = clock_now_ns();
	if (!messages)
		watch->deadline_ns = now_ns + TURN_NS;
	else if (watch->count < MAX_STRETCHES)
		watch->rates[watch->count++] = STRETCH_MESSAGES / seconds_from_ns(now_ns - watch->last_ns) / 1e6;
	watch->last_ns = now_ns;
	return now_ns < watch->deadline_ns;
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

static struct tally through_ck_ring(struct sample *sample, struct stopwatch *watch)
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
	for (; in_time(watch, tally.count); tally.count++) {
		void *message;
		while (!ck_ring_dequeue_spsc(&channel.ring, channel.slots, &message))
			cpu_relax();
		tally.sum += (uintptr_t)message;
	}
	channel.stop = true;
	pthread_join(producer, NULL);
	return tally;
}

static void start_kernel(struct sample_run *run, struct sample *sample, const char *name, uint64_t *sum)
{
	tandem_channel *channel = sample_channel(sample, &(tandem_channel_config){ sizeof(uint64_t), CAPACITY, 1, 1 });
	clReleaseKernel(sample->kernel);
	sample->kernel = clCreateKernel(sample->program, name, NULL);
	*run = (struct sample_run){ .channels = { channel } };
	if (sum)
		CHECK(clSetKernelArgSVMPointer(sample->kernel, 1, sum));
	sample_launch(run, sample, 1, 1);
	keep_other_threads_away();
}

static void stop_kernel(struct sample_run *run)
{
	tandem_channel_close(run->channels[0]);
	sample_finish(run);
	tandem_channel_destroy(run->channels[0]);
}

static struct tally host_to_kernel(struct sample *sample, struct stopwatch *watch)
{
	uint64_t *sum = sample_shared_memory(sample, sizeof(*sum));
	struct sample_run run;
	start_kernel(&run, sample, "consume", sum);
	tandem_port out = tandem_sender(run.channels[0]);
	uint64_t message = 0;
	for (; in_time(watch, message); message++)
		tandem_send(&out, &message, sizeof(message), 1, TANDEM_FOREVER);
	stop_kernel(&run);
	struct tally tally = { message, *sum };
	clSVMFree(sample->context, sum);
	return tally;
}

static struct tally kernel_to_host(struct sample *sample, struct stopwatch *watch)
{
	struct sample_run run;
	start_kernel(&run, sample, "produce", NULL);
	tandem_port in = tandem_receiver(run.channels[0]);
	struct tally tally = { 0 };
	for (; in_time(watch, tally.count); tally.count++) {
		uint64_t message = 0;
		tandem_receive(&in, &message, sizeof(message), 1, TANDEM_FOREVER);
		tally.sum += message;
	}
	stop_kernel(&run);
	return tally;
}

static const struct contender {
	const char *name;
	struct tally (*run)(struct sample *sample, struct stopwatch *watch);
} contenders[] = {
	{ "ck_ring, thread to thread", through_ck_ring },
	{ "channel, host to kernel", host_to_kernel },
	{ "channel, kernel to host", kernel_to_host },
};

static double rate_at(const struct stopwatch *watch, double percent)
{
	return percentile(watch->rates, watch->count, percent);
}

int main(void)
{
	static struct stopwatch watches[ARRAY_SIZE(contenders)];
	struct sample sample = sample_open(sample_find_device(SAMPLE_DEVICE_CPU), NULL, benchmark_cl, "produce");
	divide_cores();
	for (size_t turn = 0; turn < ROUNDS * ARRAY_SIZE(contenders); turn++) {
		size_t i = turn % ARRAY_SIZE(contenders);
		struct tally tally = contenders[i].run(&sample, &watches[i]);
		if (tally.sum != tally.count * (tally.count - 1) / 2)
			sample_fail("%s: the wrong messages arrived", contenders[i].name);
	}

	printf("%-26s %8s %8s %8s %10s %13s\n", "M messages/s", "p10", "median", "p90", "stretches", "over ck_ring");
	for (size_t i = 0; i < ARRAY_SIZE(contenders); i++) {
		struct stopwatch *watch = &watches[i];
		sort_doubles(watch->rates, watch->count);
		printf("%-26s %8.1f %8.1f %8.1f %10zu %13.2f\n", contenders[i].name, rate_at(watch, 10),
		       rate_at(watch, 50), rate_at(watch, 90), watch->count,
		       rate_at(watch, 50) / rate_at(&watches[0], 50));
	}
	sample_close(&sample);
	return EXIT_SUCCESS;
}
