/* Runs the tests of litmus.h with the host in one role and a kernel in the other, and looks for forbidden outcomes. */
#include "kernels/stress/litmus.h"
#include "tools/rig/rig_opencl.h"
#include "tools/stress/scenarios/list.h"

#define MAX_STRIDE 33
#define MAX_PRESSING_GROUPS 3
#define MAX_PRESSURE 8
#define WORDS_PER_BURST 4096

struct field {
	atomic_uint xs[LITMUS_INSTANCES * MAX_STRIDE], ys[LITMUS_INSTANCES * MAX_STRIDE];
	uint32_t results[2][LITMUS_INSTANCES]; /* of each role */
	atomic_uint arrived;
};

struct bench {
	enum litmus test;
	cl_kernel kernel;
	struct field *field;
	uint32_t *device_pressure, *host_pressure, *thread_pressure;
	atomic_bool pressing;
};

/* Returns the rule that an outcome breaks, or NULL. */
static const char *broken_rule(enum litmus test, uint32_t first, uint32_t second)
{
	switch (test) {
	case LITMUS_MESSAGE_PASSING:
		return second == 0 || second == 3 ? NULL : "role 1 reads 0 (no flag) or 3 (the flag and its data)";
	case LITMUS_STORE_BUFFERING:
		return first == 1 || second == 1 ? NULL : "at least one role reads 1, the other's store";
	case LITMUS_LOAD_BUFFERING:
		return first == 0 || second == 0 ? NULL : "at least one role reads 0, from before the other's store";
	default:
		return second / 10 <= second % 10 && second % 10 <= 2 ? NULL
		                                                      : "the two digits that role 1 reads do not fall";
	}
}

static void *keep_pressing(void *argument)
{
	struct bench *bench = argument;
	for (uint32_t burst = 0; bench->pressing; burst++) {
		press(bench->thread_pressure, burst, WORDS_PER_BURST);
		sleep_ns(1); /* there may be no core to spare */
	}
	return NULL;
}

static void play_host_role(struct rig *rig, struct bench *bench, uint32_t role, uint32_t stride)
{
	struct field *field = bench->field;
	uint32_t pressure = rig_pick_or_zero(rig, MAX_PRESSURE);
	for (uint32_t i = 0; i < LITMUS_INSTANCES; i++) {
		if (i % LITMUS_INSTANCES_PER_MEETING == 0) {
			rig_await(rig, &field->arrived, i + 1, "the kernel's count of instances");
			STORE(rig->go, i + 1, relaxed);
			dawdle(&rig->random, 4 * NS_PER_US); /* shifts the sides against each other */
		}
		press(bench->host_pressure, i, pressure);
		field->results[role][i] = play_role(bench->test, role, &field->xs[i * stride], &field->ys[i * stride]);
	}
}

static void run_round(struct rig *rig, struct bench *bench)
{
	struct field *field = bench->field;
	uint32_t device_role = rig_pick(rig, 0, 1), stride = PICK_FROM(rig, ((uint32_t[]){ 1, 2, 16, MAX_STRIDE }));
	uint32_t pressure = rig_pick_or_zero(rig, MAX_PRESSURE);
	uint32_t groups = 1 + rig_pick(rig, 0, MAX_PRESSING_GROUPS);
	bench->pressing = rig_pick(rig, 0, 3) == 0;
	rig_describe(rig, "the kernel has role %u and the host role %u; instances are %u words apart", device_role,
	             !device_role, stride);

	memset(field, 0, sizeof(*field));
	pthread_t presser = rig_start_thread(rig, keep_pressing, bench);
	cl_uint4 settings = { { bench->test, device_role, stride, pressure } };
	rig_launch(rig, bench->kernel,
	           (struct launch){ .groups = groups,
	                            .arguments = { SHARED(rig->go), SHARED(&field->arrived), SHARED(field->xs),
	                                           SHARED(field->ys), SHARED(field->results[device_role]),
	                                           SHARED(bench->device_pressure), BY_VALUE(settings) } });
	play_host_role(rig, bench, !device_role, stride);
	bench->pressing = false;
	pthread_join(presser, NULL);
	CHECK(rig, clFinish(rig->queue));

	for (uint32_t i = 0; i < LITMUS_INSTANCES; i++) {
		const char *rule = broken_rule(bench->test, field->results[0][i], field->results[1][i]);
		if (rule)
			rig_fail(rig, rule, "in instance %u, role 0 read %u and role 1 read %u", i,
			         field->results[0][i], field->results[1][i]);
	}
}

static void run_litmus(struct rig *rig, enum litmus test)
{
	rig_open(rig, "stress/litmus.cl");
	struct bench bench = {
		.test = test,
		.kernel = rig_new_kernel(rig, rig->program, "litmus"),
		.field = rig_new_shared(rig, sizeof(struct field)),
		.device_pressure = rig_new_shared(rig, PRESSURE_WORDS * sizeof(uint32_t)),
		.host_pressure = rig_new_shared(rig, PRESSURE_WORDS * sizeof(uint32_t)),
		.thread_pressure = rig_new_shared(rig, PRESSURE_WORDS * sizeof(uint32_t)),
	};
	while (rig_next_round(rig))
		run_round(rig, &bench);
}

void stress_message_passing(struct rig *rig)
{
	run_litmus(rig, LITMUS_MESSAGE_PASSING);
}

void stress_store_buffering(struct rig *rig)
{
	run_litmus(rig, LITMUS_STORE_BUFFERING);
}

void stress_load_buffering(struct rig *rig)
{
	run_litmus(rig, LITMUS_LOAD_BUFFERING);
}

void stress_coherence(struct rig *rig)
{
	run_litmus(rig, LITMUS_COHERENCE);
}
