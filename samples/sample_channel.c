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

static void *guard(void *argument)
{
	struct sample_run *run = argument;
	int number;
	sigwait(&run->signals, &number);
	pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, NULL);
	tandem_channel_cancel(run->channel);
	/* A second Ctrl-C does not wait. */
	pthread_sigmask(SIG_UNBLOCK, &run->signals, NULL);
	clWaitForEvents(1, &run->event);
	raise(number);
	return NULL;
}

static void hold_back_fatal_signals(sigset_t *signals)
{
	static const int numbers[] = { SIGINT, SIGTERM, SIGHUP };
	sigemptyset(signals);
	for (size_t i = 0; i < ARRAY_SIZE(numbers); i++) {
		struct sigaction action;
		if (!sigaction(numbers[i], NULL, &action) && action.sa_handler == SIG_DFL)
			sigaddset(signals, numbers[i]);
	}
	pthread_sigmask(SIG_BLOCK, signals, NULL);
}

void sample_launch(struct sample_run *run, const struct sample *sample, size_t groups, size_t group_size,
                   tandem_channel *channel)
{
	size_t items = groups * group_size;
	run->channel = channel;
	hold_back_fatal_signals(&run->signals);
	CHECK(clEnqueueNDRangeKernel(sample->queue, sample->kernel, 1, NULL, &items, &group_size, 0, NULL,
	                             &run->event));
	CHECK(clFlush(sample->queue)); /* a driver may hold the launch back until then */
	if (pthread_create(&run->guard, NULL, guard, run))
		sample_fail("cannot start a thread");
}

void sample_finish(struct sample_run *run)
{
	CHECK(clWaitForEvents(1, &run->event));
	pthread_cancel(run->guard);
	pthread_join(run->guard, NULL);
	pthread_sigmask(SIG_UNBLOCK, &run->signals, NULL);
	clReleaseEvent(run->event);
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
