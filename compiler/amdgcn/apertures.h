#pragma once

/* Before gfx9, a generic address of private or local memory needs a base from the hidden arguments. Outside a kernel
 * LLVM looks for those at address 0. So this reads them itself, once optimisation has arranged for them to be passed.
 */
void read_apertures_in_functions(void);
