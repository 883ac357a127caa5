#pragma once

#include "compiler/ir/target.h"

/* Turns the module of the current unit into entries, descriptors and notes. */
bool lower_module(const struct codegen_options *options);
