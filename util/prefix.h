/* Where Tandem's parts lie. The prefix is found from the running code's own file, so it may be moved. */
#pragma once

#include <limits.h>
#include <stdbool.h>

#define PREFIX_COMMAND "bin/tandem"
#define PREFIX_HEADERS "include"
#define PREFIX_HSA_FOLDER "lib/tandem/hsa"
#define PREFIX_ICD "lib/tandem/libtandem-opencl.so"
#define PREFIX_SIM "lib/tandem/libtandem-sim.so"
#define PREFIX_COMPILER "libexec/tandem/tandem-compile"
#define PREFIX_FIRST_RESULT "libexec/tandem/tandem-first-result"
#define PREFIX_DATA "share/tandem"

/* Writes the absolute path of `part`, which need not exist. False if the caller's file is in no Tandem prefix. */
bool prefix_path(const char *part, char path[PATH_MAX]);
