#pragma once

#include "runtime/core/driver.h"

/* The driver of a process without a GPU: plain pages, and no interrupts. */
struct driver *host_driver_open(void);
