/* Threads that wait must sleep, and must be woken, at whatever point between spinning and sleeping the news comes. */
#include <stdio.h>

#include "kernels/stress/scramble.h"
#include "tools/rig/rig_opencl.h"
#include "tools/stress/scenarios/list.h"

#define MAX_SLEEPERS 4
#define MAX_STEPS_LOG2 14
#define MAX_TURNS 32
#define IDLE_SETTLING_NS (50 * NS_PER_MS)
#define IDLE_WINDOW_NS (200 * NS_PER_MS)
#define IDLE_WINDOWS 3
#define IDLE_LIMIT_PERCENT 3.0

/* A kernel that is held by a user event, and threads that wait for it. */
struct vigil {
	struct rig *rig;
	cl_kernel kernel;
	cl_mem result, zero;
	cl_event gate, done;
	uint32_t expected, sleeper_count;
	atomic_uint started, woken;
	pthread_t sleepers[MAX_SLEEPERS];
};

static void *sleep_on_kernel(void *argument)
{
	struct vigil *vigil = argument;
	if (vigil->started++ % 2)
		CHECK(vigil->rig, clFinish(vigil->rig->queue));
	else
		CHECK(vigil->rig, clWaitForEvents(1, &vigil->done));
	rig_expect(vigil->rig, rig_event_status(vigil->rig, vigil->done), CL_COMPLETE,
	           "after the wait, the kernel's status");
	vigil->woken++;
	return NULL;
}

static void open_vigil(struct rig *rig, struct vigil *vigil)
{
	rig_open(rig, "stress/commands.cl");
	*vigil = (struct vigil){
		.rig = rig,
		.kernel = rig_new_kernel(rig, rig->program, "combine"),
		.result = rig_new_buffer(rig, CL_MEM_READ_WRITE, sizeof(uint32_t), NULL),
		.zero = rig_new_buffer(rig, CL_MEM_COPY_HOST_PTR, sizeof(uint32_t), &(uint32_t){ 0 }),
	};
}

static void begin_vigil(struct rig *rig, struct vigil *vigil, uint32_t sleeper_count)
{
	uint32_t salt = rig_pick(rig, 0, UINT32_MAX), steps = 1u << rig_pick(rig, 0, MAX_STEPS_LOG2);
	rig_describe(rig, "%u threads wait for a kernel of %u steps", sleeper_count, steps);
	vigil->expected = scramble_often(salt, steps);
	vigil->gate = rig_new_user_event(rig);
	rig_launch(rig, vigil->kernel,
	           (struct launch){ .after = &vigil->gate,
	                            .after_count = 1,
	                            .event = &vigil->done,
	                            .arguments = { BY_VALUE(vigil->result), BY_VALUE(vigil->zero),
	                                           BY_VALUE(vigil->zero), BY_VALUE(salt), BY_VALUE(steps) } });
	vigil->sleeper_count = sleeper_count;
	vigil->started = vigil->woken = 0;
	for (uint32_t i = 0; i < sleeper_count; i++)
		vigil->sleepers[i] = rig_start_thread(rig, sleep_on_kernel, vigil);
}

static void end_vigil(struct rig *rig, struct vigil *vigil)
{
	CHECK(rig, clSetUserEventStatus(vigil->gate, CL_COMPLETE));
	rig_await(rig, &vigil->woken, vigil->sleeper_count, "the number of threads that have woken");
	for (uint32_t i = 0; i < vigil->sleeper_count; i++)
		pthread_join(vigil->sleepers[i], NULL);
	rig_expect(rig, rig_read_word(rig, rig->queue, vigil->result), vigil->expected, "the kernel's result");
	CHECK(rig, clReleaseEvent(vigil->gate));
	CHECK(rig, clReleaseEvent(vigil->done));
}

void stress_event_wakes(struct rig *rig)
{
	struct vigil vigil;
	open_vigil(rig, &vigil);
	while (rig_next_round(rig)) {
		begin_vigil(rig, &vigil, rig_pick(rig, 1, MAX_SLEEPERS));
		dawdle(&rig->random, 2 * NS_PER_MS);
		end_vigil(rig, &vigil);
	}
}

