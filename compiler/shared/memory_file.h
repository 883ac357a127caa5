/* Files in memory, by which the processes of a build pass all that they say. Nothing touches the disk. */
#pragma once

#include "util/blob.h"

/* A descriptor that is closed on exec, or a negative errno. */
int memory_file_create(struct blob contents);

/* From its start. 0 or a negative errno. */
int memory_file_read(int file, struct blob *contents);
