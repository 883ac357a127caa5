/* The versions of a region that works across the lanes of a sub-group (kernel/sub_groups.h). Each runs one sub-group.
 *
 * The general and the fast version take a whole one that lies in a row. The scalar code gives way to a version for any
 * other: one that is partial, runs on into the next rows, or has ids too large for an int. */
#pragma once

#include "compiler/host/kernel/kernel.h"

/* Adds none, and says why in the region, if it cannot be widened. False after an error. */
bool add_lockstep_versions(struct region *region);
