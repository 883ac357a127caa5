/* What the client asks of the compiler's process, and what it gets back. */
#pragma once

#include <stdbool.h>

#include "util/blob.h"

enum compile_step {
	COMPILE_BUILD,           /* source to a code object */
	COMPILE_OBJECT,          /* source to an object */
	COMPILE_LINK_LIBRARY,    /* objects and libraries to a library */
	COMPILE_LINK_EXECUTABLE, /* objects and libraries to a code object */
};

enum source_kind {
	SOURCE_OPENCL_C,
	SOURCE_SPIRV, /* in the byte order of the host */
};

struct compile_header {
	const char *name;
	struct blob text;
};

struct compile_request {
	enum compile_step step;
	const char *target;  /* "host", a level such as "x86-64-v3", or a chip such as "gfx90c" */
	const char *options; /* as given to clBuildProgram, clCompileProgram or clLinkProgram; may be NULL */
	enum source_kind source_kind;
	struct blob source;
	const char *source_name; /* for the log and the debugger; may be NULL */
	const struct compile_header *headers;
	size_t header_count;
	const struct blob *inputs; /* of a link */
	size_t input_count;
	/* Where the caller will put the result, if anywhere. The build must not need that file. */
	const char *output_path;
};

enum compile_status {
	COMPILE_OK,
	COMPILE_BAD_OPTIONS,
	COMPILE_FAILED, /* the program is wrong, or the compiler crashed or is missing: the log says which */
	COMPILE_OUT_OF_MEMORY,
};

struct compile_result {
	struct blob output;
	char *log; /* NULL only when out of memory */
};
