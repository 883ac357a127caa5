#include "sim/preload/inheritance.h"

#include <limits.h>
#include <spawn.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "sim/preload/interpose.h"
#include "sim/settings.h"
#include "util/macros.h"

#define PRELOAD_VARIABLE "LD_PRELOAD"
#define ASAN_VARIABLE "ASAN_OPTIONS"
#define ADDED_VARIABLES 3

static char folder_entry[PATH_MAX]; /* empty outside a session */
static const char *library;

__attribute__((constructor)) static void remember_session(void)
{
	const char *folder = getenv(SESSION_VARIABLE);
	Dl_info self;
	if (!folder || !dladdr(folder_entry, &self))
		return;
	library = self.dli_fname;
	snprintf(folder_entry, sizeof(folder_entry), SESSION_VARIABLE "=%s", folder);
}

static bool is_variable(const char *entry, const char *name)
{
	return !strncmp(entry, name, strlen(name)) && entry[strlen(name)] == '=';
}

static const char *value_in(char *const *variables, const char *name)
{
	for (; variables && *variables; variables++)
		if (is_variable(*variables, name))
			return *variables + strlen(name) + 1;
	return "";
}

static size_t count_of(char *const *list)
{
	size_t count = 0;
	while (list && list[count])
		count++;
	return count;
}

static size_t preload_entry_bytes(char *const *variables)
{
	return sizeof(PRELOAD_VARIABLE "=:") + strlen(value_in(variables, PRELOAD_VARIABLE)) + PATH_MAX;
}

/* Returns `variables` if they lack nothing, else `mended`. */
static char *const *mend(char *const *variables, char **mended, char *preload_entry)
{
	const char *preloads = value_in(variables, PRELOAD_VARIABLE);
	bool has_folder = *value_in(variables, SESSION_VARIABLE);
	if (!library || (has_folder && strstr(preloads, library)))
		return variables;
	size_t count = 0;
	for (char *const *entry = variables; entry && *entry; entry++)
		if (!is_variable(*entry, PRELOAD_VARIABLE) && (has_folder || !is_variable(*entry, SESSION_VARIABLE)))
			mended[count++] = *entry;
	snprintf(preload_entry, preload_entry_bytes(variables), PRELOAD_VARIABLE "=%s%s%s", preloads,
	         *preloads && !strstr(preloads, library) ? ":" : "", strstr(preloads, library) ? "" : library);
	mended[count++] = preload_entry;
	if (!has_folder)
		mended[count++] = folder_entry;
	if (!*value_in(variables, ASAN_VARIABLE))
		mended[count++] = ASAN_VARIABLE "=" SESSION_ASAN_OPTIONS;
	mended[count] = NULL;
	return mended;
}

/* Declares `name`. It lies on the stack, since the child of vfork() must not allocate. */
// NOLINTBEGIN(bugprone-macro-parentheses): `name` is declared here
#define MENDED(name, variables)                                                                                        \
	char *entries_[count_of(variables) + ADDED_VARIABLES + 1], preload_entry_[preload_entry_bytes(variables)];     \
	char *const *name = mend(variables, entries_, preload_entry_)
// NOLINTEND(bugprone-macro-parentheses)

void inheritance_restore(void)
{
	MENDED(mended, environ);
	if (mended == environ)
		return;
	static const char *const names[] = { PRELOAD_VARIABLE, SESSION_VARIABLE, ASAN_VARIABLE };
	for (size_t i = 0; i < ARRAY_SIZE(names); i++)
		setenv(names[i], value_in(mended, names[i]), true);
}

EXPORT int system(const char *command)
{
	inheritance_restore();
	return NEXT(system)(command);
}

EXPORT int execve(const char *path, char *const *arguments, char *const *variables)
{
	MENDED(mended, variables);
	return NEXT(execve)(path, arguments, mended);
}

EXPORT int execvpe(const char *file, char *const *arguments, char *const *variables)
{
	MENDED(mended, variables);
	return NEXT(execvpe)(file, arguments, mended);
}

EXPORT int fexecve(int fd, char *const *arguments, char *const *variables)
{
	MENDED(mended, variables);
	return NEXT(fexecve)(fd, arguments, mended);
}

EXPORT int execveat(int directory, const char *path, char *const *arguments, char *const *variables, int flags)
{
	MENDED(mended, variables);
	return NEXT(execveat)(directory, path, arguments, mended, flags);
}

EXPORT int posix_spawn(pid_t *pid, const char *path, const posix_spawn_file_actions_t *actions,
                       const posix_spawnattr_t *attributes, char *const *arguments, char *const *variables)
{
	MENDED(mended, variables);
	return NEXT(posix_spawn)(pid, path, actions, attributes, arguments, mended);
}

EXPORT int posix_spawnp(pid_t *pid, const char *file, const posix_spawn_file_actions_t *actions,
                        const posix_spawnattr_t *attributes, char *const *arguments, char *const *variables)
{
	MENDED(mended, variables);
	return NEXT(posix_spawnp)(pid, file, actions, attributes, arguments, mended);
}

/* Inside libc the rest call its own execve(), and so would pass ours by. */
EXPORT int execv(const char *path, char *const *arguments)
{
	return execve(path, arguments, environ);
}

EXPORT int execvp(const char *file, char *const *arguments)
{
	return execvpe(file, arguments, environ);
}

static int exec_list(__typeof__(&execve) exec, const char *file, const char *first, va_list rest, bool has_variables)
{
	va_list counted;
	va_copy(counted, rest);
	size_t count = 0;
	for (const char *argument = first; argument; argument = va_arg(counted, const char *))
		count++;
	va_end(counted);
	char *arguments[count + 1];
	arguments[0] = (char *)first;
	for (size_t i = 1; i <= count; i++)
		arguments[i] = va_arg(rest, char *);
	return exec(file, arguments, has_variables ? va_arg(rest, char *const *) : environ);
}

#define DEFINE_EXEC_LIST(name, exec, has_variables)                                                                    \
	EXPORT int name(const char *file, const char *first, ...)                                                      \
	{                                                                                                              \
		va_list rest;                                                                                          \
		va_start(rest, first);                                                                                 \
		int result = exec_list(exec, file, first, rest, has_variables);                                        \
		va_end(rest);                                                                                          \
		return result;                                                                                         \
	}

DEFINE_EXEC_LIST(execl, execve, false)
DEFINE_EXEC_LIST(execle, execve, true)
DEFINE_EXEC_LIST(execlp, execvpe, false)
