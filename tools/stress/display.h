/* The results for people: a table whose last row is live on a terminal, and plain lines elsewhere. */
#pragma once

#include <stdio.h>

#include "tools/stress/run.h"

void display_open(FILE *out);
void display_heading(const struct run *run);
void display_progress(const struct result *result);
void display_result(const struct run *run, const struct result *result);
void display_summary(const struct run *run);

/* Removes the live row, so that other text can be written. */
void display_clear(void);

/* Goes to standard error, unless it repeats the lines just before. */
void display_child_output(const char *text, size_t bytes);
