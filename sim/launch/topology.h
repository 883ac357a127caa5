/* The driver's files in /sys and /dev, written into the session's folder. */
#pragma once

#include "sim/settings.h"
#include "util/macros.h"

/* Returns 0 or a negative errno. */
MUST_CHECK int topology_write(const char *folder, const struct settings *settings);
