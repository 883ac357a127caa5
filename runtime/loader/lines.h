/* What it takes to get from an instruction's address to its line of source, for Tandem's messages and for tools. */
#pragma once

#include <link.h>

#include "runtime/loader/reader.h"

/* Part of a loaded object. */
struct lines {
	struct source file; /* a copy of an object that has line tables, since the application may free its own */
	char *uri;          /* of the copy */
	struct link_map entry;
};

struct loaded_object;

/* Once the object has its image. If memory is short, messages go without lines. */
void lines_add(struct loaded_object *loaded);
void lines_remove(struct loaded_object *loaded);
