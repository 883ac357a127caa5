#pragma once

#include "compiler/ir/target.h"

/* Turns the module of the current unit into entries, descriptors and notes. */
bool lower_module(const struct codegen_options *options);

/* Inlines the regions into the entries that the module still has, and makes those ready to emit. */
bool finish_part(const struct codegen_options *options);
