/* What the shader cores reach the rest of the chip through. The owner in each call is a struct group. */
#pragma once

#include "sim/isa/isa.h"

extern const struct isa_bus shader_bus;
