#pragma once

/* LLVM selects instructions for one block at a time, and can take the square of its length. So this cuts long blocks
 * into pieces. It must come after the last pass that would join them again. */
void cut_long_blocks(void);
