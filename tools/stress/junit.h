/* A run as JUnit XML. Its readers look only for failures, so it has one unless the run has ended and passed. */
#pragma once

#include "tools/stress/run.h"

/* The caller frees it. NULL if memory ran out. */
char *junit_text(const struct run *run);
