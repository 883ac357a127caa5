/* What the client and the compiler process say to each other. The request is the process's standard input, the reply
 * its standard output and the build log its standard error. Both ends come from one build. */
#pragma once

#include <stdint.h>

#include "compiler/shared/request.h"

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
