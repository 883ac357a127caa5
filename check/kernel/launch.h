/* A launch of a checked kernel, as the layer sees it. */
#pragma once

#include "check/model/allocation.h"
#include "check/model/command.h"

struct argument {
	enum {
		ARGUMENT_UNKNOWN, /* no pointer, or one into memory whose extent is not known */
		ARGUMENT_GLOBAL,
		ARGUMENT_LOCAL,
	} kind;
	uintptr_t start;
	size_t bytes;
	struct allocation *allocation; /* with a reference, in a launch */
	bool is_read_only, is_write_only;
};

/* Why a launch gets nowhere: all its work-items poll, or wait for those that do. */
struct stall {
	bool is_stalled;
	uint64_t rounds;
	struct record poll, last_store;
	uintptr_t address;
	bool is_local;
	uint64_t value;
	struct record parked;     /* a lane of the same wave that has left the loop */
	struct record at_barrier; /* a work-item of the same group */
	unsigned lanes_behind;
	uint64_t groups_running, groups_unstarted;
};

#define CURE_LOCK_IN_WAVE                                                                                              \
	"A wave leaves a loop together: take and release the lock inside the loop, or let one work-item take it for "  \
	"the group."

struct launch {
	const struct check_hooks *hooks; /* the kernel's entry looks here */
	struct command *command;
	struct stall stall;
	bool has_children;
	uint64_t seen_rounds, quiet_ticks; /* the monitor's */
	struct list link;
	unsigned argument_count;
	struct argument arguments[];
};

extern struct list running_launches;

/* It takes over the caller's reference to the command. Once it has run it frees itself. The caller holds the lock. */
struct launch *launch_create(struct command *command, const struct argument *arguments, unsigned count);
void launch_free(struct launch *launch);
