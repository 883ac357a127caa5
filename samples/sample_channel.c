#include "samples/sample_channel.h"

#include <unistd.h>

tandem_channel *sample_channel(const struct sample *sample, const tandem_channel_config *config)
{
	tandem_channel *channel = tandem_channel_create(sample->context, config);
	if (!channel)
		sample_fail("cannot allocate %zu bytes of fine-grained memory for a channel",
		            tandem_channel_size(config));
	return channel;
}

static void cancel_channels(const struct sample_run *run)
{
	for (size_t i = 0; i < ARRAY_SIZE(run->channels) && run->channels[i]; i++)
		tandem_channel_cancel(run->channels[i]);
}

static void *guard(void *argument)
{
	struct sample_run *run = argument;
	int number;
	sigwait(&run->signals, &number);
	pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, NULL);
	cancel_channels(run);
	/* A second Ctrl-C does not wait. */
	pthread_sigmask(SIG_UNBLOCK, &run->signals, NULL);
	clWaitForEvents(1, &run->event);
	raise(number);
	return NULL;
}

static void hold_back_fatal_signals(sigset_t *signals)
{
	static const int numbers[] = { SIGINT, SIGTERM, SIGHUP, SIGPIPE };
	sigemptyset(signals);
	for (size_t i = 0; i < ARRAY_SIZE(numbers); i++) {
		struct sigaction action;
		if (!sigaction(numbers[i], NULL, &action) && action.sa_handler == SIG_DFL)
			sigaddset(signals, numbers[i]);
	}
	pthread_sigmask(SIG_BLOCK, signals, NULL);
}

void sample_launch(struct sample_run *run, const struct sample *sample, size_t groups, size_t group_size)
{
	for (cl_uint i = 0; i < ARRAY_SIZE(run->channels) && run->channels[i]; i++)
		CHECK(clSetKernelArgSVMPointer(sample->kernel, i, run->channels[i]));
	size_t size[3] = { group_size };
	if (!group_size)
		CHECK(clGetKernelWorkGroupInfo(sample->kernel, sample->device, CL_KERNEL_COMPILE_WORK_GROUP_SIZE,
		                               sizeof(size), size, NULL));
	size_t items = groups * size[0];
	hold_back_fatal_signals(&run->signals);
	CHECK(clEnqueueNDRangeKernel(sample->queue, sample->kernel, 1, NULL, &items, size, 0, NULL, &run->event));
	CHECK(clFlush(sample->queue)); /* a driver may hold the launch back until then */
	run->guard = sample_start_thread(guard, run);
}

void sample_finish(struct sample_run *run)
{
	CHECK(clWaitForEvents(1, &run->event));
	pthread_cancel(run->guard);
	pthread_join(run->guard, NULL);
	pthread_sigmask(SIG_UNBLOCK, &run->signals, NULL);
	clReleaseEvent(run->event);
}

void sample_give_up(struct sample_run *run, const char *what, int error)
{
	cancel_channels(run);
	sample_finish(run); /* a SIGPIPE that was held back ends the program here */
	sample_fail("%s: %s", what, strerror(error));
}

void sample_check_port(const tandem_port *port)
{
	if (port->status == TANDEM_CANCELLED)
		pause(); /* the guard is about to end the program */
	if (port->status != TANDEM_OK && port->status != TANDEM_CLOSED)
		sample_fail("a channel has ended: %s", tandem_status_text(port->status));
}

tandem_span sample_reserve(tandem_port *port, uint32_t wanted)
{
	tandem_span span = tandem_reserve(port, wanted, TANDEM_FOREVER);
	sample_check_port(port);
	return span;
}
