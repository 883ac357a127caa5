/* A kernel may have the name of a function of the C library. So the built-in functions call those under other symbols,
 * from which the compiler takes the prefix once no name of the program is in the way. */
#pragma once

#define IMPORT_PREFIX "__tandem_import."
#define IMPORTED(name) __asm(IMPORT_PREFIX #name)