static double measure_percent_of_core(void)
{
	uint64_t start_ns = clock_now_ns(), used_ns = clock_read_ns(CLOCK_PROCESS_CPUTIME_ID);
	sleep_ns(IDLE_WINDOW_NS);
	return 100.0 * (double)(clock_read_ns(CLOCK_PROCESS_CPUTIME_ID) - used_ns) /
	       (double)(clock_now_ns() - start_ns);
}

void stress_idle(struct rig *rig)
{
	struct vigil vigil;
	open_vigil(rig, &vigil);
	while (rig_next_round(rig)) {
		/* A driver that has not yet worked may not yet have started its threads. */
		begin_vigil(rig, &vigil, 1);
		end_vigil(rig, &vigil);

		begin_vigil(rig, &vigil, MAX_SLEEPERS);
		sleep_ns(IDLE_SETTLING_NS);
		double percent = measure_percent_of_core();
		for (int window = 1; window < IDLE_WINDOWS && percent > IDLE_LIMIT_PERCENT; window++)
			percent = measure_percent_of_core();
		end_vigil(rig, &vigil);
		if (percent > IDLE_LIMIT_PERCENT) {
			char expected[MESSAGE_BYTES];
			snprintf(expected, sizeof(expected), "the process uses at most %.0f%% of a core",
			         IDLE_LIMIT_PERCENT);
			rig_fail(rig, expected, "it uses %.1f%%", percent);
		}
	}
}

static void wait_for_wake(struct rig *rig, clWaitSignalTANDEM_fn wait, cl_signal_tandem signal, cl_long before)
{
	cl_long value;
	uint64_t deadline_ns = deadline_after_ns(rig->patience_ns);
	rig_check(rig, wait(signal, before, rig->patience_ns, &value), "clWaitSignalTANDEM");
	rig_expect(rig, value, before + 1, "the signal");
	if (clock_now_ns() >= deadline_ns)
		rig_fail(rig, "tandem_signal_add wakes the thread that sleeps on the signal",
		         "it slept until its timeout");
}

void stress_signal_wakes(struct rig *rig)
{
	rig_open(rig, "stress/signals.cl");
	cl_kernel kernel = rig_new_kernel(rig, rig->program, "wake_host");
	struct {
		uint32_t steps, result;
	} *work = rig_new_shared(rig, sizeof(*work));
	cl_platform_id platform;
	CHECK(rig, clGetDeviceInfo(rig->device, CL_DEVICE_PLATFORM, sizeof(platform), &platform, NULL));
	clCreateSignalTANDEM_fn create = clGetExtensionFunctionAddressForPlatform(platform, "clCreateSignalTANDEM");
	clWaitSignalTANDEM_fn wait = clGetExtensionFunctionAddressForPlatform(platform, "clWaitSignalTANDEM");
	clReleaseSignalTANDEM_fn release = clGetExtensionFunctionAddressForPlatform(platform, "clReleaseSignalTANDEM");

	while (rig_next_round(rig)) {
		uint32_t turns = rig_pick(rig, 1, MAX_TURNS);
		rig_describe(rig, "a kernel adds to a signal %u times", turns);
		cl_ulong handle;
		cl_int error;
		cl_signal_tandem signal = create(rig->context, 0, &handle, &error);
		rig_check(rig, error, "clCreateSignalTANDEM");
		rig_launch(rig, kernel,
		           (struct launch){
		                   .arguments = { SHARED(rig->go), SHARED(work), BY_VALUE(handle), BY_VALUE(turns) } });
		for (uint32_t turn = 1; turn <= turns; turn++) {
			work->steps = rig_pick(rig, 0, 2u << rig_pick(rig, 0, MAX_STEPS_LOG2));
			*rig->go = turn;
			wait_for_wake(rig, wait, signal, turn - 1);
			rig_expect(rig, work->result, scramble_often(turn, work->steps),
			           "what the kernel wrote before the signal");
		}
		CHECK(rig, clFinish(rig->queue));
		rig_check(rig, release(signal), "clReleaseSignalTANDEM");
	}
}
