/* What the samples with channels share. A failure ends the program with a message. */
#pragma once

#include <pthread.h>
#include <signal.h>
#include <tandem/channel.h>

#include "samples/sample_opencl.h"

tandem_channel *sample_channel(const struct sample *sample, const tandem_channel_config *config);

/* A kernel that runs until a channel ends. */
struct sample_run {
	tandem_channel *channels[2]; /* the kernel's first arguments; the second may be NULL */
	cl_event event;
	sigset_t signals;
	pthread_t guard;
};

/* Starts the sample's kernel. A group size of 0 is the one that the kernel requires. Until sample_finish(), Ctrl-C and
 * its like cancel the channels before they end the program, since some GPUs must be reset to stop a spinning kernel. */
void sample_launch(struct sample_run *run, const struct sample *sample, size_t groups, size_t group_size);

/* Waits for the kernel's end. */
void sample_finish(struct sample_run *run);

/* Ends the kernel, and then fails with `what` and the text of an errno. */
_Noreturn void sample_give_up(struct sample_run *run, const char *what, int error);

/* Returns only if the port's latest call succeeded, or found the channel closed. */
void sample_check_port(const tandem_port *port);

/* tandem_reserve() without a time limit. The span is empty only if the channel is closed. */
tandem_span sample_reserve(tandem_port *port, uint32_t wanted);
