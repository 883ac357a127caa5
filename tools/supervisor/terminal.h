/* A table of results, whose last row is live on a terminal, between whatever the children print. */
#pragma once

#include <stdio.h>

#include "tools/supervisor/supervise.h"

void terminal_open(FILE *stream);
FILE *terminal_stream(void);

/* Whether a row that will be replaced may be written now. It must not end its line. */
bool terminal_begin_live_row(void);

/* Before a row that stays. */
void terminal_begin_row(void);

/* Removes the live row, so that other text can be written. */
void terminal_clear(void);

void terminal_print_verdict(enum verdict verdict);
void terminal_print_failure(const struct failure *failure);

/* Goes to standard error, unless it repeats the lines just before. */
void terminal_child_output(const char *text, size_t bytes);
