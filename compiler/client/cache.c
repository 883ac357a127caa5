/* An entry is the file tandem/kernels/<first digit of key>/<key>. Each of the 16 folders is kept to its share of the
 * limit, so that a store looks at few files. An entry appears by a rename, and its time is that of its last use.
 *
 * Entries hold machine code, so each file and folder from tandem/ down must be this user's alone. They are checked and
 * then used through descriptors, which whoever can write further up cannot swap. */
#include "compiler/client/cache.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xxhash.h>

#include "compiler/client/compile.h"
#include "compiler/shared/stamp.h"
#include "util/clock.h"
#include "util/log.h"

#define CACHE_LIMIT_BYTES (256u << 20)
#define FOLDER_COUNT 16
#define FOLDER_LIMIT_BYTES (CACHE_LIMIT_BYTES / FOLDER_COUNT)
#define ENTRY_FORMAT_VERSION 2

/* Follows the reply and the log. */
struct entry_trailer {
	uint64_t format_version;
	uint64_t reply_bytes;
	uint64_t key[2];
	uint64_t hash;
};

void answer_free(struct answer *answer)
{
	free(answer->reply.data);
	free(answer->log.data);
	*answer = (struct answer){ 0 };
}

static uint64_t answer_hash(const struct answer *answer)
{
	return XXH3_64bits_withSeed(answer->reply.data, answer->reply.size,
	                            XXH3_64bits(answer->log.data, answer->log.size));
}

static const char *absolute_path_in(const char *variable)
{
	const char *path = secure_getenv(variable);
	return path && path[0] == '/' ? path : NULL;
}

bool compiler_cache_folder(char path[PATH_MAX])
{
	const char *cache_home = absolute_path_in("XDG_CACHE_HOME");
	const char *home = cache_home ? cache_home : absolute_path_in("HOME");
	return home && snprintf(path, PATH_MAX, "%s%s/tandem/kernels", home, cache_home ? "" : "/.cache") < PATH_MAX;
}

/* A descriptor, or -1. */
static int open_if_private(int folder, const char *name, int flags, const char *cache)
{
	int file = openat(folder, name, O_RDONLY | O_CLOEXEC | flags);
	if (file < 0)
		return -1;
	struct stat status;
	if (!fstat(file, &status) && status.st_uid == geteuid() && !(status.st_mode & (S_IWGRP | S_IWOTH)))
		return file;
	log_error("the kernel cache is not used for %s, since another user owns or can write '%s'", cache, name);
	close(file);
	return -1;
}

/* Opens the last three folders of the entry's path, one inside the other. */
static int open_folder_of(const char *path)
{
	char folders[PATH_MAX];
	snprintf(folders, sizeof(folders), "%.*s", (int)(strrchr(path, '/') - path), path);
	char *digit = strrchr(folders, '/');
	*digit++ = '\0';
	char *kernels = strrchr(folders, '/');
	*kernels++ = '\0';

	const char *const names[] = { folders, kernels, digit };
	int folder = AT_FDCWD;
	for (size_t i = 0; i < ARRAY_SIZE(names) && folder != -1; i++) {
		/* Files are removed from the last one, so it must not lead elsewhere. */
		int inner = open_if_private(folder, names[i], O_DIRECTORY | (names[i] == digit ? O_NOFOLLOW : 0), path);
		if (folder >= 0)
			close(folder);
		folder = inner;
	}
	return folder;
}

static void make_folders_of(char *path)
{
	for (char *slash = path; (slash = strchr(slash + 1, '/')); *slash = '/') {
		*slash = '\0';
		mkdir(path, S_IRWXU);
	}
}

void cache_entry_open(const char *compiler, struct blob request, struct cache_entry *entry)
{
	uint64_t compiler_hash = XXH3_64bits_withSeed(compiler, strlen(compiler), file_stamp(compiler));
	XXH128_hash_t key = XXH3_128bits_withSeed(request.data, request.size, compiler_hash);
	*entry = (struct cache_entry){ .folder = -1, .key = { key.high64, key.low64 } };
	char name[sizeof(key) * 2 + 1], cache[PATH_MAX];
	snprintf(name, sizeof(name), "%016" PRIx64 "%016" PRIx64, key.high64, key.low64);
	if (compiler_cache_folder(cache) &&
	    snprintf(entry->path, PATH_MAX, "%s/%c/%s", cache, name[0], name) < PATH_MAX) {
		if (access(entry->path, F_OK))
			make_folders_of(entry->path);
		entry->folder = open_folder_of(entry->path);
	}
	if (entry->folder < 0)
		entry->path[0] = '\0';
}

void cache_entry_close(struct cache_entry *entry)
{
	if (entry->folder >= 0)
		close(entry->folder);
}

static const char *name_of(const struct cache_entry *entry)
{
	return strrchr(entry->path, '/') + 1;
}

