/* Connecting to KFD. */
#include "runtime/agents/kfd/kfd.h"

#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "runtime/agents/kfd/code_cache.h"
#include "runtime/agents/kfd/diagnosis.h"
#include "runtime/agents/kfd/doorbell.h"
#include "runtime/agents/kfd/faults.h"
#include "runtime/agents/kfd/lull.h"
#include "runtime/agents/kfd/managed.h"
#include "runtime/agents/kfd/memory.h"
#include "runtime/agents/kfd/movable.h"
#include "runtime/agents/kfd/resets.h"
#include "runtime/agents/kfd/scratch.h"
#include "runtime/agents/kfd/service.h"
#include "runtime/agents/kfd/topology.h"
#include "runtime/agents/kfd/trap.h"
#include "util/log.h"

/* The core opens and closes the driver under a lock of its own. */
static struct kfd connection;

static void driver_close(struct driver *driver)
{
	struct kfd *kfd = kfd_of(driver);
	if (!kfd->started)
		return;
	chores_stop(kfd);
	for_each_gpu (gpu, kfd) {
		service_give_back(gpu);
		gpu_queues_remove_abandoned(gpu);
	}
	interrupts_stop(kfd);
	kfd->started = false;
}

static const struct driver_ops driver_ops = {
	.allocate = memory_allocate_kind,
	.allocate_movable = movable_allocate,
	.move = movable_move,
	.free = movable_free,
	.reserve = memory_reserve,
	.unreserve = memory_unreserve,
	.map = memory_map,
	.unmap = memory_unmap,
	.lock = memory_lock,
	.unlock = memory_unlock,
	.set_attributes = managed_set_attributes,
	.get_attribute = managed_get_attribute,
	.watch_line = interrupts_watch_line,
	.unwatch_line = interrupts_unwatch_line,
	.close = driver_close,
};

static const struct agent_ops agent_ops = {
	.queue_create = gpu_queue_create,
	.queue_ring = doorbell_ring,
	.queue_halt = gpu_queue_halt,
	.queue_destroy = gpu_queue_destroy,
	.queue_set_cu_mask = gpu_queue_set_cu_mask,
	.queue_set_priority = gpu_queue_set_priority,
	.queue_withdraw = gpu_queue_withdraw,
	.queue_make_cooperative = gpu_queue_make_cooperative,
	.link_code = trap_link,
	.queue_set_profiling = gpu_queue_set_profiling,
	.invalidate_code_caches = code_cache_invalidate,
	.ticks_to_ns = gpu_clock_ticks_to_ns,
};

static hsa_status_t open_thunk(struct kfd *kfd, const struct survey *survey)
{
	errno = 0;
	HSAKMT_STATUS opened = hsaKmtOpenKFD();
	int error = errno;
	if (opened == HSAKMT_STATUS_KERNEL_ALREADY_OPENED)
		hsaKmtCloseKFD();
	/* A runtime with a thunk of its own shows only in that the GPU's address space is taken. */
	if (opened == HSAKMT_STATUS_KERNEL_ALREADY_OPENED || (opened != HSAKMT_STATUS_SUCCESS && error == EBUSY))
		return diagnose_other_runtime();
	if (opened != HSAKMT_STATUS_SUCCESS) {
		hsa_status_t status = survey_check_render_nodes(survey);
		if (status != HSA_STATUS_SUCCESS)
			return status;
		return no_gpu("libhsakmt cannot use KFD (status %d, %s): HSAKMT_DEBUG_LEVEL=7 may show why", opened,
		              strerror(error));
	}
	HsaVersionInfo version = { 0 };
	hsaKmtGetVersion(&version);
	kfd->minor_version = version.KernelInterfaceMinorVersion;
	snprintf(kfd->driver.version, sizeof(kfd->driver.version), "%u.%u", version.KernelInterfaceMajorVersion,
	         kfd->minor_version);
	return HSA_STATUS_SUCCESS;
}

/* Has KFD pass on exceptions that only it learns of. On some gfx11 chips compiled code reports a trap that way. */
static void enable_exceptions(struct kfd *kfd)
{
	if (kfd->passes_exceptions || kfd->minor_version < KFD_MINOR_RUNTIME_ENABLE || !kfd->gpus[0].debug_firmware)
		return;
	struct runtime_enable_args request = { .mode_mask = RUNTIME_ENABLE_MODE_ON };
	int error = kfd_ioctl_insist(kfd->fd, RUNTIME_ENABLE_REQUEST, &request);
	kfd->passes_exceptions = !error;
	if (error)
		log_info("KFD will not pass on exceptions: %s", strerror(-error));
}

