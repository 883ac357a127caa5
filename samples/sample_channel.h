/* What the samples with channels share. A failure ends the program with a message. */
#pragma once

#include <pthread.h>
#include <signal.h>
#include <tandem/channel.h>

#include "samples/sample_opencl.h"

tandem_channel *sample_channel(const struct sample *sample, const tandem_channel_config *config);

/* A kernel that runs until a channel ends. */
struct sample_run {
	cl_event event;
	tandem_channel *channel;
	sigset_t signals;
	pthread_t guard;
};

/* Starts the sample's kernel. Until sample_finish(), Ctrl-C and its like cancel `channel` before they end the program,
 * since some GPUs must be reset to stop a kernel that still spins. */
void sample_launch(struct sample_run *run, const struct sample *sample, size_t groups, size_t group_size,
                   tandem_channel *channel);

/* Waits for the kernel's end. */
void sample_finish(struct sample_run *run);

/* Returns only if the port's latest call succeeded, or found the channel closed. */
void sample_check_port(const tandem_port *port);

/* tandem_reserve() without a time limit. The span is empty only if the channel is closed. */
tandem_span sample_reserve(tandem_port *port, uint32_t wanted);
