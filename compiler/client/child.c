#include "compiler/client/child.h"

#include <errno.h>
#include <signal.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include "util/macros.h"

/* Goes by way of descriptors above them all, since a file may hold the number that another is to get. */
static int plan_files(posix_spawn_file_actions_t *actions, const int *files, int count)
{
	int spare = count;
	for (int i = 0; i < count; i++)
		spare = MAX(spare, files[i] + 1);

	int error = 0;
	for (int i = 0; i < count && !error; i++)
		error = posix_spawn_file_actions_adddup2(actions, files[i], spare + i);
	for (int i = 0; i < count && !error; i++)
		error = posix_spawn_file_actions_adddup2(actions, spare + i, i);
	return error ? error : posix_spawn_file_actions_addclosefrom_np(actions, count);
}

static void plan_signals(posix_spawnattr_t *attributes)
{
	sigset_t all, none;
	sigfillset(&all);
	sigemptyset(&none);
	posix_spawnattr_setsigdefault(attributes, &all);
	posix_spawnattr_setsigmask(attributes, &none);
	posix_spawnattr_setflags(attributes, POSIX_SPAWN_SETSIGDEF | POSIX_SPAWN_SETSIGMASK);
}

int child_start(const char *const *arguments, const int *files, int file_count, pid_t *process)
{
	/* Variables could preload the application's libraries, or change the output behind the cache's back. */
	char *const environment[] = { NULL };
	posix_spawn_file_actions_t actions;
	posix_spawnattr_t attributes;
	posix_spawn_file_actions_init(&actions);
	posix_spawnattr_init(&attributes);

	plan_signals(&attributes);
	int error = plan_files(&actions, files, file_count);
	if (!error)
		error = posix_spawn(process, arguments[0], &actions, &attributes, (char *const *)arguments,
		                    environment);

	posix_spawnattr_destroy(&attributes);
	posix_spawn_file_actions_destroy(&actions);
	return -error;
}

bool child_wait(pid_t process, int *wait_status)
{
	/* Even when it fails with ECHILD, this returns only once the process has ended. */
	return TEMP_FAILURE_RETRY(waitpid(process, wait_status, 0)) == process;
}
