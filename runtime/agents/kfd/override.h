/* HSA_OVERRIDE_GFX_VERSION, which makes a GPU take the name and the code objects of a related chip. Distributions build
 * their libraries for few chips. All else about the GPU stays that of the real one. */
#pragma once

#include "runtime/agents/kfd/survey.h"

/* Sets `facts->stand_in`. It fails with the reason if the GPU cannot run that chip's code. The thunk obeys the same
 * variable, so the GPU cannot be used without it either. */
hsa_status_t override_read(struct node_facts *facts);
