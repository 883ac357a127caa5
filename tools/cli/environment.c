#include "tools/cli/environment.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "tools/cli/cli.h"

bool add_to_list(const char *variable, const char *separator, const char *item, enum place place)
{
	const char *callers = getenv(variable);
	if (!callers)
		callers = "";
	char *list;
	if (asprintf(&list, "%s%s%s", place == FIRST ? item : callers, *callers ? separator : "",
	             place == FIRST ? callers : item) < 0) {
		cli_error("out of memory");
		return false;
	}
	setenv(variable, list, 1);
	free(list);
	return true;
}

static bool add_folder(const char *variable, const char *part, enum place place)
{
	char folder[PATH_MAX];
	if (!cli_find_part(part, folder))
		return false;
	if (strpbrk(folder, ":;")) {
		cli_error("%s cannot hold %s; move Tandem to a path without ':' or ';'", variable, folder);
		return false;
	}
	return add_to_list(variable, ":", folder, place);
}

bool add_to_search_path(const char *part, enum place place)
{
	return add_folder("LD_LIBRARY_PATH", part, place);
}

/* Neither LD_PRELOAD nor HSA_TOOLS_LIB takes a path as it is. Where need be, the search path finds the library. */
bool add_library(const char *variable, const char *separator, const char *part)
{
	char path[PATH_MAX];
	return cli_find_part(part, path) &&
	       add_to_list(variable, separator, strpbrk(path, " \"\\") ? basename(path) : path, LAST);
}

/* The bundle lends its ICD loader only where there is no other. Its own programs know it by another name. */
bool lend_loader(void)
{
	char folder[PATH_MAX];
	return !prefix_path_or(PREFIX_LOADER_FOLDER, NULL, folder) ||
	       dlopen("libOpenCL.so.1", RTLD_LAZY | RTLD_LOCAL) || add_to_search_path(PREFIX_LOADER_FOLDER, LAST);
}

/* A distribution may keep the module in a package of its own. */
bool offer_python_module(void)
{
	char folder[PATH_MAX];
	return !prefix_path_or(PREFIX_PYTHON_FOLDER, NULL, folder) ||
	       add_folder("PYTHONPATH", PREFIX_PYTHON_FOLDER, LAST);
}
