/* A work-group that has been launched, as the scheduler and the bus both know it. */
#pragma once

#include "sim/cp/dispatch.h"

#define WATCHES_PER_WAVE 8
#define FINE_GRAINED_CURE                                                                                              \
	"put the flag in fine-grained memory (in OpenCL, CL_MEM_SVM_FINE_GRAIN_BUFFER | CL_MEM_SVM_ATOMICS)"

/* What a load or an atomic last saw in its first lane. One that keeps seeing the same is polling. */
struct watch {
	uint64_t pc, address, value;
	uint32_t repeats, stale_sightings;
	bool once_changed_it; /* an atomic that succeeded, and has failed ever since */
};

struct wave {
	bool is_done;
	uint32_t next_watch;
	struct watch watches[WATCHES_PER_WAVE];
};

/* Something to report once the shader core has returned, when it can be asked for the instruction's text. */
struct finding {
	enum rule rule;
	const char *text; /* NULL if there is none */
	uint64_t pc, address;
};

struct group {
	struct list link;
	struct gpu *gpu;
	struct dispatch *dispatch;
	struct isa_group *cores;
	struct isa_group_shape shape;
	struct compute_unit *cu;

	uint32_t wave_count, unfinished_waves, running_wave;
	bool has_halted_wave;
	uint32_t turns_since_poll;

	/* Left by the bus during a turn. */
	bool did_work, did_poll;
	struct finding finding;

	struct wave waves[];
};

/* Finding the names reads memory, and must not replace the record of a fault that is being reported. */
static inline struct site group_site(struct group *group, uint64_t pc)
{
	struct fault being_reported = group->gpu->memory.table.fault;
	struct site site = dispatch_site(group->dispatch);
	site.pc = pc;
	site.instruction = isa_instruction_text(group->cores, pc);
	group->gpu->memory.table.fault = being_reported;
	return site;
}
