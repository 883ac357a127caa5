/* The device nodes: opening them, mapping them, and what becomes of them in a forked child. */
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "sim/kfd/buffers.h"
#include "sim/kfd/svm.h"

static pthread_mutex_t opening = PTHREAD_MUTEX_INITIALIZER;
static _Atomic(struct process *) current;
static _Atomic(struct open_file *) open_files; /* only ever grows, so that it can be read without a lock */

static struct process *create_process(void)
{
	struct process *process = calloc(1, sizeof(*process));
	if (!process)
		return NULL;
	process->backing = backing_open();
	process->doorbells = backing_create(process->backing, DOORBELLS_PER_PROCESS * doorbell_bytes());
	process->mmio_page = backing_create(process->backing, PAGE_BYTES);
	if (!process->doorbells || !process->mmio_page) {
		close(process->backing);
		free(process);
		return NULL;
	}
	doorbell_arm_page(process->doorbells);
	process->xnack = session.settings.xnack;
	process->cache_policy.outside_is_coarse = true;
	list_init(&process->buffers);
	list_init(&process->svm_ranges);
	events_init(&process->events);
	gpu_init(&process->gpu, &process->events, svm_resolve, process);
	return process;
}

static void before_fork(void)
{
	pthread_mutex_lock(&opening);
	if (current)
		gpu_freeze(&current->gpu);
}

static void after_fork_in_parent(void)
{
	if (current)
		gpu_thaw(&current->gpu);
	pthread_mutex_unlock(&opening);
}

/* The child starts afresh at its next open(). The files that it inherits still point to the parent's state. */
static void after_fork_in_child(void)
{
	if (current) {
		gpu_abandon_in_child(&current->gpu);
		close(current->backing);
	}
	current = NULL;
	pthread_mutex_unlock(&opening);
}

static bool device_start(const char *session_folder)
{
	return session_join(session_folder) &&
	       pthread_atfork(before_fork, after_fork_in_parent, after_fork_in_child) == 0;
}

static int add_open_file(int fd, enum device_node node)
{
	struct stat status;
	if (fstat(fd, &status))
		return -errno;
	if (!current)
		current = create_process();
	struct open_file *file = current ? malloc(sizeof(*file)) : NULL;
	if (!file)
		return -ENOMEM;
	*file = (struct open_file){ open_files, status.st_dev, status.st_ino, node, current };
	open_files = file;
	return 0;
}

static int device_open(enum device_node node, int flags)
{
	int fd = memfd_create(node == DEVICE_NODE_KFD ? KFD_NODE : RENDER_NODE, flags & O_CLOEXEC ? MFD_CLOEXEC : 0);
	if (fd < 0)
		return -errno;
	pthread_mutex_lock(&opening);
	int error = add_open_file(fd, node);
	pthread_mutex_unlock(&opening);
	if (error)
		close(fd);
	return error ? error : fd;
}

const struct open_file *open_file_find(int fd)
{
	struct stat status;
	if (fstat(fd, &status))
		return NULL;
	const struct open_file *file = open_files;
	while (file && (file->inode != status.st_ino || file->device != status.st_dev))
		file = file->next;
	return file;
}

static bool device_owns(int fd)
{
	return open_file_find(fd) != NULL;
}

static int device_ioctl(int fd, unsigned long request, void *argument)
{
	const struct open_file *file = open_file_find(fd);
	if (!file)
		return -EBADF;
	if (file->node == DEVICE_NODE_RENDER)
		return drm_ioctl(request, argument);
	if (file->process == current)
		return kfd_ioctl(file->process, request, argument);
	report_error(RULE_FORK, NULL, "a forked child used its parent's /dev/kfd (ioctl %#lx); it must open its own",
	             _IOC_NR(request));
	return -EBADF;
}

static int map_kfd(struct process *process, void *address, size_t bytes, int protection, uint64_t offset)
{
	uint64_t slice = offset & ~(uint64_t)(DOORBELLS_PER_PROCESS * doorbell_bytes() - 1);
	if (slice == kfd_mmap_offset(MMAP_DOORBELLS) && bytes == DOORBELLS_PER_PROCESS * doorbell_bytes())
		return backing_map(process->backing, process->doorbells, address, bytes, protection);
	if (offset == kfd_mmap_offset(MMAP_MMIO) && bytes == PAGE_BYTES)
		return backing_map(process->backing, process->mmio_page, address, bytes, protection);
	if (offset == kfd_mmap_offset(MMAP_EVENTS) && process->events.slots && bytes <= EVENT_PAGE_BYTES)
		return backing_map(process->backing, process->events.slots, address, bytes, protection);
	return -EINVAL;
}

static int device_mmap(int fd, void *address, size_t bytes, int protection, uint64_t offset)
{
	const struct open_file *file = open_file_find(fd);
	struct process *process = current;
	if (!file || file->process != process)
		return -EINVAL;
	gpu_lock(&process->gpu);
	svm_forget(process, (uintptr_t)address, bytes);
	int error = file->node == DEVICE_NODE_KFD
	                    ? map_kfd(process, address, bytes, protection, offset)
	                    : buffers_map_to_cpu(process, file, address, bytes, protection, offset);
	gpu_unlock(&process->gpu);
	return error;
}

static void device_unmapping(void *address, size_t bytes, bool is_past)
{
	struct process *process = current;
	if (!process || gpu_is_entered() || (uintptr_t)address % PAGE_BYTES)
		return;
	bytes = align_up(bytes, PAGE_BYTES);
	gpu_lock(&process->gpu);
	if (!is_past)
		buffers_note_unmapping(process, (uintptr_t)address, bytes);
	svm_forget(process, (uintptr_t)address, bytes);
	gpu_unlock(&process->gpu);
}

__attribute__((visibility("default"))) const struct device_ops tandem_sim_device = {
	.start = device_start,
	.open = device_open,
	.owns = device_owns,
	.ioctl = device_ioctl,
	.mmap = device_mmap,
	.unmapping = device_unmapping,
};
