#include "compiler/driver/dependencies.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "compiler/shared/stamp.h"
#include "util/clock.h"

/* Rivals grow with the headers times their folders. Past this many, checking them would be slower than compiling. */
#define RIVALS_AT_MOST(header_count) (20000 + 16 * (header_count))
#define TICK_POLL_US 200

static struct text_set files, own_files;
static uint64_t start_ns;
static bool unrepeatable;

void dependencies_start(void)
{
	start_ns = clock_read_ns(CLOCK_REALTIME_COARSE); /* the clock of file times */
}

void dependencies_await_tick(void)
{
	for (uint64_t before = start_ns; start_ns == before; dependencies_start())
		usleep(TICK_POLL_US);
}

void depend_on_file(const char *path)
{
	text_set_add(&files, path);
}

void depend_on_own_file(const char *path)
{
	depend_on_file(path);
	text_set_add(&own_files, path);
}

void depend_on_the_unknown(void)
{
	unrepeatable = true;
}

/* As clang lists it, which is without a leading "./". Doubled slashes go too. */
static char *plain_path(const char *path)
{
	char *plain = text_format("%s", path), *out = plain;
	for (; *path; path++)
		if (path[0] != '/' || path[1] != '/')
			*out++ = *path;
	*out = '\0';
	while (text_starts_with(plain, "./"))
		plain += strlen("./");
	return plain;
}

/* With its slash. That of the current folder is empty. */
static const char *folder_prefix(const char *path)
{
	const char *slash = strrchr(path, '/');
	return text_format("%.*s", slash ? (int)(slash + 1 - path) : 0, path);
}

/* A header may have been named by its path below any folder that holds it, and looked for in all the others. */
static void depend_on_rivals(const struct text_list *headers, const struct text_list *search_folders)
{
	struct text_set folders = { 0 }, names = { 0 };
	for (size_t i = 0; i < search_folders->count; i++)
		text_set_add(&folders, plain_path(text_format("%s/", search_folders->items[i])));
	for (size_t i = 0; i < headers->count; i++)
		text_set_add(&folders, folder_prefix(plain_path(headers->items[i])));

	for (size_t i = 0; i < headers->count; i++) {
		const char *header = plain_path(headers->items[i]);
		for (int at = 0; header[at]; at++)
			if ((at ? header[at - 1] == '/' : header[0] != '/') &&
			    text_set_has(&folders, text_format("%.*s", at, header)))
				text_set_add(&names, header + at);
	}

	if (folders.list.count * names.list.count > RIVALS_AT_MOST(headers->count))
		depend_on_the_unknown();
	for (size_t i = 0; i < folders.list.count && !unrepeatable; i++)
		for (size_t j = 0; j < names.list.count; j++)
			depend_on_file(text_format("%s%s", folders.list.items[i], names.list.items[j]));
}

/* The same for all the names of a regular file. Empty for anything else. */
static const char *identity_of(const char *path)
{
	struct stat status;
	return stat(path, &status) || !S_ISREG(status.st_mode) ? ""
	                                                       : text_format("%lx %lx", status.st_dev, status.st_ino);
}

void depend_on_headers(const struct files_read *read, const struct text_set *search_folders)
{
	struct text_set included = { 0 };
	for (size_t i = 0; i < read->included.list.count; i++) {
		depend_on_file(plain_path(read->included.list.items[i]));
		text_set_add(&included, identity_of(read->included.list.items[i]));
	}
	for (size_t i = 0; i < read->all.list.count; i++) {
		depend_on_file(read->all.list.items[i]);
		/* Clang lists what #embed read by its full path, and so hides how it came to that file. */
		const char *identity = identity_of(read->all.list.items[i]);
		if (!*identity || !text_set_has(&included, identity))
			depend_on_the_unknown();
	}
	depend_on_rivals(&read->all.list, &search_folders->list);
}

static bool is_recent(const struct stat *status)
{
	uint64_t changed_ns = status->st_ctim.tv_sec * NS_PER_S + status->st_ctim.tv_nsec;
	return changed_ns >= start_ns && changed_ns <= clock_read_ns(CLOCK_REALTIME);
}

/* The file, or a symbolic link on the way to it. Then its stamp may be of other contents than were compiled. */
static bool changed_meanwhile(const char *path)
{
	struct stat status;
	if (text_set_has(&own_files, path) || stat(path, &status) || !S_ISREG(status.st_mode))
		return false;
	bool changed = is_recent(&status);
	char *part = text_format("%s/", path);
	for (char *slash; !changed && (slash = strrchr(part, '/'));) {
		*slash = '\0';
		changed = !lstat(part, &status) && S_ISLNK(status.st_mode) && is_recent(&status);
	}
	return changed;
}

void dependencies_finish(struct compile_reply *reply)
{
	reply->cacheable = reply->status == COMPILE_OK && !unrepeatable;
	reply->dependency_count = files.list.count;
	reply->dependencies = must_have(calloc(files.list.count + 1, sizeof(*reply->dependencies)));
	for (size_t i = 0; i < files.list.count; i++) {
		const char *path = files.list.items[i];
		reply->dependencies[i] = (struct dependency){ path, file_stamp(path) };
		if (changed_meanwhile(path))
			reply->cacheable = false;
	}
}
