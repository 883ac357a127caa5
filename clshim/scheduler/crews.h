/* The driver's task threads. */
#pragma once

#include "clshim/platform/device.h"
#include "util/crew.h"

/* Runs transfers and other commands on the host. */
extern struct crew host_crew;
/* One thread, so that the application's event callbacks come one at a time. */
extern struct crew callback_crew;
/* One thread, which prints for running kernels. */
extern struct crew print_crew;
/* One thread, which looks after the kernels that kernels enqueue. */
extern struct crew children_crew;

/* One thread, which opens and closes the device's rings. A driver that is stuck so holds up no other device. */
struct crew *ring_crew(cl_device_id device);

/* If the system refuses a thread, the watcher tries again until it succeeds. */
void crews_post(struct crew *crew, struct task *task);

/* False if a thread is still missing. */
MUST_CHECK bool crews_retry(void);
