#include "compiler/driver/dependencies.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "compiler/shared/stamp.h"
#include "util/clock.h"

static struct text_list files, own_files;
static uint64_t start_ns;
static bool unrepeatable;

void dependencies_start(void)
{
	start_ns = clock_read_ns(CLOCK_REALTIME_COARSE); /* the clock of file times */
}

void depend_on_file(const char *path)
{
	text_list_add_once(&files, path);
}

void depend_on_own_file(const char *path)
{
	depend_on_file(path);
	text_list_add(&own_files, path);
}

void depend_on_text(struct blob text)
{
	static const char *const words[] = { "__DATE__", "__TIME__", "__TIMESTAMP__", "__has_include", "#embed" };
	for (size_t i = 0; i < ARRAY_SIZE(words); i++)
		unrepeatable |= memmem(text.data, text.size, words[i], strlen(words[i])) != NULL;
}

/* The header may have been named by its path below any folder that holds it, and looked for in all the others. */
static void depend_on_rivals(const char *header, const struct text_list *folders)
{
	for (size_t home = 0; home < folders->count; home++) {
		size_t length = strlen(folders->items[home]);
		if (strncmp(header, folders->items[home], length) != 0 || header[length] != '/')
			continue;
		for (size_t i = 0; i < folders->count; i++)
			depend_on_file(text_format("%s%s", folders->items[i], header + length));
	}
}

void depend_on_headers(const struct text_list *headers, const struct text_list *search_folders)
{
	struct text_list folders = { 0 };
	text_list_add_all(&folders, search_folders->items);
	for (size_t i = 0; i < headers->count; i++)
		text_list_add_once(&folders, text_folder_of(headers->items[i]));

	for (size_t i = 0; i < headers->count; i++) {
		depend_on_file(headers->items[i]);
		depend_on_rivals(headers->items[i], &folders);
		struct blob text;
		if (!blob_read_file(headers->items[i], &text)) {
			depend_on_text(text);
			free(text.data);
		}
	}
}

/* Then its stamp may be of other contents than were compiled. */
static bool changed_meanwhile(const char *path)
{
	struct stat status;
	if (text_list_has(&own_files, path) || stat(path, &status) || !S_ISREG(status.st_mode))
		return false;
	uint64_t changed_ns = status.st_ctim.tv_sec * NS_PER_S + status.st_ctim.tv_nsec;
	return changed_ns >= start_ns && changed_ns <= clock_read_ns(CLOCK_REALTIME);
}

void dependencies_finish(struct compile_reply *reply)
{
	reply->cacheable = reply->status == COMPILE_OK && !unrepeatable;
	reply->dependency_count = files.count;
	reply->dependencies = must_have(calloc(files.count + 1, sizeof(*reply->dependencies)));
	for (size_t i = 0; i < files.count; i++) {
		reply->dependencies[i] = (struct dependency){ files.items[i], file_stamp(files.items[i]) };
		if (changed_meanwhile(files.items[i]))
			reply->cacheable = false;
	}
}
