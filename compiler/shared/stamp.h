#pragma once

#include <stdint.h>

#define STAMP_ABSENT 0

/* A number that changes when the file does. It follows the contents of a small file, and the identity, size and
 * times of a large one. */
uint64_t file_stamp(const char *path);
