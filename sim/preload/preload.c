/* The functions of libc through which a program reaches the driver. Everything else passes through untouched. */
#undef _FORTIFY_SOURCE

#include <dirent.h>
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "sim/preload/device.h"
#include "sim/preload/inheritance.h"
#include "sim/preload/interpose.h"
#include "sim/settings.h"
#include "util/macros.h"

#define FOREIGN_GROUP 65534 /* nogroup */

static char session_folder[PATH_MAX / 2];
static _Atomic(const struct device_ops *) device;

/* An allocator may map memory before dlsym() can be used. Until the constructor has run, these stand in. */
static void *early_mmap(void *address, size_t bytes, int protection, int flags, int fd, off_t offset)
{
	return (void *)syscall(SYS_mmap, address, bytes, protection, flags, fd, offset);
}

static int early_munmap(void *address, size_t bytes)
{
	return (int)syscall(SYS_munmap, address, bytes);
}

static __typeof__(&mmap) next_mmap = early_mmap;
static __typeof__(&munmap) next_munmap = early_munmap;

/* Another library's constructor may need it before ours has run. A program may clear its environment later. */
static const char *folder(void)
{
	if (*session_folder)
		return session_folder;
	return getenv(SESSION_VARIABLE);
}

__attribute__((constructor)) static void start(void)
{
	const char *named = getenv(SESSION_VARIABLE);
	if (named)
		snprintf(session_folder, sizeof(session_folder), "%s", named);
	next_mmap = NEXT(mmap);
	next_munmap = NEXT(munmap);
}

/* The program may well go on without a GPU, and succeed. This takes no descriptor, since there may be none left. */
static void report_no_gpu(const char *what, const char *cause)
{
	int error = errno;
	char path[PATH_MAX];
	snprintf(path, sizeof(path), "%s/" SESSION_NO_GPU, folder());
	fprintf(stderr, "tandem sim: cannot start the virtual APU: %s: %s\n", what, cause);
	/* If `tandem sim` cannot be told, this process's own status is the only way left. */
	if (mkdir(path, S_IRWXU) && errno != EEXIST)
		_exit(EXIT_RULE_BROKEN);
	errno = error;
}

/* After a failure on one of the driver's files. What the settings leave out or forbid is no surprise. */
static void check_failure(const char *path)
{
	int error = errno;
	char settings[PATH_MAX];
	snprintf(settings, sizeof(settings), "%s/" SESSION_SETTINGS, folder());
	if (error == EMFILE || error == ENFILE || error == ENOMEM)
		report_no_gpu(path, strerror(error));
	else if (faccessat(AT_FDCWD, settings, R_OK, AT_EACCESS))
		report_no_gpu(settings, strerror(errno));
	errno = error;
}

static void load_device(void)
{
	struct rlimit file_size;
	if (!getrlimit(RLIMIT_FSIZE, &file_size) && file_size.rlim_cur != RLIM_INFINITY) {
		report_no_gpu("ulimit -f", "its memory is a sparse file, which needs an unlimited size");
		return;
	}
	char path[PATH_MAX];
	snprintf(path, sizeof(path), "%s/" SESSION_DEVICE, folder());
	void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
	const struct device_ops *ops = library ? dlsym(library, DEVICE_OPS_SYMBOL) : NULL;
	if (ops && ops->start(folder()))
		device = ops;
	else
		report_no_gpu("its model", ops ? "cannot read the settings" : dlerror());
}

static int with_errno(int result)
{
	if (result >= 0)
		return result;
	errno = -result;
	return -1;
}

static bool lies_under(const char *path, const char *root)
{
	size_t length = strlen(root);
	return strncmp(path, root, length) == 0 && (path[length] == '\0' || path[length] == '/');
}

/* libc declares that paths are never NULL, which would let the compiler drop a plain test. */
static bool is_null(const char *volatile path)
{
	return !path;
}

