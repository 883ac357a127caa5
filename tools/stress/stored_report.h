/* Reads the report of an earlier run, in any format up to this version's. */
#pragma once

#include <jansson.h>

/* Its "scenarios" become an object, by name, and each has a "result". So has the run, even if it was stored without
 * one. All numbers are reals. If the file is no such report, it says why and returns NULL. */
json_t *stored_report_load(const char *path);
