/* A file that holds the state of a run, and survives a reboot. A function that fails says why.
 *
 * A path may be NULL, for no file. It becomes NULL when its file has failed, and when a stream has had its text. */
#pragma once

#include <jansson.h>

#include "tools/supervisor/supervise.h"

json_t *failure_json(const struct failure *failure);

/* Consumes `report`. The caller frees the text, which is NULL if memory ran out. */
char *report_file_text(json_t *report);

/* A report as it was stored, or as an editor has saved it since, with a NUL after it. All numbers become reals, since
 * other tools write 1.0 as 1. On an error, which it does not print, it returns NULL; `error` may be NULL. */
json_t *report_file_parse(const char *text, size_t bytes, json_error_t *error);

/* Whether a stored run or scenario has this result. */
bool stored_result_is(const json_t *object, enum verdict verdict);

/* Before the first save. A file whose "result" is still "running" may be the only record of a crash, and is copied to
 * another name. */
bool report_file_open(const char **path);

/* When it returns the file is on the disk, and at no time is it incomplete. A stream, which cannot take back what it
 * got, gets only the final text. A NULL `text` fails for lack of memory. */
bool report_file_save(const char **path, char *text, bool is_final);

/* Whether one would replace the other. */
bool report_files_collide(const char *first, const char *second);
