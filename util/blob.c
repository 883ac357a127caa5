#include "util/blob.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <linux/magic.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <unistd.h>

#include "util/clock.h"

#define MAX_LINKS_IN_A_ROW 40 /* as in Linux */

int blob_read_fd(int fd, struct blob *out)
{
	struct stat status;
	size_t capacity = 4096 + (!fstat(fd, &status) && S_ISREG(status.st_mode) ? (size_t)status.st_size : 0);
	size_t size = 0;
	char *data = malloc(capacity);
	while (data) {
		ssize_t got = read(fd, data + size, capacity - size);
		if (got == 0) {
			data[size] = '\0';
			*out = (struct blob){ data, size };
			return 0;
		}
		if (got < 0 && errno == EINTR)
			continue;
		if (got < 0) {
			int error = errno;
			free(data);
			return -error;
		}
		size += (size_t)got;
		if (size == capacity) {
			capacity *= 2;
			char *grown = realloc(data, capacity);
			if (!grown)
				free(data);
			data = grown;
		}
	}
	return -ENOMEM;
}

int blob_read_file(const char *path, struct blob *out)
{
	int fd = open(path, O_RDONLY | O_CLOEXEC);
	if (fd < 0)
		return -errno;
	int error = blob_read_fd(fd, out);
	close(fd);
	return error;
}

static int write_all(int fd, struct blob blob)
{
	for (size_t done = 0; done < blob.size;) {
		ssize_t put = write(fd, (const char *)blob.data + done, blob.size - done);
		if (put < 0 && errno != EINTR)
			return -errno;
		if (put > 0)
			done += (size_t)put;
	}
	return 0;
}

int blob_write_fd(int fd, struct blob blob)
{
	/* A write past RLIMIT_FSIZE also sends this thread a signal that would end the process. */
	sigset_t too_large, before;
	sigemptyset(&too_large);
	sigaddset(&too_large, SIGXFSZ);
	pthread_sigmask(SIG_BLOCK, &too_large, &before);
	int error = write_all(fd, blob);
	if (error == -EFBIG)
		sigtimedwait(&too_large, NULL, &(struct timespec){ 0 });
	pthread_sigmask(SIG_SETMASK, &before, NULL);
	return error;
}

static int close_after(int fd, int error)
{
	return close(fd) && !error ? -errno : error;
}

static int open_and_write(const char *path, int flags, struct blob blob)
{
	int fd = open(path, O_WRONLY | O_CLOEXEC | O_NOCTTY | flags, 0666);
	return fd < 0 ? -errno : close_after(fd, blob_write_fd(fd, blob));
}

int blob_write_file(const char *path, struct blob blob)
{
	return open_and_write(path, O_CREAT | O_TRUNC, blob);
}

/* Where a path leads, once the symbolic links at its end have been followed. */
struct destination {
	char path[PATH_MAX];
	char folder[PATH_MAX]; /* with its slash */
	const char *name;
	bool exists, is_stream;
	struct stat status;
};

static int find_destination(const char *path, struct destination *to)
{
	char link[PATH_MAX];
	*to = (struct destination){ 0 };
	for (int i = 0; i < MAX_LINKS_IN_A_ROW; i++) {
		if (snprintf(to->path, PATH_MAX, "%s%s", *path == '/' ? "" : i ? to->folder : "./", path) >= PATH_MAX)
			return -ENAMETOOLONG;
		to->name = strrchr(to->path, '/') + 1;
		snprintf(to->folder, PATH_MAX, "%.*s", (int)(to->name - to->path), to->path);

		/* A link in /proc stands for an open descriptor, whatever file that is of. */
		struct statfs system;
		bool in_proc = !statfs(to->folder, &system) && system.f_type == PROC_SUPER_MAGIC;
		ssize_t length = in_proc ? -1 : readlink(to->path, link, sizeof(link) - 1);
		if (length < 0) {
			to->exists = !stat(to->path, &to->status);
			to->is_stream = in_proc || (to->exists && !S_ISREG(to->status.st_mode));
			return to->exists || errno == ENOENT ? 0 : -errno;
		}
		link[length] = '\0';
		path = link;
	}
	return -ELOOP;
}

/* Opened anew, one of our own descriptors would have a position of its own, and a socket cannot be opened at all. */
static int write_stream(const struct destination *to, struct blob blob)
{
	char *end;
	int fd = (int)strtol(to->name, &end, 10);
	struct stat status;
	bool is_ours = to->exists && *to->name && !*end && !fstat(fd, &status) && status.st_dev == to->status.st_dev &&
	               status.st_ino == to->status.st_ino;
	return is_ours ? blob_write_fd(fd, blob) : open_and_write(to->path, O_APPEND, blob);
}

static int fill_draft(int fd, const struct destination *to, struct blob blob)
{
	if (to->exists) {
		/* Only root can give a file away. Another group must not get the rights of the old one. */
		bool same_group =
		        !fchown(fd, to->status.st_uid, to->status.st_gid) || !fchown(fd, -1, to->status.st_gid);
		fchmod(fd, to->status.st_mode & (same_group ? ACCESSPERMS : S_IRWXU | S_IRWXO));
	}
	int error = blob_write_fd(fd, blob);
	return !error && fsync(fd) ? -errno : error;
}

static int replace_by_draft(const struct destination *to, struct blob blob)
{
	char draft[PATH_MAX];
	if (snprintf(draft, sizeof(draft), "%s.tandem-%d-%lx", to->folder, gettid(), clock_read_ns(CLOCK_REALTIME)) >=
	    PATH_MAX)
		return -ENAMETOOLONG;
	int fd = open(draft, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, to->exists ? 0600 : 0666);
	if (fd < 0)
		return -errno;
	int error = close_after(fd, fill_draft(fd, to, blob));
	if (!error && rename(draft, to->path))
		error = -errno;
	if (error) {
		unlink(draft);
		return error;
	}
	int folder = open(to->folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	if (folder >= 0) {
		fsync(folder);
		close(folder);
	}
	return 0;
}

int blob_replace_file(const char *path, struct blob blob)
{
	struct destination to;
	int error = find_destination(path, &to);
	if (error)
		return error;
	if (to.is_stream)
		return write_stream(&to, blob);
	if (to.exists && faccessat(AT_FDCWD, to.path, W_OK, AT_EACCESS))
		return -errno;
	return replace_by_draft(&to, blob);
}

bool path_is_stream(const char *path)
{
	struct destination to;
	return !find_destination(path, &to) && to.is_stream;
}
