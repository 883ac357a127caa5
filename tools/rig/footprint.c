#include "tools/rig/footprint.h"

#include <dirent.h>
#include <inttypes.h>
#include <stdio.h>

#include "util/blob.h"

#define EARLY_UNTIL 0.5
#define LATE_FROM 0.75
#define FEWEST_SAMPLES 10

const struct resource_kind resource_kinds[RESOURCE_COUNT] = {
	[RESOURCE_MEMORY] = { "resident_kib", "KiB resident", 8192 },
	[RESOURCE_THREADS] = { "threads", "threads", 4 },
	[RESOURCE_DESCRIPTORS] = { "descriptors", "descriptors", 2 },
};

static uint64_t status_field(const char *status, const char *label)
{
	const char *line = strstr(status, label);
	return line ? strtoull(line + strlen(label), NULL, 10) : 0;
}

static uint64_t count_descriptors(pid_t pid)
{
	char path[64];
	snprintf(path, sizeof(path), "/proc/%d/fd", pid);
	DIR *folder = opendir(path);
	if (!folder)
		return 0;
	uint64_t count = 0;
	for (const struct dirent *entry; (entry = readdir(folder));)
		count += entry->d_name[0] != '.';
	closedir(folder);
	return count;
}

/* False if the process is on its way out. */
static bool measure(pid_t pid, uint64_t figures[RESOURCE_COUNT])
{
	char path[64];
	snprintf(path, sizeof(path), "/proc/%d/status", pid);
	struct blob status;
	if (blob_read_file(path, &status))
		return false;
	figures[RESOURCE_MEMORY] = status_field(status.data, "\nVmRSS:");
	figures[RESOURCE_THREADS] = status_field(status.data, "\nThreads:");
	figures[RESOURCE_DESCRIPTORS] = count_descriptors(pid);
	free(status.data);
	return figures[RESOURCE_MEMORY] && figures[RESOURCE_DESCRIPTORS];
}

void footprint_sample(struct footprint *footprint, pid_t pid, double elapsed)
{
	uint64_t figures[RESOURCE_COUNT];
	if (!measure(pid, figures))
		return;
	bool early = elapsed < EARLY_UNTIL, late = elapsed >= LATE_FROM && elapsed < 1;
	for (int i = 0; i < RESOURCE_COUNT; i++) {
		footprint->latest[i] = figures[i];
		if (early)
			footprint->early_highest[i] = MAX(footprint->early_highest[i], figures[i]);
		if (late && (!footprint->late_samples || figures[i] < footprint->late_lowest[i]))
			footprint->late_lowest[i] = figures[i];
	}
	footprint->early_samples += early;
	footprint->late_samples += late;
}

bool footprint_is_conclusive(const struct footprint *footprint)
{
	return footprint->early_samples >= FEWEST_SAMPLES && footprint->late_samples >= FEWEST_SAMPLES;
}

bool footprint_is_flat(const struct footprint *footprint, struct failure *failure)
{
	for (int i = 0; footprint_is_conclusive(footprint) && i < RESOURCE_COUNT; i++) {
		const struct resource_kind *kind = &resource_kinds[i];
		if (footprint->late_lowest[i] <= footprint->early_highest[i] + kind->slack)
			continue;
		snprintf(failure->during, MESSAGE_BYTES, "all rounds");
		snprintf(failure->expected, MESSAGE_BYTES, "about %" PRIu64 " %s, the most of the first half",
		         footprint->early_highest[i], kind->unit);
		snprintf(failure->seen, MESSAGE_BYTES, "a leak: at least %" PRIu64 " all through the last quarter",
		         footprint->late_lowest[i]);
		return false;
	}
	return true;
}
