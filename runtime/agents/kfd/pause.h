/* Stopping all of the process's kernels for a moment, so that the pages under them can be changed. */
#pragma once

#include "runtime/agents/kfd/kfd.h"

/* After a success no kernel runs until pause_end(), and memory has all that kernels wrote. */
MUST_CHECK hsa_status_t pause_begin(struct kfd *kfd);
void pause_end(struct kfd *kfd);
