#include "compiler/shared/stamp.h"

#include <stdlib.h>
#include <sys/stat.h>
#include <xxhash.h>

#include "util/blob.h"

#define SMALL_FILE_BYTES (64 << 10)

uint64_t file_stamp(const char *path)
{
	struct stat status;
	if (stat(path, &status) || S_ISDIR(status.st_mode))
		return STAMP_ABSENT;

	struct blob contents;
	if (S_ISREG(status.st_mode) && status.st_size <= SMALL_FILE_BYTES && !blob_read_file(path, &contents)) {
		uint64_t stamp = XXH3_64bits(contents.data, contents.size);
		free(contents.data);
		return stamp;
	}

	const uint64_t facts[] = {
		status.st_ino,          status.st_size,        status.st_mtim.tv_sec,
		status.st_mtim.tv_nsec, status.st_ctim.tv_sec, status.st_ctim.tv_nsec,
	};
	return XXH3_64bits(facts, sizeof(facts));
}
