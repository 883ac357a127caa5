/* The results for people. */
#pragma once

#include "tools/stress/run.h"

void display_heading(const struct run *run);
void display_progress(const struct result *result);
void display_result(const struct run *run, const struct result *result);
void display_summary(const struct run *run);
