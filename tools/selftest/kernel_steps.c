/* The steps that run the kernels of kernels/selftest/, through OpenCL as an application would. */
#include <stdio.h>

#include "kernels/selftest/steps.h"
#include "tools/rig/rig_opencl.h"
#include "tools/selftest/steps.h"
#include "util/percentile.h"

#define KERNELS "selftest/steps.cl"
#define GROUPS 4
#define ITEMS (GROUPS * GROUP_SIZE)
#define TURNS 16
#define TIMED_KERNEL_NS (20 * NS_PER_MS)
#define CLOCK_TOLERANCE 0.1
#define MAX_SAMPLES 2000
#define SAMPLING_NS (250 * NS_PER_MS)

void step_compiler(struct rig *rig)
{
	static const char *const files[] = { KERNELS, "stress/atomics.cl", "stress/channels.cl" };
	rig_open(rig, NULL);
	for (size_t i = 0; i < ARRAY_SIZE(files); i++) {
		rig_describe(rig, "compiling %s", files[i]);
		rig_build(rig, files[i], "");
	}
}

static uint32_t input_of(uint32_t item)
{
	return scramble(item);
}

/* The kernel replaces each work-item's input with what `output_of` gives. */
static void check_kernel(struct rig *rig, const char *name, uint32_t (*output_of)(uint32_t item))
{
	uint32_t words[ITEMS];
	for (uint32_t item = 0; item < ITEMS; item++)
		words[item] = input_of(item);
	rig_open(rig, KERNELS);
	rig_describe(rig, "the kernel %s, with %d groups of %d work-items", name, GROUPS, GROUP_SIZE);
	cl_mem buffer = rig_new_buffer(rig, CL_MEM_COPY_HOST_PTR, sizeof(words), words);
	cl_event event;
	rig_launch(rig, rig_new_kernel(rig, rig->program, name),
	           (struct launch){ NULL, GROUPS, GROUP_SIZE, .event = &event, .arguments = { BY_VALUE(buffer) } });
	CHECK(rig, clWaitForEvents(1, &event));
	CHECK(rig, clEnqueueReadBuffer(rig->queue, buffer, CL_TRUE, 0, sizeof(words), words, 0, NULL, NULL));
	for (uint32_t item = 0; item < ITEMS; item++)
		rig_expect(rig, words[item], output_of(item), "the result of work-item %u", item);
}

static uint32_t scrambled(uint32_t item)
{
	return scramble(input_of(item));
}

void step_kernel(struct rig *rig)
{
	check_kernel(rig, "scramble_words", scrambled);
}

static uint32_t walked(uint32_t item)
{
	return walk_private_array(input_of(item));
}

void step_scratch(struct rig *rig)
{
	check_kernel(rig, "use_scratch", walked);
}

static uint32_t reversed(uint32_t item)
{
	return input_of(item ^ (GROUP_SIZE - 1));
}

void step_local_memory(struct rig *rig)
{
	check_kernel(rig, "reverse_groups", reversed);
}

static void await_answer(struct rig *rig, struct dialogue *dialogue, uint32_t count)
{
	rig_await(rig, &dialogue->said, count, "the number of the kernel's answers");
	if (dialogue->said == GAVE_UP)
		rig_fail(rig,
		         count == 1 ? "the host sees the flag while the kernel runs"
		                    : "the kernel sees the host's flag",
		         "the kernel used up its polls, and ended");
	rig_expect(rig, dialogue->answer, scramble(dialogue->question), "the data that came with the flag");
}

/* Returns once the kernel has given its first answer. `event` may be NULL. */
static struct dialogue *begin_dialogue(struct rig *rig, const char *name, cl_event *event)
{
	rig_describe(rig, "waiting for the first flag of the kernel %s", name);
	struct dialogue *dialogue = rig_new_shared(rig, sizeof(*dialogue));
	dialogue->question = rig_pick(rig, 1, UINT32_MAX);
	uint64_t polls = rig_kernel_polls(rig);
	rig_launch(
	        rig, rig_new_kernel(rig, rig->program, name),
	        (struct launch){ .event = event, .arguments = { SHARED(rig->go), SHARED(dialogue), BY_VALUE(polls) } });
	await_answer(rig, dialogue, 1);
	return dialogue;
}

