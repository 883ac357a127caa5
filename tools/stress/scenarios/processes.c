/* Forks, kills, exits and kernels that go wrong. Most rounds use up a process, the victim; the next victim then shows
 * that the device still works. */
#include <signal.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

#include "kernels/stress/scramble.h"
#include "tools/rig/rig_opencl.h"
#include "tools/stress/scenarios/list.h"

#define MAX_COMMANDS_IN_FLIGHT 40
#define MAX_STEPS 10000
#define MAX_SPINNING_GROUPS 4
#define WATCHDOG_MS 250
#define EXIT_VICTIM 42 /* no driver would choose it */

/* A chain of kernels, each of which reads the result of the one before. */
struct chain {
	cl_kernel kernel;
	cl_mem result;
	uint32_t expected;
};

static void extend_chain(struct rig *rig, struct chain *chain)
{
	uint32_t salt = rig_pick(rig, 0, UINT32_MAX), length = rig_pick(rig, 1, MAX_COMMANDS_IN_FLIGHT);
	uint32_t steps = rig_pick(rig, 1, MAX_STEPS);
	for (uint32_t i = 0; i < length; i++)
		chain->expected = scramble_often(chain->expected + 3 * chain->expected + salt, steps);
	for (uint32_t i = 0; i < length; i++)
		rig_launch(
		        rig, chain->kernel,
		        (struct launch){ .arguments = { BY_VALUE(chain->result), BY_VALUE(chain->result),
		                                        BY_VALUE(chain->result), BY_VALUE(salt), BY_VALUE(steps) } });
}

static void check_chain(struct rig *rig, const struct chain *chain)
{
	rig_expect(rig, rig_read_word(rig, rig->queue, chain->result), chain->expected,
	           "the result of a chain of kernels");
}

static struct chain open_chain(struct rig *rig)
{
	rig_open(rig, "stress/commands.cl");
	struct chain chain = { .kernel = rig_new_kernel(rig, rig->program, "combine") };
	chain.result = rig_new_buffer(rig, CL_MEM_COPY_HOST_PTR, sizeof(chain.expected), &chain.expected);
	extend_chain(rig, &chain);
	check_chain(rig, &chain);
	return chain;
}

/* OpenCL says nothing of a forked child. Tandem promises it errors, and a prompt exit. */
static _Noreturn void be_forked_child(struct rig *rig, bool use_driver)
{
	if (!use_driver)
		_exit(EXIT_VICTIM);
	cl_int error = clEnqueueMarkerWithWaitList(rig->queue, 0, NULL, NULL);
	if (error == CL_SUCCESS && clFinish(rig->queue) == CL_SUCCESS)
		rig_fail(rig, "a forked child cannot use its parent's queue", "it was told that a command had run");
	exit(EXIT_VICTIM);
}

void stress_fork(struct rig *rig)
{
	struct chain chain = open_chain(rig);
	while (rig_next_round(rig)) {
		chain.expected = 0;
		CHECK(rig, clEnqueueWriteBuffer(rig->queue, chain.result, CL_TRUE, 0, sizeof(chain.expected),
		                                &chain.expected, 0, NULL, NULL));
		bool use_driver = rig_pick(rig, 0, 1) && rig->subject->met_needs & NEED_TANDEM;
		rig_describe(rig, "a fork with kernels in flight, whose child %s",
		             use_driver ? "calls the driver" : "ends at once");
		extend_chain(rig, &chain);
		pid_t pid = rig_fork(rig);
		if (pid == 0)
			be_forked_child(rig, use_driver);
		extend_chain(rig, &chain);
		rig_expect_end(rig, pid, W_EXITCODE(EXIT_VICTIM, 0));
		check_chain(rig, &chain);
	}
}

/* Each round runs `prepare` in a new victim, which then exits or is killed. */
static void use_up_victims(struct rig *rig, scenario_fn *prepare, bool killed)
{
	while (rig_next_round(rig)) {
		pid_t pid = rig_fork(rig);
		if (pid == 0) {
			prepare(rig);
			dawdle(&rig->random, 4 * NS_PER_MS);
			if (killed)
				raise(SIGKILL);
			exit(EXIT_VICTIM);
		}
		rig_expect_end(rig, pid, killed ? W_EXITCODE(0, SIGKILL) : W_EXITCODE(EXIT_VICTIM, 0));
	}
}

