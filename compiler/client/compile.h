/* Compiling OpenCL C from inside an application: looks in the cache, else starts the compiler process. No LLVM is
 * loaded here. Any number of threads may compile at once. */
#pragma once

#include <limits.h>
#include <stdbool.h>

#include "compiler/shared/binary.h"
#include "compiler/shared/request.h"

/* Fills `result` whatever the status. */
enum compile_status compile(const struct compile_request *request, struct compile_result *result);
void compile_result_free(struct compile_result *result);

/* Whether the compiler process is there to be started. */
bool compiler_available(void);

/* Where the cache is, or will be. False if there is no place for one. */
bool compiler_cache_folder(char path[PATH_MAX]);
