#pragma once

/* Before AVX-512 a mask is a vector of 32-bit lanes. LLVM knows that within a block, but packs a vector of bits into
 * bytes on the way to the next. This gives the masks that leave their blocks their real type. It must come after all
 * other passes, which would undo it. */
void widen_masks(void);
