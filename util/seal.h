/* The two ELF notes by which Tandem's compiler marks a code object as its own and whole: the version of its format,
 * and since version 2 a checksum. They lie inside the file, so that it stays plain ELF for other loaders. */
#pragma once

#include <stdint.h>

#include "util/blob.h"

/* Rises when an older Tandem could not use what this one writes. Every earlier version is still read. */
#define BINARY_FORMAT_VERSION 2
#define FIRST_SEALED_VERSION 2

#define SEAL_NOTE_OWNER "Tandem"
#define SEAL_NOTE_VERSION 2  /* a 32-bit number */
#define SEAL_NOTE_CHECKSUM 3 /* a struct seal */

struct seal {
	uint64_t file_bytes; /* what follows them, such as padding, is no part of the object */
	uint64_t checksum;
};

/* Of all the bytes of `file` but the 8 at `checksum_at`. */
uint64_t checksum_around(struct blob file, size_t checksum_at);

/* Fills in the checksum's note. False if there is none. */
bool seal_code_object(struct blob file);

/* Why it must not be loaded, in words that follow its name. NULL if it is whole, or has neither note. */
const char *seal_problem(struct blob file);
