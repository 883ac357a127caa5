/* What -tandem-explain writes into the build log. */
#pragma once

#include "compiler/host/kernel/kernel.h"

/* Says for each region how many work-items it runs at once, and why not more. */
void explain_kernel(const struct kernel *kernel);
