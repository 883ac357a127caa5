/* Threads make queues, programs, buffers and events, use them once, and release them while they are still in use. */
#include <stdio.h>

#include "kernels/stress/scramble.h"
#include "tools/rig/rig_opencl.h"
#include "tools/stress/scenarios/list.h"

#define THREADS 3
#define LIVES_PER_ROUND 4
#define SALTS 3 /* few, so that the driver's cache on disk stays small */
#define GROUP_SIZE 32
#define MAX_GROUPS 16
#define MAX_EXTRA_BYTES_LOG2 22
#define MAX_USER_EVENTS 64

struct churner {
	struct rig *rig;
	struct random random;
	uint32_t salt;
	cl_program program;
	pthread_t thread;
};

static cl_program through_binary(struct rig *rig, cl_program original)
{
	size_t size;
	CHECK(rig, clGetProgramInfo(original, CL_PROGRAM_BINARY_SIZES, sizeof(size), &size, NULL));
	const unsigned char *binary = rig_allocate(rig, size);
	CHECK(rig, clGetProgramInfo(original, CL_PROGRAM_BINARIES, sizeof(binary), &binary, NULL));
	CHECK(rig, clReleaseProgram(original));
	cl_int error;
	cl_program program = clCreateProgramWithBinary(rig->context, 1, &rig->device, &size, &binary, NULL, &error);
	rig_check(rig, error, "clCreateProgramWithBinary");
	free((void *)binary);
	CHECK(rig, clBuildProgram(program, 1, &rig->device, NULL, NULL, NULL));
	return program;
}

/* Each salt gives different code, which may well be loaded where another was. The threads take turns: each
 * keeps its program for THREADS rounds, and has the same one if the run began amid them. */
static void renew_program(struct rig *rig, struct churner *churner, uint32_t index)
{
	uint64_t round = rig->progress->round, age = (round + index) % THREADS;
	if (churner->program && age)
		return;
	struct random random = rig_random_of_round(rig, round - age);
	if (churner->program)
		CHECK(rig, clReleaseProgram(churner->program));
	char options[32];
	churner->salt = 1 + random_below(&random, SALTS);
	snprintf(options, sizeof(options), "-D SALT=%u", churner->salt);
	churner->program = rig_build(rig, "stress/commands.cl", options);
	if (random_below(&random, 2))
		churner->program = through_binary(rig, churner->program);
}

/* Starts a kernel that fills `words`, and lets go of everything but the event of the last command. */
static cl_event start_and_release(struct churner *churner, uint32_t seed, uint32_t *words, size_t groups)
{
	struct rig *rig = churner->rig;
	size_t bytes = groups * GROUP_SIZE * sizeof(*words);
	size_t extra_bytes = (size_t)1 << random_below(&churner->random, MAX_EXTRA_BYTES_LOG2);
	cl_mem buffer = rig_new_buffer(rig, CL_MEM_READ_WRITE, bytes + extra_bytes, NULL);
	cl_command_queue queue = rig_new_queue(rig, random_below(&churner->random, 2) ? CL_QUEUE_PROFILING_ENABLE : 0);
	cl_kernel kernel = rig_new_kernel(rig, churner->program, "stamp");
	cl_event gates[MAX_USER_EVENTS], done;
	cl_uint gate_count = random_below(&churner->random, 2) ? random_below(&churner->random, MAX_USER_EVENTS) : 0;
	for (cl_uint i = 0; i < gate_count; i++)
		gates[i] = rig_new_user_event(rig);

	rig_launch(rig, kernel,
	           (struct launch){ queue, groups, GROUP_SIZE, gates, gate_count,
	                            .arguments = { BY_VALUE(buffer), BY_VALUE(seed) } });
	CHECK(rig, clEnqueueReadBuffer(queue, buffer, CL_FALSE, 0, bytes, words, 0, NULL, &done));
	CHECK(rig, clReleaseKernel(kernel));
	CHECK(rig, clReleaseMemObject(buffer));
	for (cl_uint i = 0; i < gate_count; i++) {
		CHECK(rig, clSetUserEventStatus(gates[i], CL_COMPLETE));
		CHECK(rig, clReleaseEvent(gates[i]));
	}
	CHECK(rig, clReleaseCommandQueue(queue));
	return done;
}

static void *churn(void *argument)
{
	struct churner *churner = argument;
	struct rig *rig = churner->rig;
	for (int life = 0; life < LIVES_PER_ROUND; life++) {
		uint32_t words[MAX_GROUPS * GROUP_SIZE], seed = random_next(&churner->random);
		size_t groups = 1 + random_below(&churner->random, MAX_GROUPS);
		cl_event done = start_and_release(churner, seed, words, groups);
		if (rig->subject->met_needs & NEED_SVM_ATOMICS)
			clSVMFree(rig->context, rig_new_shared(rig, (size_t)1 << random_below(&churner->random,
			                                                                      MAX_EXTRA_BYTES_LOG2)));
		CHECK(rig, clWaitForEvents(1, &done));
		CHECK(rig, clReleaseEvent(done));
		for (uint32_t i = 0; i < groups * GROUP_SIZE; i++)
			rig_expect(rig, words[i], scramble(seed + i) + churner->salt,
			           "word %u from the program with salt %u", i, churner->salt);
	}
	return NULL;
}

void stress_churn(struct rig *rig)
{
	rig_open(rig, NULL);
	struct churner churners[THREADS] = { 0 };
	while (rig_next_round(rig)) {
		rig_describe(rig, "building programs");
		for (struct churner *churner = churners; churner < churners + THREADS; churner++) {
			churner->rig = rig;
			churner->random.state = random_next(&rig->random);
			renew_program(rig, churner, churner - churners);
		}
		rig_describe(rig, "%d threads make, use and release objects", THREADS);
		for (int i = 0; i < THREADS; i++)
			churners[i].thread = rig_start_thread(rig, churn, &churners[i]);
		for (int i = 0; i < THREADS; i++)
			pthread_join(churners[i].thread, NULL);
	}
}
