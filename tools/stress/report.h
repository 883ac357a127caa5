/* The results for programs. Saving does nothing if no file was asked for, and says why if it fails. */
#pragma once

#include "tools/stress/run.h"

/* JSON on standard output. */
void report_print(const struct run *run);

/* The same in the report's file. When it returns the file is on the disk, and at no time is it incomplete. */
bool report_save(const struct run *run);

bool report_save_junit(const struct run *run);
