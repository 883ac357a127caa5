/* The HSA interface, below OpenCL: barrier packets need no kernel, and show how queues and signals behave. */
#include "tools/rig/rig_hsa.h"
#include "tools/stress/scenarios/list.h"

#define MAX_THREADS 6
#define MAX_PACKETS 600
#define CHURN_THREADS 3
#define MAX_SIGNALS 400
#define PACKETS_PER_TURN 16
#define MAX_BYTES_LOG2 22

struct worker {
	const struct rig_agent *device;
	struct random random;
	hsa_queue_t *queue;
	uint32_t packets;
	pthread_t thread;
};

static void run_workers(struct rig *rig, struct worker model, uint32_t count, void *(*work)(void *))
{
	struct worker workers[MAX_THREADS];
	for (uint32_t i = 0; i < count; i++) {
		workers[i] = model;
		workers[i].random.state = random_next(&rig->random);
		workers[i].thread = rig_start_thread(rig, work, &workers[i]);
	}
	for (uint32_t i = 0; i < count; i++)
		pthread_join(workers[i].thread, NULL);
}

static void *produce(void *argument)
{
	struct worker *worker = argument;
	struct rig *rig = worker->device->rig;
	const hsa_signal_t none = { 0 };
	hsa_signal_t left = agent_new_signal(worker->device, worker->packets),
	             gate = agent_new_signal(worker->device, 1);
	uint32_t gated = random_below(&worker->random, worker->packets);
	for (uint32_t i = 0; i < worker->packets; i++) {
		rig_submit_barrier(rig, worker->queue, i == gated ? gate : none, left);
		if (i != gated)
			continue;
		dawdle(&worker->random, NS_PER_MS);
		if (hsa_signal_load_scacquire(left) < worker->packets - gated)
			rig_fail(rig, "a barrier packet waits for its signal", "it completed before");
		hsa_signal_store_screlease(gate, 0);
	}
	agent_await_zero(worker->device, left);
	CHECK_HSA(rig, hsa_signal_destroy(left));
	CHECK_HSA(rig, hsa_signal_destroy(gate));
	return NULL;
}

void stress_hsa_producers(struct rig *rig)
{
	struct rig_agent device = rig_open_agent(rig);
	struct worker model = { .device = &device, .queue = agent_new_queue(&device, device.smallest_queue) };
	while (rig_next_round(rig)) {
		uint32_t threads = rig_pick(rig, 2, MAX_THREADS);
		model.packets = rig_pick(rig, 1, MAX_PACKETS);
		rig_describe(rig, "%u threads write %u packets each into a queue of %u", threads, model.packets,
		             model.queue->size);
		run_workers(rig, model, threads, produce);
	}
}

/* A chain of signals that runs to and fro between two new queues, while a new allocation must keep its content. */
static void *churn(void *argument)
{
	struct worker *worker = argument;
	const struct rig_agent *device = worker->device;
	struct rig *rig = device->rig;
	size_t bytes = 1 + random_below(&worker->random, (size_t)2 << random_below(&worker->random, MAX_BYTES_LOG2));
	uint8_t *memory, pattern = random_next(&worker->random);
	CHECK_HSA(rig, hsa_memory_allocate(device->fine_grained, bytes, (void **)&memory));
	memset(memory, pattern, bytes);

	hsa_queue_t *queues[2];
	for (size_t i = 0; i < ARRAY_SIZE(queues); i++)
		queues[i] = agent_new_queue(device, device->smallest_queue << random_below(&worker->random, 4));
	hsa_signal_t signals[MAX_SIGNALS] = { 0 };
	uint32_t count = 2 + random_below(&worker->random, MAX_SIGNALS - 1);
	for (uint32_t i = 0; i < count; i++)
		signals[i] = agent_new_signal(device, i != 0);
	for (uint32_t i = 1; i < count; i++)
		rig_submit_barrier(rig, queues[i / PACKETS_PER_TURN % 2], signals[i - 1], signals[i]);
	agent_await_zero(device, signals[count - 1]);

	for (size_t i = 0; i < ARRAY_SIZE(queues); i++)
		CHECK_HSA(rig, hsa_queue_destroy(queues[i]));
	for (uint32_t i = 0; i < count; i++) {
		rig_expect(rig, hsa_signal_load_scacquire(signals[i]), 0, "signal %u of a chain that has ended", i);
		CHECK_HSA(rig, hsa_signal_destroy(signals[i]));
	}
	if (memory[0] != pattern || memcmp(memory, memory + 1, bytes - 1) != 0)
		rig_fail(rig, "an allocation keeps its content", "one of %zu bytes was overwritten", bytes);
	CHECK_HSA(rig, hsa_memory_free(memory));
	return NULL;
}

void stress_hsa_churn(struct rig *rig)
{
	const uint32_t rounds_per_restart = 16;
	struct rig_agent device = rig_open_agent(rig);
	while (rig_next_round(rig)) {
		if (rig_pick(rig, 1, rounds_per_restart) == 1) {
			rig_describe(rig, "shutting the runtime down");
			CHECK_HSA(rig, hsa_shut_down());
			device = rig_open_agent(rig);
		}
		rig_describe(rig, "%d threads make, use and destroy queues, signals and memory", CHURN_THREADS);
		run_workers(rig, (struct worker){ .device = &device }, CHURN_THREADS, churn);
	}
}
