#pragma once

#include "sim/isa/wave.h"

/* Makes a group whose waves are about to run their first instruction. Waves that hardware could not start properly are
 * stopped, with the reason. NULL if out of memory. */
struct isa_group *launch_group(enum family family, const struct isa_dispatch *dispatch,
                               const struct isa_group_shape *shape);
