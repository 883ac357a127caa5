#include "runtime/core/worker.h"

#include <string.h>

struct crew handler_worker = CREW(handler_worker, "tandem-handlers", 1);
struct crew error_worker = CREW(error_worker, "tandem-errors", 1);
struct crew copy_worker = CREW(copy_worker, "tandem-copies", 1);
struct crew copy_helpers = CREW(copy_helpers, "tandem-copy", CREW_MAX_THREADS);

/* A task may wait for those of a later one. */
static struct crew *const workers[] = { &handler_worker, &error_worker, &copy_worker, &copy_helpers };

hsa_status_t worker_start(struct crew *worker)
{
	int error = crew_start(worker);
	if (error)
		return fail(HSA_STATUS_ERROR_OUT_OF_RESOURCES, "cannot start %s: %s", worker->name, strerror(-error));
	return HSA_STATUS_SUCCESS;
}

void workers_stop(void)
{
	for (size_t i = 0; i < ARRAY_SIZE(workers); i++)
		crew_stop(workers[i]);
}

void workers_reopen(void)
{
	for (size_t i = 0; i < ARRAY_SIZE(workers); i++)
		crew_reopen(workers[i]);
}
