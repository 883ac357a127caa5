/* A sub-group function joins the work-items that call it in the same turn of each loop around it. LLVM knows no such
 * rule: it joins nested loops, and takes code that ends in `break` to lie after its loop, where all turns meet. This
 * holds the loops to the shape that they have in the source. */
#pragma once

#include <llvm-c/TargetMachine.h>
#include <stdbool.h>

/* Before the built-in functions are linked, and before any optimisation. */
bool keep_sub_group_loops(LLVMModuleRef module, LLVMTargetMachineRef machine);
