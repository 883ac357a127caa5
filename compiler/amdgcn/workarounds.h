/* Mends what clang, LLVM and the device libraries get wrong for the GPU. */
#pragma once

#include <llvm-c/Core.h>

/* The device libraries let signed integers overflow, as in abs_diff(), though their bitcode promises otherwise. */
void allow_overflow_in_builtins(LLVMModuleRef module);

/* For gfx8, LLVM drops the clamp from an unsigned addition or subtraction when it folds a literal into it. To be
 * called after the optimiser, which would put the intrinsics back. */
void expand_unsigned_saturation(LLVMModuleRef module);

/* If a kernel requires rows of whole waves, LLVM 22 takes a wave's lanes to share their row. They do not in a smaller
 * last group. To be called after the optimiser, which brings the ids into the kernel. */
void keep_local_ids_divergent(LLVMModuleRef module);

/* LLVM 22 turns small private arrays into vectors that start undefined. Its register coalescer crashes if one is
 * indexed while an element still is, as the padding of a float3 stays. This starts them as zeros. To be called after
 * generate_up_to_structurizer(), which makes them. */
void clear_register_arrays(LLVMModuleRef module);

/* If a uniform phi shares a 64-bit constant with vector code, LLVM 22 moves it with an instruction that keeps only its
 * lower half. This hides such constants from it. To be called after generate_up_to_structurizer(), which splits phis.
 */
void hide_long_constants_of_phis(LLVMModuleRef module);
