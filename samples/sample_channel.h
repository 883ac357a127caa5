/* What the samples with channels share. A failure ends the program with a message. */
#pragma once

#include <tandem/channel.h>

#include "samples/sample_opencl.h"

tandem_channel *sample_channel(const struct sample *sample, const tandem_channel_config *config);

/* Starts the sample's kernel, and returns its event. */
cl_event sample_launch(const struct sample *sample, size_t groups, size_t group_size);

/* tandem_reserve() for as long as `kernel` is well: one that has faulted cannot close its channels. */
tandem_span sample_reserve(tandem_port *port, uint32_t wanted, cl_event kernel);
