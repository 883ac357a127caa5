/* Running a command above a virtual APU. */
#pragma once

#include <limits.h>

#include "sim/settings.h"

struct launch {
	char folder[PATH_MAX / 2];
};

/* Makes the session's folder, and sets the variables through which children find it. Returns 0 or a negative errno.
 * `preload_library` is the path of libtandem-sim.so. */
int launch_prepare(struct launch *launch, const struct settings *settings, const char *preload_library);
bool launch_broke_rule(const struct launch *launch);
void launch_clean_up(const struct launch *launch);
