#pragma once

#include <stdbool.h>

/* Turns the module of the current unit into entries, descriptors and notes. */
bool lower_module(bool optimize);
