/* The benchmark's results, for people and for programs. */
#pragma once

#include "tools/bench/comparison.h"

/* Text goes out row by row, since a whole run takes minutes. */
void print_drivers(const struct bench_settings *settings);
void print_comparison(const struct comparison *comparison);
void print_summary(const struct comparison *comparisons, size_t count);

void print_json_report(const struct bench_settings *settings, const struct comparison *comparisons, size_t count);
