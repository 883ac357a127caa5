#include "tools/bench/drivers.h"

#include <ctype.h>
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
#include "util/text.h"

#define PROBE_TIMEOUT_S 30
#define VENDORS "/etc/OpenCL/vendors"

static void describe(struct driver *driver, cl_device_type type)
{
	opencl_select_driver(driver->library);
	cl_platform_id platforms[OPENCL_MAX_PLATFORMS];
	driver->answered = opencl_list_platforms(platforms);
	cl_device_id device = driver->answered ? opencl_find_device(platforms[0], type) : NULL;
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
	int status = -1;
	if (pid > 0)
		waitpid(pid, &status, 0);
	if (status || !driver->answered)
		cli_error("the driver '%s' is left out: it does not load, or fails when asked for its devices",
		          library);
	bool usable = !status && driver->name[0];
	bool is_tandem_again = drivers->count && !strcmp(driver->name, drivers->list[0].name);
	bool added = usable && !is_tandem_again && drivers->count < MAX_DRIVERS;
	if (added)
		drivers->list[drivers->count++] = *driver;
	munmap(driver, sizeof(*driver));
	return added;
}

/* An editor may have added a byte order mark, blanks or a carriage return. */
static char *library_in(char *text)
{
	text += text_mark_bytes(text);
	text += strspn(text, " \t\r\n");
	size_t length = strcspn(text, "\r\n");
	while (length && isblank((unsigned char)text[length - 1]))
		length--;
	text[length] = '\0';
	return text;
}

/* `folder` is a name, whatever characters it has, and `roots` a pattern below it. */
static void add_registered(struct drivers *drivers, const char *folder, const char *roots, cl_device_type type)
{
	char pattern[2 * PATH_MAX], *end = pattern;
	for (; *folder && end < pattern + PATH_MAX; folder++) {
		if (strchr("\\*?[", *folder))
			*end++ = '\\';
		*end++ = *folder;
	}
	snprintf(end, pattern + sizeof(pattern) - end, "%s" VENDORS "/*.icd", roots);
	glob_t files;
	if (glob(pattern, 0, NULL, &files))
		return;
	for (size_t i = 0; i < files.gl_pathc; i++) {
		struct blob text;
		int error = blob_read_file(files.gl_pathv[i], &text);
		if (error) {
			cli_error("cannot read '%s': %s", files.gl_pathv[i], strerror(-error));
			continue;
		}
		if (add_driver(drivers, library_in(text.data), type) && *roots) {
			const char *file = files.gl_pathv[i];
			int root_length = (int)(strrchr(file, '/') - file - strlen(VENDORS));
			snprintf(drivers->list[drivers->count - 1].own_libraries, PATH_MAX, "%.*s/lib", root_length,
			         file);
		}
		free(text.data);
	}
	globfree(&files);
}

bool drivers_find(struct drivers *drivers, cl_device_type type, bool with_peers)
{
	signal(SIGCHLD, SIG_DFL); /* if it were ignored, there would be no status to collect */
	char path[PATH_MAX];
	if (!cli_find_part(PREFIX_ICD, path))
		return false;
	if (!add_driver(drivers, path, type)) {
		cli_error("Tandem has no such device here; 'tandem info' says why");
		return false;
	}
	if (!with_peers)
		return true;

	add_registered(drivers, "", "", type);
	const char *data = getenv("XDG_DATA_HOME"), *home = getenv("HOME");
	if (data && *data)
		add_registered(drivers, data, "/tandem/peers/*", type);
	else if (home)
		add_registered(drivers, home, "/.local/share/tandem/peers/*", type);
	return true;
}
