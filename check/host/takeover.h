#pragma once

/* Clang links ThreadSanitizer into the program itself, where no library can stand in front of it. This makes each of
 * its functions jump to the checker's or to the C library's, so that it never starts. */
void take_over_sanitizer(void);
