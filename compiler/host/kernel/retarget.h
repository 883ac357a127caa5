/* The front end writes IR for nvptx64, whose address spaces and calling conventions suit libclc. These make it x86's.
 */
#pragma once

#include "compiler/ir/edit.h"

/* Before any optimisation. */
void retarget_module(void);
/* After all of it. */
void finish_module(void);
