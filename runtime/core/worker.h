/* The runtime's task threads. */
#pragma once

#include "runtime/core/status.h"
#include "util/crew.h"

/* One thread each, so that an application's handler that blocks holds up neither a copy nor the report of a failure. */
extern struct crew handler_worker; /* signal handlers and asynchronous functions */
extern struct crew error_worker;   /* queue callbacks and system events */
extern struct crew copy_worker;

extern struct crew copy_helpers; /* share large copies and fills */

/* To be called before the first post, where failure can still be returned. */
MUST_CHECK hsa_status_t worker_start(struct crew *worker);

void workers_stop(void);
void workers_reopen(void); /* for the next hsa_init() */
