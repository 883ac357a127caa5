/* The results for programs: as JSON, and in the files of --report and --junit. A function that fails says why. */
#pragma once

#include "tools/stress/run.h"

/* JSON on standard output. */
void report_print(const struct run *run);

/* Saves for the first time. A file that is the record of a run that never ended is first copied to another name. */
bool report_open(struct run *run);

/* When it returns the files are on the disk, and at no time is one incomplete. A stream, which cannot take back what
 * it got, is written only once the run has its verdict. */
bool report_save(struct run *run);
