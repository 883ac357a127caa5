/* The cost of launching a kernel that only counts its launches. The count proves that each one ran, in order. */
#include <stdlib.h>

#include "tools/bench/rows.h"
#include "tools/bench/session.h"
#include "util/clock.h"

#define FINISHES_PER_ROUND 2000
#define STREAM_LENGTH 5000
#define CHAIN_LENGTH 1000
#define BATCHES_PER_ROUND 8

struct counter {
	struct session session;
	cl_mem buffer;
	cl_uint launches;
};

static struct counter open_counter(struct trial *trial)
{
	static const char source[] = "kernel void count(global uint *launches) { *launches += 1; }";
	struct counter counter = { .session = session_open(trial, source, "count", NULL) };
	counter.buffer = session_new_buffer(&counter.session, sizeof(cl_uint), NULL);
	CHECK(&counter.session, clSetKernelArg(counter.session.kernel, 0, sizeof(cl_mem), &counter.buffer));
	return counter;
}

static void launch(struct counter *counter, cl_command_queue queue, const cl_event *after, cl_event *event)
{
	size_t one = 1;
	CHECK(&counter->session,
	      clEnqueueNDRangeKernel(queue, counter->session.kernel, 1, NULL, &one, &one, after ? 1 : 0, after, event));
	counter->launches++;
}

static void check_count(const struct counter *counter)
{
	const struct session *session = &counter->session;
	cl_uint seen;
	CHECK(session,
	      clEnqueueReadBuffer(session->queue, counter->buffer, CL_TRUE, 0, sizeof(seen), &seen, 0, NULL, NULL));
	if (seen != counter->launches)
		trial_fail(session->trial, "%u launches were counted, not %u", seen, counter->launches);
}

static void measure_streams(struct trial *trial, size_t length, int streams_per_round)
{
	struct counter counter = open_counter(trial);
	while (trial_next_round(trial)) {
		for (int stream = 0; stream < streams_per_round; stream++) {
			uint64_t start = clock_now_ns();
			for (size_t i = 0; i < length; i++)
				launch(&counter, counter.session.queue, NULL, NULL);
			CHECK(&counter.session, clFinish(counter.session.queue));
			trial_record(trial, (double)(clock_now_ns() - start) / (double)length);
		}
		check_count(&counter);
	}
}

void measure_launch_and_finish(struct trial *trial)
{
	measure_streams(trial, 1, FINISHES_PER_ROUND);
}

void measure_launch_stream(struct trial *trial)
{
	measure_streams(trial, STREAM_LENGTH, BATCHES_PER_ROUND);
}

void measure_many_commands(struct trial *trial)
{
	measure_streams(trial, *(const size_t *)trial->parameter, 1);
}

/* Launches on two queues in turn, each launch waiting for the one before. */
static void run_chain(struct counter *counter, const cl_command_queue queues[2])
{
	const struct session *session = &counter->session;
	cl_event previous;
	launch(counter, queues[0], NULL, &previous);
	for (int i = 1; i < CHAIN_LENGTH; i++) {
		CHECK(session, clFlush(queues[(i - 1) % 2]));
		cl_event next;
		launch(counter, queues[i % 2], &previous, &next);
		CHECK(session, clReleaseEvent(previous));
		previous = next;
	}
	CHECK(session, clWaitForEvents(1, &previous));
	CHECK(session, clReleaseEvent(previous));
}

void measure_queue_dependency(struct trial *trial)
{
	struct counter counter = open_counter(trial);
	cl_command_queue queues[2] = { counter.session.queue, session_new_queue(&counter.session) };
	while (trial_next_round(trial)) {
		for (int chain = 0; chain < BATCHES_PER_ROUND; chain++) {
			uint64_t start = clock_now_ns();
			run_chain(&counter, queues);
			trial_record(trial, (double)(clock_now_ns() - start) / CHAIN_LENGTH);
		}
		check_count(&counter);
	}
}

void measure_many_events(struct trial *trial)
{
	size_t count = *(const size_t *)trial->parameter;
	struct counter counter = open_counter(trial);
	cl_event *events = session_allocate(&counter.session, count * sizeof(cl_event));
	while (trial_next_round(trial)) {
		uint64_t start = clock_now_ns();
		for (size_t i = 0; i < count; i++)
			launch(&counter, counter.session.queue, NULL, &events[i]);
		CHECK(&counter.session, clWaitForEvents((cl_uint)count, events));
		for (size_t i = 0; i < count; i++)
			CHECK(&counter.session, clReleaseEvent(events[i]));
		trial_record(trial, (double)(clock_now_ns() - start) / (double)count);
		check_count(&counter);
	}
}
