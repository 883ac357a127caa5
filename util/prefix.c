#include "util/prefix.h"

#include <dlfcn.h>
#include <link.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Every prefix has this folder, even one without the headers, so the nearest ancestor that holds it is ours. */
#define LANDMARK PREFIX_DATA

static char prefix[PATH_MAX];
static bool prefix_found;

static const char *own_file(void)
{
	Dl_info info;
	struct link_map *map = NULL;
	if (dladdr1(prefix, &info, (void **)&map, RTLD_DL_LINKMAP) && map->l_name[0])
		return map->l_name;
	return "/proc/self/exe";
}

static bool join(const char *part, char path[PATH_MAX])
{
	return snprintf(path, PATH_MAX, "%s/%s", prefix, part) < PATH_MAX;
}

static void find_prefix(void)
{
	if (!realpath(own_file(), prefix))
		return;
	for (char *slash; !prefix_found && (slash = strrchr(prefix, '/'));) {
		*slash = '\0';
		char landmark[PATH_MAX];
		prefix_found = join(LANDMARK, landmark) && !access(landmark, F_OK);
	}
}

bool prefix_path(const char *part, char path[PATH_MAX])
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;
	pthread_once(&once, find_prefix);
	return prefix_found && join(part, path);
}

const char *prefix_path_or(const char *part, const char *systems_copy, char path[PATH_MAX])
{
	return prefix_path(part, path) && !access(path, F_OK) ? path : systems_copy;
}
