/* One finding of the checker: as JSON, and as text. */
#pragma once

#include <jansson.h>
#include <stdbool.h>
#include <sys/types.h>

/* `message` is as check/protocol.h says, and is changed. */
json_t *finding_read(char *message, size_t bytes, pid_t process);

/* Equal for findings about the same places. The caller frees it. */
char *finding_key(const json_t *finding);

/* Channels leave a fence out on purpose, and only lines tell their code from the rest of the host's. */
bool finding_is_intended(const json_t *finding);

void finding_print(const json_t *finding);
