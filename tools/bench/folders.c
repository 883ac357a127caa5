/* A trial's temporary folders. */
#include <errno.h>
#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "tools/bench/trial.h"

#define OPEN_FOLDERS 16

void trial_make_folder(struct trial *trial, char folder[PATH_MAX])
{
	char pattern[PATH_MAX];
	const char *top = getenv("TMPDIR");
	snprintf(pattern, sizeof(pattern), "%s/tandem-bench-XXXXXX", top && *top ? top : P_tmpdir);
	if (!mkdtemp(pattern) || !realpath(pattern, folder))
		trial_fail(trial, "cannot make a temporary folder: %s", strerror(errno));
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *position)
{
	(void)status, (void)type, (void)position;
	return remove(path);
}

void trial_remove_folder(const char *folder)
{
	nftw(folder, remove_entry, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS);
}
