/* Makes a work-item's trap happen at once, and in a form that every chip can report. */
#pragma once

#include <stdbool.h>

#include "chips/apu.h"

/* Works on `unit`, before the optimiser. */
bool lower_traps(const struct apu *apu);
