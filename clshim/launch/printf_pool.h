/* Each running launch of a kernel that prints has a buffer to itself. */
#pragma once

/* NULL if there is no memory for one. */
void *printf_pool_take(void);

/* Writes what the buffer holds to standard output, and keeps it for the next launch. */
void printf_pool_print_and_give(void *buffer);