static void take_turn(struct rig *rig, struct dialogue *dialogue, uint32_t turn)
{
	dialogue->question = dialogue->answer;
	/* Release, paired with the kernel's acquire before it reads the question. */
	STORE(rig->go, turn, release);
	await_answer(rig, dialogue, turn + 1);
}

static void end_dialogue(struct rig *rig)
{
	rig_describe(rig, "waiting for the kernel's end");
	*rig->go = UINT32_MAX;
	CHECK(rig, clFinish(rig->queue));
}

void step_flag_to_host(struct rig *rig)
{
	rig_open(rig, KERNELS);
	begin_dialogue(rig, "answer_once", NULL);
	end_dialogue(rig);
}

void step_flag_to_kernel(struct rig *rig)
{
	rig_open(rig, KERNELS);
	struct dialogue *dialogue = begin_dialogue(rig, "answer_each", NULL);
	for (uint32_t turn = 1; turn <= TURNS; turn++) {
		rig_describe(rig, "waiting for the answer to the host's flag, in turn %u", turn);
		take_turn(rig, dialogue, turn);
	}
	end_dialogue(rig);
}

/* The kernel runs all the while that the host holds it, and only between its launch and the end of the wait. */
void step_timestamps(struct rig *rig)
{
	rig_open(rig, KERNELS);
	rig->queue = rig_new_queue(rig, CL_QUEUE_PROFILING_ENABLE);
	cl_event event;
	uint64_t launch_ns = clock_now_ns();
	const struct dialogue *dialogue = begin_dialogue(rig, "answer_each", &event);
	sleep_ns(TIMED_KERNEL_NS);
	end_dialogue(rig);
	double longest_ns = (double)(clock_now_ns() - launch_ns);
	double shortest_ns = dialogue->said == GAVE_UP ? 1 : TIMED_KERNEL_NS;

	rig_describe(rig, "reading the kernel's start and end");
	cl_ulong start_ns, end_ns;
	CHECK(rig, clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_START, sizeof(start_ns), &start_ns, NULL));
	CHECK(rig, clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_END, sizeof(end_ns), &end_ns, NULL));
	double duration_ns = (double)(int64_t)(end_ns - start_ns);
	if (duration_ns >= shortest_ns * (1 - CLOCK_TOLERANCE) && duration_ns <= longest_ns * (1 + CLOCK_TOLERANCE))
		return;
	char expected[MESSAGE_BYTES];
	snprintf(expected, sizeof(expected), "the kernel took from %.1f to %.1f ms, as by the host's clock",
	         shortest_ns / NS_PER_MS, longest_ns / NS_PER_MS);
	rig_fail(rig, expected, "its timestamps are %.3f ms apart", duration_ns / NS_PER_MS);
}

/* `act` gets a count from 1. Its first time warms up, and is no sample. */
static void measure(struct rig *rig, void (*act)(struct rig *rig, void *argument, uint32_t count), void *argument)
{
	double samples[MAX_SAMPLES];
	uint32_t count = 0;
	act(rig, argument, 1);
	uint64_t before_ns = clock_now_ns(), end_ns = before_ns + SAMPLING_NS;
	while (count < MAX_SAMPLES && before_ns < end_ns) {
		act(rig, argument, count + 2);
		uint64_t after_ns = clock_now_ns();
		samples[count++] = (double)(after_ns - before_ns);
		before_ns = after_ns;
	}
	sort_doubles(samples, count);
	rig->progress->latency =
	        (struct latency){ count, percentile(samples, count, 50), percentile(samples, count, 99) };
}

static void dispatch(struct rig *rig, void *kernel, uint32_t count)
{
	(void)count;
	rig_launch(rig, kernel, (struct launch){ 0 });
	CHECK(rig, clFinish(rig->queue));
}

void step_dispatch_latency(struct rig *rig)
{
	rig_open(rig, KERNELS);
	rig_describe(rig, "running empty kernels one by one");
	measure(rig, dispatch, rig_new_kernel(rig, rig->program, "do_nothing"));
}

static void round_trip(struct rig *rig, void *dialogue, uint32_t count)
{
	take_turn(rig, dialogue, count);
}

void step_flag_latency(struct rig *rig)
{
	rig_open(rig, KERNELS);
	struct dialogue *dialogue = begin_dialogue(rig, "answer_each", NULL);
	rig_describe(rig, "taking turns with a running kernel");
	measure(rig, round_trip, dialogue);
	end_dialogue(rig);
}
