/* A flag's round trip to a running kernel, and to a plain thread that does the same: the floor for any driver. */
#include <sched.h>
#include <stdalign.h>

#include "flag.cl.h"
#include "tools/bench/rows.h"
#include "tools/bench/session.h"
#include "util/clock.h"
#include "util/thread.h"

#define STOP (-1)
#define TRIPS_PER_SAMPLE 32 /* so that reading the clock does not count */
#define ROUND_NS (30 * NS_PER_MS)
#define ANSWER_TIMEOUT_NS (30 * NS_PER_S)
#define SPINS_BEFORE_YIELD 65536

static void round_trip(struct trial *trial, atomic_int *flag, int question, uint64_t deadline_ns)
{
	/* Release and acquire pair with the answerer's, as they would if the flag guarded data. */
	atomic_store_explicit(flag, question, memory_order_release);
	for (unsigned spins = 1; atomic_load_explicit(flag, memory_order_acquire) != question + 1; spins++) {
		if (spins % SPINS_BEFORE_YIELD)
			continue;
		if (clock_now_ns() > deadline_ns) {
			atomic_store(flag, STOP);
			trial_fail(trial, "%d was not answered", question);
		}
		sched_yield();
	}
}

static void ask(struct trial *trial, atomic_int *flag)
{
	int question = 1;
	round_trip(trial, flag, question, deadline_after_ns(ANSWER_TIMEOUT_NS)); /* includes the answerer's start */
	uint64_t end = deadline_after_ns(ROUND_NS), now;
	do {
		uint64_t start = clock_now_ns();
		for (int trip = 0; trip < TRIPS_PER_SAMPLE; trip++)
			round_trip(trial, flag, question += 2, start + ANSWER_TIMEOUT_NS);
		now = clock_now_ns();
		trial_record(trial, (double)(now - start) / TRIPS_PER_SAMPLE);
	} while (now < end);
	atomic_store(flag, STOP);
}

void measure_flag_with_kernel(struct trial *trial)
{
	struct session session = session_open(trial, flag_cl, "answer", "-cl-std=CL3.0");
	atomic_int *flag =
	        clSVMAlloc(session.context, CL_MEM_READ_WRITE | CL_MEM_SVM_FINE_GRAIN_BUFFER | CL_MEM_SVM_ATOMICS,
	                   CACHE_LINE_BYTES, CACHE_LINE_BYTES);
	if (!flag)
		trial_fail(trial, "it has no fine-grained SVM with atomics");
	CHECK(&session, clSetKernelArgSVMPointer(session.kernel, 0, flag));
	while (trial_next_round(trial)) {
		size_t one = 1;
		atomic_store(flag, 0);
		CHECK(&session,
		      clEnqueueNDRangeKernel(session.queue, session.kernel, 1, NULL, &one, &one, 0, NULL, NULL));
		CHECK(&session, clFlush(session.queue));
		ask(trial, flag);
		CHECK(&session, clFinish(session.queue));
	}
}

static void *answer(void *argument)
{
	atomic_int *flag = argument;
	/* Acquire and release pair with those in round_trip(). */
	for (int seen; (seen = atomic_load_explicit(flag, memory_order_acquire)) >= 0;)
		if (seen & 1)
			atomic_store_explicit(flag, seen + 1, memory_order_release);
	return NULL;
}

void measure_flag_with_thread(struct trial *trial)
{
	static struct {
		alignas(CACHE_LINE_BYTES) atomic_int flag;
	} line;
	while (trial_next_round(trial)) {
		pthread_t thread;
		atomic_store(&line.flag, 0);
		if (thread_start(&thread, "answer", 0, answer, &line.flag))
			trial_fail(trial, "cannot start a thread");
		ask(trial, &line.flag);
		pthread_join(thread, NULL);
	}
}
