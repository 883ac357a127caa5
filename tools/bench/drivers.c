#include "tools/bench/drivers.h"

#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tools/cli/child.h"
#include "tools/cli/cli.h"
#include "util/blob.h"

#define PROBE_TIMEOUT_S 30

static void describe(struct driver *driver, cl_device_type type)
{
	opencl_select_driver(driver->library);
	cl_platform_id platforms[OPENCL_MAX_PLATFORMS];
	cl_device_id device = opencl_list_platforms(platforms) ? opencl_find_device(platforms[0], type) : NULL;
	if (!device)
		return;
	opencl_device_text(device, CL_DEVICE_NAME, driver->device);
	opencl_device_text(device, CL_DRIVER_VERSION, driver->version);
	opencl_platform_text(platforms[0], CL_PLATFORM_NAME, driver->name);
}

/* In a child, since the ICD loader reads its choice of drivers only once. */
static bool add_driver(struct drivers *drivers, const char *library, cl_device_type type)
{
	struct driver *driver = map_shared(sizeof(*driver));
	if (!driver)
		return false;
	snprintf(driver->library, sizeof(driver->library), "%s", library);
	pid_t pid = fork_dependent_child();
	if (pid == 0) {
		alarm(PROBE_TIMEOUT_S);
		describe(driver, type);
		_exit(0);
	}
	bool usable = pid > 0 && waitpid(pid, NULL, 0) == pid && driver->name[0];
	bool is_tandem_again = drivers->count && !strcmp(driver->name, drivers->list[0].name);
	bool added = usable && !is_tandem_again && drivers->count < MAX_DRIVERS;
	if (added)
		drivers->list[drivers->count++] = *driver;
	munmap(driver, sizeof(*driver));
	return added;
}

static void add_registered(struct drivers *drivers, const char *root, cl_device_type type)
{
	char pattern[PATH_MAX + 64];
	snprintf(pattern, sizeof(pattern), "%s/etc/OpenCL/vendors/*.icd", root);
	glob_t files;
	if (glob(pattern, 0, NULL, &files))
		return;
	for (size_t i = 0; i < files.gl_pathc; i++) {
		struct blob text;
		if (blob_read_file(files.gl_pathv[i], &text))
			continue;
		char *library = text.data;
		library[strcspn(library, "\r\n")] = '\0';
		add_driver(drivers, library, type);
		free(library);
	}
	globfree(&files);
}

bool drivers_find(struct drivers *drivers, cl_device_type type, bool with_peers)
{
	char path[PATH_MAX];
	if (!cli_find_part(PREFIX_ICD, path))
		return false;
	if (!add_driver(drivers, path, type)) {
		cli_error("Tandem has no such device here; 'tandem info' says why");
		return false;
	}
	if (!with_peers)
		return true;

	add_registered(drivers, "", type);
	const char *data = getenv("XDG_DATA_HOME"), *home = getenv("HOME");
	if (data && *data)
		snprintf(path, sizeof(path), "%s/tandem/peers/*", data);
	else
		snprintf(path, sizeof(path), "%s/.local/share/tandem/peers/*", home ? home : "");
	add_registered(drivers, path, type);
	return true;
}
