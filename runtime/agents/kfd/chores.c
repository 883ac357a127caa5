#include "runtime/agents/kfd/chores.h"

#include <string.h>

#include "runtime/agents/kfd/faults.h"
#include "runtime/agents/kfd/resets.h"
#include "runtime/agents/kfd/service.h"
#include "util/clock.h"
#include "util/thread.h"

static uint64_t (*const all_chores[])(struct gpu *gpu) = {
	faults_provide_scratch,
	resets_investigate,
	service_give_back_if_unused,
	gpu_queues_remove_abandoned,
};

/* It reads the count before it looks for work, and chores_rouse() counts after the work is there. */
static void *run(void *argument)
{
	struct kfd *kfd = argument;
	for (uint32_t seen; seen = kfd->chores.rousings, !kfd->chores.stopping;) {
		uint64_t deadline_ns = NO_DEADLINE;
		for_each_gpu (gpu, kfd) {
			for (size_t i = 0; i < ARRAY_SIZE(all_chores); i++) {
				uint64_t next_ns = all_chores[i](gpu);
				deadline_ns = MIN(deadline_ns, next_ns);
			}
		}
		futex_wait(&kfd->chores.rousings, seen, deadline_ns);
	}
	return NULL;
}

hsa_status_t chores_start(struct kfd *kfd)
{
	kfd->chores.stopping = false;
	int error = thread_start(&kfd->chores.thread, "tandem-chores", 0, run, kfd);
	if (error)
		return fail(HSA_STATUS_ERROR_OUT_OF_RESOURCES, "cannot start the GPU's thread for chores: %s",
		            strerror(-error));
	return HSA_STATUS_SUCCESS;
}

void chores_stop(struct kfd *kfd)
{
	kfd->chores.stopping = true;
	chores_rouse(kfd);
	pthread_join(kfd->chores.thread, NULL);
}

void chores_rouse(struct kfd *kfd)
{
	kfd->chores.rousings++;
	futex_wake(&kfd->chores.rousings, 1);
}
