#include "sim/launch/launch.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "sim/launch/topology.h"
#include "util/blob.h"
#include "util/folder.h"

#define DEVICE_LIBRARY "libtandem-sim-device.so"
#define PRELOAD_SEPARATORS " :"
#define FOLDER_PREFIX "tandem-sim-"
#define WAS_LOCKED "locked" /* without it, a folder whose lock is free may be one that is only just being made */

static char *path_of(const struct launch *launch, const char *name, char path[PATH_MAX])
{
	snprintf(path, PATH_MAX, "%s/%s", launch->folder, name);
	return path;
}

/* Returns a descriptor that holds the folder's lock, or -1. */
static int lock_folder(const char *folder)
{
	int fd = open(folder, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
	if (fd < 0 || !flock(fd, LOCK_EX | LOCK_NB))
		return fd;
	close(fd);
	return -1;
}

/* SIGKILL leaves a launch no time to remove its folder. It does free the lock. */
static void remove_abandoned_folders(const char *parent)
{
	DIR *listing = opendir(parent);
	for (const struct dirent *entry; listing && (entry = readdir(listing));) {
		if (strncmp(entry->d_name, FOLDER_PREFIX, strlen(FOLDER_PREFIX)) != 0)
			continue;
		struct launch other;
		char mark[PATH_MAX];
		struct stat status;
		snprintf(other.folder, sizeof(other.folder), "%s/%s", parent, entry->d_name);
		if (!lstat(path_of(&other, WAS_LOCKED, mark), &status) && !lstat(other.folder, &status) &&
		    status.st_uid == geteuid() && (other.lock = lock_folder(other.folder)) >= 0)
			launch_clean_up(&other);
	}
	if (listing)
		closedir(listing);
}

static int make_folder(struct launch *launch)
{
	const char *parent = getenv("TMPDIR");
	if (!parent || *parent != '/' || strpbrk(parent, PRELOAD_SEPARATORS))
		parent = P_tmpdir;
	remove_abandoned_folders(parent);
	snprintf(launch->folder, sizeof(launch->folder), "%s/" FOLDER_PREFIX "XXXXXX", parent);
	if (!mkdtemp(launch->folder))
		return -errno;
	char mark[PATH_MAX];
	launch->lock = lock_folder(launch->folder);
	if (launch->lock >= 0)
		mkdir(path_of(launch, WAS_LOCKED, mark), S_IRWXU);
	return 0;
}

static int link_libraries(const struct launch *launch, const char *preload_library)
{
	char device_library[PATH_MAX], link[PATH_MAX];
	int folder_length = (int)(strrchr(preload_library, '/') - preload_library);
	snprintf(device_library, sizeof(device_library), "%.*s/" DEVICE_LIBRARY, folder_length, preload_library);
	if (symlink(preload_library, path_of(launch, SESSION_PRELOAD, link)) ||
	    symlink(device_library, path_of(launch, SESSION_DEVICE, link)))
		return -errno;
	return 0;
}

static int join_into_variable(const char *name, const char *first, const char *second)
{
	char *value;
	bool has_both = first && *first && second && *second;
	if (asprintf(&value, "%s%s%s", first ? first : "", has_both ? ":" : "", second ? second : "") < 0)
		return -ENOMEM;
	int error = setenv(name, value, 1) ? -errno : 0;
	free(value);
	return error;
}

static int set_variables(const struct launch *launch, const char *preload_library)
{
	char link[PATH_MAX];
	/* LD_PRELOAD cannot quote. */
	if (strpbrk(preload_library, PRELOAD_SEPARATORS))
		preload_library = path_of(launch, SESSION_PRELOAD, link);
	/* Last, since a sanitizer's runtime that the caller preloads must be first. */
	int error = join_into_variable("LD_PRELOAD", getenv("LD_PRELOAD"), preload_library);

	if (!error)
		error = join_into_variable("ASAN_OPTIONS", SESSION_ASAN_OPTIONS, getenv("ASAN_OPTIONS"));
	return error ? error : join_into_variable(SESSION_VARIABLE, launch->folder, NULL);
}

int launch_prepare(struct launch *launch, const struct settings *settings, const char *preload_library)
{
	int error = make_folder(launch);
	if (error)
		return error;
	char path[PATH_MAX];
	struct blob contents = { (void *)settings, sizeof(*settings) };
	if ((error = blob_write_file(path_of(launch, SESSION_SETTINGS, path), contents)) ||
	    (error = mkdir(path_of(launch, SESSION_ERRORS, path), S_IRWXU) ? -errno : 0) ||
	    (error = topology_write(launch->folder, settings)) || (error = link_libraries(launch, preload_library)) ||
	    (error = set_variables(launch, preload_library)))
		launch_clean_up(launch);
	return error;
}

bool launch_find(struct launch *launch)
{
	const char *folder = getenv(SESSION_VARIABLE);
	launch->lock = -1;
	snprintf(launch->folder, sizeof(launch->folder), "%s", folder ? folder : "");
	return *launch->folder;
}

size_t launch_count_errors(const struct launch *launch)
{
	char path[PATH_MAX];
	DIR *errors = opendir(path_of(launch, SESSION_ERRORS, path));
	if (!errors)
		return 0;
	size_t count = 0;
	for (const struct dirent *entry; (entry = readdir(errors));)
		count += entry->d_name[0] != '.';
	closedir(errors);
	return count;
}

bool launch_lacked_gpu(const struct launch *launch)
{
	char path[PATH_MAX];
	return access(path_of(launch, SESSION_NO_GPU, path), F_OK) == 0;
}

void launch_clean_up(const struct launch *launch)
{
	folder_remove(launch->folder);
	if (launch->lock >= 0)
		close(launch->lock);
}