/* Returns `path`, or its stand-in in the session's folder. */
static const char *redirect(const char *path, char buffer[PATH_MAX])
{
	static const char *const roots[] = {
		KFD_NODE,        RENDER_NODE,         CARD_RENDER_NODE, KFD_SYSFS,
		KFD_CLASS_SYSFS, AMDGPU_MODULE_SYSFS, RENDER_SYSFS,     CARD_RENDER_SYSFS
	};
	for (size_t i = 0; i < ARRAY_SIZE(roots) && !is_null(path); i++)
		if (lies_under(path, roots[i]) && folder() &&
		    snprintf(buffer, PATH_MAX, "%s%s", folder(), path) < PATH_MAX)
			return buffer;
	return path;
}

/* A node's stand-in says whether it exists and, by lacking all permissions, that it is forbidden, to root too. */
static int check_stand_in(const char *stand_in)
{
	struct stat status;
	if (fstatat(AT_FDCWD, stand_in, &status, 0))
		return -errno;
	return status.st_mode & S_IRUSR ? 0 : -EACCES;
}

static int open_device(enum device_node node, const char *stand_in, int flags)
{
	int error = check_stand_in(stand_in);
	if (error)
		return with_errno(error);
	static pthread_once_t once = PTHREAD_ONCE_INIT;
	pthread_once(&once, load_device);
	return with_errno(device ? device->open(node, flags) : -ENODEV);
}

static int open_path(int directory, const char *path, int flags, mode_t mode)
{
	char buffer[PATH_MAX];
	const char *target = redirect(path, buffer);
	enum device_node node = 0;
	while (target != path && node < DEVICE_NODE_COUNT && strcmp(path, device_node_path(node)) != 0)
		node++;
	int fd;
	if (target != path && node < DEVICE_NODE_COUNT)
		fd = open_device(node, target, flags);
	else if (directory == AT_FDCWD)
		fd = NEXT(open)(target, flags, mode);
	else
		fd = NEXT(openat)(directory, target, flags, mode);
	if (fd < 0 && target != path)
		check_failure(path);
	return fd;
}

static mode_t mode_argument(int flags, va_list arguments)
{
	return (flags & O_CREAT) || (flags & O_TMPFILE) == O_TMPFILE ? va_arg(arguments, mode_t) : 0;
}

EXPORT int open(const char *path, int flags, ...)
{
	va_list arguments;
	va_start(arguments, flags);
	mode_t mode = mode_argument(flags, arguments);
	va_end(arguments);
	return open_path(AT_FDCWD, path, flags, mode);
}

EXPORT int openat(int directory, const char *path, int flags, ...)
{
	va_list arguments;
	va_start(arguments, flags);
	mode_t mode = mode_argument(flags, arguments);
	va_end(arguments);
	return open_path(directory, path, flags, mode);
}

/* What _FORTIFY_SOURCE makes of open(). */
EXPORT int __open_2(const char *path, int flags)
{
	return open_path(AT_FDCWD, path, flags, 0);
}

EXPORT FILE *fopen(const char *path, const char *mode)
{
	char buffer[PATH_MAX];
	const char *target = redirect(path, buffer);
	FILE *file = NEXT(fopen)(target, mode);
	if (!file && target != path)
		check_failure(path);
	return file;
}

EXPORT DIR *opendir(const char *path)
{
	char buffer[PATH_MAX];
	const char *target = redirect(path, buffer);
	DIR *listing = NEXT(opendir)(target);
	if (!listing && target != path)
		check_failure(path);
	return listing;
}

EXPORT int access(const char *path, int mode)
{
	char buffer[PATH_MAX];
	const char *target = redirect(path, buffer);
	if (target != path && mode != F_OK && check_stand_in(target) == -EACCES)
		return with_errno(-EACCES);
	int result = NEXT(access)(target, mode);
	if (result && target != path)
		check_failure(path);
	return result;
}

