/* Where LLVM's code for halves would give other results than the IR asks for. Both are for after the optimiser. */
#pragma once

/* gfx7 has no arithmetic on halves. LLVM computes in float there, and does not round between two operations. */
void round_each_half_operation(void);

/* From gfx9 on, LLVM makes a product that is rounded to half into a mixed multiply-add of +0, which loses a -0. */
void keep_sign_of_rounded_products(void);