/* On success the reply takes over the file's memory. */
static bool parse_entry(const struct cache_entry *entry, struct blob file, struct answer *answer)
{
	struct entry_trailer trailer;
	if (file.size < sizeof(trailer))
		return false;
	char *bytes = file.data;
	size_t body_bytes = file.size - sizeof(trailer);
	memcpy(&trailer, bytes + body_bytes, sizeof(trailer));
	if (trailer.format_version != ENTRY_FORMAT_VERSION || trailer.reply_bytes > body_bytes ||
	    memcmp(trailer.key, entry->key, sizeof(trailer.key)) != 0)
		return false;

	struct answer found = {
		.reply = { bytes, trailer.reply_bytes },
		.log = { bytes + trailer.reply_bytes, body_bytes - trailer.reply_bytes },
	};
	if (answer_hash(&found) != trailer.hash)
		return false;
	found.log.data = strndup(found.log.data, found.log.size);
	if (!found.log.data)
		return false;
	found.log.size = strlen(found.log.data);
	*answer = found;
	return true;
}

bool cache_load(const struct cache_entry *entry, struct answer *answer)
{
	if (entry->folder < 0)
		return false;
	int file = open_if_private(entry->folder, name_of(entry), O_NOFOLLOW | O_NONBLOCK, entry->path);
	if (file < 0)
		return false;
	struct blob contents = { 0 };
	bool whole = !blob_read_fd(file, &contents) && parse_entry(entry, contents, answer);
	if (whole) {
		futimens(file, NULL);
	} else {
		log_info("the kernel cache's entry %s is damaged", entry->path);
		free(contents.data);
	}
	close(file);
	return whole;
}

static int write_entry(int file, const struct cache_entry *entry, const struct answer *answer)
{
	struct entry_trailer trailer = {
		.format_version = ENTRY_FORMAT_VERSION,
		.reply_bytes = answer->reply.size,
		.key = { entry->key[0], entry->key[1] },
		.hash = answer_hash(answer),
	};
	int error = blob_write_fd(file, answer->reply);
	if (!error)
		error = blob_write_fd(file, answer->log);
	return error ? error : blob_write_fd(file, (struct blob){ &trailer, sizeof(trailer) });
}

/* Not blob_replace_file(): an entry is not worth waiting for the disk, and must not keep a mode or a link. */
static int replace_entry(const struct cache_entry *entry, const struct answer *answer)
{
	char draft[NAME_MAX];
	snprintf(draft, sizeof(draft), "draft-%d-%" PRIx64, gettid(), clock_read_ns(CLOCK_REALTIME));
	int file = openat(entry->folder, draft, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, S_IRUSR | S_IWUSR);
	if (file < 0)
		return -errno;
	int error = write_entry(file, entry, answer);
	close(file);
	if (!error && renameat(entry->folder, draft, entry->folder, name_of(entry)))
		error = -errno;
	if (error)
		unlinkat(entry->folder, draft, 0);
	return error;
}

struct cached_file {
	const char *name;
	uint64_t bytes, used_ns;
};

static int newest_first(const void *left, const void *right)
{
	const struct cached_file *a = left, *b = right;
	return (a->used_ns < b->used_ns) - (a->used_ns > b->used_ns);
}

static void remove_oldest(int folder, struct dirent *const *names, int name_count)
{
	struct cached_file *files = calloc(name_count + 1, sizeof(*files));
	if (!files)
		return;
	size_t count = 0;
	for (int i = 0; i < name_count; i++) {
		struct stat status;
		if (fstatat(folder, names[i]->d_name, &status, AT_SYMLINK_NOFOLLOW) || !S_ISREG(status.st_mode))
			continue;
		files[count++] = (struct cached_file){
			.name = names[i]->d_name,
			.bytes = MAX(status.st_size, status.st_blocks * S_BLKSIZE),
			.used_ns = status.st_mtim.tv_sec * NS_PER_S + status.st_mtim.tv_nsec,
		};
	}

	qsort(files, count, sizeof(*files), newest_first);
	uint64_t total_bytes = 0;
	for (size_t i = 0; i < count; i++) {
		total_bytes += files[i].bytes;
		if (total_bytes > FOLDER_LIMIT_BYTES)
			unlinkat(folder, files[i].name, 0);
	}
	free(files);
}

static void trim_folder(int folder)
{
	struct dirent **names;
	int count = scandirat(folder, ".", &names, NULL, NULL);
	if (count < 0)
		return;
	remove_oldest(folder, names, count);
	for (int i = 0; i < count; i++)
		free(names[i]);
	free(names);
}

void cache_store(const struct cache_entry *entry, const struct answer *answer)
{
	if (entry->folder < 0 || answer->reply.size + answer->log.size >= FOLDER_LIMIT_BYTES)
		return;
	int error = replace_entry(entry, answer);
	if (error)
		log_info("cannot write the kernel cache's entry %s: %s", entry->path, strerror(-error));
	trim_folder(entry->folder);
}
