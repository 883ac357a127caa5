#include "tools/bench/programs.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>

#include "tools/bench/readings.h"
#include "tools/cli/child.h"
#include "tools/cli/cli.h"
#include "tools/cli/environment.h"
#include "util/blob.h"
#include "util/folder.h"

#define READINGS "readings"

/* A program may have loaded the system's copies of these, which are older than a peer needs. */
static const char *const peers_libraries[] = { "libstdc++.so.6", "libtbb.so.12" };

/* The lists of libraries cannot hold every path, so they name links in the program's folder. */
static bool link_libraries(const struct driver *driver)
{
	char path[PATH_MAX + NAME_MAX];
	for (size_t i = 0; i < ARRAY_SIZE(peers_libraries) && driver->own_libraries[0]; i++) {
		snprintf(path, sizeof(path), "%s/%s", driver->own_libraries, peers_libraries[i]);
		if (symlink(path, peers_libraries[i]))
			return false;
	}
	if (driver->own_libraries[0] && !add_to_list("LD_LIBRARY_PATH", ":", ".", FIRST))
		return false;
	return cli_find_part(PREFIX_METER, path) && !symlink(path, "meter.so") &&
	       !setenv("OPENCL_LAYERS", "./meter.so", true);
}

static _Noreturn void become_program(const struct trial *trial, const char *folder, const char *readings)
{
	char type[24];
	snprintf(type, sizeof(type), "%lu", trial->device_type);
	setenv(METER_DEVICE_VARIABLE, type, true);
	setenv(METER_FILE_VARIABLE, readings, true);
	setenv("XDG_CACHE_HOME", folder, true);
	setenv("XDG_DATA_HOME", folder, true);
	unsetenv("POCL_CACHE_DIR");
	const char *program = trial->parameter;
	if (!chdir(folder) && link_libraries(trial->driver) && !ftruncate(trial->output, 0) &&
	    !lseek(trial->output, 0, SEEK_SET) && dup2(trial->output, STDOUT_FILENO) >= 0)
		execl(program, program, NULL);
	_exit(cli_error("cannot run '%s': %s", program, strerror(errno)));
}

/* Returns the meter's readings. */
static struct blob run_program(struct trial *trial)
{
	char folder[PATH_MAX], path[PATH_MAX + sizeof(READINGS)];
	trial_make_folder(trial, folder);
	snprintf(path, sizeof(path), "%s/" READINGS, folder);
	pid_t pid = fork_dependent_child();
	if (pid == 0)
		become_program(trial, folder, path);
	int status = -1;
	if (pid > 0)
		waitpid(pid, &status, 0);
	struct blob readings;
	int error = blob_read_file(path, &readings);
	folder_remove(folder);
	if (status)
		trial_fail(trial, "the program %s", WIFSIGNALED(status) ? "crashed" : "failed");
	if (error)
		trial_fail(trial, "the program did not use OpenCL, or the ICD loader takes no layers");
	return readings;
}

static void measure_program(struct trial *trial)
{
	while (trial_next_round(trial)) {
		struct blob blob = run_program(trial);
		struct reading *readings = blob.data;
		size_t count = blob.size / sizeof(*readings);
		/* A library may go on without OpenCL, and then its time is not the driver's. */
		for (size_t i = 0; i < count; i++)
			if (readings[i].error)
				trial_fail(trial, "a %s failed with %s", readings[i].kind.program ? "launch" : "build",
				           opencl_error_name((cl_int)readings[i].error));
		struct program_times times = readings_add_up(readings, count);
		free(readings);
		if (times.kernel_ns == 0)
			trial_fail(trial, "the program ran no kernel");
		trial_record(trial, times.kernel_ns);
		trial->round.build_ns = times.build_ns;
	}
}

static bool describe_program(struct row *row, struct row *build, const char *path)
{
	char *title, *build_name, *build_title;
	const char *name = strrchr(path, '/') + 1;
	if (asprintf(&title, "Kernels of %s", name) < 0 || asprintf(&build_name, "%s-build", name) < 0 ||
	    asprintf(&build_title, "Cold build of %s", name) < 0)
		return false;
	*build = (struct row){ .name = build_name, .title = build_title, .group = GROUP_PROGRAM_BUILDS };
	*row = (struct row){ .name = name,
		             .title = title,
		             .run = measure_program,
		             .parameter = path,
		             .group = GROUP_PROGRAM_KERNELS,
		             .build = build };
	return true;
}

static bool is_program(const char *path)
{
	struct stat status;
	return !stat(path, &status) && S_ISREG(status.st_mode) && !access(path, X_OK);
}

const struct row *programs_find(const char *folder, size_t *count)
{
	static struct row programs[MAX_PROGRAMS], builds[MAX_PROGRAMS];
	char top[PATH_MAX];
	struct dirent **entries = NULL;
	int entry_count = realpath(folder, top) ? scandir(top, &entries, NULL, alphasort) : -1;
	const char *problem = entry_count < 0 ? strerror(errno) : NULL;
	*count = 0;
	for (int i = 0; i < entry_count; free(entries[i++])) {
		char path[PATH_MAX + NAME_MAX + 1];
		snprintf(path, sizeof(path), "%s/%s", top, entries[i]->d_name);
		if (problem || !is_program(path))
			continue;
		char *kept_path = *count < MAX_PROGRAMS ? strdup(path) : NULL;
		if (kept_path && describe_program(&programs[*count], &builds[*count], kept_path))
			++*count;
		else
			problem = *count == MAX_PROGRAMS ? "it has more than 32" : strerror(ENOMEM);
	}
	free((void *)entries);
	if (!problem && *count)
		return programs;
	cli_error("cannot take the programs of '%s': %s", folder, problem ? problem : "it has no executable file");
	return NULL;
}
