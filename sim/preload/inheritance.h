/* Every program that a process starts stays above the virtual APU, whatever environment it is given. One that lost our
 * variables, as under `env -i`, would find no GPU, and might pass its tests on the CPU. */
#pragma once

/* Puts the variables back into this process's own environment, for a function of libc that takes no other. */
void inheritance_restore(void);
