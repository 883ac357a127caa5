#include "util/cgroup.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "util/macros.h"
#include "util/sysfs.h"

#define MEMBERSHIPS "/proc/self/cgroup"
#define MOUNT "/sys/fs/cgroup"
#define NO_LIMIT UINT64_MAX

typedef uint64_t limit_reader(const char *folder, bool is_v2);

/* The first two numbers of a file. What is missing, "max" or -1 gives 0. */
static void read_numbers(const char *folder, const char *name, uint64_t numbers[2])
{
	char path[PATH_MAX], text[SYSFS_FILE_BYTES] = "", *end = text;
	if (snprintf(path, sizeof(path), "%s/%s", folder, name) < (int)sizeof(path))
		sysfs_read(path, text);
	for (int i = 0; i < 2; i++) {
		long long number = strtoll(end, &end, 10);
		numbers[i] = MAX(number, 0);
	}
}

static uint64_t read_cores(const char *folder, bool is_v2)
{
	uint64_t quota[2], period[2];
	read_numbers(folder, is_v2 ? "cpu.max" : "cpu.cfs_quota_us", quota);
	period[0] = quota[1];
	if (quota[0] && !is_v2)
		read_numbers(folder, "cpu.cfs_period_us", period);
	return quota[0] && period[0] ? divide_up(quota[0], period[0]) : NO_LIMIT;
}

static uint64_t read_bytes(const char *folder, bool is_v2)
{
	uint64_t bytes[2];
	read_numbers(folder, is_v2 ? "memory.max" : "memory.limit_in_bytes", bytes);
	return bytes[0] ? bytes[0] : NO_LIMIT;
}

static uint64_t tightest_above(const char *mount, const char *group, limit_reader *read_limit, bool is_v2)
{
	/* A container without a cgroup namespace is told its whole path, but has only its own part of the tree. */
	char folder[PATH_MAX];
	for (;; group = strchrnul(group + 1, '/')) {
		snprintf(folder, sizeof(folder), "%s%s", mount, group);
		if (!*group || !access(folder, F_OK))
			break;
	}
	uint64_t tightest = NO_LIMIT;
	for (; strlen(folder) >= strlen(mount); *strrchr(folder, '/') = '\0') {
		uint64_t limit = read_limit(folder, is_v2);
		tightest = MIN(tightest, limit);
	}
	return tightest;
}

static bool lists(char *names, const char *wanted)
{
	for (const char *name; (name = strsep(&names, ","));)
		if (!strcmp(name, wanted))
			return true;
	return false;
}

/* A line is "NUMBER:CONTROLLERS:PATH", with no controllers in v2. A controller that a line names is not in v2. */
static uint64_t find_limit(const char *controller, limit_reader *read_limit)
{
	char text[SYSFS_FILE_BYTES], *lines = text;
	sysfs_read(MEMBERSHIPS, text);
	const char *v2_group = NULL;
	for (char *group; (group = strsep(&lines, "\n"));) {
		strsep(&group, ":");
		char *controllers = strsep(&group, ":");
		if (!group)
			continue;
		group += !strcmp(group, "/");
		if (!*controllers) {
			v2_group = group;
		} else if (lists(controllers, controller)) {
			char mount[sizeof(MOUNT) + NAME_MAX];
			snprintf(mount, sizeof(mount), MOUNT "/%s", controller);
			return tightest_above(mount, group, read_limit, false);
		}
	}
	return v2_group ? tightest_above(MOUNT, v2_group, read_limit, true) : NO_LIMIT;
}

uint64_t cgroup_core_limit(void)
{
	return find_limit("cpu", read_cores);
}

uint64_t cgroup_memory_limit_bytes(void)
{
	return find_limit("memory", read_bytes);
}
