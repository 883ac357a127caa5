/* Threads enqueue kernels that append to a log, all on one in-order queue. */
#include "tools/rig/rig_opencl.h"
#include "tools/stress/scenarios/list.h"

#define MAX_PRODUCERS 8
#define MAX_LAUNCHES 300
#define LOG_WORDS (1 + MAX_PRODUCERS * MAX_LAUNCHES)
#define LAUNCHES_PER_WAIT 128

struct producer {
	struct rig *rig;
	cl_kernel kernel;
	cl_mem log;
	uint32_t first_entry, launches;
	struct random random;
	pthread_t thread;
};

static void *produce(void *argument)
{
	struct producer *producer = argument;
	struct rig *rig = producer->rig;
	for (uint32_t i = 0; i < producer->launches; i++) {
		uint32_t entry = producer->first_entry + i;
		uint64_t choice = random_below(&producer->random, LAUNCHES_PER_WAIT);
		cl_event event = NULL;
		rig_launch(rig, producer->kernel,
		           (struct launch){ .event = choice == 0 ? &event : NULL,
		                            .arguments = { BY_VALUE(producer->log), BY_VALUE(entry) } });
		if (event) {
			CHECK(rig, clWaitForEvents(1, &event));
			CHECK(rig, clReleaseEvent(event));
		} else if (choice == 1) {
			CHECK(rig, clFinish(rig->queue));
		}
	}
	return NULL;
}

static void check_log(struct rig *rig, const uint32_t *log, uint32_t producers, uint32_t launches)
{
	rig_expect(rig, log[0], producers * launches, "the number of kernels that ran, one at a time,");
	uint32_t counts[MAX_PRODUCERS] = { 0 };
	for (uint32_t i = 1; i <= log[0]; i++) {
		uint32_t producer = log[i] / MAX_LAUNCHES % MAX_PRODUCERS;
		rig_expect(rig, log[i] - producer * MAX_LAUNCHES, counts[producer]++, "the next launch of thread %u",
		           producer);
	}
}

void stress_producers(struct rig *rig)
{
	rig_open(rig, "stress/commands.cl");
	uint32_t log[LOG_WORDS];
	cl_mem buffer = rig_new_buffer(rig, CL_MEM_READ_WRITE, sizeof(log), NULL);
	struct producer producers[MAX_PRODUCERS];
	for (uint32_t i = 0; i < MAX_PRODUCERS; i++)
		producers[i] = (struct producer){ rig, rig_new_kernel(rig, rig->program, "append"), buffer,
			                          .first_entry = i * MAX_LAUNCHES };

	while (rig_next_round(rig)) {
		uint32_t count = rig_pick(rig, 2, MAX_PRODUCERS), launches = rig_pick(rig, 1, MAX_LAUNCHES);
		rig_describe(rig, "%u threads launch %u kernels each", count, launches);
		memset(log, 0, sizeof(log));
		CHECK(rig, clEnqueueWriteBuffer(rig->queue, buffer, CL_TRUE, 0, sizeof(log), log, 0, NULL, NULL));
		for (struct producer *producer = producers; producer < producers + count; producer++) {
			producer->launches = launches;
			producer->random.state = random_next(&rig->random);
			producer->thread = rig_start_thread(rig, produce, producer);
		}
		for (uint32_t i = 0; i < count; i++)
			pthread_join(producers[i].thread, NULL);
		CHECK(rig, clEnqueueReadBuffer(rig->queue, buffer, CL_TRUE, 0, sizeof(log), log, 0, NULL, NULL));
		check_log(rig, log, count, launches);
	}
}
