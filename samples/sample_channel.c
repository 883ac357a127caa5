#include "samples/sample_channel.h"

#include "util/clock.h"

tandem_channel *sample_channel(const struct sample *sample, const tandem_channel_config *config)
{
	tandem_channel *channel = tandem_channel_create(sample->context, config);
	if (!channel)
		sample_fail("cannot allocate %zu bytes of fine-grained memory for a channel",
		            tandem_channel_size(config));
	return channel;
}

cl_event sample_launch(const struct sample *sample, size_t groups, size_t group_size)
{
	cl_event event;
	size_t items = groups * group_size;
	CHECK(clEnqueueNDRangeKernel(sample->queue, sample->kernel, 1, NULL, &items, &group_size, 0, NULL, &event));
	CHECK(clFlush(sample->queue)); /* a driver may hold the launch back until then */
	return event;
}

tandem_span sample_reserve(tandem_port *port, uint32_t wanted, cl_event kernel)
{
	for (;;) {
		tandem_span span = tandem_reserve(port, wanted, NS_PER_S);
		if (port->status != TANDEM_TIMED_OUT)
			return span;
		cl_int state;
		CHECK(clGetEventInfo(kernel, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof(state), &state, NULL));
		sample_check(MIN(state, CL_SUCCESS), "the kernel");
	}
}
