#pragma once

#include "compiler/host/kernel/kernel.h"

/* Gives `region` its vector versions, unless they could hang or would be slower. False after an error. */
bool vectorize_region(const struct kernel *kernel, struct region *region);
