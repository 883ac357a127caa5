#include <poll.h>
#include <sys/timerfd.h>
#include <tandem/channel.h>

#include "tests/check/pairs.h"

static void lock_in_wave(void)
{
	launch(queue, kernel_with_buffer(NULL, new_buffer()), ITEMS, ITEMS);
}

static void groups_cannot_start(void)
{
	launch(queue, kernel_with_buffer(NULL, new_buffer()), wrong ? 100000 : 32, 2);
}

static void queued_behind(void)
{
	int *words = new_svm(LIVE);
	launch(queue, kernel_with_svm("await_flag", words, NULL), 1, 1);
	launch(wrong ? queue : new_queue(0), kernel_with_svm("give", words, NULL), 1, 1);
}

static void user_event_not_set(void)
{
	cl_event gate = clCreateUserEvent(context, NULL); /* [user_event_not_set] */
	clEnqueueMarkerWithWaitList(queue, 1, &gate, NULL);
	if (!wrong)
		clSetUserEventStatus(gate, CL_COMPLETE);
}

static void finish_before_close(void)
{
	tandem_channel *channel =
	        tandem_channel_create(context, &(tandem_channel_config){ .element_size = 4, .capacity = 4 });
	int *sum = new_svm(LIVE);
	launch(queue, kernel_with_svm("drain", channel, sum), 1, 1);
	tandem_port out = tandem_sender(channel);
	for (int i = 0; i < 10; i++)
		tandem_send(&out, &i, sizeof(i), 1, TANDEM_FOREVER);
	if (!wrong)
		tandem_channel_close(channel);
	clFinish(queue); /* [finish_before_close] */
	expect(*sum == 45);
	tandem_channel_destroy(channel);
}

static void lost_wake_up(void)
{
	cl_platform_id platform;
	clGetPlatformIDs(1, &platform, NULL);
	clCreateSignalTANDEM_fn create = clGetExtensionFunctionAddressForPlatform(platform, "clCreateSignalTANDEM");
	clWaitSignalTANDEM_fn wait = clGetExtensionFunctionAddressForPlatform(platform, "clWaitSignalTANDEM");
	cl_ulong handle;
	cl_signal_tandem signal = create(context, 0, &handle, NULL);
	int *words = new_svm(LIVE);
	cl_kernel kernel = kernel_with_svm("ring", words, NULL);
	clSetKernelArg(kernel, 1, sizeof(handle), &handle);
	cl_event event = launch(queue, kernel, 1, 1);
	cl_long seen = 0;
	if (wrong && !clWaitForEvents(1, &event))
		wait(signal, 0, 0, &seen);
	wait(signal, seen, CL_ULONG_MAX, NULL); /* [lost_wake_up] */
	expect(words[0] == 1);
}

/* Only the wrong one waits in vain. The other is as slow as a hang is long. */
static void both_wait(void)
{
	int *words = new_svm(LIVE);
	launch(queue, kernel_with_svm("await_flag", words, NULL), 1, 1);
	while (wrong && !__atomic_load_n(&words[1], __ATOMIC_ACQUIRE)) /* [both_wait] */
		thrd_sleep(&(struct timespec){ .tv_nsec = 1000000 }, NULL);
	thrd_sleep(&(struct timespec){ .tv_sec = 4 }, NULL);
	__atomic_store_n(&words[0], 1, __ATOMIC_RELEASE);
}

/* The corrected one is an idle service, whose input comes later than a hang is reported. */
static void input_not_heard(void)
{
	int *words = new_svm(LIVE);
	launch(queue, kernel_with_svm("await_flag", words, NULL), 1, 1);
	struct pollfd input = { timerfd_create(CLOCK_MONOTONIC, 0), POLLIN, 0 };
	timerfd_settime(input.fd, 0, &(struct itimerspec){ .it_value.tv_sec = 5 }, NULL);
	while (!__atomic_load_n(&words[0], __ATOMIC_ACQUIRE)) { /* [input_not_heard] */
		if (wrong)
			thrd_sleep(&(struct timespec){ .tv_nsec = 1000000 }, NULL);
		else if (poll(&input, 1, 20) > 0)
			__atomic_store_n(&words[0], 1, __ATOMIC_RELEASE);
	}
}

static void volatile_never_set(void)
{
	volatile int *words = new_svm(LIVE);
	words[0] = !wrong;
	while (!words[0]) /* [volatile_never_set] */
		thrd_sleep(&(struct timespec){ .tv_nsec = 1000000 }, NULL);
}

/* What a compiler makes of `while (!*flag);`. */
static void read_once_for_ever(void)
{
	int *words = new_svm(LIVE);
	launch(queue, kernel_with_svm("give", words, NULL), 1, 1);
	if (wrong && words[0] < 2) /* [read_once_for_ever] */
		for (;;)
			;
}

const struct pair hang_pairs[] = {
	{ "lock_in_wave", "hang", lock_in_wave, false },
	{ "groups_cannot_start", "hang", groups_cannot_start, false },
	{ "queued_behind", "hang", queued_behind, false },
	{ "user_event_not_set", "hang", user_event_not_set, false },
	{ "finish_before_close", "hang", finish_before_close, false },
	{ "lost_wake_up", "hang", lost_wake_up, false },
	{ "both_wait", "hang", both_wait, true },
	{ "input_not_heard", "hang", input_not_heard, true },
	{ "volatile_never_set", "hang", volatile_never_set, true },
	{ "read_once_for_ever", "hang", read_once_for_ever, true },
	{ 0 },
};
