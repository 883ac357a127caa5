/* The commands, for the shell, that repeat a failure. */
#pragma once

#include "tools/stress/run.h"

#define REPEAT_COMMAND_BYTES 4096

struct repeat {
	char all_rounds[REPEAT_COMMAND_BYTES]; /* every round that the scenario began */
	char alone[REPEAT_COMMAND_BYTES];      /* only the one that failed; empty if there is none, or no other */
};

struct repeat repeat_commands(const struct run *run, const struct result *result);
