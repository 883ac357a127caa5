#include "runtime/trace/run.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "util/blob.h"
#include "util/sysfs.h"

/* In /proc/PID/stat, counted from the end of the command's name. */
#define PARENT_FIELD 2
#define START_TIME_FIELD 20

static unsigned long long read_status(pid_t pid, int field)
{
	char path[64], text[SYSFS_FILE_BYTES];
	snprintf(path, sizeof(path), "/proc/%d/stat", pid);
	sysfs_read(path, text);
	const char *at = strrchr(text, ')');
	for (int i = 0; at && i < field; i++)
		at = strchr(at + 1, ' ');
	return at ? strtoull(at, NULL, 10) : 0;
}

static bool was_started_with(pid_t pid, const char *variable, const char *value)
{
	char path[64];
	snprintf(path, sizeof(path), "/proc/%d/environ", pid);
	struct blob all;
	if (blob_read_file(path, &all))
		return false;
	bool found = false;
	size_t length = strlen(variable);
	for (const char *entry = all.data; entry < (char *)all.data + all.size; entry += strlen(entry) + 1)
		found |=
		        !strncmp(entry, variable, length) && entry[length] == '=' && !strcmp(entry + length + 1, value);
	free(all.data);
	return found;
}

void run_name(const char *variable, const char *value, char name[RUN_NAME_BYTES])
{
	pid_t outermost = getpid();
	for (pid_t parent = getppid(); was_started_with(parent, variable, value);
	     parent = (pid_t)read_status(parent, PARENT_FIELD))
		outermost = parent;
	snprintf(name, RUN_NAME_BYTES, "%d-%llu", outermost, read_status(outermost, START_TIME_FIELD));
}
