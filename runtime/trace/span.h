/* What the recorder hands to the writer. */
#pragma once

#include <stdio.h>

#include "runtime/core/agent.h"
#include "runtime/core/packet.h"
#include "util/table.h"

#define SPAN_NAME_BYTES 64

enum span_kind {
	SPAN_PACKET,
	SPAN_DOORBELL,
	SPAN_WAIT,
};

struct span {
	enum span_kind kind;
	uint32_t thread;           /* of a doorbell or a wait */
	uint64_t start_ns, end_ns; /* the end is 0 while it lasts */
	uint64_t queue, index;
	hsa_device_type_t device;
	bool is_untimed; /* a GPU's packet whose times are not known: it stands where it was rung */
	uint64_t completion, dependencies[BARRIER_DEPENDENCIES]; /* signals, or 0 */
	char name[SPAN_NAME_BYTES];

	struct table_link link; /* by `completion` */
	struct agent *agent;
};

/* As JSON in the Trace Event Format. It reorders the spans. */
void spans_write(FILE *file, struct span *spans, size_t count, uint64_t dropped_count);
