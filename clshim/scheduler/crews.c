#include "clshim/scheduler/crews.h"

#include "clshim/scheduler/watcher.h"

struct crew host_crew = CREW(host_crew, "tandem-cl-host", CREW_MAX_THREADS);
struct crew callback_crew = CREW(callback_crew, "tandem-cl-call", 1);
struct crew print_crew = CREW(print_crew, "tandem-cl-print", 1);
struct crew children_crew = CREW(children_crew, "tandem-cl-child", 1);
static struct crew ring_crews[MAX_DEVICES];

static atomic_bool lacks_thread;

__attribute__((constructor)) static void prepare_ring_crews(void)
{
	for (size_t i = 0; i < MAX_DEVICES; i++)
		ring_crews[i] = (struct crew)CREW(ring_crews[i], "tandem-cl-rings", 1);
}

struct crew *ring_crew(cl_device_id device)
{
	return &ring_crews[device->index];
}

void crews_post(struct crew *crew, struct task *task)
{
	if (!crew_post(crew, task) && !atomic_exchange(&lacks_thread, true))
		watcher_wake();
}

bool crews_retry(void)
{
	if (!atomic_load(&lacks_thread))
		return true;
	atomic_store(&lacks_thread, false);
	bool served = crew_retry(&host_crew);
	served &= crew_retry(&callback_crew);
	served &= crew_retry(&print_crew);
	served &= crew_retry(&children_crew);
	for (size_t i = 0; i < MAX_DEVICES; i++)
		served &= crew_retry(&ring_crews[i]);
	if (!served)
		atomic_store(&lacks_thread, true);
	return served;
}
