/* Running a command above a virtual APU. */
#pragma once

#include <limits.h>
#include <stddef.h>

#include "sim/settings.h"
#include "util/macros.h"

struct launch {
	char folder[PATH_MAX / 2];
	int lock; /* a descriptor that shows the folder to be in use, or -1 */
};

/* Makes the session's folder, and sets the variables through which children find it. Returns 0 or a negative errno.
 * `preload_library` is the path of libtandem-sim.so. */
MUST_CHECK int launch_prepare(struct launch *launch, const struct settings *settings, const char *preload_library);
void launch_clean_up(const struct launch *launch);

/* The one that this process runs under. False if there is none. */
bool launch_find(struct launch *launch);

/* What has gone wrong so far, in any of its processes: the reports of rules that were broken and not allowed, and
 * whether the virtual APU was asked for and could not start. */
size_t launch_count_errors(const struct launch *launch);
bool launch_lacked_gpu(const struct launch *launch);
