/* Keeps LLVM 22's structurizecfg pass from making wrong code.
 *
 * If an else block ends in a jump, the pass hoists its free instructions (shuffles, truncations, constant offsets) that
 * feed a phi of the next block. It then lets the hoisted value reach that phi through the flow blocks, as if the only
 * other path came from the then block. Where there are more, a work-item gets the value of a path that it did not take.
 * The hoisting has no switch, and the passes just before it make such instructions of their own. */
#pragma once

#include <stdbool.h>

/* Runs code generation up to that pass, and there leaves it nothing to hoist. The next emission of the module goes on
 * from that point, so no pass may run after this, and its blocks and phis must stay as they are. */
bool generate_up_to_structurizer(void);
