/* What the recorder hands to the writer. */
#pragma once

#include "runtime/core/agent.h"
#include "runtime/core/packet.h"
#include "runtime/trace/file.h"
#include "util/list.h"
#include "util/table.h"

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
	bool has_failed;
	uint64_t completion, dependencies[BARRIER_DEPENDENCIES]; /* signals, or 0 */
	const char *name;
	char *kernel; /* from writer_escape(), and in place of the name; freed once the span is settled */
	struct place place;

	struct list unsettled_link;  /* while it may yet change */
	struct table_link link;      /* by `completion`, while it is the latest packet to have that */
	const struct span *previous; /* the one that had it before */
	struct agent *agent;
};

/* The inside of a JSON string for any bytes. The caller frees it. NULL if memory ran out. */
char *writer_escape(const char *bytes);

/* These write events of the Trace Event Format, and return 0 or a negative errno. A span that was written before is
 * brought up to date. A failure stands at the start of `queue`, which is a span only to name the track. */
int write_process(uint32_t number);
int write_span(struct span *span);
int write_arrow(const struct span *from, const struct span *to);
int write_failure(const struct span *queue, const char *sentence);
