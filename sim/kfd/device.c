/* The device nodes: opening them, mapping them, and what becomes of them in a forked child. */
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>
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
	process->doorbells = backing_create(process->backing, all_doorbells_bytes() + PAGE_BYTES);
	if (!process->doorbells) {
		close(process->backing);
		free(process);
		return NULL;
	}
	process->mmio_page = process->doorbells + all_doorbells_bytes();
	doorbell_arm_page(process->doorbells);
	process->xnack = session.settings.xnack;
	process->cache_policy.outside_is_coarse = true;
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

/* fstat() would lead back here, through the preloaded library. */
static int stat_stand_in(int fd, struct stat *status)
{
	return fstatat(fd, "", status, AT_EMPTY_PATH);
}

static int add_open_file(int fd, enum device_node node)
{
	struct stat status;
	if (stat_stand_in(fd, &status))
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
	int fd = memfd_create(device_node_path(node), flags & O_CLOEXEC ? MFD_CLOEXEC : 0);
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
	if (stat_stand_in(fd, &status))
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

static dev_t device_render_number(int fd)
{
	const struct open_file *file = open_file_find(fd);
	if (!file || file->node == DEVICE_NODE_KFD)
		return 0;
	return makedev(RENDER_MAJOR, file->node == DEVICE_NODE_CARD ? CARD_RENDER_MINOR : RENDER_MINOR);
}

static int device_ioctl(int fd, unsigned long request, void *argument)
{
	const struct open_file *file = open_file_find(fd);
	if (!file)
		return -EBADF;
	if (file->node != DEVICE_NODE_KFD)
		return drm_ioctl(current, file, request, argument);
	if (file->process == current)
		return kfd_ioctl(file->process, request, argument);
	report_error(RULE_FORK, NULL, "a forked child used its parent's /dev/kfd (ioctl %#lx); it must open its own",
	             _IOC_NR(request));
	return -EBADF;
}

static int map_kfd(struct process *process, void *address, size_t bytes, int protection, uint64_t offset)
{
	uint64_t slice = offset & ~(uint64_t)(all_doorbells_bytes() - 1);
	if (slice == kfd_mmap_offset(MMAP_DOORBELLS) && bytes == all_doorbells_bytes())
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
	svm_forget(process, (uintptr_t)address, align_up(bytes, PAGE_BYTES));
	int error = file->node == DEVICE_NODE_KFD
	                    ? map_kfd(process, address, bytes, protection, offset)
	                    : buffers_map_to_cpu(process, file, address, bytes, protection, offset);
	gpu_unlock(&process->gpu);
	return error;
}

/* NULL if there is no GPU yet, or if the call comes from the model itself. */
static struct process *lock_for_caller(void)
{
	struct process *process = current;
	if (!process || gpu_is_entered())
		return NULL;
	gpu_lock(&process->gpu);
	return process;
}

static void device_note_new_mapping(void *address, size_t bytes)
{
	struct process *process = lock_for_caller();
	if (!process)
		return;
	svm_forget(process, (uintptr_t)address, align_up(bytes, PAGE_BYTES));
	gpu_unlock(&process->gpu);
}

static bool device_begin_unmapping(void *address, size_t bytes)
{
	struct process *process = (uintptr_t)address % PAGE_BYTES || !bytes ? NULL : lock_for_caller();
	if (!process)
		return false;
	bytes = align_up(bytes, PAGE_BYTES);
	buffers_note_unmapping(process, (uintptr_t)address, bytes);
	svm_forget(process, (uintptr_t)address, bytes);
	return true;
}

static void device_end_unmapping(void)
{
	gpu_unlock(&current->gpu);
}

__attribute__((visibility("default"))) const struct device_ops tandem_sim_device = {
	.start = device_start,
	.open = device_open,
	.owns = device_owns,
	.render_number = device_render_number,
	.ioctl = device_ioctl,
	.mmap = device_mmap,
	.note_new_mapping = device_note_new_mapping,
	.begin_unmapping = device_begin_unmapping,
	.end_unmapping = device_end_unmapping,
};

static struct counts read_counts(void)
{
	struct process *process = lock_for_caller();
	if (!process)
		return (struct counts){ 0 };
	struct counts counts = process->gpu.counts;
	gpu_unlock(&process->gpu);
	return counts;
}

#define COUNT_FORMAT(name) " " #name "=%" PRIu64
#define COUNT_VALUE(name) , counts.name

__attribute__((destructor)) static void log_counts(void)
{
	if (!current || !session.settings.logged[LOG_COUNTS])
		return;
	struct counts counts = read_counts();
	session_log(LOG_COUNTS, "process %d:" COUNTS(COUNT_FORMAT), getpid() COUNTS(COUNT_VALUE));
}

__attribute__((visibility("default"))) const struct probe tandem_sim_probe = {
	.read_counts = read_counts,
	.expect_error = session_expect_error,
};
