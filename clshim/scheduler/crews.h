/* The driver's task threads. */
#pragma once

#include "util/crew.h"

/* Runs transfers and other commands on the host. */
extern struct crew host_crew;
/* One thread, so that the application's event callbacks come one at a time. */
extern struct crew callback_crew;
