/* The properties of the GPUs that Tandem can drive. */
#pragma once

#include "runtime/agents/kfd/kfd.h"
#include "runtime/agents/kfd/survey.h"

/* Each fills in kfd->gpus and what they share. */

/* Once the thunk is open. It also sets the process's XNACK mode. */
hsa_status_t topology_describe(struct kfd *kfd, struct survey *survey);

/* Changes nothing in KFD, and gives only the agents' properties. Every GPU of the survey must have its version. */
hsa_status_t topology_preview(struct kfd *kfd, struct survey *survey);
