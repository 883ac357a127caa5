/* What the client and the compiler process say to each other. The request is the process's standard input, the reply
 * its standard output and the build log its standard error. Both ends come from one build. */
#pragma once

#include <stdint.h>

#include "compiler/shared/request.h"

/* The process's arguments. They are no part of the request, since the output does not depend on them. */
enum compiler_argument {
	ARGUMENT_PARENT = 1,  /* the application's process id */
	ARGUMENT_SECONDS,     /* the value of SECONDS_VARIABLE, or empty */
	ARGUMENT_MEGABYTES,   /* the value of MEGABYTES_VARIABLE, or empty */
	ARGUMENT_CACHE_ENTRY, /* a path beside which files may be kept, or empty */
	ARGUMENT_COUNT,
};

#define SECONDS_VARIABLE "TANDEM_BUILD_SECONDS"
#define MEGABYTES_VARIABLE "TANDEM_BUILD_MEGABYTES"

/* How the process ends when it cannot reply. */
enum compiler_exit {
	EXIT_GAVE_UP = 3,    /* the log says why */
	EXIT_FILE_TOO_LARGE, /* for RLIMIT_FSIZE, which may leave no room for a log */
};

/* A file that the output depends on, by being there or by being absent. */
struct dependency {
	const char *path;
	uint64_t stamp;
};

struct compile_reply {
	enum compile_status status;
	struct blob output;
	bool cacheable;
	struct dependency *dependencies;
	size_t dependency_count;
};

/* Each returns false when memory runs out or the message is malformed. The caller frees an encoded message. What is
 * decoded points into the message, but for its arrays, which the caller frees. */
bool request_encode(const struct compile_request *request, struct blob *message);
bool request_decode(struct blob message, struct compile_request *request);
bool reply_encode(const struct compile_reply *reply, struct blob *message);
bool reply_decode(struct blob message, struct compile_reply *reply);