static hsa_status_t set_up_gpu(struct kfd *kfd, struct gpu *gpu)
{
	gpu->agent.ops = &agent_ops;
	gpu->kfd = kfd;
	gpu->thunk_render_fd = -1;
	pthread_mutex_init(&gpu->lock, NULL);
	pthread_mutex_init(&gpu->doorbell_lock, NULL);
	pthread_mutex_init(&gpu->service.lock, NULL);
	pthread_mutex_init(&gpu->clock.lock, NULL);
	pthread_cond_init(&gpu->unpinned, NULL);
	lull_init(gpu);
	list_init(&gpu->queues);
	list_init(&gpu->abandoned);
	list_init(&gpu->scratch_order);
	return scratch_reserve_pool(gpu);
}

/* Leaves nothing behind if it fails. */
static hsa_status_t set_up(struct kfd *kfd, struct survey *survey)
{
	hsa_status_t status = topology_describe(kfd, survey);
	if (status == HSA_STATUS_SUCCESS)
		status = interrupts_create_events(kfd);
	for_each_gpu (gpu, kfd)
		if (status == HSA_STATUS_SUCCESS)
			status = set_up_gpu(kfd, gpu);
	if (status == HSA_STATUS_SUCCESS)
		return status;
	for_each_gpu (gpu, kfd)
		scratch_release_pool(gpu);
	interrupts_destroy_events(kfd);
	hsaKmtReleaseSystemProperties();
	hsaKmtCloseKFD();
	return status;
}

/* What a forked child has inherited is of no use to it, and is simply forgotten. */
static hsa_status_t connect_to_kfd(struct kfd *kfd)
{
	int fd = open(KFD_PATH, O_RDWR | O_CLOEXEC);
	if (fd < 0)
		return diagnose_device_node(KFD_PATH, errno);
	*kfd = (struct kfd){ .driver.ops = &driver_ops,
		             .process = getpid(),
		             .fd = fd,
		             .buffers_lock = PTHREAD_MUTEX_INITIALIZER,
		             .start_lock = PTHREAD_MUTEX_INITIALIZER };

	struct survey survey;
	hsa_status_t status = survey_take(&survey);
	if (status == HSA_STATUS_SUCCESS)
		status = open_thunk(kfd, &survey);
	if (status == HSA_STATUS_SUCCESS)
		status = set_up(kfd, &survey);
	if (status != HSA_STATUS_SUCCESS) {
		close(fd);
		kfd->process = 0;
	}
	return status;
}

static bool is_connected(void)
{
	return connection.process && connection.process == getpid();
}

hsa_status_t kfd_driver_open(struct driver **out)
{
	struct kfd *kfd = &connection;
	hsa_status_t status = is_connected() ? HSA_STATUS_SUCCESS : connect_to_kfd(kfd);
	for_each_gpu (gpu, kfd)
		if (status == HSA_STATUS_SUCCESS)
			status = faults_check_gpu(gpu);
	*out = status == HSA_STATUS_SUCCESS ? &kfd->driver : NULL;
	return status;
}

/* What makes KFD a runtime's own is that it names the GPU's address space. Opening it and asking does not. */
hsa_status_t kfd_driver_preview(struct driver **out)
{
	static struct kfd preview;
	if (is_connected())
		return kfd_driver_open(out);
	int fd = open(KFD_PATH, O_RDWR | O_CLOEXEC);
	if (fd < 0)
		return diagnose_device_node(KFD_PATH, errno);
	struct kfd_ioctl_get_version_args version = { 0 };
	kfd_ioctl_insist(fd, AMDKFD_IOC_GET_VERSION, &version);
	preview = (struct kfd){ .fd = fd, .minor_version = version.minor_version };

	struct survey survey;
	hsa_status_t status = survey_take(&survey);
	bool needs_thunk = status == HSA_STATUS_SUCCESS && !survey.gpus[0].target_version;
	if (status == HSA_STATUS_SUCCESS && !needs_thunk)
		status = topology_preview(&preview, &survey);
	close(fd);
	*out = &preview.driver;
	return needs_thunk ? kfd_driver_open(out) : status;
}

static hsa_status_t start(struct kfd *kfd)
{
	for_each_gpu (gpu, kfd) {
		hsa_status_t status = trap_install(gpu);
		if (status != HSA_STATUS_SUCCESS)
			return status;
		resets_prepare(gpu);
	}
	enable_exceptions(kfd);
	hsa_status_t status = interrupts_start(kfd);
	if (status == HSA_STATUS_SUCCESS && (status = chores_start(kfd)) != HSA_STATUS_SUCCESS)
		interrupts_stop(kfd);
	return status;
}

hsa_status_t kfd_start(struct kfd *kfd)
{
	pthread_mutex_lock(&kfd->start_lock);
	hsa_status_t status = kfd->started ? HSA_STATUS_SUCCESS : start(kfd);
	kfd->started = status == HSA_STATUS_SUCCESS;
	pthread_mutex_unlock(&kfd->start_lock);
	return status;
}

const char *kfd_thunk_version(void)
{
	return THUNK_VERSION;
}
