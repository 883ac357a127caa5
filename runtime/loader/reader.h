/* Where the bytes of a code object come from. */
#pragma once

#include "runtime/loader/handle.h"

#define NO_FILE (-1)

struct source {
	const void *bytes;
	size_t size;
	hsa_file_t file; /* NO_FILE if `bytes` is the application's memory */
	size_t file_offset;
};

struct reader {
	struct handle handle;
	struct source source;
	char file_content[];
};

void reader_destroy(struct reader *reader);

/* Names the source as debuggers and profilers expect. The caller frees the text. NULL if memory is short. */
char *source_uri(const struct source *source);
