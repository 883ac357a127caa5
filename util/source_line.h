/* The line of source behind an instruction, for the message about a fault. libdw is loaded at the first call. */
#pragma once

#include "util/blob.h"

/* Enough for a message. */
#define SOURCE_LINE_BYTES 256

/* Writes FILE:LINE for `address`, as the ELF `file` counts addresses. Of a long path the end is kept. False if the file
 * has no line for it. The file's bytes may be changed. It needs a stack of the default size: one of libdw's frames has
 * 150 KB. */
bool source_line_find(struct blob file, size_t address, char place[SOURCE_LINE_BYTES]);