static void leave_commands_in_flight(struct rig *rig)
{
	struct chain chain = open_chain(rig);
	rig_describe(rig, "the end of a process with kernels in flight");
	extend_chain(rig, &chain);
}

static cl_event launch_spinner(struct rig *rig, atomic_uint **started)
{
	rig_open(rig, "stress/rogue.cl");
	uint32_t groups = rig_pick(rig, 1, MAX_SPINNING_GROUPS);
	rig_describe(rig, "%u work-groups spin for ever", groups);
	*started = rig_new_shared(rig, sizeof(**started));
	cl_event event;
	rig_launch(rig, rig_new_kernel(rig, rig->program, "spin"),
	           (struct launch){
	                   .groups = groups, .event = &event, .arguments = { SHARED(rig->go), SHARED(*started) } });
	return event;
}

static void leave_kernel_spinning(struct rig *rig)
{
	atomic_uint *started;
	launch_spinner(rig, &started);
	rig_await(rig, started, 1, "the number of work-groups that have started");
}

static void expect_failure(struct rig *rig, cl_event event)
{
	clWaitForEvents(1, &event);
	cl_int status = rig_event_status(rig, event);
	if (status >= 0)
		rig_fail(rig, "the kernel's event has a negative status", "it is %d", status);
	if (!rig->driver_message[0])
		rig_fail(rig, "the context's callback is told the cause", "it was not called");
}

/* Runs a kernel of rogue.cl on a new queue. */
static cl_event launch_with_address(struct rig *rig, const char *name, uint64_t address, cl_mem out)
{
	cl_event event;
	rig->queue = rig_new_queue(rig, 0);
	rig_launch(rig, rig_new_kernel(rig, rig->program, name),
	           (struct launch){ .event = &event, .arguments = { BY_VALUE(address), BY_VALUE(out) } });
	return event;
}

/* On a busy machine the watchdog may rightly stop even this kernel, which then gets another try. */
static void expect_survival(struct rig *rig)
{
	uint32_t number = rig_pick(rig, 0, UINT32_MAX);
	cl_mem out = rig_new_buffer(rig, CL_MEM_READ_WRITE, sizeof(number), NULL);
	uint64_t start_ns;
	cl_int error;
	do {
		start_ns = clock_now_ns();
		cl_event event = launch_with_address(rig, "survive", number, out);
		error = clWaitForEvents(1, &event);
	} while (error && clock_now_ns() - start_ns >= WATCHDOG_MS * NS_PER_MS);
	rig_check(rig, error, "a kernel on a new queue");
	rig_expect(rig, rig_read_word(rig, rig->queue, out), scramble(number), "the result of a kernel on a new queue");
}

static void outlive_hung_kernel(struct rig *rig)
{
	char limit[16];
	snprintf(limit, sizeof(limit), "%d", WATCHDOG_MS);
	setenv("TANDEM_WATCHDOG_MS", limit, 1);
	atomic_uint *started;
	expect_failure(rig, launch_spinner(rig, &started));
	expect_survival(rig);
}

static void outlive_faulting_kernel(struct rig *rig)
{
	static const char *const kernels[] = { "write_wildly", "read_wildly", "trap" };
	const uint64_t unmapped_address = 4096;
	rig_open(rig, "stress/rogue.cl");
	const char *name = PICK_FROM(rig, kernels);
	rig_describe(rig, "the kernel %s", name);
	expect_survival(rig);
	cl_mem out = rig_new_buffer(rig, CL_MEM_READ_WRITE, sizeof(uint32_t), NULL);
	expect_failure(rig, launch_with_address(rig, name, unmapped_address, out));
	/* After a page fault, Linux lets the process use the GPU no more. */
	if (!rig->subject->is_gpu)
		expect_survival(rig);
}

void stress_kill(struct rig *rig)
{
	use_up_victims(rig, leave_commands_in_flight, true);
}

void stress_exit(struct rig *rig)
{
	use_up_victims(rig, leave_commands_in_flight, false);
}

void stress_kill_spinning(struct rig *rig)
{
	use_up_victims(rig, leave_kernel_spinning, true);
}

void stress_exit_spinning(struct rig *rig)
{
	use_up_victims(rig, leave_kernel_spinning, false);
}

void stress_hung_kernel(struct rig *rig)
{
	use_up_victims(rig, outlive_hung_kernel, false);
}

void stress_faulting_kernel(struct rig *rig)
{
	use_up_victims(rig, outlive_faulting_kernel, false);
}
