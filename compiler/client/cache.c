/* An entry is the file tandem/kernels/<first digit of key>/<key>. Each of the 16 folders is kept to its share of the
 * limit, so that a store looks at few files. An entry appears by a rename, and its time is that of its last use. */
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
#define ENTRY_FORMAT_VERSION 1

/* Follows the reply and the log. */
struct entry_trailer {
	uint64_t format_version;
	uint64_t reply_bytes;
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

bool cache_entry_path(const char *compiler, struct blob request, char path[PATH_MAX])
{
	char folder[PATH_MAX];
	if (!compiler_cache_folder(folder))
		return false;
	uint64_t compiler_hash = XXH3_64bits_withSeed(compiler, strlen(compiler), file_stamp(compiler));
	XXH128_hash_t key = XXH3_128bits_withSeed(request.data, request.size, compiler_hash);
	char name[sizeof(key) * 2 + 1];
	snprintf(name, sizeof(name), "%016" PRIx64 "%016" PRIx64, key.high64, key.low64);
	return snprintf(path, PATH_MAX, "%s/%c/%s", folder, name[0], name) < PATH_MAX;
}

bool cache_make_folders(const char *path)
{
	char folder[PATH_MAX];
	snprintf(folder, sizeof(folder), "%s", path);
	bool made = false;
	for (char *slash = folder; (slash = strchr(slash + 1, '/')); *slash = '/') {
		*slash = '\0';
		made = !mkdir(folder, S_IRWXU) || errno == EEXIST;
	}
	return made;
}

/* On success the reply takes over the file's memory. */
static bool parse_entry(struct blob file, struct answer *answer)
{
	struct entry_trailer trailer;
	if (file.size < sizeof(trailer))
		return false;
	char *bytes = file.data;
	size_t body_bytes = file.size - sizeof(trailer);
	memcpy(&trailer, bytes + body_bytes, sizeof(trailer));
	if (trailer.format_version != ENTRY_FORMAT_VERSION || trailer.reply_bytes > body_bytes)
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

bool cache_load(const char *path, struct answer *answer)
{
	struct blob file;
	if (blob_read_file(path, &file))
		return false;
	if (!parse_entry(file, answer)) {
		log_info("the kernel cache's entry %s is damaged", path);
		free(file.data);
		return false;
	}
	utimensat(AT_FDCWD, path, NULL, 0);
	return true;
}

static int write_entry(int file, const struct answer *answer)
{
	struct entry_trailer trailer = { ENTRY_FORMAT_VERSION, answer->reply.size, answer_hash(answer) };
	int error = blob_write_fd(file, answer->reply);
	if (!error)
		error = blob_write_fd(file, answer->log);
	return error ? error : blob_write_fd(file, (struct blob){ &trailer, sizeof(trailer) });
}

static int replace_entry(const char *path, const struct answer *answer)
{
	char temporary[PATH_MAX];
	if (snprintf(temporary, sizeof(temporary), "%s.XXXXXX", path) >= PATH_MAX)
		return -ENAMETOOLONG;
	int file = mkostemp(temporary, O_CLOEXEC);
	if (file < 0)
		return -errno;
	int error = write_entry(file, answer);
	close(file);
	if (!error && rename(temporary, path))
		error = -errno;
	if (error)
		unlink(temporary);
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

static void trim_folder_of(const char *path)
{
	char folder_path[PATH_MAX];
	snprintf(folder_path, sizeof(folder_path), "%.*s", (int)(strrchr(path, '/') - path), path);
	int folder = open(folder_path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	if (folder < 0)
		return;
	struct dirent **names;
	int count = scandirat(folder, ".", &names, NULL, NULL);
	if (count >= 0) {
		remove_oldest(folder, names, count);
		for (int i = 0; i < count; i++)
			free(names[i]);
		free(names);
	}
	close(folder);
}

void cache_store(const char *path, const struct answer *answer)
{
	if (answer->reply.size + answer->log.size >= FOLDER_LIMIT_BYTES)
		return;
	int error = replace_entry(path, answer);
	if (error)
		log_info("cannot write the kernel cache's entry %s: %s", path, strerror(-error));
	trim_folder_of(path);
}