EXPORT int stat(const char *path, struct stat *status)
{
	char buffer[PATH_MAX];
	const char *target = redirect(path, buffer);
	int result = NEXT(stat)(target, status);
	if (result && target != path)
		check_failure(path);
	if (result == 0 && target != path && lies_under(path, "/dev")) {
		status->st_gid = status->st_mode & S_IRUSR ? getegid() : FOREIGN_GROUP;
		status->st_uid = 0;
		status->st_mode = S_IFCHR | S_IRUSR | S_IWUSR | S_IRGRP | S_IWGRP;
	}
	return result;
}

EXPORT int fstat(int fd, struct stat *status)
{
	int result = NEXT(fstat)(fd, status);
	dev_t number = result == 0 && device ? device->render_number(fd) : 0;
	if (number) {
		status->st_mode = S_IFCHR | S_IRUSR | S_IWUSR | S_IRGRP | S_IWGRP;
		status->st_rdev = number;
	}
	return result;
}

/* rocminfo gives up unless `lsmod` lists the driver. */
EXPORT FILE *popen(const char *command, const char *mode)
{
	bool asks_for_driver = folder() && strcmp(command, "lsmod | grep amdgpu") == 0;
	inheritance_restore();
	return NEXT(popen)(asks_for_driver ? "echo amdgpu" : command, mode);
}

EXPORT int ioctl(int fd, unsigned long request, ...)
{
	va_list arguments;
	va_start(arguments, request);
	void *argument = va_arg(arguments, void *);
	va_end(arguments);
	if (device && device->owns(fd))
		return with_errno(device->ioctl(fd, request, argument));
	return NEXT(ioctl)(fd, request, argument);
}

static void *mmap_device(void *address, size_t bytes, int protection, int flags, int fd, off_t offset)
{
	int placement = flags & (MAP_FIXED | MAP_FIXED_NOREPLACE);
	void *place =
	        next_mmap(address, bytes, protection, placement | MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
	if (place == MAP_FAILED)
		return MAP_FAILED;
	int error = device->mmap(fd, place, bytes, protection, offset);
	if (!error)
		return place;
	if (!(flags & MAP_FIXED))
		next_munmap(place, bytes);
	errno = -error;
	return MAP_FAILED;
}

EXPORT void *mmap(void *address, size_t bytes, int protection, int flags, int fd, off_t offset)
{
	if (!device)
		return next_mmap(address, bytes, protection, flags, fd, offset);
	if (!(flags & MAP_ANONYMOUS) && device->owns(fd))
		return mmap_device(address, bytes, protection, flags, fd, offset);
	bool holds_gpu = (flags & MAP_FIXED) && device->begin_unmapping(address, bytes);
	void *place = next_mmap(address, bytes, protection, flags, fd, offset);
	if (holds_gpu)
		device->end_unmapping();
	/* free() unmaps large blocks without passing through here. */
	if (place != MAP_FAILED && !(flags & MAP_FIXED))
		device->note_new_mapping(place, bytes);
	return place;
}

EXPORT int munmap(void *address, size_t bytes)
{
	bool holds_gpu = device && device->begin_unmapping(address, bytes);
	int result = next_munmap(address, bytes);
	if (holds_gpu)
		device->end_unmapping();
	return result;
}

/* On x86-64 the large-file variants are the same functions. */
EXPORT_ALIAS(open) int open64(const char *path, int flags, ...);
EXPORT_ALIAS(openat) int openat64(int directory, const char *path, int flags, ...);
EXPORT_ALIAS(__open_2) int __open64_2(const char *path, int flags);
EXPORT_ALIAS(fopen) FILE *fopen64(const char *path, const char *mode);
EXPORT_ALIAS(mmap) void *mmap64(void *address, size_t bytes, int protection, int flags, int fd, off64_t offset);

EXPORT int stat64(const char *path, struct stat64 *status)
{
	return stat(path, (struct stat *)status);
}

EXPORT int fstat64(int fd, struct stat64 *status)
{
	return fstat(fd, (struct stat *)status);
}
