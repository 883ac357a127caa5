/* Compiling OpenCL C from inside an application: looks in the cache, else starts the compiler process. No LLVM is
 * loaded here. Any number of threads may compile at once. */
#pragma once

#include <limits.h>
#include <stdbool.h>

#include "util/blob.h"

enum compile_step {
	COMPILE_BUILD,           /* source to a code object */
	COMPILE_OBJECT,          /* source to an object */
	COMPILE_LINK_LIBRARY,    /* objects and libraries to a library */
	COMPILE_LINK_EXECUTABLE, /* objects and libraries to a code object */
};

struct compile_header {
	const char *name;
	struct blob text;
};

struct compile_request {
	enum compile_step step;
	const char *target;  /* "host", a level such as "x86-64-v3", or a chip such as "gfx90c" */
	const char *options; /* as given to clBuildProgram, clCompileProgram or clLinkProgram; may be NULL */
	struct blob source;
	const char *source_name; /* for the log and the debugger; may be NULL */
	const struct compile_header *headers;
	size_t header_count;
	const struct blob *inputs; /* of a link */
	size_t input_count;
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

/* Fills `result` whatever the status. */
enum compile_status compile(const struct compile_request *request, struct compile_result *result);
void compile_result_free(struct compile_result *result);

/* Outputs describe themselves and carry a format version, so they serve as OpenCL program binaries unchanged. */
enum binary_kind {
	BINARY_INVALID,
	BINARY_OBJECT,
	BINARY_LIBRARY,
	BINARY_CODE_OBJECT, /* an ELF file for the loader, which has the last word on its target */
};

enum binary_kind binary_kind_for_target(struct blob binary, const char *target);

/* Why it cannot be linked for `target`, in words that follow its name, such as "is damaged". NULL if it can. */
const char *object_problem(struct blob binary, const char *target);

/* Whether it starts like an output, of any version and for any target, and so is not source. */
bool is_binary(struct blob file);

/* Whether the compiler process is there to be started. */
bool compiler_available(void);

/* Where the cache is, or will be. False if there is no place for one. */
bool compiler_cache_folder(char path[PATH_MAX]);
