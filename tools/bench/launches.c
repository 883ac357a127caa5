/* The cost of launching a kernel that only counts its launches. The count proves that each one ran, in order. */
#include <sched.h>
#include <stdlib.h>

#include "tools/bench/rows.h"
#include "tools/bench/session.h"
#include "util/clock.h"
#include "util/thread.h"

#define FINISHES_PER_ROUND 2000
#define STREAM_LENGTH 5000
#define CHAIN_LENGTH 1000
#define BATCHES_PER_ROUND 8
#define BUSY_SAMPLE_NS (25 * NS_PER_MS)
#define BUSY_SAMPLES_PER_ROUND 3

struct counter {
	struct session session;
	cl_mem buffer;
	cl_uint launches;
};

static struct counter open_counter_of(struct trial *trial, const char *source)
{
	struct counter counter = { .session = session_open(trial, source, "count", NULL) };
	counter.buffer = session_new_buffer(&counter.session, sizeof(cl_uint), NULL);
	CHECK(&counter.session, clSetKernelArg(counter.session.kernel, 0, sizeof(cl_mem), &counter.buffer));
	return counter;
}

static struct counter open_counter(struct trial *trial)
{
	return open_counter_of(trial, "kernel void count(global uint *launches) { *launches += 1; }");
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

static void measure_streams(struct counter counter, size_t length, int streams_per_round)
{
	struct trial *trial = counter.session.trial;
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
	measure_streams(open_counter(trial), 1, FINISHES_PER_ROUND);
}

/* Until the round ends. */
static void *keep_core_busy(void *is_over)
{
	while (!atomic_load((atomic_bool *)is_over))
		continue;
	return NULL;
}

/* Left to itself, Linux may put two such threads on one core for a whole round, and leave another free. */
static pthread_t occupy_core(struct trial *trial, int core, atomic_bool *is_over)
{
	cpu_set_t only;
	CPU_ZERO(&only);
	CPU_SET(core, &only);
	pthread_t thread;
	if (thread_start(&thread, "busy", 0, keep_core_busy, is_over) ||
	    pthread_setaffinity_np(thread, sizeof(only), &only))
		trial_fail(trial, "cannot start a thread on core %d", core);
	return thread;
}

/* A sample spans many time slices, so that it has its share of the waits for a core. */
static void finish_launches_for_a_while(struct counter *counter)
{
	uint64_t start = clock_now_ns();
	size_t count = 0;
	for (; clock_now_ns() < start + BUSY_SAMPLE_NS; count++) {
		launch(counter, counter->session.queue, NULL, NULL);
		CHECK(&counter->session, clFinish(counter->session.queue));
	}
	trial_record_each(counter->session.trial, start, count);
}

void measure_launch_with_busy_cores(struct trial *trial)
{
	struct counter counter = open_counter(trial);
	cpu_set_t cores;
	sched_getaffinity(0, sizeof(cores), &cores);
	pthread_t *threads = session_allocate(&counter.session, CPU_COUNT(&cores) * sizeof(*threads));
	while (trial_next_round(trial)) {
		atomic_bool is_over = false;
		for (int core = 0, i = 0; core < CPU_SETSIZE; core++)
			if (CPU_ISSET(core, &cores))
				threads[i++] = occupy_core(trial, core, &is_over);
		for (int sample = 0; sample < BUSY_SAMPLES_PER_ROUND; sample++)
			finish_launches_for_a_while(&counter);
		atomic_store(&is_over, true);
		for (int i = 0; i < CPU_COUNT(&cores); i++)
			pthread_join(threads[i], NULL);
		check_count(&counter);
	}
}

void measure_launch_stream(struct trial *trial)
{
	measure_streams(open_counter(trial), STREAM_LENGTH, BATCHES_PER_ROUND);
}

void measure_launches_out_of_order(struct trial *trial)
{
	static const cl_queue_properties properties[] = { CL_QUEUE_PROPERTIES, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE,
		                                          0 };
	struct counter counter =
	        open_counter_of(trial, "kernel void count(global uint *launches) { atomic_inc(launches); }");
	struct session *session = &counter.session;
	cl_int error;
	session->queue = clCreateCommandQueueWithProperties(session->context, session->device, properties, &error);
	session_check(session, error, "clCreateCommandQueueWithProperties");
	measure_streams(counter, STREAM_LENGTH, BATCHES_PER_ROUND);
}

void measure_many_commands(struct trial *trial)
{
	measure_streams(open_counter(trial), *(const size_t *)trial->parameter, 1);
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
